"""The number of tokens in each document, which ranking needs for many documents at once."""

import json
from array import array
from collections.abc import Collection, Mapping

from searchmcp.store.cache import fact, is_worth_reading_whole
from searchmcp.store.census import totals
from searchmcp.store.snapshot import Snapshot, id_list

_SHORTEST = 1000
# To look one document up costs as much as to read this many in order.
_LOOKUP_COST = 8


def of(snapshot: Snapshot, ids: Collection[int]) -> "Mapping[int, int] | array[int]":
    """By id, for at least those documents."""
    if is_worth_reading_whole(snapshot, of_all, len(ids) * _LOOKUP_COST / max(1, totals(snapshot).rows)):
        return of_all(snapshot)
    return snapshot.database.mapping("SELECT id, tokens FROM carray(?) JOIN documents ON id = value", id_list(ids))


@fact
def of_all(snapshot: Snapshot) -> "array[int]":
    """By id. Unlike a dict, an array of them fits the processor's cache."""
    sql = "SELECT json_group_array(id), json_group_array(tokens) FROM documents NOT INDEXED"
    ids, tokens = map(json.loads, next(snapshot.database.rows(sql)))
    lengths = array("I", [0]) * (ids[-1] + 1 if ids else 0)
    for document, count in zip(ids, tokens, strict=True):
        lengths[document] = count
    return lengths


@fact
def shortest(snapshot: Snapshot) -> tuple[list[int], int]:
    """The shortest documents, and a number of tokens that every other has at least."""
    rows = list(snapshot.database.rows("SELECT id, tokens FROM documents ORDER BY tokens LIMIT ?", _SHORTEST))
    return [document for document, _ in rows], rows[-1][1] if rows else 0
