"""Finds text that stands side by side on a page, and the columns that it stands in.

Programs draw a table cell by cell or line by line, but always one row after another. So only lines that
are drawn in a run are looked at together, and a table in one column of a page is not mixed with the next.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice, pairwise, takewhile
from statistics import median_low

from searchmcp.extract.formats.pdf.layout import Area
from searchmcp.extract.formats.pdf.lines import Line, overlap

# An amount, a date or a share, or a dash that stands for one.
VALUE = re.compile(r"[\W_]*(?:[A-Z]{2,3}\W?(?=\d))?\d[\d\W_]*(?:[^\W\d]{1,3}\W*)?|[-–—]+")
LIST_LABEL = re.compile(r"[(\[]?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]{1,2}|[ivxlIVXL]+)[.)\]]*|[^\w$€£¥]{1,2}")
_PAGE_NUMBER = re.compile(r"\d{1,3}")
# These are set apart from their number or their item, and are no cell of their own.
_OPENING, _CLOSING = re.compile(r"[$€£¥฿(•·▪◦●■\uf000-\uf0ff]+"), re.compile(r"[%)]+")
# In sizes of the type: a jump up the page that starts a new column of it, and the widest gap between rows.
COLUMN_JUMP, _ROW_GAP = 14, 4
_WIDEST_SPACE = 3.5
_LONG_LINE = 30
# In lines.
_TALLEST_CELL, _MOST_NAME_LINES = 12, 8
_STRIPS_REMEMBERED = 100


@dataclass(eq=False, slots=True)
class Cell:
    left: float
    right: float
    lines: list[Line]

    @property
    def text(self) -> str:
        return "\n".join([line.text.strip() for line in self.lines])

    def take(self, other: "Cell") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.lines += other.lines


class Strip:
    """Lines that reach into each other's height: a line of prose, or a row of a table, or one line of a row."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self.top, self.bottom = min([line.box.top for line in lines]), max([line.box.bottom for line in lines])
        self.size = lines[0].box.size
        self.cells = _cells(lines)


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
    for group in _groups([line for line in lines if line.text and not line.text.isspace()]):
        if len(group) == 1 and not widest:
            above += group
            continue
        for strip in _unstacked(Strip(group)):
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
    if run:
        yield Grid(run, _joined_by_rules(_columns(run), run, uprights))


def _goes_on(strip: Strip, above: Strip, widest: Strip) -> bool:
    if not -above.size < strip.top - above.bottom < _ROW_GAP * above.size:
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


def _groups(lines: list[Line]) -> list[list[Line]]:
    """The lines of each strip."""
    groups: list[list[Line]] = []
    spans: list[tuple[float, float]] = []
    # The groups before this one are in an earlier column of the page.
    first = 0
    for line in lines:
        box = line.box
        top, bottom = box.top + 0.1 * box.size, box.bottom - 0.1 * box.size
        start = len(groups)
        if not groups or (top > spans[-1][1] and box.direction == groups[-1][0].box.direction):
            groups.append([line])
            spans.append((top, bottom))
            continue
        if box.direction != groups[-1][0].box.direction:
            first = start
        while start > max(first, len(groups) - _STRIPS_REMEMBERED) and spans[start - 1][1] > top:
            start -= 1
        if start < len(groups) and (
            spans[start][0] > bottom + _ROW_GAP * box.size or _is_new_column(line, groups[start:])
        ):
            first = start = len(groups)
        if start < len(groups):
            top, bottom = min(top, spans[start][0]), max(bottom, *(span[1] for span in spans[start:]))
        groups[start:] = [[*(one for group in groups[start:] for one in group), line]]
        spans[start:] = [(top, bottom)]
    return groups


def _is_new_column(line: Line, passed: list[list[Line]]) -> bool:
    if len(passed) == 1 or passed[-1][-1].box.baseline - line.box.baseline < COLUMN_JUMP * line.box.size:
        return False
    return sum(len(one.text) for group in passed for one in group) > _LONG_LINE * len(passed)


def _unstacked(strip: Strip) -> list[Strip]:
    """The strip line by line, if a tall cell holds several rows together, or a wide one several columns."""
    if len(strip.cells) < 2 or not any(_holds_several(cell) for cell in strip.cells if len(cell.lines) > 1):
        return [strip]
    bands: list[list[Line]] = []
    for line in sorted(strip.lines, key=lambda line: line.box.baseline):
        if bands and line.box.baseline - bands[-1][0].box.baseline < 0.7 * line.box.size:
            bands[-1].append(line)
        else:
            bands.append([line])
    return [Strip(band) for band in bands]


def _holds_several(cell: Cell) -> bool:
    lines = [line for line in cell.lines if not _is_affix(line)]
    if len(lines) > 1 and all(VALUE.fullmatch(line.text.strip()) for line in lines):
        return True
    beside = (overlap(one.box, other.box) < -one.box.size / 2 for one, other in pairwise(lines))
    # The lines of justified prose fall apart too, but there are more of them, and they are longer than names are.
    return any(beside) and len(lines) <= _MOST_NAME_LINES and all(len(line.text) < _LONG_LINE for line in lines)


def _is_affix(line: Line) -> bool:
    return bool(_OPENING.fullmatch(line.text.strip()) or _CLOSING.fullmatch(line.text.strip()))


def _cells(lines: list[Line]) -> list[Cell]:
    if len(lines) == 1 or _is_justified(lines):
        return [Cell(min([line.box.left for line in lines]), max([line.box.right for line in lines]), lines)]
    cells: list[Cell] = []
    for line in sorted(lines, key=lambda line: line.box.left):
        cell = Cell(line.box.left, line.box.right, [line])
        if cells and (cell.left < cells[-1].right or _belong_together(cells[-1], line)):
            cells[-1].take(cell)
        else:
            cells.append(cell)
    for cell in cells:
        if len(cell.lines) > 1:
            cell.lines = [line for line in lines if line in cell.lines]
    return cells


def _is_justified(lines: list[Line]) -> bool:
    """Whether they are one line of prose, which fell apart because its spaces were stretched."""
    first = lines[0].box
    if any(
        abs(line.box.baseline - first.baseline) > 0.1 or VALUE.fullmatch(line.text.strip())
        for line in lines[:1] + lines[-1:]
    ):
        return False
    gaps = [(after.box.left - line.box.right) / first.size for line, after in pairwise(lines)]
    # The space after a sentence is stretched most.
    inner = [
        gap
        for gap, line in zip(gaps, lines, strict=False)
        if not line.text.rstrip().endswith((".", "?", "!", ";", ","))
    ]
    if min(gaps) < 0 or not inner:
        return min(gaps) >= 0 and max(gaps) < _WIDEST_SPACE
    # The names of columns may be evenly spaced too, but they start with capitals.
    are_words = all(len(line.text.split()) == 1 for line in lines) and not all(line.text[0].isupper() for line in lines)
    return are_words and len(inner) > 1 and max(inner) - min(inner) < 0.05 and max(inner) < _WIDEST_SPACE


def _belong_together(before: Cell, line: Line) -> bool:
    return bool(_OPENING.fullmatch(before.lines[-1].text.strip()) or _CLOSING.fullmatch(line.text.strip()))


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
