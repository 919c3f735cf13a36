"""TAR archives, in one pass from start to end, so that they can be read while being decompressed."""

import io
import tarfile
from collections.abc import Iterator
from functools import partial
from typing import IO, cast

from searchmcp.errors import DamagedError
from searchmcp.extract.decode import decode
from searchmcp.extract.formats.archives.archives import is_litter, utc_time
from searchmcp.extract.items import Item, Member, Problem, member_path
from searchmcp.extract.source import Source

_CUT_SHORT = "the archive is cut short"


class _Watched:
    """A stream that notes the first block with anything in it. tarfile passes over bad headers in silence."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable
        self.first_block = b""

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        if not self.first_block and size == tarfile.BLOCKSIZE and data.strip(b"\0"):
            self.first_block = data
        return data


def read(source: Source) -> Iterator[Item]:
    with source.open() as stream:
        watched = _Watched(stream)
        try:
            with tarfile.TarFile(fileobj=cast(io.BytesIO, watched), encoding="utf-8", ignore_zeros=True) as archive:
                yield from _entries(archive, watched)
        except tarfile.ReadError as error:
            raise DamagedError(_CUT_SHORT) from error


def _entries(archive: tarfile.TarFile, watched: _Watched) -> Iterator[Item]:
    end_of_entries = 0
    while entry := archive.next():
        # tarfile would otherwise keep every entry that it has seen.
        archive.members.clear()  # type: ignore[attr-defined]
        if not _is_header(watched.first_block):
            yield Problem("damaged (part of the archive could not be read)")
        path = member_path(_name(entry))
        if entry.isfile() and not is_litter(path):
            yield Member(path, partial(_open, archive, entry), entry.size, utc_time(entry.mtime))
        watched.first_block = b""
        end_of_entries = archive.offset
    # A whole archive ends in blocks of zeros.
    if watched.first_block or watched.tell() < end_of_entries + tarfile.BLOCKSIZE:
        raise DamagedError(_CUT_SHORT)


def _is_header(block: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(block, "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def _name(entry: tarfile.TarInfo) -> str:
    return entry.name if entry.name.isascii() else decode(entry.name.encode("utf-8", "surrogateescape"))


def _open(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    return cast(IO[bytes], archive.extractfile(entry))
