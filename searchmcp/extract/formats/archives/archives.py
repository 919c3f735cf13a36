"""The names, times and streams of members, for the readers of archives and mailboxes."""

import io
import zlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import IO, Any

from searchmcp.errors import DamagedError

_LITTER = {".ds_store", "thumbs.db", "desktop.ini"}


def is_litter(path: str) -> bool:
    """Whether this is a file manager's note, or the resource fork that macOS packs beside a file."""
    *folders, name = path.split("/")
    return "__MACOSX" in folders or name.startswith("._") or name.lower() in _LITTER


def utc_time(seconds: float) -> datetime | None:
    """The time for seconds since the epoch, unless it is unset or beyond the calendar."""
    try:
        return datetime.fromtimestamp(seconds, UTC) if seconds else None
    except (OverflowError, OSError, ValueError):
        return None


def checked(pieces: Iterable[bytes], expected_crc: int | None) -> Iterator[bytes]:
    """The same pieces, then an error if their CRC-32 is not the expected one."""
    crc = 0
    for piece in pieces:
        crc = zlib.crc32(piece, crc)
        yield piece
    if expected_crc is not None and crc != expected_crc:
        raise DamagedError("its checksum does not match")


def stream_of(pieces: Iterator[bytes]) -> IO[bytes]:
    """A stream that takes the next piece only when it has been read up to there."""
    return io.BufferedReader(_Pieces(pieces))


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        unread = self._unread or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(unread))
        buffer[:size], self._unread = unread[:size], unread[size:]
        return size
