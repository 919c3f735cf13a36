"""Reading whole parts back, for the passes that work from stored text."""

from collections.abc import Collection
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from searchmcp.model import Segment
from searchmcp.store import census
from searchmcp.store.connection import Database, Row
from searchmcp.store.snapshot import id_list

_SEGMENTS = f"""SELECT part_id, {", ".join(Segment._fields)} FROM segments INDEXED BY segments_by_token
    WHERE part_id IN carray(?) ORDER BY part_id, field, first_token, id"""


class Unanalysed(NamedTuple):
    id: int
    tokens: int
    # The version that folded it.
    folding: int
    inner_path: str


def unanalysed(database: Database) -> list[Row]:
    """As rows in the shape of `Unanalysed`. Parts that no document shows count too: a renamed file may claim them."""
    sql = f"SELECT {', '.join(Unanalysed._fields)} FROM parts WHERE id IN ({census.UNANALYSED}) ORDER BY id"
    return list(database.rows(sql, *census.text_versions()))


def has_unanalysed(database: Database) -> bool:
    return database.row(f"{census.UNANALYSED} LIMIT 1", *census.text_versions()) is not None


def segment_rows(database: Database, parts: Collection[int]) -> list[Row]:
    """As plain rows, which cross to a worker more quickly. `by_part` makes segments of them."""
    return list(database.rows(_SEGMENTS, id_list(parts)))


def by_part(rows: list[Row]) -> dict[int, list[Segment]]:
    return {part: [Segment._make(row[1:]) for row in group] for part, group in groupby(rows, itemgetter(0))}


def segments_of(database: Database, part: int) -> list[Segment]:
    return by_part(segment_rows(database, [part])).get(part, [])


def last_segment(database: Database, part: int) -> Segment:
    sql = f"""SELECT {", ".join(Segment._fields)} FROM segments WHERE part_id = ? AND field = 0
        ORDER BY first_token DESC, id DESC LIMIT 1"""
    return Segment._make(next(database.rows(sql, part)))


def status_of(database: Database, part: int) -> tuple[str, str]:
    """With its reason."""
    status, reason = next(database.rows("SELECT status, reason FROM parts WHERE id = ?", part))
    return status, reason


def documents_of(database: Database, part: int) -> list[tuple[int, str, str]]:
    """The id, file path and member name of each document that shows it."""
    sql = """SELECT d.id, f.path, p.name FROM documents d JOIN files f ON f.id = d.file_id
        JOIN parts p ON p.id = d.part_id WHERE d.part_id = ?"""
    return list(database.rows(sql, part))
