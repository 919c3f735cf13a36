"""Decides what each worker's report means for the index."""

from searchmcp.indexing import recipes
from searchmcp.indexing.messages import Outcome, Report
from searchmcp.model import Part, Status
from searchmcp.store.writer import FileFacts, Writer


class Intake:
    def __init__(self, writer: Writer, known: dict[str, int], *, is_ocr: bool, is_last_try: bool) -> None:
        self._writer = writer
        self._known = known
        self._is_ocr = is_ocr
        self._is_last_try = is_last_try
        self._open: dict[tuple[str, int], int] = {}
        # Whether some file changed while it was read, and should be looked at again.
        self.saw_change = False

    def accept(self, attempt: tuple[str, int], report: Report) -> None:
        outcome, content = report.outcome, self._open.pop(attempt, None)
        if outcome and outcome.crashed and content is not None:
            report.parts[-1][0].status = Status.PARTLY_READ
        if outcome and self._is_settled_without_text(outcome):
            return
        if outcome and outcome.key in self._known:
            # Two workers can meet the same bytes at once. The first to finish is kept.
            self._writer.link(outcome.file, self._known[outcome.key], counted=not self._is_ocr)
            return
        content = content or self._writer.begin_content()
        for part, segments in report.parts:
            self._writer.add_part(content, part, segments)
        if outcome is None:
            self._open[attempt] = content
            return
        self._writer.finish_content(content, outcome.key, outcome.file.size, outcome.versions)
        self._writer.link(outcome.file, content, counted=not self._is_ocr)
        if outcome.key:
            self._known[outcome.key] = content

    def _is_settled_without_text(self, outcome: Outcome) -> bool:
        self.saw_change |= outcome.moved_on
        if self._is_ocr and outcome.crashed:
            # The typed text is worth more than the report of a crash.
            self._writer.relabel(outcome.file.path, outcome.versions)
        elif outcome.moved_on and not self._is_last_try:
            self._writer.mark_pending([outcome.file.path])
        elif outcome.failure:
            self._keep_earlier_text(outcome.file, outcome.failure)
        else:
            return False
        return True

    def _keep_earlier_text(self, file: FileFacts, reason: str) -> None:
        if not self._writer.has_text(file.path):
            # So that it can be found by name.
            content = self._writer.begin_content()
            self._writer.add_part(content, Part(size=file.size, status=Status.UNREADABLE, reason=reason), [])
            self._writer.finish_content(content, None, file.size, recipes.describe(frozenset(), False, None))
            self._writer.link(file, content)
        self._writer.mark_failed(file, reason)
