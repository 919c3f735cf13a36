"""One round of a job: compare, record the changes, read what is new, and then the scans.

Everything to be read is first marked `pending`. A round can so be dropped at any point, and the next
one goes on from its last commit.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import closing

from searchmcp.extract.table import ocr_priority
from searchmcp.indexing import recipes
from searchmcp.indexing.courtesy import Courtesy
from searchmcp.indexing.diff import Changes, compare
from searchmcp.indexing.intake import Intake
from searchmcp.indexing.messages import Briefing, Task
from searchmcp.indexing.pool import Pool, cost
from searchmcp.indexing.scan import Scan, Seen
from searchmcp.model import Progress
from searchmcp.paths import is_under
from searchmcp.settings import Settings
from searchmcp.store import state, upkeep
from searchmcp.store.transactions import Transactions
from searchmcp.store.writer import Writer

_COMMIT_SECONDS = 0.4
_LARGE_BYTES = 200_000


class Stopped(Exception):
    """The job was asked to stop."""


def erase_removed(transactions: Transactions) -> None:
    """Finish the removals that were asked for. The caller holds the writer's lock."""
    scope = state.scope(transactions.database)
    if not scope.erase:
        return
    writer = Writer(transactions, Counter())
    for removed in scope.erase:
        # A path may have been added again since.
        kept = [root for root in scope.paths if is_under(root, removed)]
        paths = upkeep.paths_under(transactions, removed)
        writer.remove(path for path in paths if not any(is_under(path, root) for root in kept))
        writer.commit()
    upkeep.wipe(transactions)


class Round:
    def __init__(
        self,
        transactions: Transactions,
        settings: Settings,
        stop: threading.Event,
        tally: Counter[str],
        courtesy: Courtesy,
    ) -> None:
        self._transactions = transactions
        self._database = transactions.database
        self._settings = settings
        self._folders = settings.folders()
        self._courtesy = courtesy
        self._stop = stop
        self._writer = Writer(transactions, tally)

    def read_typed_text(self, under: Collection[str], *, is_last_try: bool) -> bool:
        """Bring the indexed paths at or below `under` up to date. False if a file changed meanwhile."""
        scope = state.scope(self._database)
        if state.has_pending(self._database):
            under = [""]
        roots = [root for root in scope.paths if any(is_under(root, path) for path in under)]
        recorded = state.recorded(self._database, roots)
        changes = compare(Scan(*self._folders[:2], scope, recorded.folders), roots, recorded, retry_failed=True)
        outdated = recipes.outdated(recorded.recipes)
        del recorded
        if outdated:
            spoken_for = {
                *changes.gone,
                *changes.offline,
                *(row[0] for row in (*changes.to_read, *changes.passed_over)),
            }
            made = state.files_made_by(self._database, outdated)
            changes.to_read += [row[:3] for row in made if row[0] not in spoken_for]
        self._record(changes)
        # The largest go first, so that no worker starts on one as the others finish.
        changes.to_read.sort(key=lambda seen: (-seen[1] if seen[1] > _LARGE_BYTES else 0, seen[0]))
        return self._read(changes.to_read, outdated, None, is_last_try, lambda: False)

    def read_scans(self, interrupted: Callable[[], bool]) -> bool:
        """The second pass, OCR. It starts no more files once `interrupted`."""
        tried: set[str] = set()
        while not interrupted():
            made = state.recipes(self._database)
            languages, awaiting = recipes.awaiting_ocr(made, self._settings.ocr_languages)
            # Of several copies one is read, and the next turn of the loop gives its text to the rest.
            rows = [row for row in state.files_made_by(self._database, awaiting) if row[0] not in tried]
            files = [row[:3] for row in (rows if tried else {row[3]: row for row in rows}.values())]
            if not files:
                break
            files.sort(key=lambda seen: (ocr_priority(seen[0]), seen[1]))
            tried.update(seen[0] for seen in files)
            if not self._read(files, awaiting + recipes.outdated(made), languages, False, interrupted):
                return False
        return True

    def _record(self, changes: Changes) -> None:
        writer = self._writer
        writer.progress = Progress(0, len(changes.to_read))
        writer.mark_pending(seen[0] for seen in changes.to_read)
        writer.mark_offline(changes.offline)
        writer.mark_online(changes.back_online)
        for row in changes.passed_over:
            writer.pass_over(*row)
        writer.remove(changes.gone)
        writer.remember_folders(changes.folders, changes.forgotten_folders)
        writer.commit()

    def _read(
        self,
        files: Sequence[Seen],
        unusable_recipes: Collection[int],
        languages: str | None,
        is_last_try: bool,
        interrupted: Callable[[], bool],
    ) -> bool:
        if not files:
            return True
        known = state.reusable(self._database, {seen[1] for seen in files}, unusable_recipes)
        intake = Intake(self._writer, known, is_ocr=languages is not None, is_last_try=is_last_try)
        meter = _Meter(files, is_ocr=languages is not None)
        workers = self._settings.workers
        # A file that is most of the job may use most of the cores.
        tasks = [Task(*seen, max(1, round(workers * cost(seen[1]) / meter.total_cost))) for seen in files]
        briefing = Briefing(self._folders.documents, set(known), languages)
        if languages:
            self._writer.announce(meter.progress())
        with closing(Pool(briefing, tasks, workers, self._settings.stall_seconds)) as pool:
            while (deliveries := pool.take(_COMMIT_SECONDS)) is not None:
                self._writer.expect([attempt[0] for attempt, _ in deliveries])
                for attempt, report in self._courtesy.between_calls(deliveries):
                    intake.accept(attempt, report)
                    if report.outcome:
                        meter.count(report.outcome.file.size)
                self._writer.progress = meter.progress()
                self._writer.commit()
                if self._stop.is_set():
                    raise Stopped
                if interrupted():
                    pool.start_no_more()
        return not intake.saw_change


class _Meter:
    def __init__(self, files: Sequence[Seen], *, is_ocr: bool) -> None:
        self.total_cost = sum(cost(seen[1]) for seen in files)
        self._total, self._is_ocr = len(files), is_ocr
        self._done = self._done_cost = 0
        self._started = time.monotonic()

    def count(self, size: int) -> None:
        self._done += 1
        self._done_cost += cost(size)

    def progress(self) -> Progress:
        left = max(0, self.total_cost - self._done_cost)
        seconds = (time.monotonic() - self._started) * left / self._done_cost if self._done else None
        return Progress(self._done, self._total, seconds, self._is_ocr)
