"""XLSB workbooks, from their records as [MS-XLSB] lays them out. No library gives their number formats."""

import struct
from collections.abc import Iterator
from functools import cached_property

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.office import runs
from searchmcp.extract.formats.office.package import Package
from searchmcp.extract.formats.sheets import sheet_text
from searchmcp.extract.formats.sheets.number_format import Format, Texts, number_format, plain
from searchmcp.extract.formats.sheets.sheet_text import SheetRow
from searchmcp.extract.items import Item
from searchmcp.extract.limits import MB

MAX_PART_BYTES = 256 * MB
_ROW, _PACKED_NUMBER, _SHARED_STRING, _STRING_ITEM, _RICH_STRING = 0, 2, 7, 19, 62
# Each of these has one kind of record for a typed value and one for a formula's result.
_ERRORS, _BOOLEANS, _NUMBERS, _STRINGS = (3, 11), (4, 10), (5, 9), (6, 8)
_CELLS = frozenset((_PACKED_NUMBER, _SHARED_STRING, _RICH_STRING, *_ERRORS, *_BOOLEANS, *_NUMBERS, *_STRINGS))
_FONT, _FORMAT, _STYLE, _CELL_STYLES, _SETTINGS = 43, 44, 47, 617, 153
_SHEET, _HEADERS, _COMMENT, _COMMENT_TEXT = 156, 479, 635, 637
_ABSENT = 0xFFFFFFFF


class XlsbCells:
    def __init__(self, package: Package, workbook: str) -> None:
        self._package = package
        self._workbook = workbook
        self._settings = list(_records(package.read(workbook)))

    def sheets(self) -> Iterator[tuple[str, str]]:
        """Each sheet's name and relationship id."""
        for kind, body in self._settings:
            if kind == _SHEET:
                # Some writers put one more field before the id, whose length is then where its second letter was.
                link_id, name, *_ = *_strings(body, 12 if body[14:16] == b"\0\0" else 8), "", ""
                yield name, link_id

    def items(self, name: str, part: str) -> Iterator[Item]:
        headers: list[str] = []
        try:
            yield from sheet_text.row_blocks(name, self._rows(self._package.read(part, MAX_PART_BYTES), headers))
        except (struct.error, IndexError) as error:
            raise DamagedError("a cell is damaged") from error
        yield from sheet_text.header_block(name, headers)

    def _rows(self, sheet: bytes, headers: list[str]) -> Iterator[SheetRow]:
        row: SheetRow = (1, [], {})
        for kind, body in _records(sheet):
            if kind == _ROW:
                yield row
                row = (_integer(body) + 1, [], {})
            elif kind in _CELLS:
                column = min(_integer(body), sheet_text.MAX_COLUMNS)
                shown, stored = self._cell(kind, body)
                sheet_text.put(row[1], column, shown)
                if stored:
                    row[2][column] = stored
            elif kind == _HEADERS:
                headers += _strings(body, 2)
        yield row

    def _cell(self, kind: int, body: bytes) -> Texts:
        if kind == _PACKED_NUMBER or kind in _NUMBERS:
            value = _unpacked(body[8:12]) if kind == _PACKED_NUMBER else struct.unpack_from("<d", body, 8)[0]
            return self._formats.get(_integer(body, 4) & 0xFFFFFF, plain)(value)
        if kind == _SHARED_STRING:
            return self._strings[_integer(body, 8)], ""
        if kind == _RICH_STRING:
            return self._rich_string(body[8:]), ""
        if kind in _STRINGS:
            return next(_strings(body, 8), ""), ""
        if kind in _BOOLEANS:
            return "TRUE" if body[8] else "FALSE", ""
        return sheet_text.ERRORS.get(body[8], ""), ""

    def _rich_string(self, body: bytes) -> str:
        text = next(_strings(body, 1), "")
        if not body[0] & 1:
            return text
        at = 5 + 2 * _integer(body, 1)
        starts = struct.iter_unpack("<HH", body[at + 4 : at + 4 + 4 * _integer(body, at)])
        return sheet_text.styled(text, [(start, self._fonts.get(font, "")) for start, font in starts])

    @cached_property
    def _strings(self) -> list[str]:
        return [self._rich_string(body) for kind, body in self._linked("sharedStrings") if kind == _STRING_ITEM]

    @cached_property
    def _fonts(self) -> dict[int, str]:
        fonts = (body for kind, body in self._linked("styles") if kind == _FONT)
        return {
            index: runs.style_of(struck=font[2] & 8, raised=font[6] == 1, lowered=font[6] == 2)
            for index, font in enumerate(fonts)
        }

    @cached_property
    def _formats(self) -> dict[int, Format]:
        from_1904 = any(kind == _SETTINGS and _integer(body) & 1 for kind, body in self._settings)
        codes: dict[int, str] = {}
        format_ids: list[int] = []
        for kind, body in self._linked("styles"):
            if kind == _FORMAT:
                codes[_integer(body[:2])] = next(_strings(body, 2), "")
            elif kind == _CELL_STYLES:
                # Those before this were the named styles, which cells do not point to.
                format_ids = []
            elif kind == _STYLE:
                format_ids.append(_integer(body[2:4]))
        return {index: number_format(key, codes.get(key), from_1904) for index, key in enumerate(format_ids)}

    def _linked(self, kind: str) -> Iterator[tuple[int, bytes]]:
        for part in self._package.linked(self._workbook, kind):
            yield from _records(self._package.read(part, MAX_PART_BYTES))


def _unpacked(packed: bytes) -> float:
    """Two flags, and 30 bits that are an integer or the top of a float."""
    (bits,) = struct.unpack("<i", packed)
    value: float = float(bits >> 2) if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
    return value / 100 if bits & 1 else value


def comments(part: bytes) -> Iterator[tuple[str, int]]:
    """Each comment's text and row number."""
    row = 0
    for kind, body in _records(part):
        if kind == _COMMENT:
            row = _integer(body, 4) + 1
        elif kind == _COMMENT_TEXT:
            yield next(_strings(body, 1), ""), row


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _varint(data, at)
        size, at = _varint(data, at)
        yield kind, data[at : at + size]
        at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[at : at + 4]):
        value |= (byte & 0x7F) << (7 * count)
        if byte < 0x80:
            return value, at + count + 1
    raise DamagedError("a record is cut short")


def _strings(body: bytes, at: int) -> Iterator[str]:
    while at + 4 <= len(body):
        (length,) = struct.unpack_from("<I", body, at)
        end = at + 4 + (0 if length == _ABSENT else 2 * length)
        yield body[at + 4 : end].decode("utf-16-le", "replace")
        at = end


def _integer(body: bytes, at: int = 0) -> int:
    return int.from_bytes(body[at : at + 4], "little")
