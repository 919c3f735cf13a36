"""Cuts lines that hold more than one cell of a table. MuPDF ends a line only at a wide gap with no spaces in it."""

import re
from bisect import bisect
from itertools import pairwise

from searchmcp.extract.formats.pdf.grid import Grid
from searchmcp.extract.formats.pdf.layout import Area
from searchmcp.extract.formats.pdf.lines import UPRIGHT, Glyph, Line
from searchmcp.extract.formats.pdf.right_to_left import RIGHT_TO_LEFT, reads_from_right
from searchmcp.extract.formats.pdf.strips import VALUE

_PADDING = re.compile(r"\S {3,}\S|\d  [\d$(]")
_AMOUNT = re.compile(r"[\d,٬]{3}")
# As shares of the size of the type, these are wider than a space, than two, and than a stretched one.
_WIDE_SPACE, _PADDED, _GAP = 0.4, 0.7, 1.5


def at_rules(line: Line, uprights: list[Area]) -> list[Line]:
    box = line.box
    middle = box.baseline - box.size / 3
    cuts = [one.left for one in uprights if box.left < one.left < box.right and one.top < middle < one.bottom]
    if not cuts or box.direction != UPRIGHT:
        return [line]
    inked = _inked(line)
    return _pieces(line, [cut for cut in cuts if not any(one.left - 0.2 < cut < one.right + 0.2 for one in inked)])


def at_gaps(line: Line) -> list[Line]:
    """In right-to-left text MuPDF keeps to one line however wide a gap is."""
    if line.box.direction != UPRIGHT or not RIGHT_TO_LEFT.search(line.text):
        return [line]
    inked = sorted(_inked(line), key=lambda glyph: glyph.left)
    spaces = sorted(glyph.left for glyph in line.glyphs if glyph.text == " " and not glyph.is_guessed)
    cuts = []
    for at, (before, after) in enumerate(pairwise(inked), 1):
        gap = (after.left - before.right) / after.size
        # Where words are parted by typed spaces, a gap without one beside an amount is the padding of two cells.
        is_bare = gap > _WIDE_SPACE and spaces and bisect(spaces, before.left) == bisect(spaces, after.left)
        if gap > _GAP or (is_bare and (_is_amount(inked[:at][-3:]) or _is_amount(inked[at : at + 3]))):
            cuts.append(after.left)
    return _pieces(line, cuts)


def _is_amount(glyphs: list[Glyph]) -> bool:
    """A shorter number may be that of a note, or of an item in a list."""
    return _AMOUNT.fullmatch("".join([glyph.text for glyph in glyphs])) is not None


def at_padding(line: Line) -> list[Line]:
    """A table that was typed, or printed by an old program, has runs of spaces between its cells."""
    if not _PADDING.search(line.text) or not _is_cuttable(line):
        return [line]
    gaps = pairwise(_inked(line))
    widths = ((after, after.left - before.right, after.right - after.left) for before, after in gaps)
    return _pieces(line, [after.left for after, gap, width in widths if gap > max(_PADDED * after.size, 1.5 * width)])


def at_gutters(grid: Grid) -> dict[Line, list[Line]]:
    """The pieces of each line that stands over several columns and has a wide space, or a new number, between them."""
    gutters = [(one.right, other.left) for one, other in pairwise(grid.columns)]
    cut: dict[Line, list[Line]] = {}
    for line in grid.lines:
        crossed = [(start, end) for start, end in gutters if line.box.left < start and end < line.box.right]
        if crossed and _is_cuttable(line):
            least = 0 if all(map(VALUE.fullmatch, line.text.split()[-2:])) else _wider_than_space(line)
            cuts = [place for start, end in crossed if (place := _widest_space(line, start, end, least))]
            if cuts:
                cut[line] = _pieces(line, cuts)
    return cut


def _wider_than_space(line: Line) -> float:
    """The space of a typewriter is as wide as its letters."""
    typed = [glyph.right - glyph.left for glyph in line.glyphs if glyph.text == " " and not glyph.is_guessed]
    return max(_WIDE_SPACE * line.box.size, 1.2 * min(typed, default=0))


def _widest_space(line: Line, start: float, end: float, least: float) -> float | None:
    """Where the widest space that reaches between `start` and `end` ends."""
    reach = line.box.size / 2
    spaces = [
        (after.left - before.right, after.left)
        for before, after in pairwise(_inked(line))
        if after.left - before.right > max(least, reach / 3)
        and before.right < end + reach
        and start - reach < after.left
    ]
    return max(spaces)[1] if spaces else None


def _is_cuttable(line: Line) -> bool:
    """Its text must still be that of its glyphs."""
    return not RIGHT_TO_LEFT.search(line.text) and line.text == "".join([glyph.text for glyph in line.glyphs])


def _inked(line: Line) -> list[Glyph]:
    return [glyph for glyph in line.glyphs if not glyph.text.isspace()]


def _pieces(line: Line, cuts: list[float]) -> list[Line]:
    cuts = sorted(cuts)
    groups: dict[int, list[Glyph]] = {}
    for glyph in line.glyphs:
        groups.setdefault(bisect(cuts, glyph.left), []).append(glyph)
    if len(groups) < 2:
        return [line]
    order = sorted(groups, reverse=reads_from_right([line]))
    pieces = [Line.of(groups[place], line) for place in order]
    for piece in pieces[1:]:
        piece.starts_paragraph = False
    return pieces
