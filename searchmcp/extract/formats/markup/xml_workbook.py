"""Excel 2003's SpreadsheetML, which many programs still export under the name .xls."""

from collections.abc import Mapping
from contextlib import suppress

from searchmcp.extract.formats.markup.xml_document import OFFICE_COUNTS, OFFICE_FIELDS, Document
from searchmcp.extract.formats.markup.xml_text import local_name
from searchmcp.extract.formats.office.grid import span
from searchmcp.extract.formats.sheets import sheet_text
from searchmcp.extract.formats.sheets.number_format import Format, number_format, plain
from searchmcp.extract.formats.sheets.sheet_text import SheetRow
from searchmcp.extract.items import Property

_NAMED_FORMATS = {
    "Percent": "0.00%", "Fixed": "0.00", "Standard": "#,##0.00", "Scientific": "0.00E+00",
    **dict.fromkeys(("Currency", "Euro Currency"), "#,##0.00"),
    **dict.fromkeys(("General Number", "Yes/No", "True/False", "On/Off"), ""),
    **dict.fromkeys(("General Date", "Short Date", "Medium Date", "Long Date"), "yyyy-mm-dd"),
    **dict.fromkeys(("Short Time", "Medium Time", "Long Time"), "h:mm:ss"),
}  # fmt: skip


class Workbook(Document):
    unread = OFFICE_COUNTS | {"ExcelWorkbook", "OfficeDocumentSettings", "WorksheetOptions"}
    fields = OFFICE_FIELDS

    def __init__(self) -> None:
        super().__init__()
        self._sheet = self._style = ""
        self._formats: dict[str, Format] = {}
        self._rows: list[SheetRow] = []
        # The attributes of the open cell and of its value.
        self._cell: dict[str, str] | None = None
        self._row = self._column = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name, named = local_name(tag), {local_name(key): value for key, value in attributes.items()}
        if name == "Style":
            self._style = named.get("ID", "")
        elif name == "NumberFormat":
            code = named.get("Format", "")
            self._formats[self._style] = number_format(0, _NAMED_FORMATS.get(code, code))
        elif name == "Worksheet":
            self.end_block()
            self._sheet, self._row = named.get("Name", ""), 0
            self.place = sheet_text.sheet_place(self._sheet)
            self.items.append(Property("properties", self._sheet))
        elif name == "Row":
            self._row, self._column = max(self._row + 1, span(named.get("Index"))), 0
            self._rows.append((self._row, [], {}))
        elif name == "Cell" and self._rows:
            self.end_paragraph()
            self._cell = named
        elif name == "Data" and self._cell is not None:
            self._cell = named | self._cell
        super().start(tag, attributes)

    def part_before(self, name: str, in_text: bool) -> None:
        if self._cell is None:
            super().part_before(name, in_text)
        elif name == "Comment":
            self.words.append(" ")

    def part_after(self, name: str, in_text: bool) -> None:
        if self._cell is None:
            super().part_after(name, in_text)
        elif name == "Cell":
            self._end_cell(self._cell, " ".join(self.take_words().split()))
            self._cell = None
        if name == "Table":
            self._end_sheet()

    def close(self) -> None:
        super().close()
        self._end_sheet()

    def _end_cell(self, cell: dict[str, str], text: str) -> None:
        shown, stored = text.removesuffix("T00:00:00.000"), ""
        if cell.get("Type") == "Number":
            with suppress(ValueError):
                shown, stored = self._formats.get(cell.get("StyleID", ""), plain)(float(text))
        _, texts, stored_values = self._rows[-1]
        column = max(len(texts), min(max(self._column, span(cell.get("Index")) - 1), sheet_text.MAX_COLUMNS))
        sheet_text.put(texts, column, shown)
        if stored:
            stored_values[column] = stored
        self._column = column + 1 + (span(cell["MergeAcross"]) if cell.get("MergeAcross", "0") != "0" else 0)

    def _end_sheet(self) -> None:
        self.items += sheet_text.row_blocks(self._sheet, self._rows)
        self._rows = []
