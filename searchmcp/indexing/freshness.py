"""Keeps answers current without being asked, and says how far behind they may be.

File events do not cross Docker Desktop mounts or network drives, so changes are found by `stat`, and
only when someone calls. A small tree is checked before the reply, and a large or slow one behind it.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from searchmcp.errors import SearchMcpError
from searchmcp.indexing import recipes
from searchmcp.indexing.diff import Changes, Pace, compare
from searchmcp.indexing.keeper import Keeper
from searchmcp.indexing.scan import Scan
from searchmcp.paths import is_under
from searchmcp.results import Freshness
from searchmcp.settings import Settings
from searchmcp.store import state
from searchmcp.store.snapshot import Readers, Snapshot

SMALL_TREE_FILES = 5000
# A check that began this recently has seen every edit that is two seconds old.
_FRESH_SECONDS = 1.9
_SLOW_SECONDS = 1.5
# With the scan of the job that may follow it, a check then takes 5% of the time.
_REST_FACTOR = 40
_RETRY_SECONDS = 30
# A search waits this long for this many changes to be read, and else counts them as pending.
_CATCH_UP_SECONDS, _CATCH_UP_FILES = 3.0, 200


@dataclass
class _Check:
    started: float = field(default_factory=time.monotonic)
    started_at: float = field(default_factory=time.time)
    seconds: float = 0.0
    scanned: threading.Event = field(default_factory=threading.Event)
    # What differed: each path's stamp, or None where the file is gone.
    behind: dict[str, int | None] = field(default_factory=dict)
    # Those of them that the index did not have or count when last asked.
    uncounted: dict[str, int | None] | None = None
    offline: int = 0
    is_of_strange_folder: bool = False
    # Set when a job has made good the differences.
    caught_up: threading.Event | None = None
    worth_waiting: bool = False

    def count_behind(self, snapshot: Snapshot) -> int:
        """What the index has caught up with is not looked up again after each commit of a long job."""
        asked = self.behind if self.uncounted is None else self.uncounted
        self.uncounted = state.still_behind(snapshot.database, asked)
        return len(self.uncounted)


class Refresher:
    def __init__(self, readers: Readers, keeper: Keeper, settings: Settings) -> None:
        self._readers = readers
        self._keeper = keeper
        self._settings = settings
        self._lock = threading.Lock()
        self._latest: _Check | None = None
        self._completed: _Check | None = None
        self._retried = float("-inf")
        self._is_small: bool | None = None
        self._courtesy = keeper.courtesy

    @contextmanager
    def replying(self) -> Iterator[None]:
        self._before_reply()
        with self._courtesy.call():
            yield
        self._after_reply()

    def _before_reply(self) -> None:
        if not self._settings.auto_refresh or self._settings.documents is None:
            return
        if self._is_small is None:
            with self._readers.snapshot() as snapshot:
                self._is_small = state.file_count(snapshot.database) <= SMALL_TREE_FILES
        if not self._is_small:
            return
        check = self._start_if_older(_FRESH_SECONDS)
        check.scanned.wait(max(0.0, check.started + _SLOW_SECONDS - time.monotonic()))
        job, deadline = self._keeper.job, check.started + _CATCH_UP_SECONDS
        while check.worth_waiting and check.caught_up and job and time.monotonic() < deadline:
            if check.caught_up.wait(0.02) or job.finished.is_set():
                break

    def _after_reply(self) -> None:
        if self._is_small is False and not self._keeper.has_job:
            self._start_if_older(
                max(_FRESH_SECONDS, _REST_FACTOR * (self._completed.seconds if self._completed else 0))
            )

    def forget(self) -> None:
        """The index was just changed on request, so what the last check found no longer holds."""
        with self._lock:
            self._latest = self._completed = self._is_small = None

    def freshness(self, snapshot: Snapshot) -> Freshness:
        check = self._completed
        is_current = check is not None and check is self._latest and self._is_small
        checked_at = (
            None if is_current else max(snapshot.database.meta("last_checked") or 0, check.started_at if check else 0)
        )
        age = None if not checked_at else max(0.0, time.time() - checked_at)
        if check is None or (check.caught_up and check.caught_up.is_set()) or not (check.behind or check.offline):
            return Freshness(age)
        pending = snapshot.fact(("behind", check.started), partial(check.count_behind, snapshot))
        error = self._keeper.job and self._keeper.job.error
        problem = (
            _STRANGE_FOLDER
            if check.is_of_strange_folder
            else f"The index could not be updated: {error}"
            if error
            else ""
        )
        return Freshness(age, pending, check.offline, problem)

    def last_checked(self) -> float:
        return self._completed.started_at if self._completed else 0

    def _start_if_older(self, seconds: float) -> _Check:
        with self._lock:
            check = self._latest
            if check is None or (check.scanned.is_set() and time.monotonic() - check.started > seconds):
                check = self._latest = _Check()
                # In a thread, so that a drive that has stopped answering cannot hold up a reply.
                threading.Thread(target=self._run, args=(check,), name="freshness", daemon=True).start()
            return check

    def _run(self, check: _Check) -> None:
        try:
            # Whatever is wrong with the index, the call that follows meets it too and reports it.
            with suppress(SearchMcpError):
                self._check(check)
                if check is self._latest:
                    self._completed = check
        finally:
            check.scanned.set()

    def _check(self, check: _Check) -> None:
        with self._readers.snapshot() as snapshot:
            database = snapshot.database
            scope = state.scope(database)
            read = partial(state.recorded, database, scope.paths)
            recorded = snapshot.fact("recorded", read) if self._is_small else read()
        retry = time.monotonic() - self._retried > _RETRY_SECONDS
        scan = Scan(*self._settings.folders()[:2], scope, recorded.folders)
        pace: Pace = self._courtesy.between_calls if self._is_small is False else iter
        stood_back = self._courtesy.seconds
        changes = compare(scan, scope.paths, recorded, retry_failed=retry, pace=pace)
        check.seconds = time.monotonic() - check.started - (self._courtesy.seconds - stood_back)
        files = len(recorded.stamps.keys() | {seen[0] for seen in changes.to_read}) if changes else len(recorded.stamps)
        self._is_small = files <= SMALL_TREE_FILES and check.seconds < _SLOW_SECONDS
        if changes.strangers:
            # Far more likely a wrong setting or mount than a wish to drop the whole index.
            check.is_of_strange_folder = True
            check.offline = sum(any(is_under(path, root) for root in changes.strangers) for path in changes.gone)
            return
        self._note(check, changes, recorded)
        if retry:
            self._retried = time.monotonic()
        if changes or scope.erase or (retry and self._has_text_to_improve(recorded)):
            check.worth_waiting = len(changes) <= _CATCH_UP_FILES and not self._keeper.is_being_written()
            check.caught_up = self._keeper.request("")[1]

    def _note(self, check: _Check, changes: Changes, recorded: state.Recorded) -> None:
        # Files that the index already counts as pending have no stamp.
        check.behind = {path: stamp for path, _, stamp in changes.to_read if recorded.stamps.get(path, 0) is not None}
        check.behind.update(dict.fromkeys(changes.gone))
        check.behind.update(row[:2] for row in changes.passed_over)
        check.offline = len(changes.offline)

    def _has_text_to_improve(self, recorded: state.Recorded) -> bool:
        made = recorded.recipes
        return bool(recipes.outdated(made) or recipes.awaiting_ocr(made, self._settings.ocr_languages)[1])


_STRANGE_FOLDER = (
    "The documents folder is not the one that was indexed, and has none of its files. "
    "Check the setting or mount; update_index would index this folder instead."
)
