"""The cells of Excel workbooks from before 2007, by xlrd."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd  # type: ignore[import-untyped]

from searchmcp.extract.formats.office import runs
from searchmcp.extract.formats.office.outline import text_block
from searchmcp.extract.formats.sheets import sheet_text
from searchmcp.extract.formats.sheets.number_format import Format, number_format, plain
from searchmcp.extract.formats.sheets.sheet_text import SheetRow
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

# Formats with lower ids follow the computer's regional settings, unless they are for money.
_FIRST_CUSTOM_FORMAT = 164
_MONEY_FORMATS = (5, 6, 7, 8, 41, 42, 43, 44)


def read(source: Source, stream: bytes) -> Iterator[Item]:
    try:
        book = xlrd.open_workbook(file_contents=stream, logfile=io.StringIO(), formatting_info=True, ragged_rows=True)
    except MemoryError:
        raise
    # xlrd meets odd records with assertions and index errors, as well as with its own error.
    except Exception:
        yield from _without_rows(source)
        return
    formats = {index: _format(book, style.format_key) for index, style in enumerate(book.xf_list)}
    fonts = {
        index: runs.style_of(struck=font.struck_out, raised=font.escapement == 1, lowered=font.escapement == 2)
        for index, font in enumerate(book.font_list)
    }
    for sheet in book.sheets():
        yield from sheet_text.row_blocks(sheet.name, (_row(sheet, row, formats, fonts) for row in range(sheet.nrows)))


def _format(book: Any, key: int) -> Format:
    written = book.format_map.get(key) if key >= _FIRST_CUSTOM_FORMAT or key in _MONEY_FORMATS else None
    return number_format(key, written.format_str if written else None, bool(book.datemode))


def _row(sheet: Any, row: int, formats: dict[int, Format], fonts: dict[int, str]) -> SheetRow:
    texts, stored = list(sheet.row_values(row)), {}
    for column, kind in enumerate(sheet.row_types(row)):
        if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            texts[column], other = formats.get(sheet.cell_xf_index(row, column), plain)(float(texts[column]))
            if other:
                stored[column] = other
        elif kind == xlrd.XL_CELL_BOOLEAN:
            texts[column] = "TRUE" if texts[column] else "FALSE"
        elif kind == xlrd.XL_CELL_ERROR:
            texts[column] = sheet_text.ERRORS.get(texts[column], "")
        elif kind == xlrd.XL_CELL_TEXT and (starts := sheet.rich_text_runlist_map.get((row, column))):
            # Text before the first run is in the cell's own font.
            own = sheet.book.xf_list[sheet.cell_xf_index(row, column)].font_index
            texts[column] = sheet_text.styled(texts[column], [(at, fonts.get(f, "")) for at, f in [(0, own), *starts]])
    return row + 1, texts, stored


def _without_rows(source: Source) -> Iterator[Item]:
    """office-oxide takes more damage, but tells neither a row's number nor its sheet."""
    from searchmcp.extract.formats.office import oxide

    yield from text_block(oxide.open_document(source.read(), "xls").plain_text().split("\n"))
    yield Problem("some records are damaged, so cells have no sheet or row, and numbers may not be as shown")
