"""Reading which pages need OCR, and what came of it."""

import json
from collections.abc import Collection
from typing import NamedTuple

from searchmcp.store.connection import Database


class OcrPageRow(NamedTuple):
    """A row of the `ocr_pages` table, without its part."""

    number: int
    place: str
    page: int | None
    position: int
    engines: str
    gap: str


class Waiting(NamedTuple):
    """The pages of one part that are to be read, and a file that has them."""

    part: int
    path: str
    size: int
    stamp: int
    inner_path: str
    name: str
    numbers: list[int]


def outcomes(database: Database) -> list[tuple[str, str]]:
    """Each distinct pair of engines and gap."""
    return list(database.rows("SELECT DISTINCT engines, gap FROM ocr_pages"))


def with_outcomes(database: Database, wanted: Collection[tuple[str, str]]) -> list[Waiting]:
    """A part appears once for each file that has it."""
    sql = """SELECT p.id, f.path, f.size, f.stamp, p.inner_path, p.name, waiting.numbers
        FROM (SELECT part_id, json_group_array(number) AS numbers
              FROM json_each(?) CROSS JOIN ocr_pages ON engines = value ->> 0 AND gap = value ->> 1
              GROUP BY part_id) waiting
        CROSS JOIN parts p ON p.id = waiting.part_id CROSS JOIN files f ON f.content_id = p.content_id
        WHERE NOT f.unsettled"""
    rows = database.rows(sql, json.dumps(list(wanted)))
    return [Waiting._make((*row[:-1], sorted(json.loads(row[-1])))) for row in rows]


def saved_readings(database: Database) -> list[tuple[int, int, str]]:
    """The part, number and reading of each page that was read and is not yet in its part's text."""
    return list(database.rows("SELECT part_id, number, reading FROM ocr_pages WHERE reading NOT NULL"))


def of_part(database: Database, part: int) -> list[OcrPageRow]:
    sql = f"SELECT {', '.join(OcrPageRow._fields)} FROM ocr_pages WHERE part_id = ? ORDER BY number"
    return list(map(OcrPageRow._make, database.rows(sql, part)))
