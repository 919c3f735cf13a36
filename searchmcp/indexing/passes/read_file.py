"""The extract pass in a worker: hash a file, and read as much of it as the index does not have."""

import errno
import io
import os
import time
from collections.abc import Iterator, Set
from typing import NamedTuple

import xxhash

from searchmcp.errors import cause_of
from searchmcp.extract import limits, secrets, table
from searchmcp.extract.draft import RETRIED
from searchmcp.extract.driver import extract, items_of
from searchmcp.extract.members import KnownMembers
from searchmcp.extract.source import Resume, Source
from searchmcp.indexing import extractor_versions
from searchmcp.indexing.discover.stamps import stamp
from searchmcp.indexing.passes import opening
from searchmcp.indexing.passes.analyse_text import analysed
from searchmcp.indexing.segments import content_segments, segments_of, storable
from searchmcp.indexing.workers.executor import Channel, Partial
from searchmcp.indexing.workers.sharing import share
from searchmcp.model import Block, FileFacts, Part, Segment, Status
from searchmcp.paths import Folders, readable_name
from searchmcp.store.contents import Checkpoint, Earlier
from searchmcp.text.record import Analysis

_IN_MEMORY_BYTES = 32_000_000
_REPORT_CHARACTERS = 500_000
_SEGMENTS_ANALYSED_AT_ONCE = 200
# Text that took this long to read, as a PDF's does, is hardly delayed by analysing it too.
_SLOW_SECONDS_PER_TOKEN = 1e-6
# A shorter log is read again whole about as quickly as its end is joined on.
LONG_LOG_BYTES = 1 << 20


class ReaderConfig(NamedTuple):
    folders: Folders
    # The keys of contents that the index has, and that need no extracting.
    known: Set[str]
    passwords_file: str | None
    keeps_secrets: bool


class FileTask(NamedTuple):
    path: str
    size: int
    stamp: int
    cores: int = 1
    earlier: Earlier | None = None


class ReadPart(NamedTuple):
    part: Part
    segments: list[Segment]
    # Made at once where that delayed nothing, which spares the analyse pass reading the text back.
    analysis: Analysis | None = None


class Report(NamedTuple):
    """Documents that were read from a file. The last report of a file ends with the file's own."""

    file: FileFacts
    parts: list[ReadPart]
    # What made them. Empty where the content was known and nothing was extracted.
    versions: str = ""
    # None where the content is not to be reused.
    key: str | None = None
    checkpoint: Checkpoint | None = None
    # The reading began at the earlier content's checkpoint.
    is_resumed: bool = False
    # The file changed while it was read.
    moved_on: bool = False


class Growth(NamedTuple):
    """The lines that were added to a log."""

    file: FileFacts
    key: str
    segments: list[Segment]
    checkpoint: Checkpoint


class Failure(NamedTuple):
    """The file could not be read, for a reason that may pass."""

    reason: str
    is_gone: bool


class FileReader:
    def __init__(self, config: ReaderConfig, channel: Channel) -> None:
        self._config = config
        self._known = set(config.known)
        self._channel = channel

    def __call__(self, task: FileTask) -> Report | Growth | Failure:
        try:
            return self._read(task, self._config.folders.on_disk(task.path))
        except OSError as error:
            return Failure(f"could not be read: {cause_of(error)}", error.errno == errno.ENOENT)

    def _read(self, task: FileTask, location: str) -> Report | Growth:
        source, file, has_same_start = self._open(task, location)
        if not self._config.keeps_secrets and (secret := secrets.by_name(location.replace(os.sep, "/"))):
            own = Part(size=file.size, status=Status.WITHHELD, reason=secret)
            return Report(file, [ReadPart(own, [])], extractor_versions.NO_READER)
        key = file.xxhash and f"{file.xxhash}/{table.reading_key(source.name)}"
        result: Report | Growth | None = None
        if key in self._known or (key and task.earlier and key == task.earlier.key):
            result = Report(file, [], key=key)
        elif key and task.earlier and task.earlier.checkpoint and has_same_start:
            result = self._go_on(source, file, key, task.earlier, task.earlier.checkpoint)
        result = result or self._extract(source, file, key, task.earlier)
        if isinstance(result, Report) and stamp(os.stat(location)) != file.stamp:
            # What was read may be of neither state, and a log's end is not known.
            checkpoint = result.checkpoint if result.checkpoint and result.checkpoint.member else None
            return result._replace(key=None if result.versions else key, checkpoint=checkpoint, moved_on=True)
        if key and not task.earlier:
            self._known.add(key)
        return result

    def _open(self, task: FileTask, location: str) -> tuple[Source, FileFacts, bool]:
        """Also says whether the file starts with the bytes that its checkpoint speaks of."""
        name = storable(readable_name(task.path))
        stream, status = opening.opened(self._config.folders, task.path, location, task.stamp)
        size, checkpoint = status.st_size, task.earlier and task.earlier.checkpoint
        start = digest = None
        with stream:
            data = stream.read() if size <= _IN_MEMORY_BYTES else None
            if checkpoint and checkpoint.size <= size:
                hashed = stream if data is None else io.BytesIO(data)
                start, digest = opening.hashes(hashed, [checkpoint.size, size], self._channel.heartbeat)
            elif data is not None:
                digest = xxhash.xxh3_128_hexdigest(data)
            # The properties of a large video or disk image take less time to read than its hash.
            elif table.needs_whole_file(name):
                [digest] = opening.hashes(stream, [size], self._channel.heartbeat)
        file = FileFacts(task.path, size, stamp(status), status.st_mtime, getattr(status, "st_birthtime", None), digest)
        source = Source(name, location if data is None else data, size, task.cores)
        source.share = share
        return source, file, bool(checkpoint and start == checkpoint.xxhash)

    def _go_on(
        self, source: Source, file: FileFacts, key: str, earlier: Earlier, at: Checkpoint
    ) -> Report | Growth | None:
        if at.member is None:
            return self._growth(source, file, key, at)
        source.resume = Resume(at.offset, at.items_before)
        return self._extract(source, file, key, earlier)

    def _growth(self, source: Source, file: FileFacts, key: str, at: Checkpoint) -> Growth | None:
        """None if the log must be read whole after all."""
        if file.size - at.offset > min(_IN_MEMORY_BYTES, limits.TEXT_CHARACTERS - at.characters):
            return None
        with source.open() as stream:
            stream.seek(at.offset)
            added = stream.read(file.size - at.offset)
        if len(added) < file.size - at.offset or not added.endswith(b"\n") or b"\0" in added or b"\1" in added:
            return None
        blocks = [item for item in items_of(Source(source.name, added, len(added)), "txt") if isinstance(item, Block)]
        texts = [block.text for block in blocks]
        if not self._config.keeps_secrets and secrets.by_content(source.name, texts):
            return None
        segments = content_segments(block._replace(line=(block.line or 1) + at.items_before) for block in blocks)
        lines, characters = at.items_before + sum(t.count("\n") for t in texts), at.characters + sum(map(len, texts))
        return Growth(
            file, key, segments, Checkpoint(file.size, file.xxhash or "", file.size, lines, characters=characters)
        )

    def _extract(self, source: Source, file: FileFacts, key: str | None, earlier: Earlier | None) -> Report:
        """Sends documents on as they mount up, and returns the last of them."""
        readers = extractor_versions.names_in(earlier.versions) if earlier else set()
        if not source.resume:
            readers -= RETRIED
        report = Report(file, [], is_resumed=bool(source.resume))
        characters, is_mid_member, started = 0, False, time.perf_counter()
        for part in self._parts(source, earlier):
            segments = segments_of(part)
            part.blocks, part.properties, part.reason = [], {}, storable(part.reason)
            readers.update(part.readers, [extractor_versions.OCR_PAGES] if part.ocr_pages else ())
            report.parts.append(ReadPart(part, segments, self._analysis(part, segments, time.perf_counter() - started)))
            started = time.perf_counter()
            if (part.resume or part.next_line) and (checkpoint := _checkpoint(source, file, part, segments)):
                report = report._replace(checkpoint=checkpoint)
            characters += 0 if part.is_kept else 200 + sum(len(segment.text) for segment in segments)
            is_whole = part.parent_path == ""
            if part.inner_path and (characters > _REPORT_CHARACTERS or (is_mid_member and is_whole)):
                self._channel.send(Partial(report._replace(versions=self._versions(readers)), is_whole))
                report, characters, is_mid_member = report._replace(parts=[]), 0, not is_whole
        return report._replace(key=key, versions=self._versions(readers))

    def _analysis(self, part: Part, segments: list[Segment], seconds_reading: float) -> Analysis | None:
        if part.is_kept or part.ocr_pages or len(segments) > _SEGMENTS_ANALYSED_AT_ONCE:
            return None
        was_slow = seconds_reading > _SLOW_SECONDS_PER_TOKEN * sum(segment.tokens for segment in segments)
        return analysed(segments) if was_slow or self._channel.has_time_to_spare else None

    def _parts(self, source: Source, earlier: Earlier | None) -> Iterator[Part]:
        if earlier and source.resume:
            known = KnownMembers(earlier.last_members, earlier.members - earlier.last_members)
        else:
            known = KnownMembers(earlier.members if earlier else frozenset())
        return extract(source, self._channel.heartbeat, known=known, keeps_secrets=self._config.keeps_secrets)

    def _versions(self, readers: Set[str]) -> str:
        return extractor_versions.describe(frozenset(readers), self._config.passwords_file)


def _checkpoint(source: Source, file: FileFacts, part: Part, segments: list[Segment]) -> Checkpoint | None:
    if not file.xxhash:
        return None
    if part.resume and part.member is not None and part.resume[0] <= file.size:
        return Checkpoint(file.size, file.xxhash, *part.resume, member=part.member)
    is_log = part.readers == ("text",) and part.parent_path is None and part.status == Status.INDEXED
    if is_log and part.next_line and segments and file.size >= LONG_LOG_BYTES and _ends_a_line(source):
        characters = segments[-1].offset + len(segments[-1].text)
        return Checkpoint(file.size, file.xxhash, file.size, part.next_line - 1, characters=characters)
    return None


def _ends_a_line(source: Source) -> bool:
    """And in an encoding whose line feed is one byte."""
    with source.open() as stream:
        stream.seek(source.size - 2)
        end = stream.read(2)
    return end.endswith(b"\n") and end != b"\0\n"
