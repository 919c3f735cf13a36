"""A document's table as cells that hold paragraphs: laid on a grid, and then read as rows or as prose."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from searchmcp.extract import tables
from searchmcp.extract.formats.office.outline import DOTTED, Paragraph, Table

# HTML's limit, and above Word's. A larger span would only fill memory with empty cells.
MAX_COLUMNS = 1000
_NARROW = 2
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
    grid = []
    # By column, the last row that a cell above covers.
    covered: dict[int, int] = {}
    # The columns that a wide cell above joins to the next one.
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
        if joined:
            _rejoin_amounts(texts, joined)
        grid.append(texts)
    return grid


def _rejoin_amounts(texts: list[str], joined: set[int]) -> None:
    """Financial statements line up their figures by giving "$", ")" and "%" narrow columns of their own."""
    for column in range(len(texts) - 1, 0, -1):
        left, right = texts[column - 1], texts[column]
        if left in _CURRENCY_SIGNS:
            belong = column - 1 in joined and (right[:1].isdigit() or right[:1] == "(")
        else:
            belong = right in _CLOSING_SIGNS and left[-1:].isdigit()
        if belong:
            texts[column - 1 : column + 1] = left + right, ""
