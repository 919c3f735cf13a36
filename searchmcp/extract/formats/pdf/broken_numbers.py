"""Joins a number that the end of a line broke, whose pieces would be read as two false amounts."""

import re
from itertools import pairwise

from searchmcp.extract.formats.pdf.lines import WORD_GAP, Glyph, Line, overlap, without

_AMOUNT = re.compile(r"[-(]?[$£€¥]?\d{1,3}(?:,\d{3})+(?:\.\d\d)?\)?")
# "12,5" over "30" may be two numbers. These show that a comma parts thousands, and that the first piece is cut short.
_CUT_SHORT = re.compile(r"[$£€¥]|,\d{3},|\.\n|,\d{0,2}\n\d+[,.]|\n[,.]")
_DIGITS = re.compile(r"\d+")
# In sizes of the type. A cell of a table is narrower.
_FULL_LINE = 20


def joined_in_cells(lines: list[Line]) -> list[Line]:
    """A word processor breaks an amount that is too wide for its cell after any character."""
    ends = []
    for line, below in pairwise(lines):
        if "," not in line.text and not below.text.startswith(","):
            continue
        start, end = line.text.strip(), below.text.strip()
        is_broken = end and _AMOUNT.fullmatch(start + end) and _CUT_SHORT.search(f"{start}\n{end}")
        if is_broken and _is_next_line(line, below) and overlap(line.box, below.box) > 0:
            line.text = start + end
            ends.append(below)
    return without(lines, ends) if ends else lines


def join_corrections(lines: list[Line], struck: dict[Line, list[list[Glyph]]]) -> None:
    """Moves up the rest of a number that follows a struck one at the end of a right-to-left line.

    LibreOffice fills the line with as many of its digits as fit, and starts the next with the others.
    """
    for line, below in pairwise(lines):
        box, rest = line.box, _DIGITS.match(below.text)
        if not (rest and struck.get(line) and line.text[-1].isdecimal()):
            continue
        last = min((glyph for glyph in line.glyphs if not glyph.text.isspace()), key=lambda glyph: glyph.left)
        ends = [glyph.right for run in struck[line] for glyph in run if glyph.text.isdecimal()]
        follows_struck = any(abs(last.left - end) < WORD_GAP * box.size for end in ends)
        is_full = (
            box.right - box.left > _FULL_LINE * box.size and box.left < min(one.box.left for one in lines) + box.size
        )
        if follows_struck and is_full and _is_next_line(line, below):
            line.text, below.text = line.text + rest[0], below.text[rest.end() :] or " "


def _is_next_line(line: Line, below: Line) -> bool:
    return line.box.size / 2 < below.box.baseline - line.box.baseline < 2 * line.box.size
