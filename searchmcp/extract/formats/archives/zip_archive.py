"""ZIP archives, including those whose table of contents was cut off."""

import copy
import stat
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import IO

from searchmcp.errors import DamagedError, PasswordError, UnsupportedError
from searchmcp.extract.decode import decode
from searchmcp.extract.formats.archives.archives import checked, is_litter, stream_of
from searchmcp.extract.formats.archives.zip_records import (
    LOCAL_HEADER,
    UTF8_NAME,
    extra_field,
    local_entries,
    open_local_entry,
)
from searchmcp.extract.items import Item, Member, Problem, Property, member_path
from searchmcp.extract.source import Source

_ENCRYPTED = 0x1
_UNICODE_PATH = 0x7075
_DEFLATE64 = 9
# The inflater takes no limit on its output, and Deflate64 can expand 30,000-fold.
_DEFLATE64_PIECE = 2048

_Opener = Callable[[zipfile.ZipInfo], IO[bytes]]


def read(source: Source) -> Iterator[Item]:
    with source.open() as stream:
        if archive := _intact_archive(stream):
            if archive.comment:
                yield Property("properties", decode(archive.comment))
            yield from _members(archive.infolist(), archive.open)
        elif entries := list(local_entries(stream)):
            yield from _members(entries, partial(open_local_entry, stream))
            yield Problem("damaged (the archive's table of contents is missing, so files may be too)")
        else:
            raise DamagedError("not a ZIP archive")


def _intact_archive(stream: IO[bytes]) -> zipfile.ZipFile | None:
    starts_with_entry = stream.read(len(LOCAL_HEADER)) == LOCAL_HEADER
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return None
    # In an archive that was cut short, zipfile may find the table of a ZIP stored inside it.
    if starts_with_entry and all(entry.header_offset for entry in archive.infolist()):
        return None
    return archive


def _members(entries: list[zipfile.ZipInfo], opener: _Opener) -> Iterator[Member]:
    for entry, name in zip(entries, _names(entries), strict=True):
        path = member_path(name)
        if not (name.endswith(("/", "\\")) or _is_special(entry) or is_litter(path)):
            yield Member(path, partial(_open, entry, opener), entry.file_size, _modified(entry))


def _names(entries: list[zipfile.ZipInfo]) -> list[str]:
    """Names in an unnamed code page are decoded together: one alone is too short to tell which."""
    known = [_unicode_name(entry) for entry in entries]
    legacy = [
        entry.orig_filename.encode("cp437").replace(b"\n", b" ")
        for entry, name in zip(entries, known, strict=True)
        if name is None
    ]
    decoded = iter(decode(b"\n".join(legacy)).split("\n"))
    return [next(decoded, entry.filename) if name is None else name for entry, name in zip(entries, known, strict=True)]


def _unicode_name(entry: zipfile.ZipInfo) -> str | None:
    if entry.flag_bits & UTF8_NAME or entry.orig_filename.isascii():
        return entry.orig_filename
    # The field holds a version byte and a checksum before the name.
    return extra_field(entry.extra, _UNICODE_PATH)[5:].decode(errors="replace") or None


def _is_special(entry: zipfile.ZipInfo) -> bool:
    # Not FIFOs: `zip` gives that mode to whatever it read from a pipe.
    return stat.S_IFMT(entry.external_attr >> 16) in (stat.S_IFLNK, stat.S_IFCHR, stat.S_IFBLK) and (
        entry.create_system != 0
    )


def _modified(entry: zipfile.ZipInfo) -> datetime | None:
    try:
        return datetime(*entry.date_time)
    except ValueError:
        return None


def _open(entry: zipfile.ZipInfo, opener: _Opener) -> IO[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise PasswordError
    if entry.compress_type == _DEFLATE64:
        return stream_of(checked(_inflate64(entry, opener), entry.CRC))
    try:
        return opener(entry)
    except NotImplementedError as error:
        raise UnsupportedError(f"ZIP compression method {entry.compress_type}") from error


def _inflate64(entry: zipfile.ZipInfo, opener: _Opener) -> Iterator[bytes]:
    """Windows Explorer uses this method for large archives, and zipfile lacks it."""
    import inflate64

    as_stored = copy.copy(entry)
    as_stored.compress_type, as_stored.file_size = zipfile.ZIP_STORED, entry.compress_size
    del as_stored.CRC
    inflater = inflate64.Inflater()
    with opener(as_stored) as packed:
        while piece := packed.read(_DEFLATE64_PIECE):
            yield inflater.inflate(piece)
