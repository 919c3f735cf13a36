"""The records of a PowerPoint 97 stream, as [MS-PPT] lays them out."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

MAX_DEPTH = 64
_TAG_DATA = 5003


class Record(NamedTuple):
    kind: int
    instance: int
    container: bool
    body: memoryview


def record_at(data: memoryview, at: int, expected: int | None = None) -> Record:
    flags, kind, size = struct.unpack_from("<HHI", data, at)
    if expected not in (None, kind):
        raise LookupError(expected)
    return Record(kind, flags >> 4, flags & 15 == 15 or kind == _TAG_DATA, data[at + 8 : at + 8 + size])


def children(parent: Record) -> Iterator[Record]:
    at = 0
    while parent.container and at + 8 <= len(parent.body):
        child = record_at(parent.body, at)
        yield child
        at += 8 + len(child.body)


def descendants(parent: Record, depth: int = 0) -> Iterator[Record]:
    for child in children(parent) if depth < MAX_DEPTH else ():
        yield child
        yield from descendants(child, depth + 1)


def wide(body: memoryview) -> str:
    return str(body, "utf-16-le", "replace").rstrip("\0")
