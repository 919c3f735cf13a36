"""A very common word is counted and ranked in arrays, with the same replies as any other."""

import random

from searchmcp import requests
from searchmcp.store import doclists, postings

QUERIES = ["fee", "fee OR late", "fee late", "fee NOT late", "late OR (fee rent)", "fee OR fee", "fee*", '"late fee"']


def replies(library):
    asked = [{"max_results": n, "sort": sort} for n in (0, 1, 7, 500) for sort in ("relevance", "path")]
    found = [library.search(query, **arguments) for query in QUERIES for arguments in asked]
    found.append(library.service.count_matches(requests.CountRequest(queries=tuple(QUERIES))))
    return [reply._replace(checked_seconds_ago=None) for reply in found]


def test_replies_are_the_same_after_files_change_and_go(library, monkeypatch):
    rng = random.Random(1)

    def files(numbers):
        words = ["fee", "fees", "late", "rent", "other"]
        return {f"{rng.choice(words)} {n}.txt": " ".join(rng.choices(words, k=rng.randrange(1, 12))) for n in numbers}

    first = files(range(60))
    library.index(first)
    library.write(files(range(60, 70)) | dict.fromkeys(list(first)[:10], "the fee, a fee"))
    for name in list(first)[10:20]:
        (library.documents / name).unlink()
    library.update()
    plain = replies(library)

    read, decode = [], doclists.occurrences
    monkeypatch.setattr(doclists, "occurrences", lambda *asked: read.append(asked[1]) or decode(*asked))
    monkeypatch.setattr(postings, "_SAMPLE", 4)
    monkeypatch.setattr(postings, "_VERY_FREQUENT", 1)
    assert replies(library) == plain
    assert {"fee", "late"} <= set(read)
