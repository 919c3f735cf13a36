"""Excel workbooks from before 2007.

xlrd reads the cells. One pass over the records, as [MS-XLS] lays them out, finds what stands outside them.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from searchmcp.errors import PasswordError
from searchmcp.extract.formats.office import blips, embedded
from searchmcp.extract.formats.office.ole import codec, open_ole, read_stream, summary_properties
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.formats.sheets import sheet_text, xls_cells
from searchmcp.extract.items import Item, Property
from searchmcp.extract.source import Source

_START, _PASSWORD, _CODE_PAGE, _SHEET, _DRAWING_STORE = 0x0809, 0x002F, 0x0042, 0x0085, 0x00EB
_HEADER, _FOOTER, _NOTE, _OBJECT, _TEXT, _CONTINUE, _CHART_TEXT = 0x14, 0x15, 0x1C, 0x5D, 0x1B6, 0x3C, 0x100D
_CELLS = frozenset((0x0006, 0x00BD, 0x00BE, 0x00D6, 0x00FD, 0x0201, 0x0203, 0x0204, 0x0205, 0x0208, 0x027E))
# Drawings, links and conditional formats, on whose oddities xlrd would give up the cells too.
_NOT_FOR_XLRD = frozenset((_OBJECT, _TEXT, _NOTE, 0x00EC, 0x01B0, 0x01B1, 0x01B8, 0x0800, 0x0872))
_UNKNOWN = 0xFFFF
_EXCEL_97 = b"\x00\x06"
_PAIR = struct.Struct("<HH")


@dataclass
class _Sheet:
    name: str = ""
    headers: list[str] = field(default_factory=list)
    # Keyed by object id, until a note claims one as its comment.
    boxes: dict[bytes, str] = field(default_factory=dict)
    chart_texts: list[str] = field(default_factory=list)
    comments: list[tuple[str, int]] = field(default_factory=list)


def read(source: Source) -> Iterator[Item]:
    with open_ole(source) as ole:
        if ole.exists("EncryptedPackage"):
            raise PasswordError
        stream = read_stream(ole, "Workbook", "Book")
        survey = _Survey(stream)
        sheets = survey.sheets()
        yield from summary_properties(ole)
        yield from xls_cells.read(source, bytes(survey.for_xlrd))
        for sheet in sheets:
            yield from _asides(sheet)
        yield from blips.pictures(b"".join(survey.drawing_store), Pictures())
        yield from embedded.stored_objects(ole, "MBD")


def _asides(sheet: _Sheet) -> Iterator[Item]:
    yield Property("properties", sheet.name)
    yield from sheet_text.header_block(sheet.name, sheet.headers)
    yield from sheet_text.aside_block(sheet.name, "text box", sheet.boxes.values())
    yield from sheet_text.aside_block(sheet.name, "chart", sheet.chart_texts)
    for text, row in sheet.comments:
        yield from sheet_text.comment_block(sheet.name, text, row)


class _Survey:
    def __init__(self, stream: bytes) -> None:
        self._stream = stream
        self._unicode = stream[4:6] == _EXCEL_97
        self._encoding = "cp1252"
        self._by_offset: dict[int, _Sheet] = {}
        self._sheet = _Sheet()
        self._object = b""
        # Characters of the current text box that are still to come, in the records that continue it.
        self._awaited = 0
        # The pieces of the record that holds the pictures of all sheets.
        self.drawing_store: list[bytes] = []
        self.for_xlrd = bytearray(stream)

    def sheets(self) -> list[_Sheet]:
        stream, at = self._stream, 0
        # The kind of the record that a continuation belongs to.
        continued = 0
        while at + 8 <= len(stream):
            kind, size = _PAIR.unpack_from(stream, at)
            if kind == _START:
                self._sheet = self._by_offset.get(at, self._sheet)
            elif size and kind not in _CELLS:
                body = stream[at + 4 : at + 4 + size]
                self._setting(kind, body)
                self._text(kind, body)
                if kind in _NOT_FOR_XLRD:
                    _PAIR.pack_into(self.for_xlrd, at, _UNKNOWN, size)
                continued = continued if kind == _CONTINUE else kind
                if continued == _DRAWING_STORE:
                    self.drawing_store.append(body)
            at += 4 + size
        return list(self._by_offset.values())

    def _setting(self, kind: int, body: bytes) -> None:
        if kind == _PASSWORD:
            raise PasswordError
        if kind == _CODE_PAGE:
            self._encoding = codec(int.from_bytes(body, "little"))
        elif kind == _SHEET:
            sheet = _Sheet(self._string(body[7:]))
            self._by_offset[int.from_bytes(body[:4], "little")] = sheet
        elif kind == _OBJECT:
            self._object = body[6:8]

    def _text(self, kind: int, body: bytes) -> None:
        sheet = self._sheet
        if kind in (_HEADER, _FOOTER):
            sheet.headers.append(self._string(body[1 + self._unicode :]))
        elif kind == _CHART_TEXT:
            sheet.chart_texts.append(self._string(body[3:]))
        elif kind == _TEXT:
            self._awaited = int.from_bytes(body[10:12], "little")
        elif kind == _CONTINUE and self._awaited > 0:
            self._awaited -= (len(body) - 1) // (1 + (body[0] & 1))
            sheet.boxes[self._object] = sheet.boxes.get(self._object, "") + self._string(body)
        elif kind == _NOTE:
            text = sheet.boxes.pop(body[6:8], "") if self._unicode else self._string(body[6:])
            sheet.comments.append((text, int.from_bytes(body[:2], "little") + 1))

    def _string(self, data: bytes) -> str:
        if not self._unicode:
            return data.decode(self._encoding, "replace")
        return data[1:].decode("utf-16-le" if data[:1] == b"\x01" else "latin-1", "replace")
