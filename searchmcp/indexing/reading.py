"""Reads one file, in a worker: hash it, and extract it unless the index has those bytes."""

import errno
import os
import stat
import time
from collections.abc import Callable
from typing import IO

import xxhash

from searchmcp.extract import table
from searchmcp.extract.driver import extract
from searchmcp.extract.source import Source
from searchmcp.indexing import recipes
from searchmcp.indexing.messages import Briefing, Outcome, Report, Task
from searchmcp.indexing.segments import segments_of, storable
from searchmcp.indexing.stamps import stamp
from searchmcp.model import Part, Segment
from searchmcp.paths import contains, on_disk, readable_name
from searchmcp.store.writer import FileFacts

_IN_MEMORY_BYTES = 32_000_000
_CHUNK_BYTES = 4_000_000
_REPORT_CHARACTERS = 500_000
# Opening a pipe that took a file's place would else wait for ever.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_FINE_TICK, _COARSE_TICK = 0.02, 2.0


class FileReader:
    def __init__(self, briefing: Briefing, send: Callable[[Report], None], heartbeat: Callable[[], None]) -> None:
        self._briefing = briefing
        self._known = set(briefing.known)
        self._send = send
        self._heartbeat = heartbeat

    def read(self, task: Task) -> None:
        as_scanned = FileFacts(task.path, task.size, task.stamp)
        try:
            self._send(self._read(task, on_disk(self._briefing.documents, task.path)))
        except OSError as error:
            reason = f"could not be read: {(error.strerror or 'I/O error').lower()}"
            self._send(Report([], Outcome(as_scanned, failure=reason, moved_on=error.errno == errno.ENOENT)))

    def _read(self, task: Task, location: str) -> Report:
        name = storable(readable_name(task.path))
        with open(os.open(location, _OPEN_FLAGS), "rb", buffering=0) as stream:
            status = os.fstat(stream.fileno())
            if stamp(status) != task.stamp and not self._is_document(location, status):
                raise FileNotFoundError(errno.ENOENT, "replaced by something that is not a document")
            _let_clock_tick(status)
            data = stream.read() if status.st_size <= _IN_MEMORY_BYTES else None
            digest = self._hash(stream, name) if data is None else xxhash.xxh3_128_hexdigest(data)
        created = getattr(status, "st_birthtime", None)
        file = FileFacts(task.path, status.st_size, stamp(status), status.st_mtime, created, digest)
        key = digest and f"{digest}/{table.reading_key(name)}"
        parts: list[tuple[Part, list[Segment]]] = []
        versions = ""
        if key not in self._known:
            parts, versions = self._extract(Source(name, location if data is None else data, file.size, task.cores))
        if stamp(os.stat(location)) != file.stamp:
            return Report(parts, Outcome(file, None if versions else key, versions, moved_on=True))
        if key:
            self._known.add(key)
        return Report(parts, Outcome(file, key, versions))

    def _is_document(self, location: str, status: os.stat_result) -> bool:
        return stat.S_ISREG(status.st_mode) and contains(self._briefing.documents, os.path.realpath(location))

    def _hash(self, stream: IO[bytes], name: str) -> str | None:
        """None for a large video or disk image, whose properties take less time to read than its hash."""
        if not table.needs_whole_file(name):
            return None
        digest = xxhash.xxh3_128()
        while chunk := stream.read(_CHUNK_BYTES):
            digest.update(chunk)
            self._heartbeat()
        return digest.hexdigest()

    def _extract(self, source: Source) -> tuple[list[tuple[Part, list[Segment]]], str]:
        """Sends documents on as they mount up. Returns the last of them, and the versions that made all."""
        languages = self._briefing.ocr_languages
        unsent: list[tuple[Part, list[Segment]]] = []
        readers: set[str] = set()
        characters, has_scans = 0, languages is not None
        for part in extract(source, languages, self._heartbeat):
            segments = segments_of(part)
            part.blocks, part.properties, part.reason = [], {}, storable(part.reason)
            readers.update(part.readers)
            has_scans = has_scans or part.pages_without_text > 0
            unsent.append((part, segments))
            characters += 200 + sum(len(segment.text) for segment in segments)
            if characters > _REPORT_CHARACTERS and part.inner_path:
                self._send(Report(unsent))
                unsent, characters = [], 0
        return unsent, recipes.describe(frozenset(readers), has_scans, languages)


def _let_clock_tick(status: os.stat_result) -> None:
    """An edit in the same tick of the file system's clock as the last would leave the stamp as it is.

    So a file is read only once that tick is over. Whole seconds mark FAT and some network drives.
    """
    tick = _FINE_TICK if status.st_ctime_ns % 1_000_000_000 else _COARSE_TICK
    age = time.time() - status.st_ctime
    if 0 <= age < tick:
        time.sleep(tick - age)
