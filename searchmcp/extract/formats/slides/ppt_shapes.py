"""The text of PowerPoint 97's shapes, with its raised and lowered runs, and the groups that are tables."""

import struct
from collections.abc import Iterable, Iterator

from searchmcp.extract.formats.office import grid, runs
from searchmcp.extract.formats.office.outline import Paragraph
from searchmcp.extract.formats.slides.ppt_records import MAX_DEPTH, Record, children, descendants, wide

_WIDE_TEXT, _TEXT_STYLE, _NARROW_TEXT, _PLACEHOLDER = 4000, 4001, 4008, 3011
_GROUP, _SHAPE, _OPTIONS, _MORE_OPTIONS, _ANCHOR = 0xF003, 0xF004, 0xF00B, 0xF122, 0xF00F
_WORD_ART, DESCRIPTION, PICTURE, _TABLE = 0x00C0, 0x0381, 0x0104, 0x039F
# Placeholders up to this kind hold a master's prompts, such as "Click to edit".
_LAST_PROMPT = 6
# The fields of a paragraph's style, in order: the bits of the mask that say that it is there, and its size.
_BEFORE_TABS = ((0xF, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2), (0x1000, 2), (0x2000, 2),
                (0x4000, 2), (0x100, 2), (0x400, 2), (0x8000, 2))  # fmt: skip
_TABS, _AFTER_TABS = 0x100000, ((0x10000, 2), (0xE0000, 2), (0x200000, 2))
# The same for a run's style, whose last field is how far it is raised.
_BEFORE_SHIFT = ((0xFFFF, 2), (0x10000, 2), (0x200000, 2), (0x400000, 2), (0x800000, 2), (0x20000, 2), (0x40000, 4))
_SHIFT = 0x80000
# PowerPoint 97 has no striking out. LibreOffice shows this unused bit as such, but 7.4 does not save it.
_STRUCK = 0x100


def content(records: Iterable[Record], *, prompts: bool = True, depth: int = 0) -> Iterator[Paragraph]:
    """The paragraphs and tables in these sibling records. Without `prompts`, a master's are left out."""
    listed = list(records)
    for index, record in enumerate(listed):
        if record.kind in (_WIDE_TEXT, _NARROW_TEXT):
            yield from _paragraphs(record, listed[index + 1 : index + 2])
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


def _paragraphs(record: Record, following: list[Record]) -> Iterator[Paragraph]:
    text = wide(record.body) if record.kind == _WIDE_TEXT else str(record.body, "latin-1")
    if following and following[0].kind == _TEXT_STYLE:
        text = _styled(text, following[0].body)
    # A lone star stands for a date or slide number that is filled in when shown.
    return (Paragraph(line) for line in text.replace("\v", "\n").split("\r") if line != "*")


def _styled(text: str, styles: memoryview) -> str:
    """Damaged styles are not used at all: a digit wrongly taken for a note's mark would be left out."""
    # Runs are counted in UTF-16 units, and take in the end of the last paragraph.
    units = text.encode("utf-16-le")
    try:
        pieces = [
            (units[2 * start : 2 * end].decode("utf-16-le"), style)
            for start, end, style in _character_runs(styles, len(units) // 2 + 1)
        ]
    except (struct.error, ValueError):
        return text
    return "".join("\r".join(runs.wrapped(line, style) for line in piece.split("\r")) for piece, style in pieces)


def _character_runs(styles: memoryview, length: int) -> Iterator[tuple[int, int, str]]:
    """The start, end and style of each run. The styles of paragraphs come first, and are stepped over."""
    at = covered = 0
    while covered < length:
        count, mask = struct.unpack_from("<I2xI", styles, at)
        at += 10 + _size(_BEFORE_TABS, mask)
        if mask & _TABS:
            at += 2 + 4 * struct.unpack_from("<H", styles, at)[0]
        at += _size(_AFTER_TABS, mask)
        covered += count
    covered = 0
    while covered < length and at < len(styles):
        count, mask = struct.unpack_from("<II", styles, at)
        struck = mask & _STRUCK and struct.unpack_from("<H", styles, at + 8)[0] & _STRUCK
        at += 8 + _size(_BEFORE_SHIFT, mask)
        shift = struct.unpack_from("<h", styles, at)[0] if mask & _SHIFT else 0
        at += 2 if mask & _SHIFT else 0
        yield covered, covered + count, runs.style_of(struck=struck, raised=shift > 0, lowered=shift < 0)
        covered += count
    # Programs differ by one in how they count the end of the last paragraph.
    if abs(covered - length) > 1:
        raise ValueError("the runs do not add up to the text")


def _size(fields: tuple[tuple[int, int], ...], mask: int) -> int:
    return sum(size for bits, size in fields if mask & bits)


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
