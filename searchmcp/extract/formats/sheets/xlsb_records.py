"""What calamine does not give of an XLSB workbook, from its records as [MS-XLSB] lays them out."""

import struct
from collections.abc import Iterator

from searchmcp.errors import DamagedError

_ROW, _FIRST_VALUE, _LAST_VALUE = 0, 2, 11
_SHEET, _HEADERS, _COMMENT, _COMMENT_TEXT = 156, 479, 635, 637
_ABSENT = 0xFFFFFFFF


def sheets(workbook: bytes) -> Iterator[tuple[str, str]]:
    """Each sheet's name and relationship id."""
    for kind, body in _records(workbook):
        if kind == _SHEET:
            # Some writers put one more field before the id, whose length is then where its second letter was.
            link_id, name, *_ = *_strings(body, 12 if body[14:16] == b"\0\0" else 8), "", ""
            yield name, link_id


def survey(sheet: bytes) -> tuple[int, list[str]]:
    """How many cells lie between a sheet's corners, and its headers and footers."""
    row = rows = columns = 0
    headers: list[str] = []
    for kind, body in _records(sheet):
        if kind == _ROW:
            row = _integer(body)
        elif _FIRST_VALUE <= kind <= _LAST_VALUE:
            rows, columns = max(rows, row + 1), max(columns, _integer(body) + 1)
        elif kind == _HEADERS:
            headers += _strings(body, 2)
    return rows * columns, headers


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
