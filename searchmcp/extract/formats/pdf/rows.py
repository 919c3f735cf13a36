"""Gathers the lines of a grid into the rows of a table, and finds the names of its columns."""

import re
from itertools import pairwise

from searchmcp.extract.formats.pdf.grid import Grid
from searchmcp.extract.formats.pdf.layout import Area
from searchmcp.extract.formats.pdf.lines import overlap
from searchmcp.extract.formats.pdf.strips import VALUE, Cell, Strip, is_printed_over

_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/–]\d{2,4})?\W?")
_MOST_HEADER_ROWS = 6
_CAPTION = re.compile(r"[^\W\d]+ [A-Z]?[\d.]+[:.]")


class Row:
    def __init__(self, strip: Strip, grid: Grid) -> None:
        self.top, self.bottom, self.size = strip.top, strip.bottom, strip.size
        # By the first column that each stands over.
        self.cells: dict[int, Cell] = {}
        for cell in strip.cells:
            self._add(grid.columns_under(cell)[0], Cell(cell.left, cell.right, list(cell.lines)))
        self.values = self._columns_of_values()

    def take(self, below: "Row") -> None:
        self.bottom = max(self.bottom, below.bottom)
        for column, cell in below.cells.items():
            self._add(column, cell)
        self.values = self._columns_of_values()

    def _columns_of_values(self) -> set[int]:
        return {column for column, cell in self.cells.items() if VALUE.fullmatch(cell.text)}

    def _add(self, column: int, cell: Cell) -> None:
        if column in self.cells:
            self.cells[column].take(cell)
        else:
            self.cells[column] = cell


def rows_of(grid: Grid, rules: list[Area]) -> list[Row]:
    """A line that only goes on with the cells above it is joined to their row. What trails the table is left out."""
    _join_columns_to_names(grid)
    strips = [Row(strip, grid) for strip in grid.strips]
    ruled = [_is_ruled_between(above, below, rules) for above, below in pairwise(strips)]
    # Rules under the header and over the total say nothing of the rows between them.
    starts = [strip for strip in strips[1:] if strip.values] or [one for one in strips[1:] if len(one.cells) > 1]
    is_ruled = sum(ruled) > 0.6 * len(starts) and (sum(ruled) > 2 or sum(ruled) >= len(starts))
    gaps = sorted(below.top - above.bottom for above, below in pairwise(strips) if len(below.cells) > 1)
    rows = strips[:1]
    usual_gap = gaps[len(gaps) // 2] if gaps else 0
    overflows = False
    for strip, has_rule, after in zip(strips[1:], ruled, [*strips[2:], None], strict=False):
        above = rows[-1]
        is_apart = has_rule or strip.top - above.bottom >= strip.size or _have_own_values(above, strip)
        # The rule over a cell that overflows runs under its first line.
        goes_on = (overflows and not above.values) or (
            not is_apart and (is_ruled or _ends_label(above, strip) or _wraps(above, strip, after, grid, usual_gap))
        )
        overflows = _is_printed_over(above, strip)
        if goes_on and not overflows:
            above.take(strip)
        else:
            rows.append(strip)
    while rows and len(rows[-1].cells) < 2:
        rows.pop()
    return rows


def header_of(rows: list[Row], grid: Grid) -> tuple[int, list[str]]:
    """How many rows may make up the header, and what stands over each column in them."""
    start = 0
    while start < len(rows) - 2 and _is_caption(rows[start], grid):
        start += 1
    count = start + 1
    while count < min(start + _MOST_HEADER_ROWS, len(rows) - 1) and _goes_on_naming(rows[count], rows[start:count]):
        count += 1
    if not any(row.values for row in rows[count : count + 3]):
        count = start + 1
    names: list[list[str]] = [[] for _ in grid.columns]
    for row in rows[start:count]:
        for cell in row.cells.values():
            for column in grid.columns_under(cell):
                names[column].append(cell.text)
    return count, ["\n".join(name) for name in names]


def _is_caption(row: Row, grid: Grid) -> bool:
    """Such as "Table 3:" and its title."""
    first = row.cells[min(row.cells)]
    is_wide = min(row.cells) == 0 and len(grid.columns_under(first)) > max(2, len(grid.columns) / 2)
    return len(row.cells) <= 2 and (is_wide or bool(_CAPTION.fullmatch(first.text)))


def _goes_on_naming(row: Row, above: list[Row]) -> bool:
    if not all(column and _YEAR.fullmatch(row.cells[column].text) for column in row.values):
        return False
    if 0 not in row.cells:
        return True
    # The name of the first column is given once, however many lines the others take.
    return len(row.cells) > 1 and not any(0 in one.cells and len(one.cells) >= len(row.cells) for one in above)


def _is_ruled_between(above: Row, below: Row, rules: list[Area]) -> bool:
    """A line under a word is as short as the word, and close under it."""
    cells = below.cells.values()
    between = [rule for rule in rules if above.bottom < rule.bottom and rule.top < below.top + 0.1 * below.size]
    return all(any(rule.left < cell.left + 1 and cell.left < rule.right for rule in between) for cell in cells)


def _is_printed_over(above: Row, below: Row) -> bool:
    shared = above.cells.keys() & below.cells.keys()
    return any(is_printed_over(below.cells[column].lines[0], above.cells[column].lines[-1]) for column in shared)


def _have_own_values(above: Row, below: Row) -> bool:
    one, other = above.values, below.values
    return bool(one & other or (one and other and 0 in below.cells))


def _ends_label(above: Row, below: Row) -> bool:
    """In accounts, the amounts stand beside the last line of their label."""
    return above.cells.keys() == {0} and 0 in below.cells and below.cells[0].text[:1].islower()


def _wraps(above: Row, below: Row, after: Row | None, grid: Grid, usual_gap: float) -> bool:
    """Whether, with no rule to show it, a line holds the ends of cells that start above it."""
    if below.values or not below.cells.keys() <= above.cells.keys() - above.values:
        return False
    if not all(_hangs_from(cell, above.cells[column], below.size) for column, cell in below.cells.items()):
        return False
    if below.top - above.bottom < usual_gap - 0.2 * below.size:
        return True
    if len(below.cells) == len(above.cells) > 1:
        return False
    if 0 not in below.cells:
        return True
    if below.cells[0].text[:1].islower() or len(below.cells) > 1:
        return _is_full(above.cells[0], below.cells[0], grid) or len(below.cells) == 1
    # It may also be the heading of the rows below it, or the start of the next one's label.
    if below.cells[0].text.endswith(":") or (after and _ends_label(below, after)):
        return False
    is_alike = above.cells[0].lines[-1].glyphs[0].font == below.cells[0].lines[0].glyphs[0].font
    is_heading = after is not None and 0 in after.cells and after.cells[0].left > below.cells[0].left + 1
    return is_alike and not is_heading and _is_full(above.cells[0], below.cells[0], grid)


def _hangs_from(cell: Cell, above: Cell, size: float) -> bool:
    """Whether it starts where the cell above does, or a little further in, or shares its middle or its end."""
    is_centred = abs(cell.left + cell.right - above.left - above.right) < size
    return -2 * size < cell.left - above.left < 2 * size or is_centred or abs(cell.right - above.right) < size / 2


def _is_full(above: Cell, below: Cell, grid: Grid) -> bool:
    """Whether the first word below would not have fitted on the line above."""
    last, first = above.lines[-1], below.lines[0]
    word = (first.box.right - first.box.left) * (len(first.text.split()[0]) + 1) / len(first.text)
    column = grid.columns[0]
    return last.box.right - last.box.left + word > column.right - column.left


def _is_amount(cell: Cell) -> bool:
    return bool(VALUE.fullmatch(cell.text)) and not _YEAR.fullmatch(cell.text)


def _join_columns_to_names(grid: Grid) -> None:
    """A name need not stand over its cells: amounts are set to the right of it, and words start left of it."""
    first = {at: cell for cell in grid.strips[0].cells for at in grid.columns_under(cell)}
    # On the later pages of a table the first row has amounts, and one may be the only one in its column.
    names = {at for at, cell in first.items() if not _is_amount(cell)}
    spans = {tuple(grid.columns_under(cell)) for strip in grid.strips[1:] for cell in strip.cells}
    filled, starts = {at for span in spans for at in span}, {span[0] for span in spans}
    for at in reversed(range(len(grid.columns) - 1)):
        one, other = grid.columns[at : at + 2]
        is_left_of_amounts = at in names - filled and at + 1 in filled - first.keys()
        is_right_of_words = at + 1 in names - starts and at not in first and (at, at + 1) in spans
        if is_right_of_words or (is_left_of_amounts and overlap(one, other) > -12 * grid.strips[0].size):
            one.take(grid.columns.pop(at + 1))
