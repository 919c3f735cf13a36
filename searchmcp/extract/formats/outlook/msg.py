"""An Outlook item saved as a file: a compound file with a stream for each property ([MS-OXMSG])."""

import struct
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import olefile  # type: ignore[import-untyped]

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.mail.eml import message_items
from searchmcp.extract.formats.office.compound_file import compound_file
from searchmcp.extract.formats.outlook.mapi import ATTACHED, INTEGER, OBJECT, TIME, OutlookItem, as_mime
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

_VALUE_PREFIX = "__substg1.0_"
_FIXED_VALUES = "__properties_version1.0"
_FIXED_VALUE = struct.Struct("<L4x8s")
# The length of the header before the fixed-size values.
_TOP_HEADER, _ATTACHED_MESSAGE_HEADER, _OTHER_HEADER = 32, 24, 8


class _Storage(OutlookItem):
    def __init__(self, file: Any, entry: Any, path: list[str], header_size: int) -> None:
        self._file, self._path = file, path
        self._children = {child.name.lower(): child for child in entry.kids}
        self._fixed = self._fixed_values(header_size)

    @cached_property
    def tags(self) -> set[int]:
        names = (name.removeprefix(_VALUE_PREFIX) for name in self._children if name.startswith(_VALUE_PREFIX))
        return {int(name, 16) for name in names if len(name) == 8} | self._fixed.keys()

    def value(self, tag: int) -> bytes:
        return self._fixed.get(tag) or self._stream(_value_name(tag))

    def recipients(self) -> Iterator["_Storage"]:
        return self._storages("__recip_version1.0_")

    def attachments(self) -> Iterator["_Storage"]:
        return self._storages("__attach_version1.0_")

    def attached_message(self) -> "_Storage":
        return self._storage(_value_name(ATTACHED << 16 | OBJECT), _ATTACHED_MESSAGE_HEADER)

    def attached_object(self) -> bytes:
        storage = self._storage(_value_name(ATTACHED << 16 | OBJECT), _OTHER_HEADER)
        streams = (child for child in storage._children.values() if child.entry_type == olefile.STGTY_STREAM)
        return compound_file({stream.name: storage._stream(stream.name) for stream in streams})

    def _fixed_values(self, header_size: int) -> dict[int, bytes]:
        table = self._stream(_FIXED_VALUES)[header_size:] if _FIXED_VALUES in self._children else b""
        entries = _FIXED_VALUE.iter_unpack(table[: len(table) - len(table) % _FIXED_VALUE.size])
        return {tag: value for tag, value in entries if tag & 0xFFFF in (INTEGER, TIME)}

    def _stream(self, name: str) -> bytes:
        data: bytes = self._file.openstream([*self._path, name]).read()
        return data

    def _storage(self, name: str, header_size: int) -> "_Storage":
        return _Storage(self._file, self._children[name], [*self._path, name], header_size)

    def _storages(self, prefix: str) -> Iterator["_Storage"]:
        return (self._storage(name, _OTHER_HEADER) for name in sorted(self._children) if name.startswith(prefix))


def read(source: Source) -> Iterator[Item]:
    with source.open() as stream, olefile.OleFileIO(stream) as file:
        message = _Storage(file, file.root, [], _TOP_HEADER)
        if not message.tags:
            raise DamagedError("not an Outlook item")
        # Oddities in the header and directory are common and harmless; those met in a stream lose data.
        file.parsing_issues.clear()
        mime = as_mime(message)
    yield from message_items(mime)
    if file.parsing_issues:
        yield Problem("damaged (part of the message is missing)")


def _value_name(tag: int) -> str:
    return f"{_VALUE_PREFIX}{tag:08x}"
