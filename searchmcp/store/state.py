"""What an index remembers between jobs: its scope, each file's state, and how its text was read."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from searchmcp.model import Progress, Scope
from searchmcp.store.connection import Database
from searchmcp.store.inventory import under
from searchmcp.store.snapshot import id_list


class Recorded(NamedTuple):
    """The files under some paths, as last read."""

    # None for a file that is waiting to be read.
    stamps: dict[str, int | None]
    offline: set[str]
    # Their last reading met a failure that may pass.
    failed: set[str]
    folders: dict[str, str]
    # The versions that made the stored text, by recipe id.
    recipes: dict[int, dict[str, int]]


def scope(database: Database) -> Scope:
    rows = list(database.rows("SELECT kind, value FROM scope ORDER BY id"))
    kinds = ("path", "removed", "pattern", "erase")
    return Scope(*(tuple(value for kind, value in rows if kind == wanted) for wanted in kinds))


def recorded(database: Database, paths: Iterable[str]) -> Recorded:
    found = Recorded({}, set(), set(), database.mapping("SELECT path, identity FROM folders"), recipes(database))
    for where, values in map(under, paths):
        found.stamps.update(database.mapping(f"SELECT path, stamp FROM files WHERE {where}", *values))
        sql = f"SELECT path, status, size FROM files WHERE unsettled AND status <> 'pending' AND {where}"
        for path, status, size in database.rows(sql, *values):
            if status == "offline":
                found.offline.add(path)
            elif size is not None:
                found.failed.add(path)
    return found


def file_count(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM files"))


def has_pending(database: Database) -> bool:
    return database.row("SELECT 1 FROM files WHERE unsettled AND status = 'pending' LIMIT 1") is not None


def still_behind(database: Database, stamps: Mapping[str, int | None]) -> dict[str, int | None]:
    """Of files seen with those stamps (None: seen gone), those that the index neither has nor counts."""
    sql = """SELECT json_group_object(key, value) FROM json_each(?) LEFT JOIN files f ON f.path = key
             WHERE iif(f.id IS NULL, value NOT NULL, stamp IS NOT value AND status <> 'pending')"""
    behind: dict[str, int | None] = json.loads(database.value(sql, json.dumps(stamps)))
    return behind


def progress(database: Database) -> Progress | None:
    saved = database.meta("progress")
    return Progress(*json.loads(saved)) if saved else None


def recipes(database: Database) -> dict[int, dict[str, int]]:
    return {number: json.loads(versions) for number, versions in database.rows("SELECT id, versions FROM recipes")}


def files_made_by(database: Database, recipe_ids: Collection[int]) -> list[tuple[str, int, int, int]]:
    """The path, size, stamp and content id of each settled file whose text one of those recipes made."""
    if not recipe_ids:
        return []
    sql = """SELECT path, f.size, stamp, c.id FROM contents c CROSS JOIN files f ON f.content_id = c.id
             WHERE recipe_id IN carray(?) AND NOT unsettled"""
    return list(database.rows(sql, id_list(recipe_ids)))


def reusable(database: Database, sizes: Collection[int], stale_recipes: Collection[int]) -> dict[str, int]:
    """Content ids by key, for the contents that a file of one of those sizes could have."""
    sql = "SELECT key, id FROM contents WHERE size IN carray(?) AND key NOT NULL AND recipe_id NOT IN carray(?)"
    return database.mapping(sql, id_list(sizes), id_list(stale_recipes))
