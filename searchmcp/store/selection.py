"""Which documents a filter of paths and types lets through, and their coverage."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from searchmcp.model import Filter, Status
from searchmcp.paths import pattern_matcher
from searchmcp.store.cache import fact
from searchmcp.store.census import READ, ids_of, totals, unsearched
from searchmcp.store.connection import Database
from searchmcp.store.snapshot import Snapshot

# Takes a JSON list of files and folders.
_AT_OR_BELOW = """path IN (SELECT found.path FROM json_each(?) CROSS JOIN files found ON found.path >= value
    AND found.path < value || '0' AND (found.path = value OR found.path >= value || '/'))"""


class Selection(NamedTuple):
    """The documents that pass a filter (None for all), and the coverage of just those."""

    ids: frozenset[int] | None
    coverage: dict[str, int]


@fact
def select(snapshot: Snapshot, wanted: Filter) -> Selection:
    where, values = predicate(snapshot, wanted)
    ids, count = None, totals(snapshot).searched
    if wanted != Filter() or snapshot.hidden:
        sql = f"SELECT json_group_array(d.id) FROM files f JOIN documents d ON d.file_id = f.id WHERE {where}"
        ids = ids_of(snapshot, sql, *values)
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


def document_count(snapshot: Snapshot) -> int:
    """Of those whose text this process may show."""
    return select(snapshot, Filter()).coverage["documentsSearched"]


def count_read_under(database: Database, paths: Sequence[str], hidden: Sequence[str]) -> int:
    where, values = under("", hidden)
    among, more = ("1", []) if "" in paths else (_AT_OR_BELOW, [json.dumps(paths)])
    sql = f"""SELECT count(*) FROM files f JOIN documents d ON d.file_id = f.id
        WHERE {where} AND {among} AND d.status IN {READ}"""
    return int(database.value(sql, *values, *more))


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


def predicate(snapshot: Snapshot, wanted: Filter) -> tuple[str, list[Any]]:
    """SQL on the columns `path` and `type`, with its values."""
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
