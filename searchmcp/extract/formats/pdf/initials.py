"""Puts a drop capital back on its word."""

import re
from itertools import pairwise
from statistics import median_low

from searchmcp.extract.formats.pdf.lines import INITIAL_SIZE, Line, overlap, without

_INITIAL = re.compile(r"[“\"‘'«„]?[^\W\d_][’']?")
# Such an initial may be a word of its own.
_WORDS_OF_ONE_LETTER = "AIO"


def parted(line: Line) -> list[Line]:
    """A drop capital that is drawn after its paragraph comes at the end of the last line. This parts the two."""
    usual = median_low([glyph.size for glyph in line.glyphs])
    large = [glyph for glyph in line.glyphs if glyph.size > INITIAL_SIZE * usual]
    # A large first letter on the baseline of its word is in the right place already.
    if len(large) != 1 or not large[0].text.isalpha() or (large[0] is line.glyphs[0] and large[0].text.isupper()):
        return [line]
    rest, initial = Line.of([glyph for glyph in line.glyphs if glyph is not large[0]], line), Line.of(large, line)
    initial.starts_paragraph = False
    return [rest, initial]


def joined(lines: list[Line]) -> tuple[list[Line], list[str]]:
    """The lines with each drop capital on its word. Beside them, the words that may stand without it."""
    initials: list[Line] = []
    others: list[str] = []
    usual = median_low([line.box.size for line in lines])
    for initial in (line for line in lines if line.box.size > INITIAL_SIZE * usual):
        letter = initial.text.strip()
        if _INITIAL.fullmatch(letter) and (first := _line_beside(initial, lines)):
            if letter in _WORDS_OF_ONE_LETTER:
                others.append(f"{letter} {first.text.split()[0]}")
            first.text = letter + first.text.lstrip()
            first.starts_paragraph = True
            initials.append(initial)
    return without(lines, initials), others


def _line_beside(initial: Line, lines: list[Line]) -> Line | None:
    """The highest of the lines in smaller type that the letter stands right before."""
    box = initial.box
    beside = [
        line
        for line in lines
        if box.size > INITIAL_SIZE * line.box.size
        and box.top < line.box.baseline < box.baseline + line.box.size / 2
        and -1.5 * line.box.size < overlap(box, line.box) < line.box.size
        and line.text.strip()
    ]
    beside.sort(key=lambda line: line.box.baseline)
    # A small letter that is made as tall as its lines reaches, by its size, over the gap to the paragraph above.
    steps = [below.box.baseline - above.box.baseline for above, below in pairwise(beside)]
    usual = min((step for step in steps if step > 1), default=0)
    start = max((at + 1 for at, step in enumerate(steps) if step > 1.2 * usual > 0), default=0)
    first = beside[start] if beside else None
    return first if first and not first.text.lstrip()[0].isdigit() else None
