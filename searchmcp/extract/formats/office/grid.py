"""A document's table as cells that hold paragraphs: laid on a grid, and then read as rows or as prose."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from searchmcp.extract import tables
from searchmcp.extract.formats.office.outline import DOTTED, Paragraph, Table

# HTML's limit, and above Word's. A larger span would only fill memory with empty cells.
MAX_COLUMNS = 1000
_NARROW = 2
_PLACES_PER_CELL = 50
_CURRENCY_SIGNS = frozenset("$€£¥฿₹")
_CLOSING_SIGNS = frozenset((")", "%", ")%", "%)"))


class Cell(NamedTuple):
    content: Sequence[Paragraph] = ()
    columns: int = 1
    # Only for formats that leave out the cells that it covers in the rows below.
    rows: int = 1


def table_content(rows: Sequence[Sequence[Cell]], *, marked: bool = False) -> list[Paragraph]:
    """The table as one item of the flow or, where it only arranges the page, the paragraphs in it."""
    paragraphs = [paragraph for row in rows for cell in row for paragraph in cell.content]
    texts = _on_grid(rows)
    if tables.is_layout(texts) or _frames_a_document(texts, paragraphs):
        return paragraphs
    return [Paragraph("", table=Table(tuple(map(tuple, texts)), marked))]


def plain_table(rows: Sequence[Sequence[str]], *, marked: bool = False) -> list[Paragraph]:
    """The same, more quickly, for a table with only text in its cells and none of them merged."""
    if tables.is_layout(rows):
        return [Paragraph(text) for row in rows for text in row if text]
    return [Paragraph("", table=Table(tuple(map(tuple, rows)), marked))]


def span(written: str | None) -> int:
    """A count of columns or rows from an attribute, which may be missing or nonsense."""
    return max(1, int(written[:9])) if written and written.isdecimal() else 1


def _frames_a_document(rows: Iterable[Sequence[str]], paragraphs: Sequence[Paragraph]) -> bool:
    """Whether it holds tables, headings or clauses, whose shape and citations a row would lose."""
    columns = max(sum(map(bool, row)) for row in rows)
    if columns > _NARROW + 1:
        return False
    if any(paragraph.table for paragraph in paragraphs):
        return True
    return columns <= _NARROW and any(p.heading or (p.number and DOTTED.search(p.number.label)) for p in paragraphs)


def _on_grid(rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
    """No rows at all where the spans would make a huge grid of a few cells."""
    grid = []
    places, most_places = 0, MAX_COLUMNS * 100 + _PLACES_PER_CELL * sum(map(len, rows))
    # By column, the last row that a cell above covers.
    covered: dict[int, int] = {}
    # The columns that a wide cell joins to the next one.
    joined: set[int] = set()
    for number, cells in enumerate(rows):
        texts: list[str] = []
        for content, columns, down in cells:
            while covered and covered.get(len(texts), -1) >= number:
                texts.append("")
            first = len(texts)
            texts.append(content[0].shown if len(content) == 1 else " ".join([each.shown for each in content]).strip())
            if columns > 1:
                texts += [""] * min(columns - 1, MAX_COLUMNS - len(texts))
                joined.update(range(first, len(texts) - 1))
            if down > 1:
                covered.update(dict.fromkeys(range(first, len(texts)), number + down - 1))
        grid.append(texts)
        places += len(texts)
        if places > most_places:
            return []
    if joined:
        _rejoin_amounts(grid, joined)
    return grid


def _rejoin_amounts(rows: list[list[str]], joined: set[int]) -> None:
    """Financial statements line up their figures by giving "$", ")" and "%" narrow columns of their own."""
    pairs = [(row, column) for row in rows for column in range(len(row) - 1) if row[column + 1]]
    sign_columns = joined & {column for row, column in pairs if row[column] in _CURRENCY_SIGNS}
    for row, column in reversed(pairs):
        left, right = row[column : column + 2]
        if column in sign_columns and (not left or left in _CURRENCY_SIGNS):
            belong = right[0].isdigit() or right[0] in "(-–—"
        else:
            belong = right in _CLOSING_SIGNS and left[-1:].isdigit()
        if belong:
            row[column : column + 2] = left + right, ""
