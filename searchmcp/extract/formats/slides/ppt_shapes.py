"""The text of PowerPoint 97's shapes, and the groups that are tables."""

import struct
from collections.abc import Iterable, Iterator

from searchmcp.extract.formats.office import grid
from searchmcp.extract.formats.office.outline import Paragraph
from searchmcp.extract.formats.slides import ppt_text
from searchmcp.extract.formats.slides.ppt_records import MAX_DEPTH, Record, children, descendants, wide

_WIDE_TEXT, _TEXT_STYLE, _NARROW_TEXT, _PLACEHOLDER = 4000, 4001, 4008, 3011
NUMBERING, _CLIENT_DATA, _TEXT_BOX = 4012, 0xF011, 0xF00D
NO_NUMBERING = Record(NUMBERING, 0, False, memoryview(b""))
_GROUP, _SHAPE, _OPTIONS, _MORE_OPTIONS, _ANCHOR = 0xF003, 0xF004, 0xF00B, 0xF122, 0xF00F
_WORD_ART, DESCRIPTION, PICTURE, _TABLE = 0x00C0, 0x0381, 0x0104, 0x039F
# Placeholders up to this kind hold a master's prompts, such as "Click to edit".
_LAST_PROMPT = 6


def content(records: Iterable[Record], *, prompts: bool = True, depth: int = 0) -> Iterator[Paragraph]:
    """The paragraphs and tables in these sibling records. Without `prompts`, a master's are left out."""
    listed = list(records)
    # That of the next text. A shape has it before its text box.
    numbering = NO_NUMBERING
    for index, record in enumerate(listed):
        if record.kind in (_WIDE_TEXT, _NARROW_TEXT):
            yield from _paragraphs(record, listed[index + 1 : index + 2], numbering)
        elif record.kind in (NUMBERING, _CLIENT_DATA):
            numbering = next((each for each in (record, *descendants(record)) if each.kind == NUMBERING), NO_NUMBERING)
        elif record.kind == _TEXT_BOX and depth < MAX_DEPTH:
            yield from content([numbering, *children(record)], depth=depth + 1)
        elif record.kind == _GROUP and _is_table(record):
            yield from grid.table_content(_rows(record, depth))
        elif record.container and depth < MAX_DEPTH and (prompts or not _is_prompt(record)):
            yield from content(children(record), prompts=prompts, depth=depth + 1)
        else:
            yield from map(Paragraph, text_option(record, _WORD_ART))


def text_option(record: Record, wanted: int) -> Iterator[str]:
    """A text among a shape's options. Values too long for the table follow it in order."""
    at = 6 * record.instance
    for key, size in options(record):
        if key & 0x8000:
            if key & 0x3FFF == wanted:
                yield wide(record.body[at : at + size])
            at += size


def options(record: Record) -> Iterable[tuple[int, ...]]:
    end = 6 * record.instance
    has_options = record.kind in (_OPTIONS, _MORE_OPTIONS) and end <= len(record.body)
    return struct.iter_unpack("<HI", record.body[:end]) if has_options else ()


def _paragraphs(record: Record, following: list[Record], numbering: Record) -> Iterator[Paragraph]:
    text = wide(record.body) if record.kind == _WIDE_TEXT else str(record.body, "latin-1")
    styles = following[0].body if following and following[0].kind == _TEXT_STYLE else memoryview(b"")
    # A lone star stands for a date or slide number that is filled in when shown.
    return (Paragraph(line) for line in ppt_text.lines(text.replace("\v", "\n"), styles, numbering.body) if line != "*")


def _is_table(group: Record) -> bool:
    """A group's first shape stands for the group itself."""
    own = next(children(group), group)
    return any(key & 0x3FFF == _TABLE and value & 1 for record in children(own) for key, value in options(record))


def _rows(table: Record, depth: int) -> list[list[grid.Cell]]:
    """Each cell is a shape, which only its position puts in a row and a column. Borders have no area."""
    cells: dict[tuple[int, int], list[Paragraph]] = {}
    for shape in children(table):
        paragraphs = list(content([shape], depth=depth + 1))
        anchor = next((record.body for record in children(shape) if record.kind == _ANCHOR), bytes(16))
        left, top, right, bottom = struct.unpack_from("<4i", anchor)
        if paragraphs or (right > left and bottom > top):
            cells.setdefault((top, left), []).extend(paragraphs)
    tops, lefts = (sorted({corner[axis] for corner in cells}) for axis in (0, 1))
    if len(lefts) > grid.MAX_COLUMNS:
        return [[grid.Cell(paragraphs)] for paragraphs in cells.values()]
    return [[grid.Cell(cells.get((top, left), ())) for left in lefts] for top in tops]


def _is_prompt(record: Record) -> bool:
    marks = (each for each in descendants(record) if each.kind == _PLACEHOLDER) if record.kind == _SHAPE else ()
    return any(mark.body[4] <= _LAST_PROMPT for mark in marks)
