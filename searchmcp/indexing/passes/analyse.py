"""The analyse pass: works out from stored text alone what the index holds beyond words. It opens no file."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from searchmcp.indexing.passes.analyse_text import Analyser, Findings, PartsTask
from searchmcp.indexing.workers.executor import Crash, Delivery, HandlerFactory, Task
from searchmcp.model import Status
from searchmcp.paths import readable_name
from searchmcp.store import stored_parts
from searchmcp.store.connection import Row
from searchmcp.store.writer import Writer
from searchmcp.text import fold

_TOKENS_AT_ONCE, _PART_TOKENS = 100_000, 40
_BYTES_PER_TOKEN = 7
# Analysing a token takes about as long as reading this many bytes of a file.
_COST_PER_TOKEN = 2


class AnalysePass:
    def __init__(self, writer: Writer, *, keeps_secrets: bool, pause: Callable[[], None]) -> None:
        self._writer = writer
        self._pause = pause
        self.handler: HandlerFactory = partial(Analyser, keeps_secrets)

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
        return Task(PartsTask(parts, rows), tokens * _COST_PER_TOKEN, tokens * _BYTES_PER_TOKEN)

    def store(self, deliveries: Sequence[Delivery], *, is_last: bool) -> None:
        for _, findings in deliveries:
            # After a crash the parts stay pending, which replies that need their values say.
            if not isinstance(findings, Crash):
                store_findings(self._writer, findings)
        self._writer.commit()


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
