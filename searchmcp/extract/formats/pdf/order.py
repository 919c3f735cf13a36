"""Finds the order of reading on a page that is not drawn from its top down.

A browser draws a page's plain paragraphs before those that it floats or indents. Only stretches that have nothing
beside them are moved, so columns and the cells of a table stay in the order of drawing.
"""

from itertools import pairwise
from typing import NamedTuple

from searchmcp.extract.formats.pdf.layout import Layout
from searchmcp.extract.formats.pdf.lines import Line


class _Stretch(NamedTuple):
    # The indexes of its first and last line.
    first: int
    last: int
    top: float
    bottom: float


def of_lines(layout: Layout) -> list[int]:
    """The indexes of the lines in the order of reading, or none if the order of drawing serves."""
    if any(line[0] < 0.9 for line in layout.fields):
        return []
    drawn = _stretches(_bands(layout))
    read = sorted(drawn, key=lambda stretch: stretch.top)
    if read == drawn or any(above.bottom > below.top for above, below in pairwise(read)):
        return []
    # The lines of two columns that are widely spaced may take turns down the page too, but not over each other.
    following = dict(pairwise(drawn))
    seams = [(above.last, below.first) for above, below in pairwise(read) if following.get(above) != below]
    if 2 * sum(_stand_over_each_other(layout, *seam) for seam in seams) <= len(seams):
        return []
    ends = {one: after.first for one, after in following.items()}
    return [at for one in read for at in range(one.first, ends.get(one, len(layout.fields)))]


def applied(order: list[int], lines: list[Line]) -> list[Line]:
    """The lines in that order. Where two meet anew, a paragraph starts, so that a footer stays one of its own."""
    for before, at in pairwise(order):
        if at != before + 1:
            lines[at].starts_paragraph = True
    return [lines[at] for at in order]


def _bands(layout: Layout) -> list[_Stretch]:
    """The lines that reach into each other's height. The boxes of all lines do a little, so their middles count."""
    middles = [
        (0.75 * line[3] + 0.25 * line[5], 0.25 * line[3] + 0.75 * line[5], at)
        for at, (line, text) in enumerate(zip(layout.fields, layout.line_texts, strict=False))
        if not text.isspace()
    ]
    bands: list[_Stretch] = []
    for top, bottom, at in sorted(middles):
        band = _Stretch(at, at, top, bottom)
        bands.append(_joined(bands.pop(), band) if bands and top < bands[-1].bottom else band)
    return bands


def _stretches(bands: list[_Stretch]) -> list[_Stretch]:
    """The bands in the order of drawing. Those whose lines are drawn among each other's are joined."""
    stretches: list[_Stretch] = []
    for band in sorted(bands):
        stretches.append(_joined(stretches.pop(), band) if stretches and band.first < stretches[-1].last else band)
    return stretches


def _joined(one: _Stretch, other: _Stretch) -> _Stretch:
    first, last = min(one.first, other.first), max(one.last, other.last)
    return _Stretch(first, last, min(one.top, other.top), max(one.bottom, other.bottom))


def _stand_over_each_other(layout: Layout, one: int, other: int) -> bool:
    return layout.fields[one][2] < layout.fields[other][4] and layout.fields[other][2] < layout.fields[one][4]
