"""Counts that are read from FTS5's pages agree with those that FTS5 gives."""

import random
from collections import Counter

import pytest

from searchmcp.store import doclists
from searchmcp.store.cache import Cache
from searchmcp.store.connection import Database
from searchmcp.store.snapshot import Snapshot

WORDS = ["the", "then", "them", "of", "สัญญา", "z", *(f"w{number}" for number in range(30))]


def some_text(rng):
    length = rng.choice([0, 0, 1, 3, 20, 20, 600])
    return " ".join(rng.choices(WORDS, [0.8**rank for rank in range(len(WORDS))], k=length))


@pytest.mark.parametrize(("seed", "page_size"), [(1, 40), (2, 64), (3, 300), (4, 4050)])
def test_counts_agree_through_updates_deletions_and_unfinished_merges(monkeypatch, seed, page_size):
    monkeypatch.setattr(doclists, "_RUNS_AT_ONCE", 50)
    rng, database = random.Random(seed), Database(":memory:", create=True)
    database.run("""CREATE VIRTUAL TABLE documents_fts USING fts5 (a, b, c, tokenize = ascii);
        CREATE VIRTUAL TABLE positions USING fts5vocab (documents_fts, instance)""")
    command = "INSERT INTO documents_fts (documents_fts, rank) VALUES (?, ?)"
    database.run(command, "pgsz", page_size)
    ids = [*range(1, 80), *rng.sample(range(80, 5_000_000), 30)]
    for _ in range(12):
        database.run("BEGIN")
        for document in sorted(rng.sample(ids, 30)):
            database.run("DELETE FROM documents_fts WHERE rowid = ?", document)
            if rng.random() < 0.7:
                texts = [some_text(rng) for _ in range(3)]
                database.run("INSERT INTO documents_fts (rowid, a, b, c) VALUES (?, ?, ?, ?)", document, *texts)
        database.run("COMMIT")
        database.run(command, "merge", rng.choice([1, 3, -1, -5]))
        assert doclists.can_read(database)
        for word in [*WORDS[:6], *rng.sample(WORDS, 4), "absent", "0", "zz"]:
            expected = Counter(database.column("SELECT doc FROM positions WHERE term = ?", word))
            assert dict(doclists.occurrences(Snapshot(database, Cache(), (), None), word)) == dict(expected)
    database.run(command, "secure-delete", 1)
    database.run("DELETE FROM documents_fts")
    assert not doclists.can_read(database)
