"""RAR archives, of every version.

The library holds the archive in memory and gives members whole. In a solid archive it must unpack all
that comes before a member, so members are asked for in batches rather than one at a time.
"""

import io
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property, partial
from typing import IO, Any

import rars  # type: ignore[import-untyped]

from searchmcp.errors import DamagedError, PasswordError, TooLargeError, UnsupportedError
from searchmcp.extract import limits
from searchmcp.extract.decode import decode
from searchmcp.extract.formats.archives.archives import is_litter
from searchmcp.extract.items import Item, Member, Property, member_path
from searchmcp.extract.source import Source

# For the archive, and for each member unpacked.
MAX_BYTES = 1 * limits.GB
_BATCH_BYTES = 128 * limits.MB
_WINDOWS_LINK = 0x400


class _Batch:
    """Neighbouring members, unpacked together when the first is opened."""

    def __init__(self, archive: Any) -> None:
        self._archive = archive
        self.entries: list[Any] = []
        self.size = 0

    def open(self, entry: Any) -> IO[bytes]:
        if entry.is_split_before or entry.is_split_after:
            raise UnsupportedError("it is split across the volumes of a RAR archive")
        if entry.file_size > MAX_BYTES:
            raise TooLargeError(f"over {limits.in_words(MAX_BYTES)} when unpacked from a RAR archive")
        content = self._contents.pop(entry.member_index, None)
        return io.BytesIO(self._read_alone(entry) if content is None else content)

    @cached_property
    def _contents(self) -> dict[int, bytes]:
        """Empty if any member fails, so that each then has its own reason."""
        entries = [entry for entry in self.entries if entry.compress_size]
        with suppress(rars.Error, KeyError, MemoryError):
            contents = self._archive.read_many(entries, options=_options())
            return {entry.member_index: content for entry, content in zip(entries, contents, strict=True)}
        return {}

    def _read_alone(self, entry: Any) -> bytes:
        with _explained():
            try:
                content: bytes = self._archive.read(entry, options=_options())
            except KeyError:
                # A file that repeats an earlier one is stored as that one's name.
                content = self._archive.read(self._archive.readlink(entry), options=_options())
        return content


def read(source: Source) -> Iterator[Item]:
    if source.size > MAX_BYTES:
        raise TooLargeError(f"a RAR archive of over {limits.in_words(MAX_BYTES)}")
    with _explained():
        archive = rars.RarFile.from_bytes(source.read())
    for batch in _batches(archive):
        for entry in batch.entries:
            yield Member(member_path(entry.filename), partial(batch.open, entry), entry.file_size, _modified(entry))
    with _explained():
        if archive.comment:
            yield Property("properties", decode(archive.comment))


def _batches(archive: Any) -> Iterator[_Batch]:
    batch = _Batch(archive)
    for entry in archive.infolist():
        if entry.is_dir() or _is_link(entry) or is_litter(member_path(entry.filename)):
            continue
        if batch.size + entry.file_size > _BATCH_BYTES:
            yield batch
            batch = _Batch(archive)
        batch.entries.append(entry)
        batch.size += entry.file_size
    yield batch


def _is_link(entry: Any) -> bool:
    """The attributes are a Unix mode if they have a file type, and else those of Windows."""
    kind = stat.S_IFMT(entry.file_attr & 0xFFFF)
    if kind in (stat.S_IFLNK, stat.S_IFREG):
        return kind == stat.S_IFLNK
    return bool(entry.file_attr & _WINDOWS_LINK) and not entry.compress_size


def _modified(entry: Any) -> datetime | None:
    with suppress(TypeError, ValueError):
        return datetime(*entry.date_time)
    return None


def _options() -> Any:
    return rars.ReadOptions(max_member_output_bytes=MAX_BYTES)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (rars.PasswordRequired, rars.BadPassword) as error:
        raise PasswordError from error
    except rars.UnsupportedRarFeature as error:
        raise UnsupportedError(f"RAR: {error}") from error
    except rars.Error as error:
        raise DamagedError(str(error)) from error
