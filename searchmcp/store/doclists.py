"""Counts a common token in every document at once, from the pages in which FTS5 keeps its list.

Through SQL that takes a call into Python for each document. The format is described at the top of SQLite's
fts5_index.c. For each token, each segment of the index has a "doclist" with an entry for each document: its id less
the one before, twice the size of its positions in bytes, and the positions. All of them are varints.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

import numpy as np
from numpy.typing import NDArray

from searchmcp.store.cache import fact
from searchmcp.store.connection import Database
from searchmcp.store.counts import ArrayCounts
from searchmcp.store.snapshot import Snapshot

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]

# Of FTS5's file format. Its `secure-delete` option makes another.
_VERSION = 4
_STRUCTURE_ID, _COOKIE_BYTES = 10, 4
_SEGMENT_SHIFT = 37
_HEADER_BYTES = 4
# Stands before each token that is not in a prefix index.
_MAIN_INDEX = b"0"
# Among positions, this is followed by a column's number.
_NEW_COLUMN = 1
# A varint has seven bits in each byte, and the eighth says that more follow.
_LOW_BITS = 127
# A run is about a page, so this bounds the memory.
_RUNS_AT_ONCE = 2048


def can_read(database: Database) -> bool:
    return bool(database.value("SELECT v FROM documents_fts_config WHERE k = 'version'") == _VERSION)


def occurrences(snapshot: Snapshot, token: str) -> ArrayCounts:
    """For each document with the token, how often it has it."""
    return ArrayCounts(*_occurrences(snapshot, token))


@fact
def _occurrences(snapshot: Snapshot, token: str) -> tuple[Integers, Integers]:
    database, term = snapshot.database, _MAIN_INDEX + token.encode()
    runs = (run for segment in _segments(database) for run in _runs(database, term, *segment) if run)
    batches = [(np.empty(0, np.int64), np.empty(0, np.int64))]
    while batch := list(islice(runs, _RUNS_AT_ONCE)):
        snapshot.check_time()
        batches.append(_decode(batch))
    documents, counts = map(np.concatenate, zip(*batches, strict=True))
    # A later segment overrules an earlier one, and an entry without positions deletes the document.
    order = np.argsort(documents, kind="stable")
    documents, counts = documents[order], counts[order]
    is_current = counts > 0
    is_current[:-1] &= documents[:-1] != documents[1:]
    return documents[is_current], counts[is_current]


def _segments(database: Database) -> list[tuple[int, int, int]]:
    """Each segment's number, first page and last page, oldest first."""
    numbers = _all_varints(_block(database, _STRUCTURE_ID), _COOKIE_BYTES)
    levels, _segment_count, _writes = islice(numbers, 3)
    segments: list[tuple[int, int, int]] = []
    for _ in range(levels):
        _being_merged, count = islice(numbers, 2)
        segments = [(next(numbers), next(numbers), next(numbers)) for _ in range(count)] + segments
    # A merge that is under way may have emptied some.
    return [(number, first, last) for number, first, last in segments if first]


def _runs(database: Database, term: bytes, segment: int, first: int, last: int) -> Iterator[bytes]:
    """A segment's doclist, cut before each page's first entry, since that has its id in full."""
    sql = "SELECT pgno >> 1 FROM documents_fts_idx WHERE segid = ? AND term <= ? ORDER BY term DESC LIMIT 1"
    base = segment << _SEGMENT_SHIFT
    opening = base + max(first, database.value(sql, segment, term) or 0)
    page = _block(database, opening)
    span = _find_doclist(page, term)
    if span is None:
        return
    run = [page[slice(*span)]]
    if span[1] == _footer(page):
        sql = "SELECT block FROM documents_fts_data WHERE id > ? AND id <= ? ORDER BY id"
        for (page,) in database.rows(sql, opening, base + last):
            start, footer = _HEADER_BYTES, _footer(page)
            has_term = footer < len(page)
            if first_entry := int.from_bytes(page[:2], "big"):
                yield b"".join([*run, page[start:first_entry]])
                run, start = [], first_entry
            run.append(page[start : _varint(page, footer)[0] if has_term else footer])
            if has_term:
                break
    yield b"".join(run)


def _find_doclist(page: bytes, wanted: bytes) -> tuple[int, int] | None:
    """Where a term's doclist lies in a page. Each term but the first leaves out what it shares with the one before."""
    offsets = list(accumulate(_all_varints(page, _footer(page))))
    term = b""
    for at, end in zip(offsets, [*offsets[1:], _footer(page)], strict=False):
        shared, at = _varint(page, at) if term else (0, at)
        length, at = _varint(page, at)
        term = term[:shared] + page[at : at + length]
        if term == wanted:
            return at + length, end
    return None


def _footer(page: bytes) -> int:
    """Where a page's list of the offsets of its terms starts."""
    return int.from_bytes(page[2:_HEADER_BYTES], "big")


def _block(database: Database, number: int) -> bytes:
    return bytes(database.value("SELECT block FROM documents_fts_data WHERE id = ?", number))


def _decode(runs: Sequence[bytes]) -> tuple[Integers, Integers]:
    """Each entry's document and number of positions."""
    data = np.frombuffer(b"".join(runs), np.uint8)
    bounds = np.cumsum([0, *map(len, runs)])
    entries = _entry_offsets(data, bounds[:-1], bounds[1:])
    steps, after_id = _varints_at(data, entries)
    sizes, starts = _varints_at(data, after_id)
    ends = starts + (sizes >> 1)
    firsts, sums = np.searchsorted(entries, bounds), np.cumsum(steps)
    documents = sums - np.repeat((sums - steps)[firsts[:-1]], np.diff(firsts))
    so_far = _ends_of_positions(data).astype(np.int32)
    np.cumsum(so_far, out=so_far)
    return documents, (so_far[ends - 1] - so_far[starts - 1]).astype(np.int64)


def _entry_offsets(data: Bytes, at: Integers, ends: Integers) -> Integers:
    """An entry is found only from the one before, so all the runs are walked side by side."""
    is_entry = np.zeros(len(data), bool)
    while len(at):
        is_entry[at] = True
        sizes, at = _varints_at(data, _varints_at(data, at)[1])
        at += sizes >> 1
        has_more = at < ends
        at, ends = at[has_more], ends[has_more]
    return np.flatnonzero(is_entry)


def _ends_of_positions(data: Bytes) -> NDArray[np.bool_]:
    """Whether each byte ends a varint that does not name a column. It means nothing for an entry's id and size."""
    ends_varint = data <= _LOW_BITS
    is_one = data == _NEW_COLUMN
    is_one[1:] &= ends_varint[:-1]
    # Of two ones in a row, the second is the number of column 1.
    is_marker = is_one.copy()
    is_marker[1:] &= ~is_one[:-1]
    ends_position: NDArray[np.bool_] = ends_varint & ~is_marker
    ends_position[1:] &= ~is_marker[:-1]
    return ends_position


def _varints_at(data: Bytes, at: Integers) -> tuple[Integers, Integers]:
    """The varint at each offset, and the offsets after them."""
    values, at = data[at].astype(np.int64), at + 1
    longer = (values > _LOW_BITS).nonzero()[0]
    if len(longer):
        values[longer] &= _LOW_BITS
    while len(longer):
        following = data[at[longer]]
        values[longer] = values[longer] << 7 | following & _LOW_BITS
        at[longer] += 1
        longer = longer[following > _LOW_BITS]
    return values, at


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    while data[at] > _LOW_BITS:
        value = value << 7 | data[at] & _LOW_BITS
        at += 1
    return value << 7 | data[at], at + 1


def _all_varints(data: bytes, at: int) -> Iterator[int]:
    while at < len(data):
        value, at = _varint(data, at)
        yield value
