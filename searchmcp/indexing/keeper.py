"""Owns the writing of one index in this process: its job, and the work that must wait for the lock."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from searchmcp.errors import BusyError
from searchmcp.indexing.courtesy import Courtesy
from searchmcp.settings import Settings
from searchmcp.store import state
from searchmcp.store.connection import BUSY_SECONDS, translating_errors
from searchmcp.store.lock import is_locked, writer_lock
from searchmcp.store.transactions import Superseded, Transactions

if TYPE_CHECKING:
    from searchmcp.indexing.job import Job

_POLL_SECONDS = 0.05
_LOCK_WAIT_SECONDS = 10


class Keeper:
    def __init__(self, index_file: str, settings: Settings) -> None:
        self._index_file = index_file
        self._settings = settings
        self._lock = threading.Lock()
        self.courtesy = Courtesy()
        self.job: Job | None = None
        self._asked = threading.Event()

    def request(self, under: str) -> tuple["Job", threading.Event]:
        # Imported here so that a search from the terminal does not load the means to index.
        from searchmcp.indexing.job import Job

        with self._lock:
            done = self.job.request(under) if self.job else None
            if self.job is None or done is None:
                self.job = Job(self._index_file, self._settings, self.courtesy)
                done = self.job.request(under)
            assert done
            self._asked = done
            return self.job, done

    @property
    def has_job(self) -> bool:
        return self.job is not None and not self.job.finished.is_set()

    @property
    def is_catching_up(self) -> bool:
        """Whether our job has typed text still to look for or read."""
        return self.has_job and not self._asked.is_set()

    def is_being_written(self) -> bool:
        """By this process or another."""
        return self.has_job or is_locked(self._index_file)

    def stop(self, wait_seconds: float) -> None:
        if job := self.job:
            job.stop()
            job.finished.wait(wait_seconds)

    def finish_removals(self) -> None:
        """Erase what was removed. If a job holds the lock, it sees the change and does this first."""
        from searchmcp.indexing.sync import erase_removed

        deadline = time.monotonic() + BUSY_SECONDS
        while time.monotonic() < deadline:
            with (
                writer_lock(self._index_file) as taken,
                translating_errors(self._index_file),
                closing(Transactions(self._index_file)) as transactions,
                suppress(Superseded),
            ):
                if taken:
                    erase_removed(transactions)
                if not state.scope(transactions.database).erase:
                    return
            time.sleep(_POLL_SECONDS)
        raise BusyError("the removal is recorded, but a running job has not carried it out yet. Try again shortly.")

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Stop our own job and hold the lock, to delete or replace the file."""
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while time.monotonic() < deadline:
            self.stop(_POLL_SECONDS)
            with writer_lock(self._index_file) as taken:
                if taken:
                    yield
                    return
            time.sleep(_POLL_SECONDS)
        raise BusyError("another searchmcp process is indexing it. Try again when that has finished.")
