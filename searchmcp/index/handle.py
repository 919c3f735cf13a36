"""One index as this process has it open: its readers, its job, and reports on their state."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from searchmcp.extract import ocr
from searchmcp.indexing.freshness import Refresher
from searchmcp.indexing.keeper import Keeper
from searchmcp.model import Filter, Progress, Status
from searchmcp.results import Coverage, Freshness, Gaps, IndexInfo, JobResult, ListedDocument
from searchmcp.settings import Settings
from searchmcp.store import inventory, state
from searchmcp.store.snapshot import Readers, Snapshot

QUERY_SECONDS = 20
_PROGRESS_SECONDS = 0.25
_EXAMPLES_OF_EACH, _ERROR_PATHS = 3, 50
_GAPS = (Status.UNREADABLE, Status.PARTLY_READ, Status.PAGES_WITHOUT_TEXT, Status.UNSUPPORTED, Status.OFFLINE)
_OFFLINE_ADVICE = "Offline documents keep their text. To drop them, call remove_from_index with their folder."
_INDEXING_ADVICE = "Indexing is still going on, so counts may grow."
_PENDING_ADVICE = "Pending files are not read yet, or not since they changed: update_index reads them."


class Watcher(NamedTuple):
    """Lets a caller follow a job, and cancel it from another thread."""

    on_progress: Callable[[Progress], None] | None = None
    cancelled: threading.Event | None = None


class OpenIndex:
    def __init__(self, name: str, file: str, settings: Settings) -> None:
        self.name = name
        self.file = file
        self._settings = settings
        self.readers = Readers(file)
        self.keeper = Keeper(file, settings)
        self.refresher = Refresher(self.readers, self.keeper, settings)

    @contextmanager
    def answering(self) -> Iterator["Answer"]:
        with self.refresher.replying(), self.readers.snapshot(QUERY_SECONDS) as snapshot:
            yield Answer(self, snapshot)

    def document_count(self) -> int:
        with self.readers.snapshot() as snapshot:
            return inventory.totals(snapshot).searched

    def run_job(self, path: str | None, wait_seconds: float, watcher: Watcher) -> JobResult:
        job, _ = self.keeper.request(path or "")
        deadline = time.monotonic() + wait_seconds
        while not job.finished.wait(min(_PROGRESS_SECONDS, max(0.0, deadline - time.monotonic()))):
            if watcher.cancelled and watcher.cancelled.is_set():
                job.stop()
            elif time.monotonic() >= deadline:
                break
            elif watcher.on_progress:
                with self.readers.snapshot() as snapshot:
                    progress = _progress(snapshot)
                watcher.on_progress(progress)
        finished = job.finished.is_set() and not job.was_stopped
        if job.error:
            raise job.error
        self.refresher.forget()
        with self.readers.snapshot() as snapshot:
            counts = (job.tally[outcome] for outcome in ("added", "updated", "removed"))
            return JobResult(
                *(self.name, path, finished, next(counts), next(counts), next(counts)),
                document_count=inventory.totals(snapshot).searched,
                progress=None if finished else _progress(snapshot),
                gaps=self._gaps(snapshot, inventory.select(snapshot, Filter()).coverage),
            )

    def with_freshness(self, snapshot: Snapshot, stored: Coverage) -> tuple[Coverage, str]:
        freshness = self.refresher.freshness(snapshot)
        coverage = _with_unrecorded(stored, freshness)
        advice = [freshness.problem]
        if self.keeper.is_catching_up or (Status.PENDING in coverage and self.keeper.is_being_written()):
            advice.append(_INDEXING_ADVICE)
        elif not freshness.problem:
            advice += [
                _PENDING_ADVICE * (Status.PENDING in coverage),
                _OFFLINE_ADVICE * (Status.OFFLINE in coverage),
            ]
        return coverage, " ".join(filter(None, advice))

    def describe(self, bare: IndexInfo) -> IndexInfo:
        is_being_written = self.keeper.is_being_written()
        with self.readers.snapshot() as snapshot:
            database, freshness = snapshot.database, self.refresher.freshness(snapshot)
            scope = state.scope(database)
            coverage = _with_unrecorded(inventory.select(snapshot, Filter()).coverage, freshness)
            _, errors = inventory.listing(snapshot, Filter(), (Status.UNREADABLE, Status.PARTLY_READ), _ERROR_PATHS)
            is_whole = Status.PENDING not in coverage and not scope.erase
            gaps = self._gaps(snapshot, coverage)
            gaps.advice.extend(filter(None, [freshness.problem]))
            return bare._replace(
                exists=True,
                document_count=coverage["documentsSearched"],
                indexed_paths=tuple(path or "." for path in scope.paths),
                excluded_paths=(*(path or "." for path in scope.removed), *scope.patterns),
                documents_with_errors=tuple(dict.fromkeys(document.path for document in errors)),
                status="Indexing" if is_being_written else "Ready" if is_whole else "Incomplete",
                version=str(database.format_version()),
                index_file=self.file,
                size_bytes=os.path.getsize(self.file),
                last_checked=max(database.meta("last_checked") or 0, self.refresher.last_checked()) or None,
                progress=_progress(snapshot) if is_being_written else None,
                gaps=gaps,
            )

    def _gaps(self, snapshot: Snapshot, coverage: Coverage) -> Gaps:
        examples = [
            listed_document(row)
            for status in _GAPS
            if status in coverage
            for row in inventory.listing(snapshot, Filter(), (status,), _EXAMPLES_OF_EACH)[1]
        ]
        advice = [_OFFLINE_ADVICE * (Status.OFFLINE in coverage)]
        if Status.PAGES_WITHOUT_TEXT in coverage:
            languages = self._settings.ocr_languages
            is_off = languages.lower() == "off"
            advice.append("OCR is off: see SEARCHMCP_OCR_LANGUAGES." if is_off else ocr.missing_advice(languages))
        return Gaps(dict(coverage), examples, list(filter(None, advice)))


class Answer:
    def __init__(self, index: OpenIndex, snapshot: Snapshot) -> None:
        self._index = index
        self.snapshot = snapshot
        self.checked_seconds_ago = index.refresher.freshness(snapshot).age

    def coverage_and_advice(self, coverage: Coverage) -> tuple[Coverage, str]:
        return self._index.with_freshness(self.snapshot, coverage)


def listed_document(row: inventory.Listed) -> ListedDocument:
    return ListedDocument(row.path, row.inner_path, row.status, row.reason, row.type, row.size, row.modified)


def _progress(snapshot: Snapshot) -> Progress:
    """The recorded progress is the last job's until this one has finished looking for files."""
    progress = state.progress(snapshot.database)
    return progress if progress and progress.done < progress.total else Progress(0, 0)


def _with_unrecorded(coverage: Coverage, freshness: Freshness) -> Coverage:
    unrecorded = {Status.PENDING.value: freshness.pending, Status.OFFLINE.value: freshness.offline}
    return coverage | {key: coverage.get(key, 0) + count for key, count in unrecorded.items() if count}
