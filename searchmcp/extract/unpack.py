"""Turns a member's stream into a `Source`, within the limits."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any

from searchmcp.errors import TooLargeError
from searchmcp.extract import limits, table
from searchmcp.extract.detect import detect
from searchmcp.extract.items import Member
from searchmcp.extract.source import Source


@contextmanager
def unpacked(member: Member, name: str, cores: int, budget: limits.Budget) -> Iterator[Source]:
    """The member in memory when it is small, else in a temporary file that lasts as long as the block."""
    _check_size(member.size or 0)
    chunks = _chunks(member, budget)
    held: list[bytes] = []
    size = 0
    with ExitStack() as stack:
        for chunk in chunks:
            held.append(chunk)
            size += len(chunk)
            if size > limits.MEMBER_BYTES_IN_MEMORY:
                path = _spool(chain(held, chunks), stack)
                source = Source(name, path, os.path.getsize(path), cores)
                break
        else:
            source = Source(name, b"".join(held), size, cores)
        held.clear()
        yield source


@contextmanager
def decompressed(
    member: Member, outer: Source, budget: limits.Budget, on_damage: Callable[[Exception], None]
) -> Iterator[Source]:
    """What a compressed file holds, up to any damage. It is not stored unless its reader must seek."""
    name = table.unpacked_name(outer.name)
    opener = partial(_Decompressing, member, budget, on_damage)
    streamed = _Streamed(name, opener, outer.cores)
    # Telling kinds of ZIP and OLE file apart takes seeking.
    seeks = streamed.read(2) in (b"PK", b"\xd0\xcf")
    if not seeks and table.READER_OF[detect(streamed)].name in table.SEQUENTIAL:
        yield streamed
    else:
        with unpacked(member, name, outer.cores, budget) as source:
            yield source


class _Streamed(Source):
    """A source that is decompressed as it is read. Its size is unknown, and given as very large."""

    __slots__ = ("_opener",)

    def __init__(self, name: str, opener: Callable[[], io.RawIOBase], cores: int) -> None:
        super().__init__(name, "", limits.MEMBER_BYTES, cores)
        self._opener = opener

    def open(self) -> IO[bytes]:
        return io.BufferedReader(self._opener())


class _Decompressing(io.RawIOBase):
    """Charges the budget for all that is decompressed, even if skipped, and ends where damage begins."""

    def __init__(self, member: Member, budget: limits.Budget, on_damage: Callable[[Exception], None]) -> None:
        self._member = member
        self._budget = budget
        self._on_damage = on_damage
        self._stack = ExitStack()
        self._rewind()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        while whence == os.SEEK_END and self._next(limits.MB):
            pass
        target = offset if whence == os.SEEK_SET else self._position + offset
        if target < self._position:
            self._rewind()
        while self._position < target and self._next(min(limits.MB, target - self._position)):
            pass
        return self._position

    def close(self) -> None:
        self._stack.close()
        super().close()

    def _rewind(self) -> None:
        self._stack.close()
        stream = self._stack.enter_context(self._member.open())
        # `read` would drop what it had gathered on meeting damage.
        self._read: Callable[[int], bytes] = getattr(stream, "read1", stream.read)
        self._position = 0

    def _next(self, size: int) -> bytes:
        try:
            data = self._read(size)
        except Exception as error:
            self._on_damage(error)
            self._read = lambda _: b""
            return b""
        self._position += len(data)
        self._budget.count_unpacked(len(data))
        return data


def _chunks(member: Member, budget: limits.Budget) -> Iterator[bytes]:
    size = 0
    with member.open() as stream:
        while chunk := stream.read(limits.MB):
            size += len(chunk)
            _check_size(size)
            budget.count_unpacked(len(chunk))
            yield chunk


def _check_size(size: int) -> None:
    if size > limits.MEMBER_BYTES:
        raise TooLargeError(f"over {limits.in_words(limits.MEMBER_BYTES)} when unpacked")


def _spool(chunks: Iterator[bytes], stack: ExitStack) -> str:
    import tempfile

    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="searchmcp-", ignore_cleanup_errors=True))
    path = os.path.join(folder, "member")
    with open(path, "wb") as copy:
        copy.writelines(chunks)
    return path


def declared_size(source: Source) -> int:
    """What a ZIP file, or a document built on one, says that it unpacks to. 0 for anything else."""
    if source.read(2) != b"PK":
        return 0
    import zipfile

    try:
        with source.open() as stream, zipfile.ZipFile(stream) as archive:
            return sum(entry.file_size for entry in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return 0
