"""One index as this process has it open: its connections and its coordinator."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from searchmcp.errors import BusyError
from searchmcp.index import reports
from searchmcp.index.answer import Answer
from searchmcp.index.coordinator import Coordinator
from searchmcp.index.job import Order
from searchmcp.index.read_only import UpgradedCopy
from searchmcp.model import Filter, Progress
from searchmcp.results import JobResult
from searchmcp.settings import Settings
from searchmcp.store import connection, selection, state
from searchmcp.store.lock import is_locked, writer_lock
from searchmcp.store.snapshot import ConnectionPool

_POLL_SECONDS, _LOCK_WAIT_SECONDS = 0.05, 10


class Watcher(NamedTuple):
    """Lets a caller follow a job, and cancel it from another thread."""

    on_progress: Callable[[Progress], None] | None = None
    cancelled: threading.Event | None = None


class OpenIndex:
    def __init__(self, name: str, file: str, settings: Settings) -> None:
        self.name = name
        self.file = file
        self._settings = settings
        self._copy = UpgradedCopy(file, settings)
        self.connections = ConnectionPool(file, settings.more_folders, self._copy.file_for)
        self.coordinator = Coordinator(self.connections, settings)

    def close(self) -> None:
        self.connections.close()
        self._copy.close()

    @contextmanager
    def answering(self, seconds: float | None, *, may_write: bool = True) -> Iterator[Answer]:
        asked_at = time.time()
        with self.coordinator.replying(may_write=may_write) as check, self.connections.snapshot(seconds) as snapshot:
            yield Answer(snapshot, check, asked_at, self.is_being_written)

    def document_count(self) -> int:
        with self.connections.snapshot() as snapshot:
            return selection.document_count(snapshot)

    def is_being_written(self) -> bool:
        """By this process or another."""
        job = self.coordinator.job
        return bool(job and job.is_active) or is_locked(self.file)

    def run_job(self, path: str | None, wait_seconds: float, watcher: Watcher) -> JobResult:
        def report_progress() -> None:
            if watcher.on_progress:
                with self.connections.snapshot() as snapshot:
                    progress = reports.progress(snapshot)
                watcher.on_progress(progress)

        job = self.coordinator.order(Order(path or "", was_asked=True))
        self.coordinator.wait(job, wait_seconds, watcher.cancelled, report_progress)
        is_finished = not job.is_active and not job.stop.is_set()
        if job.error:
            raise job.error
        self.coordinator.forget_check()
        with self.connections.snapshot() as snapshot:
            coverage = selection.select(snapshot, Filter()).coverage
            return JobResult(
                index_name=self.name,
                path=path,
                finished=is_finished,
                added=job.tally["added"],
                updated=job.tally["updated"],
                removed=job.tally["removed"],
                document_count=coverage["documentsSearched"],
                progress=None if is_finished else reports.progress(snapshot),
                gaps=reports.gaps(snapshot, coverage, self._settings),
            )

    def finish_removals(self) -> None:
        """Have what was removed erased. If another process is writing, it sees the change and does that first."""
        self.coordinator.forget_check()
        order = Order(None)
        job = self.coordinator.order(order)
        deadline = time.monotonic() + connection.BUSY_SECONDS
        while not self._is_erased():
            if job.error:
                raise job.error
            if time.monotonic() > deadline or (not job.is_active and not self._is_erased()):
                raise BusyError("the removal is recorded, but its text is not wiped yet. Try again shortly.")
            self.coordinator.wait(job, _POLL_SECONDS, None, lambda: None)
        # With nothing else to do the job ends in a moment, and then no lock file is left beside the index.
        self.coordinator.wait(job, _POLL_SECONDS * 4, None, lambda: None)

    def _is_erased(self) -> bool:
        with self.connections.snapshot() as snapshot:
            return not state.scope(snapshot.database).erase

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Stop our own job and hold the lock, to delete or replace the file."""
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while time.monotonic() < deadline:
            self.coordinator.stop(_POLL_SECONDS)
            with writer_lock(self.file) as is_taken:
                if is_taken:
                    self.close()
                    yield
                    return
            time.sleep(_POLL_SECONDS)
        raise BusyError("another searchmcp process is indexing it. Try again when that has finished.")
