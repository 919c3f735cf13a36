"""One state of an index to answer from, with what the reply must say about how current it is."""

import time
from collections.abc import Callable, Mapping

from searchmcp.index.freshness import FRESH_SECONDS, Check
from searchmcp.model import Status
from searchmcp.results import Coverage
from searchmcp.store.snapshot import Snapshot

OFFLINE_ADVICE = (
    "Offline documents keep their earlier text. Connect their drive, or download them if they are in the cloud. "
    "To drop them, call remove_from_index with their folder."
)
_INDEXING_ADVICE = "Indexing is still going on, so counts may grow."
_PENDING_ADVICE = "Pending files are not read yet, or not since they changed: update_index reads them."


class Answer:
    def __init__(self, snapshot: Snapshot, check: Check, asked_at: float, is_being_written: Callable[[], bool]) -> None:
        self.snapshot = snapshot
        self._is_being_written = is_being_written
        # Taken now: the check may end, and its job go on, while the reply is made from this snapshot.
        self._gaps = {str(key): count for key, count in check.gaps(snapshot).items() if count}
        self.problem = check.problem()
        is_checked = check.saw_folders and check.is_done and not check.error
        self.last_checked: float | None = check.started_at if is_checked else snapshot.database.meta("last_checked")
        is_current = is_checked and asked_at - check.started_at <= FRESH_SECONDS
        # None where the folders were checked for this very reply, or a moment before it.
        self.checked_seconds_ago = (
            None if is_current or not self.last_checked else max(0.0, time.time() - self.last_checked)
        )

    def coverage_and_advice(self, stored: Mapping[str, int]) -> tuple[Coverage, str]:
        """`stored` is the coverage that the index itself gives."""
        coverage = {**stored, **{key: stored.get(key, 0) + count for key, count in self._gaps.items()}}
        advice = [self.problem] if self.problem else []
        if Status.PENDING in coverage and self._is_being_written():
            advice.append(_INDEXING_ADVICE)
        elif Status.PENDING in coverage and not self.problem:
            advice.append(_PENDING_ADVICE)
        if Status.OFFLINE in coverage and not self.problem:
            advice.append(OFFLINE_ADVICE)
        return coverage, " ".join(advice)
