"""One round of a job, step by step. The caller holds the writer's lock, and decides which steps to take.

Everything to be read is first marked `pending`. A round can so be dropped at any point, and the next
one goes on from its last commit. Each pass is imported when it has work, since most rounds find none.
"""

import threading
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from functools import cached_property
from typing import NamedTuple

from searchmcp.indexing import removal
from searchmcp.indexing.discover import survey
from searchmcp.indexing.discover.diff import Changes
from searchmcp.indexing.discover.rules import ScopeRules
from searchmcp.indexing.passes import base
from searchmcp.indexing.passes.ocr_waiting import languages_of
from searchmcp.indexing.workers.executor import Executor
from searchmcp.indexing.workers.pool import ProcessPool
from searchmcp.indexing.workers.process import WorkerConfig
from searchmcp.indexing.workers.scratch import scratch_folder
from searchmcp.model import Progress, Seen
from searchmcp.settings import Settings
from searchmcp.store import compaction, ocr_pages, scope_changes, state, stored_parts
from searchmcp.store.snapshot import hidden_folders
from searchmcp.store.transactions import Transactions
from searchmcp.store.writer import Writer


class Controls(NamedTuple):
    stop: threading.Event
    # Called now and then, so that searches in this process can go first.
    pause: Callable[[], None]
    # Is given the documents `added`, `updated` and `removed`.
    tally: Counter[str]


class Indexer:
    """Each pass takes `should_yield`, and returns whether it did all that was pending."""

    def __init__(self, index_file: str, settings: Settings, controls: Controls) -> None:
        self._settings = settings
        self._controls = controls
        self._resources = ExitStack()
        self._transactions = self._resources.enter_context(closing(Transactions(index_file, controls.stop)))
        self._database = self._transactions.database
        # Whether some file changed while it was read, and should be looked at again.
        self.saw_change = False
        self._to_read: list[Seen] = []
        self._rereading = survey.Rereading([], [], [])

    def close(self) -> None:
        self._resources.close()

    def erase(self) -> None:
        if removal.needs_screening(self._database, self._settings):
            removal.screen(self._transactions, self._writer())
        if state.scope(self._database).erase:
            removal.erase(self._transactions, self._writer(), self._settings)

    def discover(self, under: Collection[str], made: survey.Survey | None, *, was_asked: bool) -> None:
        """Record the changes at or below `under`. A survey that was `made` serves if the index is as it was."""
        if made is None or made.revision != self._transactions.revision:
            paths = [""] if state.has_pending(self._database, self._hidden()) else under
            made = survey.survey(
                survey.baseline(self._database, self._settings, paths), self._settings, retry_failed=True
            )
        self._rereading = survey.rereading(self._database, self._settings, was_asked=was_asked)
        changes = made.changes
        spoken_for = changes.paths() if self._rereading.files else set()
        self._to_read = changes.to_read + [seen for seen in self._rereading.files if seen[0] not in spoken_for]
        if self._to_read:
            self._pool.prepare(len(self._to_read), sum(seen[1] for seen in self._to_read))
        self._record(changes)
        compaction.note_checked(self._transactions)

    def extract(self, should_yield: Callable[[], bool], *, is_last_try: bool) -> bool:
        """Read what `discover` found."""
        if self._settings.index_secrets:
            removal.note_unscreened(self._transactions)
        if self._to_read:
            from searchmcp.indexing.passes.extract import ExtractPass

            work = ExtractPass(
                self._writer(),
                self._settings,
                self._to_read,
                stale_recipes=self._rereading.stale_recipes,
                faulty_recipes=self._rereading.faulty_recipes,
                is_last_try=is_last_try,
                pause=self._controls.pause,
            )
            if not self._run(work, self._pool, should_yield):
                return False
            self.saw_change |= work.saw_change
        if self._settings.index_secrets:
            self._transactions.write(lambda: self._transactions.set_meta(state.SECRETS_ARE_KEPT, 1), visible=False)
        # Not before: a file that was renamed would lose its text, and have to be read again.
        compaction.collect_orphans(self._transactions)
        return True

    def analyse(self, should_yield: Callable[[], bool]) -> bool:
        if not stored_parts.has_unanalysed(self._database):
            return True
        from searchmcp.indexing.passes.analyse import AnalysePass

        work = AnalysePass(self._writer(), keeps_secrets=self._settings.index_secrets, pause=self._controls.pause)
        return self._run(work, self._pool, should_yield)

    def read_scans(self, should_yield: Callable[[], bool]) -> bool:
        if not ocr_pages.outcomes(self._database):
            return True
        from searchmcp.indexing.passes.ocr import OcrPass
        from searchmcp.indexing.workers.cluster import ClusterExecutor

        cluster = None
        if address := self._settings.cluster:
            cluster = ClusterExecutor(address, self._pool, languages_of(self._database, self._settings))
            self._resources.callback(cluster.close)
        work = OcrPass(self._writer(), self._settings, self._hidden(), cluster.capabilities if cluster else None)
        if not work.pages:
            return True
        is_complete = self._run(work, cluster or self._pool, should_yield)
        self.saw_change |= work.saw_change
        return is_complete

    def tidy(self) -> None:
        compaction.tidy(self._transactions)

    def _writer(self) -> Writer:
        """A new one for each step, since compaction between them frees ids and drops recipes."""
        return Writer(self._transactions, self._controls.tally)

    @cached_property
    def _pool(self) -> ProcessPool:
        config = WorkerConfig.of(self._settings, self._resources.enter_context(scratch_folder()))
        config = config._replace(preload="searchmcp.indexing.passes.read_file")
        return self._resources.enter_context(closing(ProcessPool(self._settings.workers, config)))

    def _hidden(self) -> tuple[str, ...]:
        return hidden_folders(self._database, self._settings.more_folders)

    def _run(self, work: base.Pass, executor: Executor, should_yield: Callable[[], bool]) -> bool:
        return base.run(work, executor, should_yield, self._controls.stop.is_set)

    def _record(self, changes: Changes) -> None:
        if changes.new_folders or changes.moved_removals:
            self._transactions.write(lambda: self._change_scope(changes))
        writer = self._writer()
        writer.progress = Progress(0, len(self._to_read))
        writer.mark_pending(seen[0] for seen in self._to_read)
        writer.mark_offline(changes.offline)
        writer.mark_online(changes.back_online)
        for row in changes.passed_over:
            writer.pass_over(*row)
        scope = state.scope(self._database)
        if changes.gone and scope.patterns and not all(map(ScopeRules(scope).includes, changes.gone)):
            writer.ask_for_wipe("")
        writer.remove(changes.gone)
        writer.remember_folders(changes.folders, changes.forgotten_folders)
        writer.add_each("removed_from", changes.above_removals.items())
        writer.commit()

    def _change_scope(self, changes: Changes) -> None:
        scope_changes.add_roots(self._database, [f"@{name}" for name in changes.new_folders], changes.new_folders)
        for path in changes.moved_removals:
            scope_changes.add_removal(self._database, path)
