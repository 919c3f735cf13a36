"""The header before each file in a ZIP, by which an archive is read when its end is missing."""

import io
import struct
import zipfile
from collections.abc import Iterator
from typing import IO, cast

LOCAL_HEADER = b"PK\x03\x04"
_DESCRIPTOR = b"PK\x07\x08"
_HEADER = struct.Struct("<4s5H3L2H")
_SIZES_FOLLOW_DATA = 0x8
UTF8_NAME = 0x800
_ZIP64 = 0x0001
_SEARCH_STEP = 1 << 16


def local_entries(stream: IO[bytes]) -> Iterator[zipfile.ZipInfo]:
    """The entries in the order stored. Each `header_offset` is where the entry's data starts."""
    end = stream.seek(0, io.SEEK_END)
    position = 0
    while (start := _find(stream, LOCAL_HEADER, position)) is not None and start + _HEADER.size <= end:
        entry = _entry_at(stream, start)
        if entry.flag_bits & _SIZES_FOLLOW_DATA and not _take_descriptor(stream, entry):
            entry.compress_size = entry.file_size = end - entry.header_offset + 1
        yield entry
        position = entry.header_offset + entry.compress_size


def open_local_entry(stream: IO[bytes], entry: zipfile.ZipInfo) -> IO[bytes]:
    stream.seek(entry.header_offset)
    return cast(IO[bytes], zipfile.ZipExtFile(stream, "r", entry))


def extra_field(extra: bytes, wanted: int) -> bytes:
    """The data of one of an entry's extra fields, or nothing."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == wanted:
            return extra[4 : 4 + size]
        extra = extra[4 + size :]
    return b""


def _entry_at(stream: IO[bytes], start: int) -> zipfile.ZipInfo:
    stream.seek(start)
    _, _, flags, method, time, date, crc, packed, size, name_size, extra_size = _HEADER.unpack(
        stream.read(_HEADER.size)
    )
    entry = zipfile.ZipInfo(stream.read(name_size).decode("utf-8" if flags & UTF8_NAME else "cp437", "replace"))
    entry.extra = stream.read(extra_size)
    if len(large_sizes := extra_field(entry.extra, _ZIP64)) >= 16:
        size, packed = struct.unpack_from("<QQ", large_sizes)
    entry.date_time = (
        1980 + (date >> 9),
        date >> 5 & 15,
        date & 31,
        time >> 11,
        time >> 5 & 63,
        time % 32 * 2,
    )
    entry.flag_bits, entry.compress_type, entry.CRC = flags, method, crc
    entry.compress_size, entry.file_size, entry.header_offset = packed, size, stream.tell()
    return entry


def _take_descriptor(stream: IO[bytes], entry: zipfile.ZipInfo) -> bool:
    """Fills in the sizes from the record after the data, which is known by stating its own distance."""
    record = struct.Struct("<4xLQQ" if extra_field(entry.extra, _ZIP64) else "<4xLLL")
    position = entry.header_offset
    while (found := _find(stream, _DESCRIPTOR, position)) is not None:
        stream.seek(found)
        crc, packed, size = record.unpack(stream.read(record.size).ljust(record.size))
        if packed == found - entry.header_offset:
            entry.CRC, entry.compress_size, entry.file_size = crc, packed, size
            return True
        position = found + 1
    return False


def _find(stream: IO[bytes], signature: bytes, position: int) -> int | None:
    while True:
        stream.seek(position)
        window = stream.read(_SEARCH_STEP + len(signature))
        if (index := window.find(signature)) >= 0:
            return position + index
        if len(window) <= _SEARCH_STEP:
            return None
        position += _SEARCH_STEP
