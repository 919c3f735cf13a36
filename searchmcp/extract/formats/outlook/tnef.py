"""winmail.dat, in which Outlook packs a message's body and attachments ([MS-OXTNEF]).

The file is a list of attributes. The few that matter are older forms of Outlook's properties, or
lists of those properties, so it becomes an item like those of MSG and PST files.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.mail.eml import message_items
from searchmcp.extract.formats.outlook.mapi import (
    ANSI,
    ATTACHED,
    BINARY,
    INTEGER,
    OBJECT,
    SECONDS_FROM_1601_TO_1970,
    TIME,
    UNICODE,
    OutlookItem,
    as_mime,
)
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

_SIGNATURE = b"\x78\x9f\x3e\x22"
_ATTRIBUTE = struct.Struct("<BH2xL")
_ATTACHMENT_LEVEL = 2
_NEW_ATTACHMENT, _RECIPIENTS, _SENT, _PROPERTY_LISTS = 0x9002, 0x9004, 0x8005, (0x9003, 0x9005)
_TAG_BY_ATTRIBUTE = {
    0x8004: 0x0037 << 16 | ANSI,  # The subject.
    0x800C: 0x1000 << 16 | ANSI,  # The body.
    0x800F: ATTACHED << 16 | BINARY,
    0x8010: 0x3704 << 16 | ANSI,  # An attachment's short name.
    0x9007: 0x3FFD << 16 | INTEGER,  # The code page.
}
_SENT_TAG = 0x0039 << 16 | TIME
_MULTIPLE = 0x1000
_FIRST_NAMED_TAG = 0x8000 << 16
_GUID_SIZE = 16
# Other fixed-size values take four bytes.
_SIZE_BY_TYPE = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, TIME: 8, 0x48: _GUID_SIZE}


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, 0

    def take(self, size: int) -> bytes:
        """The next bytes, and past them the padding to a multiple of four."""
        value = self._data[self._position : self._position + size]
        if len(value) < size:
            raise DamagedError("a list of properties is cut short")
        self._position += size + -size % 4
        return value

    def number(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def properties(self) -> Iterator[tuple[int, bytes]]:
        for _ in range(self.number()):
            tag = self.number()
            if tag >= _FIRST_NAMED_TAG:
                self.take(_GUID_SIZE)
                is_named_by_string = self.number()
                self.take(self.number() if is_named_by_string else 4)
            kind = tag & 0xFFFF & ~_MULTIPLE
            has_length = kind in (ANSI, UNICODE, BINARY, OBJECT)
            count = self.number() if has_length or tag & _MULTIPLE else 1
            values = [self.take(self.number() if has_length else _SIZE_BY_TYPE.get(kind, 4)) for _ in range(count)]
            yield tag, b"".join(values)


class _Item(OutlookItem):
    def __init__(self) -> None:
        self.values: dict[int, bytes] = {}
        self.people: list[_Item] = []
        self.files: list[_Item] = []

    @property
    def tags(self) -> dict[int, bytes]:
        return self.values

    def value(self, tag: int) -> bytes:
        return self.values[tag]

    def recipients(self) -> Iterator["_Item"]:
        return iter(self.people)

    def attachments(self) -> Iterator["_Item"]:
        return iter(self.files)

    def attached_message(self) -> "_Item":
        message = _Item()
        message.load(self.attached_object())
        return message

    def attached_object(self) -> bytes:
        return self.value(ATTACHED << 16 | OBJECT)[_GUID_SIZE:]

    def load(self, data: bytes) -> None:
        for level, attribute, value in _attributes(data):
            if attribute == _NEW_ATTACHMENT:
                self.files.append(_Item())
            owner = self.files[-1] if level == _ATTACHMENT_LEVEL and self.files else self
            owner.add(attribute, value)

    def add(self, attribute: int, value: bytes) -> None:
        if attribute in _PROPERTY_LISTS:
            self.values.update(_Cursor(value).properties())
            if ATTACHED << 16 | OBJECT in self.values:
                # What stands in for an attached message or object is only a note for other mail programs.
                self.values.pop(ATTACHED << 16 | BINARY, None)
        elif attribute == _RECIPIENTS:
            table = _Cursor(value)
            for _ in range(table.number()):
                self.people.append(_Item())
                self.people[-1].values.update(table.properties())
        elif attribute == _SENT:
            self.values.setdefault(_SENT_TAG, _file_time(value))
        elif tag := _TAG_BY_ATTRIBUTE.get(attribute):
            self.values.setdefault(tag, value)


def read(source: Source) -> Iterator[Item]:
    message = _Item()
    try:
        message.load(source.read())
    except DamagedError as damage:
        if not message.values:
            raise
        yield Problem(str(damage))
    yield from message_items(as_mime(message))


def _attributes(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    if not data.startswith(_SIGNATURE):
        raise DamagedError("not a TNEF file")
    position = len(_SIGNATURE) + 2
    # Mail programs leave a stray line end after the last attribute.
    while position + _ATTRIBUTE.size <= len(data):
        level, attribute, size = _ATTRIBUTE.unpack_from(data, position)
        start = position + _ATTRIBUTE.size
        if start + size > len(data):
            raise DamagedError("the file ends before its last part does")
        yield level, attribute, data[start : start + size]
        # A checksum of two bytes follows.
        position = start + size + 2


def _file_time(value: bytes) -> bytes:
    with suppress(ValueError, struct.error):
        year, month, day, hour, minute, second = struct.unpack_from("<6H", value)
        seconds = datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
        return struct.pack("<Q", int(seconds + SECONDS_FROM_1601_TO_1970) * 10**7)
    return b""
