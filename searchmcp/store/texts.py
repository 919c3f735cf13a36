"""Reading stored text, a segment at a time."""

from collections.abc import Collection, Iterator

import xxhash

from searchmcp.model import Segment
from searchmcp.store.cache import fact
from searchmcp.store.snapshot import Snapshot, id_list

_SELECT = f"SELECT {', '.join(Segment._fields)} FROM segments"
_HOLDING = f"""{_SELECT} WHERE part_id = (SELECT part_id FROM documents WHERE id = ?)
    AND field = ? AND first_token <= ? ORDER BY first_token DESC, id DESC LIMIT 1"""
_CONTENT = "part_id = ? AND field = 0"


def segment_holding(snapshot: Snapshot, document: int, field: int, token: int) -> Segment | None:
    """The segment with that token; past the field's end, its last."""
    row = snapshot.database.row(_HOLDING, document, field, token)
    return Segment._make(row) if row else None


def segments_between(snapshot: Snapshot, document: int, field: int, first: int, last: int) -> list[Segment]:
    """The segments whose first token is from `first` to `last`, those without tokens included."""
    sql = f"""{_SELECT} WHERE part_id = (SELECT part_id FROM documents WHERE id = ?)
        AND field = ? AND first_token BETWEEN ? AND ? ORDER BY first_token, id"""
    return list(map(Segment._make, snapshot.database.rows(sql, document, field, first, last)))


def holding_row(snapshot: Snapshot, document: int, place: str, row: int) -> Segment | None:
    """The segment of a sheet that has the row with that number."""
    sql = f"""{_SELECT} WHERE part_id = (SELECT part_id FROM documents WHERE id = ?)
        AND field = 0 AND place = ? AND is_rows AND line <= ? ORDER BY first_token DESC, id DESC LIMIT 1"""
    found = snapshot.database.row(sql, document, place, row)
    return Segment._make(found) if found else None


def content_from(snapshot: Snapshot, part: int, offset: int, page: int | None = None) -> Iterator[Segment]:
    """The content's segments in order, from the one that holds character `offset`, on one page or all."""
    where = f"{_CONTENT} AND (? IS NULL OR page = ?)"
    start = snapshot.database.value(
        f"SELECT first_token FROM segments WHERE {where} AND offset <= ? ORDER BY first_token DESC LIMIT 1",
        part,
        page,
        page,
        offset,
    )
    sql = f"{_SELECT} WHERE {where} AND first_token >= ? ORDER BY first_token, id"
    for segment in map(Segment._make, snapshot.database.rows(sql, part, page, page, start or 0)):
        if segment.offset + len(segment.text) > offset:
            yield segment


def parts_and_lengths(snapshot: Snapshot, documents: Collection[int]) -> dict[int, tuple[int, int | None]]:
    """Each document's part, and the number of tokens in its content."""
    sql = """SELECT id, part_id, (SELECT first_token + tokens FROM segments s
        WHERE s.part_id = d.part_id AND field = 0 ORDER BY first_token DESC, id DESC LIMIT 1)
        FROM documents d WHERE id IN carray(?)"""
    return {document: (part, length) for document, part, length in snapshot.database.rows(sql, id_list(documents))}


@fact
def digest(snapshot: Snapshot, part: int) -> int:
    """A hash of the content's text, without the white space that differs from one format to another."""
    hashed = xxhash.xxh3_128()
    for (text,) in snapshot.database.rows(f"SELECT text FROM segments WHERE {_CONTENT} ORDER BY first_token, id", part):
        # Tabs stay, since they say which column a cell is in.
        hashed.update(b" ".join(text.encode().replace(b"\t", b"\0").split()) + b" ")
    return hashed.intdigest()


def extent(snapshot: Snapshot, part: int) -> tuple[int, int | None]:
    """The content's length in characters, and its last page that has text."""
    length = snapshot.database.value(
        f"SELECT offset + length(text) FROM segments WHERE {_CONTENT} ORDER BY first_token DESC, id DESC LIMIT 1",
        part,
    )
    return length or 0, snapshot.database.value(f"SELECT max(page) FROM segments WHERE {_CONTENT}", part)
