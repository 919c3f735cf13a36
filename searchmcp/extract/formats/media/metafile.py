"""EMF and WMF drawings. Pillow can draw them only on Windows, but their text is in their records."""

import io
import struct
from collections.abc import Iterator

from PIL import Image

from searchmcp.errors import DamagedError
from searchmcp.extract.decode import decode
from searchmcp.extract.formats.media.image import for_ocr
from searchmcp.extract.formats.media.picture_size import may_hold_text
from searchmcp.extract.items import Item, OcrPage, Problem
from searchmcp.extract.source import Source
from searchmcp.model import Block

_PLACEABLE = b"\xd7\xcd\xc6\x9a"
_EMF_TEXT, _EMF_WIDE_TEXT, _EMF_BITMAP, _EMF_END = 83, 84, 81, 14
_WMF_TEXT, _WMF_CLIPPED_TEXT, _WMF_BITMAP, _WMF_END = 0x0521, 0x0A32, 0x0F43, 0
_GLYPH_NUMBERS, _HAS_RECTANGLE = 0x10, 0x06


def read(source: Source) -> Iterator[Item]:
    data = source.read()
    lines: list[str] = []
    try:
        for found in _emf(data) if data[40:44] == b" EMF" else _wmf(data):
            if isinstance(found, str):
                lines.append(found)
            elif isinstance(found, Problem):
                yield found
            elif scan := _scan(found):
                yield scan
    except struct.error as error:
        yield Block("\n".join(lines))
        raise DamagedError("the drawing is cut short") from error
    yield Block("\n".join(lines))


def _emf(data: bytes) -> Iterator[str | bytes | Problem]:
    """Texts, and bitmaps in the DIB format."""
    at = kind = 0
    while kind != _EMF_END:
        kind, size = struct.unpack_from("<II", data, at)
        record = data[at : at + size]
        at += max(size, 8)
        if kind in (_EMF_TEXT, _EMF_WIDE_TEXT):
            count, start, options = struct.unpack_from("<III", record, 44)
            if options & _GLYPH_NUMBERS:
                yield Problem("some text is drawn as glyph numbers, which name no letters")
            elif kind == _EMF_TEXT:
                yield decode(record[start : start + count])
            else:
                yield record[start : start + 2 * count].decode("utf-16-le", "replace")
        elif kind == _EMF_BITMAP:
            header, header_size, bits, bits_size = struct.unpack_from("<IIII", record, 48)
            yield record[header : header + header_size] + record[bits : bits + bits_size]


def _wmf(data: bytes) -> Iterator[str | bytes]:
    at = 22 if data.startswith(_PLACEABLE) else 0
    if data[at + 2 : at + 4] != b"\x09\0":
        raise DamagedError("not a drawing that can be opened")
    at += 18
    kind = None
    while kind != _WMF_END:
        words, kind = struct.unpack_from("<IH", data, at)
        record = data[at + 6 : at + 2 * words]
        at += max(2 * words, 6)
        if kind == _WMF_TEXT:
            yield decode(record[2 : 2 + struct.unpack_from("<H", record)[0]], "cp1252")
        elif kind == _WMF_CLIPPED_TEXT:
            count, options = struct.unpack_from("<HH", record, 4)
            start = 16 if options & _HAS_RECTANGLE else 8
            yield decode(record[start : start + count], "cp1252")
        elif kind == _WMF_BITMAP:
            yield record[22:]


def _scan(bitmap: bytes) -> OcrPage | None:
    if len(bitmap) < 12 or not may_hold_text(*map(abs, struct.unpack_from("<ii", bitmap, 4))):
        return None
    return OcrPage(lambda: for_ocr(Image.open(io.BytesIO(bitmap), formats=["DIB"])))
