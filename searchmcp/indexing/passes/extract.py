"""The extract pass: reads the files that are pending, and decides what each worker's report means for the index."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from searchmcp.extract import table
from searchmcp.extract.draft import UNEXPECTED
from searchmcp.indexing import extractor_versions
from searchmcp.indexing.passes import growth, ocr_text
from searchmcp.indexing.passes.base import Meter
from searchmcp.indexing.passes.read_file import Failure, FileReader, FileTask, Growth, ReaderConfig, Report
from searchmcp.indexing.workers.executor import Crash, Delivery, HandlerFactory, Partial, Task
from searchmcp.model import FileFacts, Part, Seen, Status
from searchmcp.settings import Settings
from searchmcp.store import contents
from searchmcp.store.content_update import ContentUpdate, name_only
from searchmcp.store.contents import StoredPart
from searchmcp.store.file_documents import link
from searchmcp.store.writer import StoredFile, Writer

# Opening a file costs as much as reading this many bytes.
_FILE_COST = 2000
_LARGE_BYTES = 200_000
_REPORTS_BETWEEN_PAUSES = 500


class _Unfinished:
    """A file whose first documents are stored. If its worker dies, the next one sends them again."""

    def __init__(self, update: ContentUpdate, first: Report) -> None:
        self.update = update
        self.facts = first.file
        self.versions = first.versions
        self.paths: set[str] = set()


class ExtractPass:
    def __init__(
        self,
        writer: Writer,
        settings: Settings,
        files: Sequence[Seen],
        *,
        stale_recipes: Collection[int],
        faulty_recipes: Collection[int],
        is_last_try: bool,
        pause: Callable[[], None],
    ) -> None:
        """Nothing that a stale recipe made is reused, and of what a faulty one made, only whole members."""
        self._writer, self._settings, self._is_last_try, self._pause = writer, settings, is_last_try, pause
        # The largest go first, so that no worker starts on one as the others finish.
        self._files = sorted(files, key=lambda seen: (-seen[1] if seen[1] > _LARGE_BYTES else 0, seen[0]))
        database = writer.database
        self._earlier = contents.amendable(database, (seen[0] for seen in files), stale_recipes, faulty_recipes)
        amended = {earlier.content for earlier in self._earlier.values()}
        known = contents.reusable(database, {seen[1] for seen in files}, [*stale_recipes, *faulty_recipes])
        self._known = {key: content for key, content in known.items() if content not in amended}
        config = ReaderConfig(settings.folders(), set(self._known), settings.passwords_file, settings.index_secrets)
        self.handler: HandlerFactory = partial(FileReader, config)
        self._total_cost = sum(seen[1] + _FILE_COST for seen in files)
        self._meter = Meter(len(files), self._total_cost)
        self._unfinished: dict[str, _Unfinished] = {}
        # The parts of the contents that are finished and not yet committed.
        self._uncommitted: dict[int, list[StoredPart]] = {}
        # Whether some file changed while it was read, and should be looked at again.
        self.saw_change = False

    def pending(self) -> Iterator[Task]:
        for path, size, stamp in self._files:
            cost = size + _FILE_COST
            # A file that is most of the job may use most of the cores.
            cores = max(1, round(self._settings.workers * cost / self._total_cost))
            yield Task(FileTask(path, size, stamp, cores, self._earlier.get(path)), cost)

    def store(self, deliveries: Sequence[Delivery], *, is_last: bool) -> None:
        files = self._writer.files(task.path for task, _ in deliveries)
        for number, (task, result) in enumerate(deliveries):
            if not number % _REPORTS_BETWEEN_PAUSES:
                self._pause()
            if isinstance(result, Partial):
                self._take_partial(files[task.path], task, result.value)
            else:
                self._take_last(files[task.path], task, result)
                self._meter.count(task.size + _FILE_COST)
            self._writer.commit_if_full()
        self._writer.progress = self._meter.progress()
        self._writer.commit()
        self._uncommitted.clear()

    def _take_partial(self, file: StoredFile, task: FileTask, report: Report) -> None:
        if file.path not in self._unfinished:
            update = ContentUpdate(self._writer, file, task.earlier, report.is_resumed)
            self._unfinished[file.path] = _Unfinished(update, report)
        unfinished = self._unfinished[file.path]
        if report.file == unfinished.facts:
            self._add(unfinished.update, file, report, unfinished.paths)
            unfinished.versions = report.versions
            unfinished.update.pause(report.versions, report.checkpoint)

    def _take_last(self, file: StoredFile, task: FileTask, result: Report | Growth | Failure | Crash) -> None:
        unfinished = self._unfinished.pop(file.path, None)
        if isinstance(result, Report):
            self._take_report(file, task, result, unfinished)
        elif isinstance(result, Growth):
            assert task.earlier
            growth.append(self._writer, file, task.earlier, result)
        elif isinstance(result, Crash):
            self._take_crash(file, task, result, unfinished)
        elif result.is_gone and not self._is_last_try:
            self.saw_change = True
        else:
            facts = FileFacts(task.path, task.size, task.stamp)
            if not (file.has_documents or unfinished):
                own = Part(size=task.size, status=Status.UNREADABLE, reason=result.reason)
                name_only(self._writer, file, facts, own, extractor_versions.NO_READER)
            self._writer.mark_failed(facts, result.reason)

    def _take_report(self, file: StoredFile, task: FileTask, report: Report, unfinished: _Unfinished | None) -> None:
        if (report.moved_on and not self._is_last_try) or (unfinished and report.file != unfinished.facts):
            # It stays pending.
            self.saw_change = True
        elif task.earlier and not report.versions and report.key == task.earlier.key:
            self._link(file, report.file, task.earlier.content)
        elif report.key in self._known and not unfinished:
            # Two workers can meet the same bytes at once. The first to finish is kept.
            self._link(file, report.file, self._known[report.key])
        elif not report.versions:
            # The worker read these bytes for a file whose report was not kept.
            self.saw_change = True
        else:
            earlier = None if report.parts[-1][0].status == Status.WITHHELD and not report.key else task.earlier
            update = unfinished.update if unfinished else ContentUpdate(self._writer, file, earlier, report.is_resumed)
            self._add(update, file, report, unfinished.paths if unfinished else set())
            update.finish(report.file, report.key, report.versions, report.checkpoint)
            if report.key and not task.earlier:
                self._known[report.key] = update.content
                self._uncommitted[update.content] = update.parts

    def _add(self, update: ContentUpdate, file: StoredFile, report: Report, stored: set[str]) -> None:
        for part, segments, analysis in report.parts:
            if part.inner_path in stored:
                continue
            stored.add(part.inner_path)
            if part.is_kept:
                update.keep(part)
            elif not part.ocr_pages:
                update.add(part, segments, ())
                if analysis:
                    self._writer.batch.add_analyses([(update.parts[-1].id, analysis)])
            else:
                old = update.documents.old.get(part.inner_path) if file.xxhash == report.file.xxhash else None
                update.add(part, *ocr_text.carried_over(self._writer.database, old and old.part, part, segments))

    def _link(self, file: StoredFile, facts: FileFacts, content: int) -> None:
        parts = self._uncommitted.get(content) or contents.parts_of(self._writer.database, content)
        link(self._writer, file, facts, content, parts)

    def _take_crash(self, file: StoredFile, task: FileTask, crash: Crash, unfinished: _Unfinished | None) -> None:
        reason = "its reader crashed or ran out of memory"
        if crash.stalled:
            reason = f"its reader hung, and was stopped after {self._settings.stall_seconds} seconds"
        kind = table.named_type(task.path)
        reader = table.READER_OF[kind].name if kind in table.READER_OF else table.UNSUPPORTED
        readers = {reader, UNEXPECTED, *(extractor_versions.names_in(unfinished.versions) if unfinished else ())}
        update = unfinished.update if unfinished else ContentUpdate(self._writer, file)
        status = Status.PARTLY_READ if unfinished else Status.UNREADABLE
        update.add(Part(type=kind, size=task.size, status=status, reason=reason), (), ())
        versions = extractor_versions.describe(frozenset(readers), self._settings.passwords_file)
        update.finish(FileFacts(task.path, task.size, task.stamp), None, versions, None)
