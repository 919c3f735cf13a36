"""One check of the folders before a reply, and what a reply must say of it."""

import time
from dataclasses import dataclass, field

from searchmcp.errors import SearchMcpError
from searchmcp.index.job import Job, Order, Phase
from searchmcp.indexing.discover import survey
from searchmcp.indexing.discover.diff import Changes
from searchmcp.model import Status
from searchmcp.paths import is_under
from searchmcp.results import Coverage
from searchmcp.settings import Settings
from searchmcp.store import state, stored_parts
from searchmcp.store.cache import fact
from searchmcp.store.snapshot import ConnectionPool, Snapshot

UNCHECKED = "unchecked"
# A check serves for this long, or for this many times what it takes, whichever is more. The first is a
# little under the two seconds that are promised, for a file's time is not that exact.
FRESH_SECONDS, FRESH_FACTOR = 1.9, 20
WAIT_SECONDS = 3.0
_RETRY_SECONDS = 30
_REPLACED_ROOT = (
    "The documents folder is not the one that was indexed, and has none of its files. "
    "Check the setting or mount; update_index would index this folder instead."
)


@dataclass(eq=False)
class Check:
    started: float = field(default_factory=time.monotonic)
    # The steady clock stands still while a laptop sleeps, and files can change on a drive meanwhile.
    started_at: float = field(default_factory=time.time)
    # What a check of these folders takes.
    seconds: float = 0.0
    is_done: bool = False
    # False where the folders are not to be checked, and only the index was looked at.
    saw_folders: bool = False
    error: SearchMcpError | None = None
    # What differed and the index did not count: each path's stamp, or None where the file is gone.
    behind: dict[str, int | None] = field(default_factory=dict)
    offline: int = 0
    has_replaced_root: bool = False
    # The work that it calls for, which is given to a job once a call that may write has asked.
    order: Order | None = None
    may_write: bool = False
    job: Job | None = None
    is_worth_waiting: bool = False

    def is_due(self) -> bool:
        is_fresh = 0 <= time.time() - self.started_at <= max(FRESH_SECONDS, FRESH_FACTOR * self.seconds)
        return self.is_done and (not is_fresh or self.error is not None)

    def is_settled(self) -> bool:
        """Whether waiting longer would gain a reply nothing."""
        if not (self.is_worth_waiting and self.order and self.job):
            return True
        return self.order.is_read or self.job.phase in (Phase.ENDED, Phase.LOCKED_OUT)

    def gaps(self, snapshot: Snapshot) -> Coverage:
        """Those that the index itself does not count."""
        if not self.is_done or self.error:
            return {UNCHECKED: max(1, _file_count(snapshot))}
        # A commit cannot pass an open snapshot, so if the changes are recorded, this snapshot has them.
        if self.order and self.order.is_recorded:
            return {}
        return {Status.PENDING: _count_behind(snapshot, self) if self.behind else 0, Status.OFFLINE: self.offline}

    def problem(self) -> str:
        if not self.is_done:
            return "The folders could not be checked for changes in time. Ask again shortly."
        if self.error:
            return f"The folders could not be checked for changes: {self.error}"
        if self.job and self.job.error:
            return f"The index could not be updated: {self.job.error}"
        return _REPLACED_ROOT if self.has_replaced_root else ""


class Checker:
    def __init__(self, connections: ConnectionPool, settings: Settings) -> None:
        self._connections = connections
        self._settings = settings
        self._retried = float("-inf")
        self._last_seconds = float("inf")

    def run(self, check: Check, *, has_job: bool) -> Order | None:
        """Fill in the check, and say what work it calls for. A running job sees to what the index already counts."""
        settings = self._settings
        check.saw_folders = settings.auto_refresh and settings.documents is not None
        # What failed before is likely to fail again, so it is not tried at every check.
        is_retry = not has_job and time.monotonic() - self._retried > _RETRY_SECONDS
        with self._connections.snapshot() as snapshot:
            database = snapshot.database
            has_stored_work = not has_job and bool(state.scope(database).erase)
            has_stored_work |= is_retry and stored_parts.has_unanalysed(database)
            baseline = _baseline(snapshot, settings) if check.saw_folders else None
        if is_retry and check.may_write:
            self._retried = time.monotonic()
        if baseline is None:
            return Order(None) if has_stored_work else None
        made = survey.survey(baseline, settings, retry_failed=is_retry)
        # One check that was held up must not make the next ones rare.
        check.seconds, self._last_seconds = min(made.seconds, self._last_seconds), made.seconds
        _note(check, made.changes, baseline.recorded)
        if check.has_replaced_root:
            # Far more likely a wrong setting or mount than a wish to drop the whole index.
            return Order(None) if has_stored_work else None
        has_news = made.changes.has_news(baseline.recorded) if has_job else bool(made.changes)
        if has_news or has_stored_work or (is_retry and self._has_text_to_improve()):
            return Order("", survey=made)
        return None

    def _has_text_to_improve(self) -> bool:
        from searchmcp.indexing.passes.ocr_waiting import waiting_pages

        with self._connections.snapshot() as snapshot:
            database = snapshot.database
            if survey.rereading(database, self._settings, was_asked=False).files:
                return True
            return bool(waiting_pages(database, self._settings, snapshot.hidden)[1])


def _note(check: Check, changes: Changes, recorded: state.Recorded) -> None:
    if roots := changes.replaced_roots:
        check.has_replaced_root = True
        check.offline = sum(any(is_under(path, root) for root in roots) for path in changes.gone)
        return
    check.behind = {path: stamp for path, _, stamp in changes.to_read if not recorded.is_pending(path)}
    check.behind.update(dict.fromkeys(changes.gone))
    check.behind.update(row[:2] for row in changes.passed_over)
    check.offline = len(changes.offline)


@fact
def _baseline(snapshot: Snapshot, settings: Settings) -> survey.Baseline:
    return survey.baseline(snapshot.database, settings)


@fact
def _file_count(snapshot: Snapshot) -> int:
    return state.file_count(snapshot.database, snapshot.hidden)


@fact
def _count_behind(snapshot: Snapshot, check: Check) -> int:
    return state.count_behind(snapshot.database, check.behind)
