"""What is known of each document, and lists of them in order."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from searchmcp.model import Filter, Status
from searchmcp.store.cache import fact
from searchmcp.store.selection import predicate, shows
from searchmcp.store.snapshot import Snapshot, id_list

_ORDERS = {"path": "path, inner_path", "modified": "modified DESC, path, inner_path"}


class Listed(NamedTuple):
    """A row of the `document_list` view."""

    id: int | None
    part_id: int | None
    path: str
    inner_path: str
    name: str | None
    status: str
    reason: str
    type: str | None
    size: int | None
    modified: float | None


_LISTED = f"SELECT {', '.join(Listed._fields)} FROM document_list"
# Without NOT NULL, SQLite keeps the view's outer join and walks every file.
_AMONG_IDS = "id NOT NULL AND id IN carray(?)"


def describe(snapshot: Snapshot, ids: Collection[int]) -> dict[int, Listed]:
    rows = snapshot.database.rows(f"{_LISTED} WHERE {_AMONG_IDS}", id_list(ids))
    return {row[0]: Listed(*row) for row in rows}


def first_in_order(snapshot: Snapshot, ids: Collection[int], order: str, limit: int) -> list[int]:
    sql = f"SELECT id FROM document_list WHERE {_AMONG_IDS} ORDER BY {_ORDERS[order]} LIMIT ?"
    return snapshot.database.column(sql, id_list(ids), limit)


def find(snapshot: Snapshot, path: str, inner_path: str) -> Listed | None:
    row = snapshot.database.row(f"{_LISTED} WHERE path = ? AND inner_path = ?", path, inner_path)
    return Listed(*row) if row and shows(snapshot, path) else None


def listing(
    snapshot: Snapshot, wanted: Filter, statuses: Collection[str], limit: int, offset: int = 0
) -> tuple[int, list[Listed]]:
    """How many documents have one of `statuses`, and a page of them by path."""
    count = _listed_count(snapshot, wanted, tuple(statuses))
    where, values = _listed_predicate(snapshot, wanted, statuses)
    sql = f"{_LISTED} WHERE {where} ORDER BY {_ORDERS['path']} LIMIT ? OFFSET ?"
    return count, [Listed(*row) for row in snapshot.database.rows(sql, *values, limit, offset)]


def each(snapshot: Snapshot, wanted: Filter) -> Iterator[Listed]:
    """Every document in a filter, containers too, by path. They are read as they are asked for."""
    where, values = predicate(snapshot, wanted)
    return map(Listed._make, snapshot.database.rows(f"{_LISTED} WHERE {where} ORDER BY {_ORDERS['path']}", *values))


@fact
def _listed_count(snapshot: Snapshot, wanted: Filter, statuses: tuple[str, ...]) -> int:
    where, values = _listed_predicate(snapshot, wanted, statuses)
    return int(snapshot.database.value(f"SELECT count(*) FROM document_list WHERE {where}", *values))


def _listed_predicate(snapshot: Snapshot, wanted: Filter, statuses: Collection[str]) -> tuple[str, list[Any]]:
    where, values = predicate(snapshot, wanted)
    where += f" AND status IN ({', '.join('?' * len(statuses))})"
    if Status.INDEXED not in statuses:
        where += """ AND file_id IN (SELECT id FROM files WHERE unsettled
                                     UNION ALL SELECT file_id FROM documents WHERE status <> 'indexed')"""
    return where, [*values, *statuses]
