"""XLSX cells row by row, for sheets too large or too sparse for calamine, and those it rejects."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property

from searchmcp.extract.formats.office.package import Element, Package, stream_elements
from searchmcp.extract.formats.sheets.sheet_text import unescaped

_DATE_FORMATS = {*range(14, 23), *range(27, 37), 45, 46, 47, *range(50, 59)}
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_DATE_CODE = re.compile("[dmyhs]", re.IGNORECASE)


class StreamedCells:
    def __init__(self, package: Package, workbook: str) -> None:
        self._package = package
        self._workbook = workbook

    def rows(self, part: str) -> Iterator[tuple[int, list[object]]]:
        number = 0
        with self._package.open(part) as stream:
            for row in stream_elements(stream, "{*}row"):
                written = row.get("r", "")
                number = int(written) if written.isdecimal() else number + 1
                yield number, [self._value(cell) for cell in row if len(cell)]

    def _value(self, cell: Element) -> object:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return rich_text(cell)
        text = next((value.text for value in cell.iterchildren("{*}v")), None)
        if not text or kind == "e":
            return ""
        try:
            if kind == "s":
                return self._strings[int(text)]
            if kind == "b":
                return text == "1"
            return self._number(float(text), cell.get("s", "0")) if kind == "n" else unescaped(text)
        except (ValueError, IndexError, OverflowError):
            return text

    def _number(self, value: float, style: str) -> object:
        if style not in self._date_styles:
            return value
        moment = self._epoch + timedelta(seconds=round(value * 86400))
        return moment.time() if 0 <= value < 1 else moment

    @cached_property
    def _strings(self) -> list[str]:
        strings: list[str] = []
        for part in self._package.linked(self._workbook, "sharedStrings"):
            with self._package.open(part) as stream:
                strings += map(rich_text, stream_elements(stream, "{*}si"))
        return strings

    @cached_property
    def _date_styles(self) -> set[str]:
        styles: set[str] = set()
        for root in map(self._package.xml, self._package.linked(self._workbook, "styles")):
            is_date = dict.fromkeys(map(str, _DATE_FORMATS), True)
            for custom in root.iterfind("{*}numFmts/{*}numFmt"):
                code = _LITERAL.sub("", custom.get("formatCode", ""))
                is_date[custom.get("numFmtId", "")] = bool(_DATE_CODE.search(code))
            formats = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
            styles.update(str(index) for index, style in formats if is_date.get(style.get("numFmtId", "")))
        return styles

    @cached_property
    def _epoch(self) -> datetime:
        settings = self._package.xml(self._workbook).iter("{*}workbookPr")
        from_1904 = any(setting.get("date1904") in ("1", "true") for setting in settings)
        return datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)


def rich_text(element: Element) -> str:
    """The runs of a string, without the phonetic guide that may follow them."""
    runs = (run for run in element.iter("{*}t") if next(run.iterancestors("{*}rPh"), None) is None)
    return unescaped("".join(run.text or "" for run in runs))
