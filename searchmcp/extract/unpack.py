"""Turns a member's stream into a `Source`, within the limits."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import chain

from searchmcp.errors import TooLargeError
from searchmcp.extract import limits
from searchmcp.extract.items import Member
from searchmcp.extract.source import Source


def unpacked(member: Member, name: str, cores: int, budget: limits.Budget) -> AbstractContextManager[Source]:
    _check_size(member.size or 0)
    return stored(_chunks(member, budget), name, cores)


@contextmanager
def stored(chunks: Iterator[bytes], name: str, cores: int) -> Iterator[Source]:
    """The bytes in memory when they are few, else in a temporary file that lasts as long as the block."""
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


def _chunks(member: Member, budget: limits.Budget) -> Iterator[bytes]:
    with member.open() as stream:
        while chunk := stream.read(limits.MB):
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
        for chunk in chunks:
            _check_size(copy.tell() + len(chunk))
            copy.write(chunk)
    return path
