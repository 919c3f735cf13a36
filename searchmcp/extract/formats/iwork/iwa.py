"""The objects of an iWork document from 2013 on: Protocol Buffers messages in Snappy-packed `.iwa` files.

Apple publishes no schema. Messages are read by field number, and the numbers used in this package are
those that the numbers-parser, keynote-parser and libetonyek projects have worked out.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cramjam import snappy

from searchmcp.errors import DamagedError

_VARINT, _DELIMITED = 0, 2
_SIZE_BY_WIRE_TYPE = {1: 8, 5: 4}


class Message:
    """Fields by number. One that is absent reads as empty or zero."""

    __slots__ = ("_fields",)

    def __init__(self, data: bytes = b"") -> None:
        self._fields: dict[int, list[Any]] = {}
        position = 0
        while position < len(data):
            key, position = _varint(data, position)
            value: int | bytes
            if key & 7 == _VARINT:
                value, position = _varint(data, position)
            else:
                size, start = _varint(data, position) if key & 7 == _DELIMITED else (_fixed_size(key), position)
                value, position = data[start : start + size], start + size
            self._fields.setdefault(key >> 3, []).append(value)

    def __contains__(self, field: int) -> bool:
        return field in self._fields

    def number(self, field: int) -> int:
        value = self._fields.get(field, (0,))[-1]
        return value if isinstance(value, int) else 0

    def numbers(self, field: int) -> Iterator[int]:
        for value in self._fields.get(field, ()):
            yield from [value] if isinstance(value, int) else _packed(value)

    def raw(self, field: int) -> bytes:
        return b"".join(self._delimited(field))

    def text(self, field: int) -> str:
        return self.raw(field).decode(errors="replace")

    def texts(self, field: int) -> list[str]:
        return [value.decode(errors="replace") for value in self._delimited(field)]

    def message(self, field: int) -> "Message":
        return Message(self.raw(field))

    def messages(self, field: int) -> Iterator["Message"]:
        return map(Message, self._delimited(field))

    def reference(self, field: int) -> int:
        """The id of the object that the field points to, or 0."""
        return self.message(field).number(1)

    def references(self, field: int) -> list[int]:
        return [reference.number(1) for reference in self.messages(field)]

    def _delimited(self, field: int) -> list[bytes]:
        return [value for value in self._fields.get(field, ()) if isinstance(value, bytes)]


class _Stored(NamedTuple):
    kind: int
    header: Message
    payload: bytes


class Objects:
    """Every object of a document, by id. Each is parsed when it is asked for."""

    def __init__(self, files: Iterable[bytes]) -> None:
        self._stored = {identifier: stored for data in files for identifier, stored in _objects(_unpacked(data))}

    def __getitem__(self, identifier: int) -> Message:
        if identifier and identifier not in self._stored:
            raise DamagedError("part of the document is missing")
        return Message(self._stored[identifier].payload if identifier else b"")

    def kind(self, identifier: int) -> int:
        """The number of the object's type, or 0 if there is no such object."""
        return self._stored[identifier].kind if identifier in self._stored else 0

    def owned_by(self, identifier: int) -> list[int]:
        """What the object points to, which its header lists whatever its type."""
        return list(self._stored[identifier].header.numbers(5)) if identifier in self._stored else []

    def files_of(self, identifier: int) -> list[int]:
        """The ids of the pictures and films that the object uses, which its header lists too."""
        return list(self._stored[identifier].header.numbers(6)) if identifier in self._stored else []

    def of_kind(self, kind: int) -> Iterator[Message]:
        return (Message(stored.payload) for stored in self._stored.values() if stored.kind == kind)


def _unpacked(data: bytes) -> bytes:
    """Each chunk is a zero byte, a length in three bytes, and a Snappy block."""
    pieces, position = [], 0
    while position < len(data):
        end = position + 4 + int.from_bytes(data[position + 1 : position + 4], "little")
        block = data[position + 4 : end]
        try:
            # Snappy cannot expand this much, and the library would reserve what a block claims.
            if snappy.decompress_raw_len(block) > 32 * len(block):
                raise ValueError
            pieces.append(bytes(snappy.decompress_raw(block)))
        except Exception as error:
            raise DamagedError("its contents cannot be unpacked") from error
        position = end
    return b"".join(pieces)


def _objects(data: bytes) -> Iterator[tuple[int, _Stored]]:
    position = 0
    while position < len(data):
        size, position = _varint(data, position)
        info = Message(data[position : position + size])
        position += size
        for index, header in enumerate(info.messages(2)):
            start, position = position, position + header.number(3)
            # Further messages restate the first for older versions of the program.
            if index == 0:
                yield info.number(1), _Stored(header.number(1), header, data[start:position])


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[position : position + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, position + index + 1
    raise DamagedError("part of the document is cut short")


def _packed(data: bytes) -> Iterator[int]:
    position = 0
    while position < len(data):
        value, position = _varint(data, position)
        yield value


def _fixed_size(key: int) -> int:
    if key & 7 not in _SIZE_BY_WIRE_TYPE:
        raise DamagedError("part of the document is corrupt")
    return _SIZE_BY_WIRE_TYPE[key & 7]
