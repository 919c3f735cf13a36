"""OLE compound files, in which Office kept its documents until 2007."""

import codecs
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

import olefile  # type: ignore[import-untyped]

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.office.office_properties import named_properties
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

OleFile = Any

_CODE_PAGE, _PROGRAM = 1, 18
_SUMMARY = {
    2: "title", 3: "subject", 4: "author", 5: "keywords", 6: "comments", 8: "lastModifiedBy",
    12: "created", 13: "modified",
}  # fmt: skip
_MORE = {2: "category", 14: "manager", 15: "company"}
_STRING, _WIDE_STRING, _TIME = 30, 31, 64
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_CODECS = {
    1200: "utf-16-le", 10000: "mac-roman", 10004: "mac-arabic", 10006: "mac-greek", 10007: "mac-cyrillic",
    10029: "mac-latin2", 10079: "mac-iceland", 10081: "mac-turkish", 32768: "mac-roman",
}  # fmt: skip


@contextmanager
def open_ole(source: Source) -> Iterator[OleFile]:
    with source.open() as file:
        try:
            ole = olefile.OleFileIO(file)
        except (OSError, ValueError) as error:
            raise DamagedError(str(error)) from error
        with ole:
            yield ole


def read_stream(ole: OleFile, *names: str) -> bytes:
    """The first of these streams that exists, or nothing."""
    return next((ole.openstream(name).read() for name in names if ole.exists(name)), b"")


def summary_properties(ole: OleFile, *, program: bool = False) -> Iterator[Item]:
    """With `program`, the name of the program that wrote the file as well.

    olefile's own parser garbles UTF-16, skips custom properties, and can loop without end on damage.
    """
    summary = {**_SUMMARY, _PROGRAM: "comments"} if program else _SUMMARY
    for stream, names in (("\x05SummaryInformation", summary), ("\x05DocumentSummaryInformation", _MORE)):
        try:
            yield from named_properties(_named_values(read_stream(ole, stream), names))
        except (OSError, struct.error, OverflowError):
            yield Problem("the properties are damaged")


def codec(code_page: int) -> str:
    try:
        return codecs.lookup(_CODECS.get(code_page, f"cp{code_page}")).name
    except LookupError:
        return "cp1252"


def _named_values(stream: bytes, names: dict[int, str]) -> Iterator[tuple[str, str]]:
    """A stream has one set of properties as [MS-OLEPS] lays it out, and may have a second of custom ones."""
    for index in range(min(2, int.from_bytes(stream[24:28], "little"))):
        section = stream[struct.unpack_from("<I", stream, 44 + 20 * index)[0] :]
        (count,) = struct.unpack_from("<I", section, 4)
        offsets = dict(struct.iter_unpack("<2I", section[8 : 8 + 8 * count]))
        page = struct.unpack_from("<H", section, offsets[_CODE_PAGE] + 4)[0] if _CODE_PAGE in offsets else 1252
        for key, at in offsets.items():
            if name := "property" if index and key > _CODE_PAGE else names.get(key):
                yield name, _value(section, at, codec(page))


def _value(section: bytes, at: int, encoding: str) -> str:
    kind, length = struct.unpack_from("<H2xI", section, at)
    if kind == _TIME:
        (ticks,) = struct.unpack_from("<Q", section, at + 4)
        return (_EPOCH + timedelta(seconds=ticks // 10_000_000)).isoformat()
    if kind == _WIDE_STRING:
        length, encoding = 2 * length, "utf-16-le"
    elif kind != _STRING:
        return ""
    return section[at + 8 : at + 8 + length].decode(encoding, "replace").partition("\0")[0]
