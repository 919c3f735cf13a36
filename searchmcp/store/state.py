"""What an index remembers between jobs: its scope, each file's state, and how its text was read."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from searchmcp.model import Progress, Scope, Seen
from searchmcp.paths import is_under
from searchmcp.store.connection import Database
from searchmcp.store.selection import under
from searchmcp.store.snapshot import id_list

# Keys of the `meta` table.
OCR_LANGUAGES, SECRETS_ARE_KEPT = "ocr_languages", "secrets_are_kept"


class Recorded(NamedTuple):
    """The files under some paths, as last read."""

    # None for a file that is waiting to be read.
    stamps: dict[str, int | None]
    offline: set[str]
    # Their last reading met a failure that may pass.
    failed: set[str]
    folders: dict[str, str]
    # How many each of the paths has, beside those of another inside it.
    counts: dict[str, int]

    def is_pending(self, path: str) -> bool:
        return self.stamps.get(path, 0) is None


class Removals(NamedTuple):
    """How to know removed files again under another name."""

    # By size and hash, each one's removal and the identity of what that named.
    files: dict[int, dict[str, tuple[str, str]]]
    # The identity of each folder above a removal.
    folders: dict[str, str]


def scope(database: Database, hidden: Sequence[str] = ()) -> Scope:
    """Without the paths that lie in `hidden` folders."""
    rows = list(database.rows("SELECT kind, value FROM scope ORDER BY id"))
    rows = [row for row in rows if row[0] in ("pattern", "erase") or not is_hidden(row[1], hidden)]
    kinds = ("path", "removed", "pattern", "erase")
    return Scope(*(tuple(value for kind, value in rows if kind == wanted) for wanted in kinds))


def is_hidden(path: str, hidden: Sequence[str]) -> bool:
    return any(is_under(path, folder) for folder in hidden)


def more_folders(database: Database) -> dict[str, str]:
    return database.mapping("SELECT name, location FROM more_folders")


def recorded(database: Database, paths: Iterable[str], hidden: Sequence[str]) -> Recorded:
    folders = database.mapping("SELECT path, identity FROM folders")
    folders = {path: known for path, known in folders.items() if not is_hidden(path, hidden)}
    found = Recorded({}, set(), set(), folders, {})
    # The innermost first, so that each file counts for the nearest path above it.
    for root in sorted(paths, key=len, reverse=True):
        where, values = under(root, hidden)
        before = len(found.stamps)
        found.stamps.update(database.rows(f"SELECT path, stamp FROM files WHERE {where}", *values))
        found.counts[root] = len(found.stamps) - before
        sql = f"SELECT path, status, size FROM files WHERE unsettled AND status <> 'pending' AND {where}"
        for path, status, size in database.rows(sql, *values):
            if status == "offline":
                found.offline.add(path)
            elif size is not None:
                found.failed.add(path)
    return found


def removals(database: Database) -> Removals:
    found = Removals({}, database.mapping("SELECT path, identity FROM removed_from"))
    for removal, identity, size, xxhash in database.rows("SELECT removal, identity, size, xxhash FROM removed_files"):
        found.files.setdefault(size, {})[xxhash] = removal, identity
    return found


def files_under(database: Database, path: str) -> list[tuple[str, int | None, str | None]]:
    """Each one's path, size and hash."""
    where, values = under(path)
    return list(database.rows(f"SELECT path, size, xxhash FROM files WHERE {where}", *values))


def file_count(database: Database, hidden: Sequence[str]) -> int:
    where, values = under("", hidden)
    return int(database.value(f"SELECT count(*) FROM files WHERE {where}", *values))


def has_pending(database: Database, hidden: Sequence[str]) -> bool:
    where, values = under("", hidden)
    sql = f"SELECT 1 FROM files INDEXED BY unsettled_files WHERE unsettled AND status = 'pending' AND {where} LIMIT 1"
    return database.row(sql, *values) is not None


def path_hash(path: str) -> int:
    import xxhash

    return xxhash.xxh3_64_intdigest(path.encode()) >> 1


def has_departed(database: Database, path: str) -> bool:
    """Whether the index once held that file, or files in that folder."""
    return database.row("SELECT 1 FROM departed WHERE hash = ?", path_hash(path)) is not None


def count_behind(database: Database, stamps: Mapping[str, int | None]) -> int:
    """Of files seen with those stamps (None: seen gone), how many the index neither has nor counts."""
    sql = """SELECT count(*) FROM json_each(?) LEFT JOIN files f ON f.path = key
             WHERE iif(f.id IS NULL, value NOT NULL, stamp IS NOT value AND status <> 'pending')"""
    return int(database.value(sql, json.dumps(stamps)))


def progress(database: Database) -> Progress | None:
    saved = database.meta("progress")
    return Progress(*json.loads(saved)) if saved else None


def recipes(database: Database) -> dict[int, dict[str, int]]:
    return {number: json.loads(versions) for number, versions in database.rows("SELECT id, versions FROM recipes")}


def recipes_of_withheld(database: Database) -> list[int]:
    sql = """SELECT DISTINCT recipe_id FROM documents d CROSS JOIN parts p ON p.id = d.part_id
        CROSS JOIN contents c ON c.id = p.content_id WHERE d.status <> 'indexed' AND d.status = 'withheld'"""
    return database.column(sql)


def files_made_by(database: Database, recipe_ids: Collection[int], hidden: Sequence[str]) -> list[Seen]:
    """The settled files whose text one of those recipes made."""
    if not recipe_ids:
        return []
    where, values = under("", hidden)
    sql = f"""SELECT path, f.size, stamp FROM contents c CROSS JOIN files f ON f.content_id = c.id
              WHERE recipe_id IN carray(?) AND NOT unsettled AND {where}"""
    return list(database.rows(sql, id_list(recipe_ids), *values))
