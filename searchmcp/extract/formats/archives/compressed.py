"""A single file packed with gzip, bzip2 or xz."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from searchmcp.errors import DamagedError
from searchmcp.extract.items import Item, Member
from searchmcp.extract.source import Source
from searchmcp.extract.table import unpacked_name

_Unpacker = Callable[[IO[bytes]], Any]

_UNPACKER_BY_SIGNATURE: dict[bytes, _Unpacker] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}


def read(source: Source) -> Iterator[Item]:
    yield Member(unpacked_name(source.name), partial(_open, source, _unpacker(source)))


def _unpacker(source: Source) -> _Unpacker:
    head = source.read(8)
    for signature, unpacker in _UNPACKER_BY_SIGNATURE.items():
        if head.startswith(signature):
            return unpacker
    raise DamagedError("not gzip, bzip2 or xz data")


@contextmanager
def _open(source: Source, unpacker: _Unpacker) -> Iterator[IO[bytes]]:
    with source.open() as packed, unpacker(packed) as stream:
        yield stream
