"""Finds the runs of strips that make up a table or columns of prose, and where their columns are."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice, pairwise, takewhile
from statistics import median_low

from searchmcp.extract.formats.pdf.layout import Area
from searchmcp.extract.formats.pdf.lines import Line, overlap
from searchmcp.extract.formats.pdf.strips import ROW_GAP, VALUE, Cell, Strip, groups_of, unstacked

_PAGE_NUMBER = re.compile(r"\d{1,3}")
# In lines.
_TALLEST_CELL = 12


@dataclass(slots=True)
class Grid:
    strips: list[Strip]
    # Their `lines` are not filled in.
    columns: list[Cell]

    @property
    def lines(self) -> list[Line]:
        return [line for strip in self.strips for line in strip.lines]

    def columns_under(self, cell: Cell) -> list[int]:
        under = [at for at, column in enumerate(self.columns) if cell.left < column.right and column.left < cell.right]
        return under or [max(range(len(self.columns)), key=lambda at: overlap(cell, self.columns[at]))]


def grids(lines: list[Line], uprights: list[Area]) -> Iterator[Grid]:
    """Each run of strips that starts with several cells, and goes on until a line of prose crosses them."""
    run: list[Strip] = []
    widest: Strip | None = None
    above: list[Line] = []
    for group in groups_of([line for line in lines if line.text and not line.text.isspace()]):
        if len(group) == 1 and not widest:
            above += group
            continue
        for strip in unstacked(Strip(group)):
            if widest and not _goes_on(strip, run[-1], widest):
                yield from _trimmed(run, widest, uprights)
                run, widest, above = [], None, []
            if len(strip.cells) > 1 and not widest:
                run = _tops_of_cells(above, strip, uprights)
            if len(strip.cells) > 1 and (not widest or len(strip.cells) >= len(widest.cells)):
                widest = strip
            if widest:
                run.append(strip)
            else:
                above += strip.lines
    if widest:
        yield from _trimmed(run, widest, uprights)


def _tops_of_cells(above: list[Line], strip: Strip, uprights: list[Area]) -> list[Strip]:
    """Where cells are aligned at their foot, a tall one starts above the others. The upright rules show how far."""
    beside = [rule.top for rule in uprights if rule.top < strip.top and strip.top + strip.size / 2 < rule.bottom]
    inside = takewhile(lambda line: min(beside) < line.box.baseline < strip.bottom, reversed(above)) if beside else ()
    tops = takewhile(lambda top: _goes_under(top, strip), (Strip([line]) for line in inside))
    return sorted(islice(tops, _TALLEST_CELL), key=lambda top: top.top)


def _trimmed(run: list[Strip], widest: Strip, uprights: list[Area]) -> Iterator[Grid]:
    """The grid without a page's header or footer, which stands further off than its rows do and has fewer cells."""
    gaps = [below.top - above.bottom for above, below in pairwise(run)]

    def is_margin(strip: Strip, gap: float) -> bool:
        least = max(widest.size * (1 if len(strip.cells) <= 2 else 2.5), 1.4 * median_low(gaps) if len(gaps) > 1 else 0)
        has_page_number = len(strip.cells) == 2 and any(_PAGE_NUMBER.fullmatch(cell.text) for cell in strip.cells)
        return gap > least and (len(strip.cells) < len(widest.cells) or has_page_number)

    if gaps:
        start, end = is_margin(run[0], gaps[0]), is_margin(run[-1], gaps[-1])
        run = run[:-1] if end else run
        run = list(dropwhile(lambda strip: len(strip.cells) < 2, run[1:])) if start else run
    if len(run) > 1 and _is_prose_over(run[0], widest):
        run = list(dropwhile(lambda strip: len(strip.cells) < 2, run[1:]))
    if run:
        yield Grid(run, _joined_by_rules(_columns(run), run, uprights))


def _is_prose_over(strip: Strip, widest: Strip) -> bool:
    """A justified line may be in two pieces, of which the first runs from one cell of the table over most others."""
    first, cells = strip.cells[0], widest.cells
    crossed = [overlap(first, cell) > 0 for cell in cells]
    is_wide = first.right - first.left > (cells[-1].right - cells[0].left) / 2
    return len(strip.cells) == 2 and is_wide and crossed[0] and sum(crossed) > 2


def _goes_on(strip: Strip, above: Strip, widest: Strip) -> bool:
    if not -above.size < strip.top - above.bottom < ROW_GAP * above.size:
        return False
    if strip.lines[0].box.direction != above.lines[0].box.direction:
        return False
    if len(strip.cells) == 1:
        return _goes_under(strip, widest)
    # A justified line of prose may be in pieces, but they fill the line and cross the columns.
    filled = sum(cell.right - cell.left for cell in strip.cells) / max(strip.cells[-1].right - strip.cells[0].left, 1)
    crosses = any(sum(overlap(cell, other) > 0 for other in widest.cells) > 1 for cell in strip.cells)
    return not (filled > 0.85 and crosses) or any(VALUE.fullmatch(cell.text) for cell in strip.cells)


def _goes_under(lone: Strip, strip: Strip) -> bool:
    """Whether a strip of one cell keeps to one column of another."""
    return sum(overlap(lone.cells[0], cell) > 0 for cell in strip.cells) < 2


def _columns(strips: list[Strip]) -> list[Cell]:
    """The fullest rows say where the columns are. A cell that stands over several of them is a merged one."""
    columns: list[Cell] = []
    for strip in sorted(strips, key=lambda strip: -len(strip.cells)):
        for cell in strip.cells:
            under = [column for column in columns if cell.left < column.right and column.left < cell.right]
            if not under:
                columns.append(Cell(cell.left, cell.right, []))
            elif len(under) == 1:
                under[0].take(Cell(cell.left, cell.right, []))
    return sorted(columns, key=lambda column: column.left)


def _joined_by_rules(columns: list[Cell], strips: list[Strip], uprights: list[Area]) -> list[Cell]:
    """Between two upright rules, words that are set to the left and amounts set to the right are one column."""
    walls = sorted({rule.left for rule in uprights if rule.top < strips[-1].bottom and strips[0].top < rule.bottom})
    joined = columns[:1]
    for column in columns[1:]:
        before = joined[-1]
        is_walled_in = 0 < bisect(walls, before.left) == bisect(walls, column.right) < len(walls)
        if (is_walled_in or overlap(before, column) > 0) and not any(_parts(strip, before, column) for strip in strips):
            before.take(column)
        else:
            joined.append(column)
    return joined


def _parts(strip: Strip, one: Cell, other: Cell) -> bool:
    """Whether the strip has a cell of its own in each of the two columns."""
    return any(overlap(cell, one) > 0 and overlap(after, other) > 0 for cell, after in pairwise(strip.cells))
