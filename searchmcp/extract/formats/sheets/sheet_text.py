"""A sheet's cells, comments and page headers as blocks, whichever format they came from."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise

from searchmcp.extract import tables
from searchmcp.extract.formats.office import runs
from searchmcp.extract.formats.office.outline import struck_block, text_block
from searchmcp.extract.items import Problem
from searchmcp.model import STORED_VALUE, Block

# A row's number, its cells as shown, and by column the stored values that are not what is shown.
SheetRow = tuple[int, list[str], dict[int, str]]

MAX_COLUMNS = 16_384
# By their codes in the binary formats.
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}

# A font, a colour, a size, or one letter for a section, a style or a field such as the page number.
_HEADER_CODE = re.compile(r'&("[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|.)')
_ESCAPE = re.compile("_x(00[0-9A-Fa-f]{2})_")


def sheet_place(name: str, detail: str = "") -> str:
    return f"sheet {name}, {detail}" if detail else f"sheet {name}"


def row_blocks(sheet: str, rows: Iterable[SheetRow]) -> Iterator[Block]:
    """The rows as shown. Stored values stand aside, each under its own column and row number."""
    stored_lines: deque[tuple[int, str]] = deque()
    struck: list[str] = []

    def shown_rows() -> Iterator[tables.NumberedRow]:
        for number, cells, stored in rows:
            if stored:
                stored_lines.append((number, "\t".join([stored.get(column, "") for column in range(max(stored) + 1)])))
            yield number, [runs.resolved(cell, struck) for cell in cells] if runs.END in "".join(cells) else cells

    aside = Block("", sheet_place(sheet, STORED_VALUE), unit="row", aside=True)
    for block in tables.sheet_blocks(shown_rows(), sheet_place(sheet)):
        yield block
        end = (block.line or 0) + block.text.count("\n")
        end -= block.text.endswith("\n\n")
        yield from tables.line_blocks(_taken(stored_lines, end, block.header), aside)
    # A format can hide a value altogether, and so leave a row that shows nothing.
    yield from tables.line_blocks(((number, line, "") for number, line in stored_lines), aside)
    yield from struck_block(struck, sheet_place(sheet))


def _taken(lines: deque[tuple[int, str]], end: int, header: str) -> Iterator[tuple[int, str, str]]:
    while lines and lines[0][0] < end:
        yield *lines.popleft(), header


def put(cells: list[str], column: int, text: str) -> None:
    """Sets a cell of a row, after as many empty ones as it takes."""
    if column == len(cells):
        cells.append(text)
    elif column < len(cells):
        cells[column] = text
    else:
        cells += [""] * (column - len(cells))
        cells.append(text)


def styled(text: str, starts: list[tuple[int, str]]) -> str:
    """A string of the binary formats, given where each of its runs starts and that run's style."""
    if not any(style for _, style in starts):
        return text
    bounds = pairwise([(0, ""), *starts, (len(text), "")])
    return "".join(runs.wrapped(text[start:end], style) for (start, style), (end, _) in bounds)


def uncalculated(sheet: str, formulas: int) -> Iterator[Problem]:
    if formulas:
        yield Problem(
            f"sheet {sheet} has {formulas:,} formula(s) whose result was never saved: "
            "open the file in a spreadsheet program and save it"
        )


def comment_block(sheet: str, text: str, row: int | None = None) -> Iterator[Block]:
    struck: list[str] = []
    place = sheet_place(sheet, "comment")
    if line := " ".join(runs.resolved(text, struck).split()):
        yield Block(f"{line}\n\n", place, line=row, unit="row", aside=True)
    yield from struck_block(struck, place)


def aside_block(sheet: str, detail: str, texts: Iterable[str]) -> Iterator[Block]:
    return text_block(dict.fromkeys(texts), sheet_place(sheet, detail), aside=True)


def header_block(sheet: str, headers: Iterable[str]) -> Iterator[Block]:
    """Excel's page headers and footers, without their codes."""
    return aside_block(sheet, "header or footer", (_HEADER_CODE.sub(_decoded, text) for text in headers))


def unescaped(text: str) -> str:
    """XLSX writes control characters as _x000D_."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def _decoded(code: re.Match[str]) -> str:
    if code[1] == "&":
        return "&"
    # X, Y and S switch raising, lowering and striking out, after which text must not join what came before.
    return " " if code[1] in "LCRPNDTFAZGXYS" else ""
