"""Joins a number that the end of a line broke, whose pieces would be read as two false amounts."""

import re
from itertools import pairwise

from searchmcp.extract.formats.pdf.flow import TIE
from searchmcp.extract.formats.pdf.lines import WORD_GAP, Glyph, Line, overlap, without

_AMOUNT = re.compile(r"[-(]?[$£€¥]?\d{1,3}(?:,\d{3})+(?:\.\d\d)?\)?")
# "12,5" over "30" may be two numbers. These show that a comma parts thousands, and that the first piece is cut short.
_CUT_SHORT = re.compile(r"[$£€¥]|,\d{3},|\.\n|,\d{0,2}\n\d+[,.]|\n[,.]")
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
        is_next_line = line.box.size / 2 < below.box.baseline - line.box.baseline < 2 * line.box.size
        if is_broken and is_next_line and overlap(line.box, below.box) > 0:
            line.text = start + end
            ends.append(below)
    return without(lines, ends) if ends else lines


def tie_corrections(lines: list[Line], struck: dict[Line, list[list[Glyph]]]) -> None:
    """Ties a number that follows a struck one at the end of a right-to-left line to any digits that start the next.

    LibreOffice fills the line with as many of its digits as fit. The next line may be on the next page.
    """
    margin = min(line.box.left for line in lines)
    for line, runs in struck.items():
        box = line.box
        if line.text[-1].isdecimal() and box.right - box.left > _FULL_LINE * box.size and box.left < margin + box.size:
            start = min(glyph.left for glyph in line.glyphs if not glyph.text.isspace())
            ends = [glyph.right for run in runs for glyph in run if glyph.text.isdecimal()]
            if any(abs(start - end) < WORD_GAP * box.size for end in ends):
                line.text += TIE
