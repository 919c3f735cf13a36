"""A web page's text, with marks where its elements begin and end, to paragraphs and tables.

Every mark starts with NUL, the one character that an HTML parser never lets through.
"""

import re
from dataclasses import dataclass, field

from searchmcp.extract.formats.office import grid
from searchmcp.extract.formats.office.outline import Paragraph

PARAGRAPH, LINE, GAP = "\0p", "\0l", "\0g"
HEADING, HEADING_END, TABLE, TABLE_END, ROW = "\0H", "\0E", "\0T", "\0Z", "\0R"
_MAX_TABLE_DEPTH = 50

_BREAKS = re.compile(r"\0[plg](?: ?\0[plg])* ?")
# The first choice is a whole table that has no heading, table or merged cell in it.
_STRUCTURE = re.compile(r"\0(T\s*+(?:\0(?:R\s*+(?=\0)|[DN];[^\0]*+))++\0Z|[HETZR]|[DN](?:\d+x\d+)?;)")


def cell_mark(columns: int = 1, rows: int = 1, *, is_name: bool = False) -> str:
    spans = f"{columns}x{rows}" if columns > 1 or rows > 1 else ""
    return f"\0{'N' if is_name else 'D'}{spans};"


@dataclass
class _Table:
    # The paragraphs that it stands among.
    outer: list[Paragraph]
    rows: list[list[grid.Cell]] = field(default_factory=list)
    # Whether each cell of the first row is a <th>.
    names: list[bool] = field(default_factory=list)


def paragraphs(marked: str) -> list[Paragraph]:
    """One of these may hold several paragraphs of the page, where nothing tells them apart."""
    text = _BREAKS.sub(_widest_break, " ".join(marked.split()).replace(" \0", "\0"))
    pieces = _STRUCTURE.split(text)
    flow: list[Paragraph] = []
    content, in_heading = flow, False
    tables: list[_Table] = []
    for mark, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if mark in ("H", "E"):
            in_heading = mark == "H"
        elif mark == "T":
            tables.append(_Table(content))
        elif mark.startswith("T"):
            content += _plain_table(mark)
        elif tables and mark == "Z":
            content = _closed(tables.pop())
        elif 0 < len(tables) <= _MAX_TABLE_DEPTH:
            content = _next_place(tables[-1], mark)
        if words := piece.strip():
            content.append(Paragraph(words, in_heading))
    return flow


def _plain_table(marked: str) -> list[Paragraph]:
    rows = marked.removesuffix(TABLE_END).split(ROW)[1:]
    cell, name = cell_mark(), cell_mark(is_name=True)
    cells = [list(map(str.strip, row.replace(name, cell).split(cell)[1:])) for row in rows]
    first = rows[0].split("\0")[1:] if rows else []
    return grid.plain_table(cells, marked=_are_names([each[0] == "N" for each in first]))


def _are_names(first_row: list[bool]) -> bool:
    # The corner above the rows' own names is often an ordinary cell.
    return len(first_row) > 1 and all(first_row[1:])


def _next_place(table: _Table, mark: str) -> list[Paragraph]:
    """Starts a row or a cell, and returns the list for the text that follows."""
    if mark == "R" or not table.rows:
        table.rows.append([])
    if mark == "R":
        return table.outer
    content: list[Paragraph] = []
    table.rows[-1].append(grid.Cell(content, *map(int, mark[1:-1].split("x"))) if len(mark) > 2 else grid.Cell(content))
    if len(table.rows) == 1:
        table.names.append(mark[0] == "N")
    return content


def _closed(table: _Table) -> list[Paragraph]:
    table.outer += grid.table_content(table.rows, marked=_are_names(table.names))
    return table.outer


def _widest_break(match: re.Match[str]) -> str:
    marks = match[0]
    if PARAGRAPH in marks:
        return "\n\n"
    return "\n" * min(marks.count(LINE), 2) or "\t"
