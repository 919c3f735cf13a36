"""Reads text that stands side by side: a table row by row, and columns of prose one after the other."""

import re
from itertools import pairwise
from typing import NamedTuple

from searchmcp.extract.formats.pdf.cutting import at_gutters
from searchmcp.extract.formats.pdf.grid import Grid, grids
from searchmcp.extract.formats.pdf.layout import Area
from searchmcp.extract.formats.pdf.lines import PARAGRAPH_STEP, Line, text_of, without
from searchmcp.extract.formats.pdf.right_to_left import reads_from_right
from searchmcp.extract.formats.pdf.rows import Row, header_of, rows_of
from searchmcp.extract.formats.pdf.strips import FIELD, LIST_LABEL, VALUE, Cell, groups_of
from searchmcp.extract.headers import ROWS_EXAMINED, find_header
from searchmcp.extract.tables import is_layout

# In a page's text, a table is a paragraph of its own: its index and the start of its text, between these.
FENCE = "\ufffc"
STAND_IN = re.compile(rf"\s*{FENCE}(\d+)[^{FENCE}]*{FENCE}\s*")
_TEXT_SHOWN = 300
# Fewer dashes stand for a nil amount.
_TYPED_RULE = re.compile(r" *(?:- )?[-=]{5}[-= ]*")
_NUMBER = re.compile(r"\W*\d[\d\W]*")
# In sizes of the type.
_NARROWEST_PROSE = 9


class Table(NamedTuple):
    # The lines of a cell are parted by line feeds.
    rows: list[list[str]]
    # The names of the columns, if it has any, and how many of the rows give them.
    names: list[str]
    header_rows: int
    # Where each column starts and ends.
    columns: list[tuple[float, float]]


class Arranged(NamedTuple):
    # In the order of reading, with one that stands in for each table.
    lines: list[Line]
    tables: list[Table]
    # The rows that have no other above or below them, by their text. They stay among the lines.
    lone_rows: dict[str, Table]


def arranged(lines: list[Line], rules: list[Area], uprights: list[Area]) -> Arranged:
    tables: list[Table] = []
    lone_rows: dict[str, Table] = {}
    replacements: dict[Line, list[Line]] = {}
    lines, found = _grids_in(without(lines, _typed_rules(lines)), uprights)
    for grid in found:
        if _is_prose_drawn_in_rows(grid):
            taken, placed = grid.lines, _in_turn(_column_cells(grid))
        else:
            rows = rows_of(grid, rules)
            cells = [cell for row in rows for _, cell in sorted(row.cells.items())]
            taken, placed = [line for cell in cells for line in cell.lines], []
            if _is_form(rows):
                placed = _unmixed(cells, grid)
            elif _is_table(rows, grid, uprights):
                tables.append(_table(rows, grid))
                placed = [Line(stand_in(len(tables) - 1, tables[-1]) + "\n", taken[0].fields, starts_paragraph=True)]
            elif any(len(cell.lines) > 2 for cell in cells):
                placed = _unmixed(cells, grid)
            if len(rows) == 1 and not _is_list_item(rows[0]):
                lone_rows[text_of(placed or [line for line in grid.lines if line in taken]).strip()] = _table(
                    rows, grid
                )
        if placed:
            replacements |= {line: [] for line in taken} | {taken[0]: placed}
    return Arranged([one for line in lines for one in replacements.get(line, [line])], tables, lone_rows)


def stand_in(index: int, table: Table) -> str:
    """With the table's text in it, a table that is repeated at the top of each page is seen to be a margin."""
    shown = " ".join(" ".join(cell for row in table.rows[:_TEXT_SHOWN] for cell in row).split())[:_TEXT_SHOWN]
    return f"{FENCE}{index} {shown}{FENCE}"


def _grids_in(lines: list[Line], uprights: list[Area]) -> tuple[list[Line], list[Grid]]:
    """The lines, cut where they hold several cells, and their grids."""
    found = list(grids(lines, uprights))
    if cut := {line: pieces for grid in found for line, pieces in at_gutters(grid).items()}:
        lines = [piece for line in lines for piece in cut.get(line, [line])]
        found = list(grids(lines, uprights))
    return lines, found


def _typed_rules(lines: list[Line]) -> list[Line]:
    """The runs of dashes between three cells or more and a row with a number. They would cross columns like prose."""
    if not any(_TYPED_RULE.fullmatch(line.text) for line in lines):
        return []
    groups = groups_of([line for line in lines if line.text.strip()])
    return [
        rule
        for above, group, below in zip(groups, groups[1:], groups[2:], strict=False)
        if len(above) >= 3 and any(_NUMBER.fullmatch(line.text) for line in below)
        for rule in group
        if _TYPED_RULE.fullmatch(rule.text)
    ]


def _column_cells(grid: Grid) -> list[Cell]:
    cells = [Cell(column.left, column.right, []) for column in grid.columns]
    for strip in grid.strips:
        for cell in strip.cells:
            cells[grid.columns_under(cell)[0]].lines += cell.lines
    return cells[::-1] if reads_from_right(grid.lines) else cells


def _is_prose_drawn_in_rows(grid: Grid) -> bool:
    if len(grid.columns) > 4 or sum(len(strip.cells) > 1 for strip in grid.strips) < 2:
        return False
    return all(map(_flows, _column_cells(grid)))


def _flows(column: Cell) -> bool:
    """Whether most lines fill the column, and many go on with the sentence of the line above."""
    width = column.right - column.left
    if len(column.lines) < 2 or width < _NARROWEST_PROSE * column.lines[0].box.size:
        return False
    full = running = 0
    for above, line in pairwise(column.lines):
        if above.box.right - above.box.left > 0.7 * width:
            full += 1
            start = line.text.lstrip()[0]
            running += start.isalpha() and not start.isupper()
    return full >= 0.6 * (len(column.lines) - 1) and running >= 0.4 * (len(column.lines) - 1)


def _in_turn(cells: list[Cell]) -> list[Line]:
    for cell in cells:
        for above, line in pairwise(cell.lines):
            line.starts_paragraph = line.box.baseline - above.box.baseline > PARAGRAPH_STEP * line.box.size
    return [line for cell in cells for line in cell.lines]


def _unmixed(cells: list[Cell], grid: Grid) -> list[Line]:
    """The lines cell by cell, or none if they were drawn that way."""
    order = {line: at for at, line in enumerate(grid.lines)}
    is_mixed = any(order[cell.lines[-1]] - order[cell.lines[0]] >= len(cell.lines) for cell in cells)
    return _in_turn(cells) if is_mixed else []


def _is_form(rows: list[Row]) -> bool:
    """Labels and answers, as in the block where two parties sign, are read like prose."""
    wide = [row for row in rows if len(row.cells) > 1]
    labelled = sum(any(FIELD.match(cell.text) for cell in row.cells.values()) for row in wide)
    return 2 * labelled > len(wide) and 2 * sum(bool(row.values) for row in wide) < len(wide)


def _is_table(rows: list[Row], grid: Grid, uprights: list[Area]) -> bool:
    wide = [row for row in rows if len(row.cells) > 1]
    if not wide or is_layout([[cell.text for cell in row.cells.values()] for row in rows]):
        return False
    if 2 * sum(map(_is_list_item, wide)) >= len(wide):
        return False
    if len(wide) == 1 and len(wide[0].cells) == 2:
        return False
    one, other = sorted(wide[0].cells.values(), key=lambda cell: cell.left)[:2]
    if any(
        one.right < rule.left < other.left and rule.top < wide[0].bottom and wide[0].top < rule.bottom
        for rule in uprights
    ):
        return True
    # Justified lines fall apart at their widest gaps, but those do not line up.
    lined_up = sum(_are_lined_up(above, below) for above, below in pairwise(wide))
    return lined_up >= (1 if any(row.values for row in wide) else 2) and 2 * lined_up >= len(wide) - 1


def _is_list_item(row: Row) -> bool:
    """Whether it is a label, or several, and then text."""
    *labels, text = (cell.text for _, cell in sorted(row.cells.items()))
    return all(LIST_LABEL.fullmatch(label) for label in labels) and not VALUE.fullmatch(text) and len(text) > 3


def _are_lined_up(above: Row, below: Row) -> bool:
    shared = sorted(above.cells.keys() & below.cells.keys())
    if above.values or below.values:
        return bool(shared)
    pairs = [(above.cells[column], below.cells[column]) for column in shared[1:]]
    return any(
        abs(one.left - other.left) < 1 or abs(one.left + one.right - other.left - other.right) < 2
        for one, other in pairs
    )


def _table(rows: list[Row], grid: Grid) -> Table:
    order = list(range(len(grid.columns)))
    if reads_from_right(grid.lines):
        order.reverse()
    texts = [[row.cells[at].text if at in row.cells else "" for at in order] for row in rows]
    count, over = header_of(rows, grid)
    names = [over[at] for at in order]
    columns = [(grid.columns[at].left, grid.columns[at].right) for at in order]
    body = [[" ".join(cell.split()) for cell in row] for row in (names, *texts[count : count + ROWS_EXAMINED])]
    header = find_header(body)
    if header is None:
        return Table(texts, [], 0, columns)
    if header.rows > 1:
        return Table(texts, list(header.names), count + header.rows - 1, columns)
    return Table(texts, names, count, columns)
