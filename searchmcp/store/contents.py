"""What is stored of a file's bytes, and how much of that a new reading of the file can keep."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from searchmcp.store.connection import Database
from searchmcp.store.snapshot import id_list

# The members that were stored whole. Each is written after all that it holds.
_WHOLE_MEMBERS = (
    "SELECT json_group_array(member) FROM parts WHERE content_id = ? AND parent_path = '' AND member NOT NULL"
)
_PAST_CHECKPOINT = "(id > ? OR member = ? OR inner_path = '')"
_AMENDABLE = """SELECT f.path, c.id, c.key, c.checkpoint, r.id, r.versions
    FROM json_each(?) CROSS JOIN files f ON f.path = value CROSS JOIN contents c ON c.id = f.content_id
    JOIN recipes r ON r.id = c.recipe_id
    WHERE r.id NOT IN carray(?)
    AND (c.checkpoint NOT NULL OR EXISTS (SELECT 1 FROM parts WHERE content_id = c.id AND inner_path > ''))
    AND NOT EXISTS (SELECT 1 FROM files other WHERE other.content_id = c.id AND other.id <> f.id)"""


class Checkpoint(NamedTuple):
    """Where reading can go on, if the file still starts with the `size` bytes that had that hash."""

    size: int
    xxhash: str
    offset: int
    # Members before that offset. For plain text, lines.
    items_before: int
    # The member that starts at the offset, which is read again as it may have grown. None for plain text.
    member: int | None = None
    # Parts with a higher id were stored after it.
    last_part: int = 0
    # For plain text, how much of it is stored.
    characters: int = 0


class Earlier(NamedTuple):
    """A content that one file alone has, and that can be brought up to date in place."""

    content: int
    key: str | None
    versions: str
    checkpoint: Checkpoint | None
    members: frozenset[int]
    # Those of them from the checkpoint on.
    last_members: frozenset[int]


class StoredPart(NamedTuple):
    id: int
    inner_path: str
    parent_path: str | None
    name: str
    type: str
    status: str
    reason: str
    tokens: int
    pages_without_text: int
    member: int | None
    modified: float | None


def amendable(
    database: Database, paths: Iterable[str], stale_recipes: Collection[int], faulty_recipes: Collection[int]
) -> dict[str, Earlier]:
    """A member that a faulty recipe failed on is met again only by going through the whole file."""
    found = {}
    rows = list(database.rows(_AMENDABLE, json.dumps(list(paths)), id_list(stale_recipes)))
    for path, content, key, saved, recipe, versions in rows:
        if recipe in faulty_recipes:
            key = saved = None
        checkpoint = Checkpoint(*json.loads(saved)) if saved else None
        members = frozenset(json.loads(database.value(_WHOLE_MEMBERS, content)))
        last = parts_of(database, content, checkpoint) if checkpoint else []
        found[path] = Earlier(content, key, versions, checkpoint, members, members & {part.member for part in last})
    return found


def parts_of(database: Database, content: int, past: Checkpoint | None = None) -> list[StoredPart]:
    """All of them, or the file's own and those from a checkpoint on."""
    sql = f"SELECT {', '.join(StoredPart._fields)} FROM parts WHERE content_id = ?"
    if past:
        rows = database.rows(f"{sql} AND {_PAST_CHECKPOINT} ORDER BY id", content, past.last_part, past.member)
    else:
        rows = database.rows(f"{sql} ORDER BY id", content)
    return list(map(StoredPart._make, rows))


def reusable(database: Database, sizes: Collection[int], stale_recipes: Collection[int]) -> dict[str, int]:
    """Content ids by key, for the contents that a file of one of those sizes could have."""
    sql = "SELECT key, id FROM contents WHERE size IN carray(?) AND key NOT NULL AND recipe_id NOT IN carray(?)"
    return database.mapping(sql, id_list(sizes), id_list(stale_recipes))
