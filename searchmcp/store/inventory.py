"""Which documents an index holds, what is known of each, and what was not read."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from searchmcp import model
from searchmcp.model import Filter, Status
from searchmcp.paths import pattern_matcher
from searchmcp.store.cache import fact
from searchmcp.store.connection import Database
from searchmcp.store.snapshot import Snapshot, id_list
from searchmcp.text import fold, record

READ = str(tuple(status.value for status in model.READ))
# The ids of such parts. It takes the values of `text_versions`. Given one condition, SQLite goes through every part.
UNANALYSED = """SELECT id FROM parts WHERE folding < ?1
    UNION ALL SELECT id FROM parts WHERE folding = ?1 AND analysis < ?2"""
_ORDERS = {"path": "path, inner_path", "modified": "modified DESC, path, inner_path"}


class Totals(NamedTuple):
    rows: int
    searched: int
    average_tokens: float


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


class Selection(NamedTuple):
    """The documents that pass a filter (None for all), and the coverage of just those."""

    ids: frozenset[int] | None
    coverage: dict[str, int]


_LISTED = f"SELECT {', '.join(Listed._fields)} FROM document_list"
# Without NOT NULL, SQLite keeps the view's outer join and walks every file.
_AMONG_IDS = "id NOT NULL AND id IN carray(?)"
# Takes a JSON list of files and folders.
_AT_OR_BELOW = """path IN (SELECT found.path FROM json_each(?) CROSS JOIN files found ON found.path >= value
    AND found.path < value || '0' AND (found.path = value OR found.path >= value || '/'))"""


@fact
def totals(snapshot: Snapshot) -> Totals:
    rows, tokens = next(snapshot.database.rows("SELECT count(*), total(tokens) FROM documents"))
    searched = rows - len(unsearched(snapshot))
    return Totals(rows, searched, max(1.0, tokens / max(1, searched)))


@fact
def unsearched(snapshot: Snapshot) -> frozenset[int]:
    """Documents that can be found by name alone."""
    return _ids(
        snapshot, f"SELECT json_group_array(id) FROM documents WHERE status <> 'indexed' AND status NOT IN {READ}"
    )


@fact
def searched(snapshot: Snapshot) -> frozenset[int]:
    return _ids(snapshot, "SELECT json_group_array(id) FROM documents") - unsearched(snapshot)


@fact
def unanalysed(snapshot: Snapshot) -> frozenset[int]:
    """Documents whose values and capitals are not worked out yet."""
    sql = f"SELECT json_group_array(id) FROM documents WHERE part_id IN ({UNANALYSED}) AND tokens"
    return _ids(snapshot, sql, *text_versions())


def text_versions() -> tuple[int, int]:
    """Those of the folding and the analysis. What later releases made is left as it is."""
    return fold.VERSION, record.VERSION


def dated(snapshot: Snapshot, field: str, start: float, end: float) -> frozenset[int]:
    column = "created" if field == "created" else "modified"
    sql = f"SELECT json_group_array(id) FROM document_list WHERE id NOT NULL AND {column} BETWEEN ? AND ?"
    return _ids(snapshot, sql, start, end)


def describe(snapshot: Snapshot, ids: Collection[int]) -> dict[int, Listed]:
    rows = snapshot.database.rows(f"{_LISTED} WHERE {_AMONG_IDS}", id_list(ids))
    return {row[0]: Listed(*row) for row in rows}


def first_in_order(snapshot: Snapshot, ids: Collection[int], order: str, limit: int) -> list[int]:
    sql = f"SELECT id FROM document_list WHERE {_AMONG_IDS} ORDER BY {_ORDERS[order]} LIMIT ?"
    return snapshot.database.column(sql, id_list(ids), limit)


def find(snapshot: Snapshot, path: str, inner_path: str) -> Listed | None:
    row = snapshot.database.row(f"{_LISTED} WHERE path = ? AND inner_path = ?", path, inner_path)
    return Listed(*row) if row and shows(snapshot, path) else None


def count_read_under(database: Database, paths: Sequence[str], hidden: Sequence[str]) -> int:
    where, values = under("", hidden)
    among, more = ("1", []) if "" in paths else (_AT_OR_BELOW, [json.dumps(paths)])
    sql = f"""SELECT count(*) FROM files f JOIN documents d ON d.file_id = f.id
        WHERE {where} AND {among} AND d.status IN {READ}"""
    return int(database.value(sql, *values, *more))


def document_count(snapshot: Snapshot) -> int:
    """Of those whose text this process may show."""
    return select(snapshot, Filter()).coverage["documentsSearched"]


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
    where, values = _predicate(snapshot, wanted)
    return map(Listed._make, snapshot.database.rows(f"{_LISTED} WHERE {where} ORDER BY {_ORDERS['path']}", *values))


@fact
def _listed_count(snapshot: Snapshot, wanted: Filter, statuses: tuple[str, ...]) -> int:
    where, values = _listed_predicate(snapshot, wanted, statuses)
    return int(snapshot.database.value(f"SELECT count(*) FROM document_list WHERE {where}", *values))


def _listed_predicate(snapshot: Snapshot, wanted: Filter, statuses: Collection[str]) -> tuple[str, list[Any]]:
    where, values = _predicate(snapshot, wanted)
    where += f" AND status IN ({', '.join('?' * len(statuses))})"
    if Status.INDEXED not in statuses:
        where += """ AND file_id IN (SELECT id FROM files WHERE unsettled
                                     UNION ALL SELECT file_id FROM documents WHERE status <> 'indexed')"""
    return where, [*values, *statuses]


@fact
def select(snapshot: Snapshot, wanted: Filter) -> Selection:
    where, values = _predicate(snapshot, wanted)
    ids, count = None, totals(snapshot).searched
    if wanted != Filter() or snapshot.hidden:
        sql = f"SELECT json_group_array(d.id) FROM files f JOIN documents d ON d.file_id = f.id WHERE {where}"
        ids = _ids(snapshot, sql, *values)
        count = len(ids - unsearched(snapshot))
    gaps: Counter[str] = Counter()
    for status, documents, pages in snapshot.database.rows(
        f"""SELECT d.status, sum(NOT unsettled), sum(pages_without_text)
            FROM documents d CROSS JOIN files f ON f.id = d.file_id
            WHERE d.status <> 'indexed' AND d.status <> 'container' AND {where} GROUP BY 1
            UNION ALL
            SELECT f.status, count(*), 0 FROM files f LEFT JOIN documents d ON d.file_id = f.id
            WHERE unsettled AND {where} GROUP BY 1""",
        *values,
        *values,
    ):
        gaps[status] += documents if status != Status.PAGES_WITHOUT_TEXT else 0
        gaps[Status.PAGES_WITHOUT_TEXT.value] += pages
    return Selection(ids, {"documentsSearched": count} | {s.value: gaps[s] for s in Status if gaps[s]})


def under(path: str, hidden: Sequence[str] = ()) -> tuple[str, list[Any]]:
    """SQL for `path` and all below it, but not in `hidden`, as a range of the index on paths. "0" follows "/"."""
    where, values = "1", []
    if path:
        where, values = "(path >= ? AND path < ? AND (path = ? OR path >= ?))", [path, path + "0", path, path + "/"]
    for excluded, more in map(under, hidden):
        where, values = f"{where} AND NOT {excluded}", values + more
    return where, values


def holds(database: Database, path: str, hidden: Sequence[str] = ()) -> bool:
    where, values = under(path, hidden)
    return database.row(f"SELECT 1 FROM files WHERE {where} LIMIT 1", *values) is not None


def shows(snapshot: Snapshot, path: str) -> bool:
    """Whether the index holds that file or folder, and this process may say so."""
    return holds(snapshot.database, path, snapshot.hidden)


def _predicate(snapshot: Snapshot, wanted: Filter) -> tuple[str, list[Any]]:
    where, values = _among_paths(snapshot.database, wanted.paths)
    visible, more = under("", snapshot.hidden)
    where, values = f"{where} AND {visible}", values + more
    if wanted.types:
        by_type = "type = ? OR path LIKE ? ESCAPE '!'"
        where += f" AND ({' OR '.join([by_type] * len(wanted.types))})"
        for kind in wanted.types:
            values += [kind, "%." + re.sub("[%_!]", r"!\g<0>", kind)]
    return where, values


def _among_paths(database: Database, paths: tuple[str, ...]) -> tuple[str, list[Any]]:
    if not paths or "" in paths:
        return "1", []
    # A name such as "report [final].pdf" is itself before it is a glob.
    globs = tuple(path for path in paths if re.search(r"[*?\[]", path) and not holds(database, path))
    if len(paths) == 1 and not globs:
        return under(paths[0])
    if globs:
        database.connection.create_scalar_function("fits", _glob(globs), 1)
    return f"({_AT_OR_BELOW} OR fits(path))" if globs else _AT_OR_BELOW, [json.dumps(paths)]


@lru_cache(maxsize=16)
def _glob(patterns: tuple[str, ...]) -> Callable[..., bool]:
    fits = pattern_matcher([pattern.lower() for pattern in patterns])
    return lambda path: fits(path.lower())


def _ids(snapshot: Snapshot, sql: str, *values: Any) -> frozenset[int]:
    return frozenset(json.loads(snapshot.database.value(sql, *values)))
