"""Presents what a gzip, bzip2 or xz file holds as a `Source`, storing it only for readers that seek."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, Any

from searchmcp.extract import limits, table
from searchmcp.extract.detect import detect
from searchmcp.extract.items import Member
from searchmcp.extract.source import Source
from searchmcp.extract.unpack import stored

# How far a reader may step back before decompression has to start again.
_BYTES_KEPT = 1 * limits.MB


@contextmanager
def decompressed(
    member: Member, outer: Source, budget: limits.Budget, on_damage: Callable[[Exception], None]
) -> Iterator[Source]:
    """The content, up to any damage."""
    streamed = _Streamed(outer, member, budget, on_damage)
    # Telling kinds of ZIP and OLE file apart takes seeking.
    seeks = streamed.read(2) in (b"PK", b"\xd0\xcf")
    if not seeks and table.READER_OF[detect(streamed)].name in table.SEQUENTIAL:
        yield streamed
        return
    with streamed.open() as stream:
        chunks = iter(partial(stream.read, limits.MB), b"")
        with stored(chunks, streamed.name, outer.cores) as source:
            yield source


class _Streamed(Source):
    """A source that is decompressed as it is read. Its size is huge until its end has been reached."""

    __slots__ = ("budget", "member", "on_damage")

    def __init__(
        self, outer: Source, member: Member, budget: limits.Budget, on_damage: Callable[[Exception], None]
    ) -> None:
        super().__init__(table.unpacked_name(outer.name), "", sys.maxsize, outer.cores)
        self.member = member
        self.budget = budget
        self.on_damage = on_damage

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Stream(self))


class _Stream(io.RawIOBase):
    """Charges the budget for all that is decompressed, even if skipped, and ends where damage begins."""

    def __init__(self, source: _Streamed) -> None:
        self._source = source
        self._stack = ExitStack()
        self._position = 0
        self._restart()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._position < self._end - len(self._kept):
            self._restart()
        while self._position >= self._end:
            if not self._advance():
                return 0
        start = len(self._kept) - (self._end - self._position)
        data = self._kept[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        while whence == os.SEEK_END and self._advance():
            pass
        self._position = offset + (0, self._position, self._end)[whence]
        return self._position

    def close(self) -> None:
        self._stack.close()
        super().close()

    def _restart(self) -> None:
        self._stack.close()
        stream = self._stack.enter_context(self._source.member.open())
        # `read` would drop what it had gathered on meeting damage.
        self._read: Callable[[int], bytes] = getattr(stream, "read1", stream.read)
        self._kept = bytearray()
        self._end = 0

    def _advance(self) -> bool:
        try:
            data = self._read(_BYTES_KEPT // 16) if self._end < self._source.size else b""
        except Exception as error:
            self._source.on_damage(error)
            data = b""
        if not data:
            self._source.size = self._end
        del self._kept[:-_BYTES_KEPT]
        self._kept += data
        self._end += len(data)
        self._source.budget.count_unpacked(len(data))
        return bool(data)
