"""The rows of XLSX sheets, from their cells and the workbook's strings and number formats."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from searchmcp.extract.formats.office.package import ON, Package, attribute
from searchmcp.extract.formats.sheets import sheet_text
from searchmcp.extract.formats.sheets.number_format import Format, Texts, number_format, plain
from searchmcp.extract.formats.sheets.sheet_text import SheetRow, put, unescaped
from searchmcp.extract.formats.sheets.xlsx_scan import SheetScan, WrittenCell, column_index, shared_strings
from searchmcp.extract.items import Item

# Up to 15 digits, with no needless zero.
_SHOWN_AS_WRITTEN = re.compile(r"-?[1-9][0-9]{0,9}+(?:\.[0-9]{1,5}+(?<!0))?")
_REMEMBERED_NUMBERS = 20_000


class _Numbers(dict[str, Texts]):
    """The texts of numbers in one format, by how the file writes them. Each is worked out when first asked for."""

    def __init__(self, write: Format) -> None:
        self._write = write

    def __missing__(self, value: str) -> Texts:
        try:
            is_as_shown = self._write is plain and _SHOWN_AS_WRITTEN.fullmatch(value)
            texts = (value, "") if is_as_shown else self._write(float(value))
        except ValueError:
            texts = value, ""
        if len(self) > _REMEMBERED_NUMBERS:
            self.clear()
        self[value] = texts
        return texts


class XlsxCells:
    def __init__(self, package: Package, workbook: str) -> None:
        self._package = package
        self._workbook = workbook
        self._root = package.xml(workbook)
        # Of the current sheet's formulas: all of them, those with no result, and those whose result is 0.
        self._formulas = self._without_result = self._zeros = 0

    def sheets(self) -> Iterator[tuple[str, str]]:
        """Each sheet's name and relationship id."""
        return ((sheet.get("name", ""), attribute(sheet, "id")) for sheet in self._root.iterfind("{*}sheets/{*}sheet"))

    def items(self, name: str, part: str) -> Iterator[Item]:
        self._formulas = self._without_result = self._zeros = 0
        with self._package.open(part) as stream:
            scan = SheetScan(stream)
            yield from sheet_text.row_blocks(name, (row for cells in scan.pieces() for row in self._rows(cells)))
        yield from sheet_text.header_block(name, scan.headers())
        # Some libraries write 0 for every result, and ask Excel to work them out when it opens the file.
        stand_ins = self._zeros == self._formulas and self._is_set("calcPr", "fullCalcOnLoad")
        yield from sheet_text.uncalculated(name, self._formulas if stand_ins else self._without_result)

    def _rows(self, cells: Iterable[WrittenCell]) -> Iterator[SheetRow]:
        """Every cell of a workbook passes through this loop, so it is kept in one piece. The first row is empty."""
        strings, numbers = self._strings, self._numbers
        current = "0"
        texts: list[str] = []
        stored: dict[int, str] = {}
        for letters, row, style, kind, formula, value in cells:
            if row != current:
                yield int(current), texts, stored
                current, texts, stored = row, [], {}
            if formula:
                self._count_formula(kind, value)
            column = column_index(letters)
            if not kind or kind == "n":
                text, other = numbers[style][value]
                if other:
                    stored[column] = other
            elif kind == "s" and value.isdecimal() and (index := int(value)) < len(strings):
                text = strings[index]
            else:
                text = _other_value(kind, value)
            if column == len(texts):
                texts.append(text)
            elif text:
                put(texts, column, text)
        yield int(current), texts, stored

    def _count_formula(self, kind: str, value: str) -> None:
        self._formulas += 1
        self._zeros += value == "0"
        # A formula may well give empty text, and then says that its result is text.
        self._without_result += not value and kind != "str"

    @cached_property
    def _strings(self) -> list[str]:
        strings: list[str] = []
        for part in self._package.linked(self._workbook, "sharedStrings"):
            with self._package.open(part) as stream:
                strings += shared_strings(stream)
        return strings

    @cached_property
    def _numbers(self) -> dict[str, _Numbers]:
        """By the index of a cell's style, as it is written. Styles that have one format share their numbers."""
        of_format = cache(_Numbers)
        numbers: dict[str, _Numbers] = defaultdict(lambda: of_format(plain))
        from_1904 = self._is_set("workbookPr", "date1904")
        for root in map(self._package.xml, self._package.linked(self._workbook, "styles")):
            codes = {each.get("numFmtId"): each.get("formatCode") for each in root.iterfind("{*}numFmts/{*}numFmt")}
            for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
                if (format_id := style.get("numFmtId", "")).isdecimal():
                    numbers[str(index)] = of_format(number_format(int(format_id), codes.get(format_id), from_1904))
        numbers[""] = numbers["0"]
        return numbers

    def _is_set(self, element: str, name: str) -> bool:
        return any(settings.get(name) in ON for settings in self._root.iter("{*}" + element))


def _other_value(kind: str, value: str) -> str:
    if kind == "b":
        return "TRUE" if value in ON else "FALSE"
    if kind == "d":
        return value.replace("T", " ").rstrip("Z").removesuffix(".000").removesuffix(" 00:00:00")
    return unescaped(value)
