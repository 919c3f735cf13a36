"""The analyse pass: works out from stored text alone what the index holds beyond words. It opens no file."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from searchmcp.errors import SearchMcpError
from searchmcp.extract import secrets
from searchmcp.indexing.segments import refolded
from searchmcp.indexing.workers.executor import Channel, Crash, Delivery, HandlerFactory, Task
from searchmcp.model import CONTENT, Segment, Status
from searchmcp.paths import readable_name
from searchmcp.store import stored_parts
from searchmcp.store.connection import Row
from searchmcp.store.stored_parts import Unanalysed
from searchmcp.store.writer import Writer
from searchmcp.text import fold
from searchmcp.text.analysis import Analysis, analyse

_TOKENS_AT_ONCE, _PART_TOKENS = 100_000, 40
_BYTES_PER_TOKEN = 7
# Analysing a token takes about as long as reading this many bytes of a file.
_COST_PER_TOKEN = 2


class Findings(NamedTuple):
    """For some parts, by id."""

    analyses: list[tuple[int, Analysis]]
    # The text of those that an earlier version folded.
    refolded: dict[int, list[Segment]]
    # Why some must be withheld.
    secrets: dict[int, str]


class _Parts(NamedTuple):
    # Plain tuples in the shape of `Unanalysed`, which cross to a worker more quickly.
    parts: list[Row]
    segment_rows: list[Row]


class AnalysePass:
    def __init__(self, writer: Writer, *, keeps_secrets: bool, pause: Callable[[], None]) -> None:
        self._writer = writer
        self._pause = pause
        self.handler: HandlerFactory = partial(_Analyser, keeps_secrets)

    def pending(self) -> Iterator[Task]:
        parts: list[Row] = []
        tokens = 0
        for part in stored_parts.unanalysed(self._writer.database):
            parts.append(part)
            tokens += part[1] + _PART_TOKENS
            if tokens >= _TOKENS_AT_ONCE:
                yield self._task(parts, tokens)
                parts, tokens = [], 0
        if parts:
            yield self._task(parts, tokens)

    def _task(self, parts: list[Row], tokens: int) -> Task:
        self._pause()
        rows = stored_parts.segment_rows(self._writer.database, [part[0] for part in parts])
        return Task(_Parts(parts, rows), tokens * _COST_PER_TOKEN, tokens * _BYTES_PER_TOKEN)

    def store(self, deliveries: Sequence[Delivery], *, is_last: bool) -> None:
        for _, findings in deliveries:
            if isinstance(findings, Crash):
                raise SearchMcpError("searchmcp failed to analyse some stored text. Its log has the details.")
            store_findings(self._writer, findings)
        self._writer.commit()


class _Analyser:
    def __init__(self, keeps_secrets: bool, channel: Channel) -> None:
        self._keeps_secrets = keeps_secrets
        self._channel = channel

    def __call__(self, task: _Parts) -> Findings:
        findings, texts = Findings([], {}, {}), stored_parts.by_part(task.segment_rows)
        for part in map(Unanalysed._make, task.parts):
            examine(part, texts.get(part.id, []), findings, keeps_secrets=self._keeps_secrets)
            self._channel.heartbeat()
        return findings


def examine(part: Unanalysed, segments: list[Segment], findings: Findings, *, keeps_secrets: bool) -> None:
    """Add one part's findings. Secrets come to light here in OCR text, and in what was stored unchecked."""
    if part.folding < fold.VERSION:
        segments = findings.refolded[part.id] = refolded(segments)
    if segments and not keeps_secrets:
        texts = [segment.text for segment in segments if segment.field == CONTENT]
        if reason := (part.inner_path and secrets.by_name(part.inner_path)) or secrets.by_content(
            part.inner_path, texts
        ):
            findings.secrets[part.id] = reason
            findings.refolded.pop(part.id, None)
            segments = []
    findings.analyses.append((part.id, analyse(segments)))


def store_findings(writer: Writer, findings: Findings) -> None:
    for part, segments in findings.refolded.items():
        writer.replace_text(part, segments)
        for document, path, name in stored_parts.documents_of(writer.database, part):
            writer.batch.add("rename_document", fold.fold(name or readable_name(path)), document)
    for part, reason in findings.secrets.items():
        writer.replace_text(part, [])
        writer.batch.add("clear_ocr_pages", part)
        writer.set_status(part, Status.WITHHELD, reason, 0)
        writer.ask_for_wipe("")
    writer.batch.add_analyses(findings.analyses)
