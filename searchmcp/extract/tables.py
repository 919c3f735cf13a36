"""Rows of cells to blocks: one row a line, one tab between cells, and the names of the columns.

Every reader's tables pass through here. A merged cell is given in its first place, and the places
that it covers are given as empty cells, so that what follows stays under its own column.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, groupby, islice

from searchmcp.extract.headers import ROWS_EXAMINED, Header, Row, find_header
from searchmcp.model import Block

BLOCK_CHARACTERS = 64_000
# A longer run of empty rows starts a new block, in place of that many empty lines.
MAX_BLANK_ROWS = 20
# A cell as long as this holds sentences, and one as long as the second holds a page.
_PARAGRAPH_CHARACTERS, _PAGE_CHARACTERS = 250, 2500
_MAX_LAYOUT_COLUMNS = 3

# Those of `str.splitlines`.
_BREAKS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_BREAK_IN_CELL = re.compile(f" *[\t{_BREAKS}][\t {_BREAKS}]*")

NumberedRow = tuple[int, Row]


def table_blocks(
    rows: Iterable[Row], place: str = "", page: int | None = None, *, aside: bool = False, marked: bool = False
) -> Iterator[Block]:
    """A table in a document, whose rows have no numbers. With `marked`, the file says that it starts with a header."""
    filled = (row for row in rows if any(map(str.strip, row)))
    for block in line_blocks(_with_headers(enumerate(filled), marked), Block("", place, page, unit="row", aside=aside)):
        yield block._replace(line=None)


def sheet_blocks(rows: Iterable[NumberedRow], place: str = "", page: int | None = None) -> Iterator[Block]:
    """A sheet, from rows with their rising numbers. Empty rows may be left out. It is read as a stream."""
    return line_blocks(_with_headers(rows, marked=False), Block("", place, page, unit="row"))


def is_layout(rows: Sequence[Row]) -> bool:
    """Whether a table only arranges prose on the page, so that its cells are to be read as paragraphs."""
    lengths = [[len(cell) for cell in row if cell and not cell.isspace()] for row in rows]
    columns = max(map(len, lengths), default=0)
    cells = list(chain.from_iterable(lengths))
    if columns <= 1:
        return True
    if columns > _MAX_LAYOUT_COLUMNS:
        return 2 * sum(length for length in cells if length > _PAGE_CHARACTERS) > sum(cells)
    return 2 * sum(length for length in cells if length > _PARAGRAPH_CHARACTERS) > sum(cells)


def row_text(cells: Row) -> str:
    """The cells as one line, without the empty ones at its end."""
    line = "\t".join(cells)
    if line.count("\t") >= len(cells) or line.splitlines() != [line]:
        line = "\t".join([_BREAK_IN_CELL.sub(" ", cell).strip() for cell in cells])
    return line.rstrip()


def line_blocks(rows: Iterable[tuple[int, str, str]], blank: Block) -> Iterator[Block]:
    """Copies of `blank` that hold these rows, each given as its number, its line and its header."""
    lines: list[str] = []
    first = size = 0
    current = ""
    for number, line, header in rows:
        gap = number - first - len(lines)
        if lines and (header != current or size > BLOCK_CHARACTERS or not 0 <= gap <= MAX_BLANK_ROWS):
            yield blank._replace(text="\n".join(lines) + "\n", line=first, header=current)
            lines = []
        if not lines:
            first, size, current = number, 0, header
        elif gap:
            lines += [""] * gap
        lines.append(line)
        size += len(line)
    if lines:
        yield blank._replace(text="\n".join(lines) + "\n\n", line=first, header=current)


def _with_headers(rows: Iterable[NumberedRow], marked: bool) -> Iterator[tuple[int, str, str]]:
    """Each filled row's number, line and header. After an empty row, another table may begin."""
    filled = ((number, line) for number, cells in rows if (line := row_text(cells)))
    above: Header | None = None
    header = ""
    # Along rows with no empty row between them, the number rises as the count does.
    counted = count()
    for _, run in groupby(filled, key=lambda row: row[0] - next(counted)):
        opening = list(islice(run, ROWS_EXAMINED))
        found = find_header([line.split("\t") for _, line in opening], above, marked=marked)
        if found is not above:
            above, header = found, "\t".join(found.names) if found else ""
            if found:
                yield from ((number, line, "") for number, line in opening[: found.rows])
                del opening[: found.rows]
        for number, line in chain(opening, run):
            yield number, line, header
