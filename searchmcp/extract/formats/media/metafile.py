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
# The kinds of record, from [MS-EMF] and [MS-WMF].
_EMF_TEXT, _EMF_WIDE_TEXT, _EMF_COMMENT, _EMF_END = 83, 84, 70, 14
_WMF_TEXT, _WMF_CLIPPED_TEXT, _WMF_END = 0x0521, 0x0A32, 0
# POLYTEXTOUTA, POLYTEXTOUTW and SMALLTEXTOUT.
_EMF_RARE_TEXT = (96, 97, 108)
# Where the record says where its bitmap is: BITBLT, STRETCHBLT, SETDIBITSTODEVICE, STRETCHDIBITS and two blends.
_EMF_BITMAPS = {76: 84, 77: 84, 80: 48, 81: 48, 114: 84, 116: 84}
# Where the bitmap starts: DIBBITBLT, DIBSTRETCHBLT, SETDIBTODEV and STRETCHDIB.
_WMF_BITMAPS = {0x0940: 16, 0x0B41: 20, 0x0D33: 18, 0x0F43: 22}
# The header of a drawing that is all in EMF+ records. Most have each twice, and then the last of these bytes is 1.
_ONLY_EMF_PLUS = b"EMF+\x01\x40\x00"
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
        elif kind in _EMF_BITMAPS:
            header, header_size, bits, bits_size = struct.unpack_from("<IIII", record, _EMF_BITMAPS[kind])
            yield record[header : header + header_size] + record[bits : bits + bits_size]
        elif kind in _EMF_RARE_TEXT or (kind == _EMF_COMMENT and record.startswith(_ONLY_EMF_PLUS, 12)):
            yield Problem("some of the drawing is in records that are not read")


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
        elif kind in _WMF_BITMAPS:
            yield record[_WMF_BITMAPS[kind] :]


def _scan(bitmap: bytes) -> OcrPage | None:
    if len(bitmap) < 12 or not may_hold_text(*map(abs, struct.unpack_from("<ii", bitmap, 4))):
        return None
    return OcrPage(lambda: for_ocr(Image.open(io.BytesIO(bitmap), formats=["DIB"])))
