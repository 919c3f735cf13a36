"""The background job that writes one index. Calls that come while it runs join it."""

import threading
from collections import Counter
from contextlib import closing

from searchmcp.indexing.courtesy import Courtesy
from searchmcp.indexing.sync import Round, Stopped, erase_removed
from searchmcp.settings import Settings
from searchmcp.store import upkeep
from searchmcp.store.connection import translating_errors
from searchmcp.store.lock import writer_lock
from searchmcp.store.transactions import Superseded, Transactions

# A file that changes each time that it is read is kept as it was on the last of these tries.
_TRIES = 3
_LOCK_POLL_SECONDS = 0.05


class Job:
    def __init__(self, index_file: str, settings: Settings, courtesy: Courtesy) -> None:
        self._index_file = index_file
        self._settings = settings
        self._courtesy = courtesy
        self._lock = threading.Lock()
        self._requests: list[tuple[str, threading.Event]] = []
        self._accepting = True
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="index job", daemon=True)
        self.finished = threading.Event()
        self.tally = Counter[str]()
        self.error: Exception | None = None

    def request(self, under: str) -> threading.Event | None:
        """Ask for the indexed paths at or below `under` to be brought up to date.

        The event is set once their typed text is. None if it is too late to ask this job.
        """
        with self._lock:
            if not self._accepting:
                return None
            done = next((event for path, event in self._requests if path == under), None)
            if done is None:
                self._requests.append((under, done := threading.Event()))
            if self._thread.ident is None:
                self._thread.start()
            return done

    def stop(self) -> None:
        """What was committed stays, and the next job goes on from there."""
        with self._lock:
            self._accepting = False
        self._stop.set()

    @property
    def was_stopped(self) -> bool:
        return self._stop.is_set()

    def _run(self) -> None:
        try:
            while not self._work_if_free():
                if self._stop.wait(_LOCK_POLL_SECONDS):
                    break
        except Stopped:
            pass
        except Exception as error:
            self.error = None if self._stop.is_set() else error
        finally:
            with self._lock:
                self._accepting = False
            self.finished.set()

    def _work_if_free(self) -> bool:
        with writer_lock(self._index_file) as taken, translating_errors(self._index_file):
            tries = 0
            while taken and (requests := self._take_requests()):
                try:
                    is_settled = self._round(requests, is_last_try=tries + 1 >= _TRIES)
                    tries = 0 if is_settled else tries + 1
                except Superseded:
                    is_settled = False
                if not is_settled:
                    with self._lock:
                        self._requests += requests
            return taken

    def _take_requests(self) -> list[tuple[str, threading.Event]]:
        with self._lock:
            requests, self._requests = [] if self._stop.is_set() else self._requests, []
            self._accepting = bool(requests)
            return requests

    def _round(self, requests: list[tuple[str, threading.Event]], is_last_try: bool) -> bool:
        with closing(Transactions(self._index_file, self._stop)) as transactions:
            erase_removed(transactions)
            work = Round(transactions, self._settings, self._stop, self.tally, self._courtesy)
            under = {path for path, _ in requests}
            if not work.read_typed_text(under, is_last_try=is_last_try) and not is_last_try:
                return False
            for _, done in requests:
                done.set()
            is_settled = work.read_scans(lambda: bool(self._requests)) or is_last_try
            if is_settled:
                upkeep.tidy(transactions)
                upkeep.note_checked(transactions)
            return is_settled
