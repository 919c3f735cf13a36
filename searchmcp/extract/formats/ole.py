"""OLE compound files, in which Office kept its documents until 2007."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import olefile  # type: ignore[import-untyped]

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.office_properties import named_properties
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

OleFile = Any

_CODE_PAGE = 1
_PROPERTY_NAMES = {
    "\x05SummaryInformation": {
        2: "title", 3: "subject", 4: "author", 5: "keywords", 6: "comments", 8: "lastModifiedBy",
        12: "created", 13: "modified",
    },
    "\x05DocumentSummaryInformation": {2: "category", 14: "manager", 15: "company"},
}  # fmt: skip
_CODECS = {1200: "utf-16-le", 10000: "mac-roman", 32768: "mac-roman"}
# The header of an OfficeArt record that holds a JPEG or a PNG, then one or two ids and a tag.
_PICTURE = re.compile(rb"[\x1d\x1e]\xf0(....)(.{17}|.{33})(?=\xff\xd8\xff|\x89PNG)", re.DOTALL)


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
    """With `program`, the name of the program that wrote the file as well."""
    for stream, names in _PROPERTY_NAMES.items():
        try:
            values = ole.getproperties(stream, convert_time=True) if ole.exists(stream) else {}
        except (OSError, ValueError):
            yield Problem("the properties are damaged")
            continue
        wanted = {**names, 18: "comments"} if program and 12 in names else names
        encoding = codec(values.get(_CODE_PAGE))
        yield from named_properties((name, _text(values.get(key), encoding)) for key, name in wanted.items())


def codec(code_page: object) -> str:
    number = code_page & 0xFFFF if isinstance(code_page, int) else 1252
    try:
        return codecs.lookup(_CODECS.get(number, f"cp{number}")).name
    except LookupError:
        return "cp1252"


def pictures(stream: bytes) -> Iterator[bytes]:
    for found in _PICTURE.finditer(stream):
        yield stream[found.end() : found.start(2) + int.from_bytes(found[1], "little")]


def _text(value: object, encoding: str) -> str:
    if isinstance(value, datetime):
        return value.replace(tzinfo=UTC).isoformat()
    if isinstance(value, bytes):
        # olefile has dropped the zero bytes, which leaves UTF-16 readable only where it was Latin.
        return value.decode("latin-1" if encoding.startswith("utf-16") else encoding, "replace")
    return value.rstrip("\0") if isinstance(value, str) else ""
