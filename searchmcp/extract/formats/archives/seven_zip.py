"""7z archives.

Files are packed end to end in solid runs ("folders"). py7zr extracts by pushing whole archives to
disk or memory, and starts a run afresh for each file that is asked for alone. So it is used here
for its table of contents and its decoders, and each run is pulled through once, piece by piece.
"""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, groupby
from typing import IO, Any

import py7zr
from py7zr.compressor import SevenZipDecompressor
from py7zr.exceptions import Bad7zFile, PasswordRequired, UnsupportedCompressionMethodError

from searchmcp.errors import DamagedError, PasswordError, UnsupportedError
from searchmcp.extract.formats.archives.archives import checked, is_litter, stream_of, utc_time
from searchmcp.extract.items import Item, Member, member_path
from searchmcp.extract.source import Source

# The decoder takes in a piece at every call, needed or not. Asking for far more than it takes
# keeps unused input from piling up.
_PACKED_PIECE, _UNPACKED_PIECE = 1 << 16, 1 << 23


class _SolidRun:
    """The unpacked bytes of one run, which can only be read forwards."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._piece = memoryview(b"")
        self._piece_start = 0
        self._failure: Exception | None = None

    def open(self, start: int, size: int, crc: int | None) -> IO[bytes]:
        return stream_of(checked(self._between(start, start + size), crc))

    def _between(self, start: int, end: int) -> Iterator[bytes]:
        while start < end:
            while start >= self._piece_start + len(self._piece):
                self._advance()
            piece = bytes(self._piece[start - self._piece_start : end - self._piece_start])
            start += len(piece)
            yield piece

    def _advance(self) -> None:
        # Whatever stops the run is also the reason for every later file in it.
        if self._failure:
            raise self._failure.with_traceback(None)
        try:
            following = memoryview(next(self._pieces))
        except Exception as error:
            self._failure = error
            raise
        self._piece_start += len(self._piece)
        self._piece = following


def read(source: Source) -> Iterator[Item]:
    with source.open() as stream, _open_archive(stream) as archive:
        for entry in archive.files:
            if entry.emptystream:
                yield from _member(entry, _SolidRun(iter(())), 0)
        spans = dict(_packed_spans(archive))
        packed_entries = (entry for entry in archive.files if not entry.emptystream)
        for folder, entries in groupby(packed_entries, lambda entry: entry.folder):
            run = _SolidRun(_unpack(stream, folder, *spans[folder]))
            start = 0
            for entry in entries:
                yield from _member(entry, run, start)
                start += entry.uncompressed


def _open_archive(stream: Any) -> py7zr.SevenZipFile:
    try:
        return py7zr.SevenZipFile(stream)
    except PasswordRequired as error:
        raise PasswordError from error
    except Bad7zFile as error:
        raise DamagedError("the archive's table of contents cannot be read") from error


def _packed_spans(archive: py7zr.SevenZipFile) -> Iterator[tuple[Any, tuple[int, int]]]:
    """Each folder, with the position and size of its packed bytes."""
    streams: Any = archive.header.main_streams
    if streams is None:
        return
    sizes = streams.packinfo.packsizes
    positions = list(accumulate(sizes, initial=archive.afterheader + streams.packinfo.packpos))
    index = 0
    for folder in streams.unpackinfo.folders:
        yield folder, (positions[index], sizes[index])
        index += len(folder.packed_indices)


def _member(entry: Any, run: _SolidRun, start: int) -> Iterator[Member]:
    path = member_path(entry.filename)
    if not (entry.is_directory or entry.is_symlink or entry.is_junction or entry.is_socket or is_litter(path)):
        modified = utc_time(entry.lastwritetime.totimestamp()) if entry.lastwritetime else None
        yield Member(path, partial(run.open, start, entry.uncompressed, entry.crc32), entry.uncompressed, modified)


def _unpack(stream: Any, folder: Any, position: int, packed_size: int) -> Iterator[bytes]:
    decoder = _decoder(folder, packed_size)
    remaining = folder.get_unpack_size()
    stream.seek(position)
    while remaining > 0:
        consumed = decoder.consumed
        piece = decoder.decompress(stream, min(remaining, _UNPACKED_PIECE))
        if not piece and decoder.consumed == consumed:
            break
        remaining -= len(piece)
        yield piece
    raise DamagedError("the archive is cut short")


def _decoder(folder: Any, packed_size: int) -> SevenZipDecompressor:
    try:
        return SevenZipDecompressor(folder.coders, packed_size, folder.unpacksizes, None, None, _PACKED_PIECE)
    except PasswordRequired as error:
        raise PasswordError from error
    except UnsupportedCompressionMethodError as error:
        raise UnsupportedError("7z compression method") from error
