"""Which of some documents have the same text as an earlier one."""

from collections.abc import Sequence

from searchmcp.store import texts
from searchmcp.store.snapshot import Snapshot


def originals(snapshot: Snapshot, documents: Sequence[int]) -> dict[int, int]:
    """For each copy, the first document with its text. Text is read only where lengths agree."""
    sizes = texts.parts_and_lengths(snapshot, documents)
    by_length: dict[int, list[int]] = {}
    for document in documents:
        if length := sizes[document][1]:
            by_length.setdefault(length, []).append(document)
    found = {}
    for alike in by_length.values():
        parts = {sizes[document][0] for document in alike}
        first: dict[int, int] = {}
        for document in alike:
            digest = texts.digest(snapshot, sizes[document][0]) if len(parts) > 1 else 0
            if first.setdefault(digest, document) != document:
                found[document] = first[digest]
    return found
