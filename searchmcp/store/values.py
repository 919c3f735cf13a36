"""Asking `text_values` which documents have a number or date, how often, and where."""

import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from searchmcp.store.cache import fact
from searchmcp.store.census import totals
from searchmcp.store.connection import Row
from searchmcp.store.snapshot import Snapshot, id_list
from searchmcp.text.tokens import FIELD_BITS, Span
from searchmcp.text.values.model import Wanted

T = TypeVar("T")
# A row's first and last position, and its repeats.
_Stored = tuple[int, int, str | None]

_BLOCKS = """WITH RECURSIVE found (block) AS (
        SELECT min(block) FROM text_values
        UNION ALL
        SELECT (SELECT min(block) FROM text_values WHERE block > found.block) FROM found WHERE block NOT NULL
    ) SELECT block FROM found WHERE block NOT NULL"""
_TIMES = "1 + coalesce(json_array_length(repeats), 0)"
# Most rows are certain and stand once. The rest are given one by one.
_IS_SIMPLE = "readings = 1 AND repeats IS NULL"
_OTHERS = f"json_group_array(json_array(part_id, position, readings, {_TIMES})) FILTER (WHERE NOT ({_IS_SIMPLE}))"
# For up to this many documents, it is quicker to find their blocks than to ask all.
_FEW_DOCUMENTS = 64


class ValueQuery(NamedTuple):
    wanted: tuple[Wanted, ...]
    fields: tuple[int, ...] | None
    # Leave out a value if one of its readings is not wanted.
    only_certain: bool


class ValueCounts(NamedTuple):
    """Occurrences by document, and the documents in which each has a reading that is not wanted."""

    occurrences: dict[int, int]
    doubtful: set[int]


def count(snapshot: Snapshot, query: ValueQuery, within: Collection[int] | None) -> ValueCounts:
    """For at least the documents `within`."""
    is_few = within is not None and len(within) <= _FEW_DOCUMENTS
    blocks = _places(snapshot, within or ())[0] if is_few else _blocks(snapshot)
    by_part, readings = Counter[int](), Counter[tuple[int, int, int, int]]()
    for part, group in _by_owner(snapshot, blocks):
        # A block that is one part's alone need only be counted, which matters for a sheet of millions.
        simple = "json_group_array(part_id)" if part is None else "count(*)"
        for where, values in _conditions(query, group):
            sql = f"SELECT {simple} FILTER (WHERE {_IS_SIMPLE}), {_OTHERS} FROM text_values WHERE {where}"
            [(found, others)] = snapshot.database.rows(sql, *values)
            by_part.update(json.loads(found) if part is None else {part: found} if found else {})
            readings.update(map(tuple, json.loads(others)))
    unsure = Counter[int]()
    for (part, _, possible, times), matched in readings.items():
        (by_part if matched >= possible else unsure)[part] += times
    only_unsure = unsure.keys() - by_part.keys()
    if query.only_certain:
        return ValueCounts(_by_document(snapshot, by_part), set())
    by_part.update(unsure)
    return ValueCounts(_by_document(snapshot, by_part), set(_by_document(snapshot, dict.fromkeys(only_unsure, 0))))


def spans(
    snapshot: Snapshot, query: ValueQuery, documents: Collection[int] | None, limit: int | None = None
) -> tuple[dict[int, list[Span]], set[int]]:
    """The first and last position of each match, in at least `documents`, and the documents with a doubtful one.

    A document's matches are in order, and with a `limit`, only its first so many are given.
    """
    blocks, parts = _blocks(snapshot), None
    # One number has few rows, so it is quicker to read them all than to look up many documents.
    is_exact = all(wanted.low == wanted.high for wanted in query.wanted)
    if documents is not None and (len(documents) <= _FEW_DOCUMENTS or not is_exact):
        blocks, parts = _places(snapshot, documents)
    found: dict[int, list[_Stored]] = defaultdict(list)
    doubtful: dict[tuple[int, int, int], list[_Stored]] = defaultdict(list)
    for owner, group in _by_owner(snapshot, blocks):
        for some in [group] if owner is None else ([block] for block in group):
            if owner is not None and limit is not None and len(found.get(owner, ())) > limit:
                break
            for part, first, last, readings, repeats in _rows(snapshot, query, some, parts):
                (found[part] if readings == 1 else doubtful[part, first, readings]).append((first, last, repeats))
    for (part, _, readings), matched in doubtful.items():
        if len(matched) >= readings or not query.only_certain:
            found[part].append(max(matched, key=itemgetter(1)))
    in_order = {part: _in_order(stored, limit) for part, stored in found.items()}
    return _by_document(snapshot, in_order), set(_by_document(snapshot, {key[0]: 0 for key in doubtful}))


def _in_order(stored: list[_Stored], limit: int | None) -> list[Span]:
    stored = sorted(stored, key=itemgetter(0, 1))[:limit]
    once = [(first, last) for first, last, repeats in stored if not repeats]
    if len(once) == len(stored):
        return once
    return list(islice(heapq.merge(once, *(_each_place(*row) for row in stored if row[2])), limit))


def _each_place(first: int, last: int, repeats: str | None) -> Iterator[Span]:
    yield first, last
    yield from ((first + step, last + step) for step in json.loads(repeats or "[]"))


def named_with_figures(snapshot: Snapshot) -> list[int]:
    """The documents whose name has a word that begins with a digit."""
    sql = "SELECT id FROM documents WHERE name GLOB '[0-9]*' OR name GLOB '*[^a-z0-9][0-9]*'"
    return snapshot.database.column(sql)


def _rows(snapshot: Snapshot, query: ValueQuery, blocks: Sequence[int], parts: Collection[int] | None) -> Iterator[Row]:
    for where, values in _conditions(query, blocks):
        sql = f"SELECT part_id, position, position + tokens - 1, readings, repeats FROM text_values WHERE {where}"
        if parts is None:
            yield from snapshot.database.rows(sql, *values)
        else:
            yield from snapshot.database.rows(f"{sql} AND +part_id IN carray(?)", *values, id_list(parts))


def _conditions(query: ValueQuery, blocks: Sequence[int]) -> Iterator[tuple[str, list[Any]]]:
    for wanted in query.wanted:
        where = "block IN carray(?) AND kind = ? AND value BETWEEN ? AND ?"
        values = [id_list(blocks), wanted.kind, _limit(wanted.low), _limit(wanted.high)]
        marks = [wanted.mark] if wanted.mark else ()
        tests = {"coalesce(unit, '')": wanted.units, "mark": marks, f"position >> {FIELD_BITS}": query.fields}
        for column, allowed in tests.items():
            if allowed:
                where += f" AND {column} IN ({', '.join('?' * len(allowed))})"
                values += allowed
        yield where, values


def _limit(value: float) -> float:
    """SQLite compares integers more quickly than it compares one with a float."""
    return int(value) if abs(value) < 2**53 and value == int(value) else value


def _places(snapshot: Snapshot, documents: Collection[int]) -> tuple[list[int], set[int]]:
    """The blocks and the parts of the documents."""
    sql = """SELECT part_id, first_block, last_block
        FROM carray(?) JOIN documents d ON d.id = value JOIN analyses USING (part_id)"""
    blocks, parts = set[int](), set[int]()
    for part, first, last in snapshot.database.rows(sql, id_list(documents)):
        blocks.update(range(first, last + 1))
        parts.add(part)
    return sorted(blocks), parts


def _by_owner(snapshot: Snapshot, blocks: Iterable[int]) -> Iterable[tuple[int | None, list[int]]]:
    """The blocks by the part that fills them, or by None if parts share them."""
    owners, groups = _owners(snapshot), dict[int | None, list[int]]()
    for block in blocks:
        groups.setdefault(owners.get(block), []).append(block)
    return groups.items()


@fact
def _blocks(snapshot: Snapshot) -> list[int]:
    return snapshot.database.column(_BLOCKS)


@fact
def _owners(snapshot: Snapshot) -> dict[int, int]:
    sql = "SELECT part_id, first_block, last_block FROM analyses WHERE last_block > first_block + 1"
    return {block: part for part, first, last in snapshot.database.rows(sql) for block in range(first + 1, last)}


def _by_document(snapshot: Snapshot, by_part: Mapping[int, T]) -> dict[int, T]:
    if len(by_part) * 12 > totals(snapshot).rows:
        documents, parts = _all_parts(snapshot)
    else:
        sql = """SELECT json_group_array(d.id), json_group_array(part_id)
            FROM carray(?) JOIN documents d ON part_id = value"""
        documents, parts = map(json.loads, next(snapshot.database.rows(sql, id_list(by_part))))
    return {document: by_part[part] for document, part in zip(documents, parts, strict=True) if part in by_part}


@fact
def _all_parts(snapshot: Snapshot) -> list[list[int]]:
    sql = "SELECT json_group_array(id), json_group_array(part_id) FROM documents"
    return list(map(json.loads, next(snapshot.database.rows(sql))))
