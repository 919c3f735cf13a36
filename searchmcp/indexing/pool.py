"""Shares files among worker processes, so that a reader that hangs or dies costs one file."""

import tempfile
import threading
from collections import deque
from collections.abc import Sequence

from searchmcp.errors import SearchMcpError
from searchmcp.extract import table
from searchmcp.indexing import recipes
from searchmcp.indexing.messages import Briefing, Outcome, Report, Task
from searchmcp.indexing.process import WorkerDied, WorkerProcess
from searchmcp.model import Part, Status
from searchmcp.store.writer import BATCH_BYTES, FileFacts

_TASKS_AT_ONCE, _BYTES_AT_ONCE = 128, 400_000
# Starting a worker takes about as long as reading this much.
_BYTES_PER_WORKER = 300_000
_FILE_OVERHEAD = 2000

# A report with the path that it speaks of, and the number of the attempt to read that file.
Delivery = tuple[tuple[str, int], Report]


def cost(size: int) -> int:
    return size + _FILE_OVERHEAD


class Pool:
    def __init__(self, briefing: Briefing, tasks: Sequence[Task], workers: int, stall_seconds: int) -> None:
        self._briefing = briefing
        self._stall_seconds = stall_seconds
        self._tasks = deque(tasks)
        self._changed = threading.Condition()
        self._deliveries: list[Delivery] = []
        self._weight = 0
        self._closed = False
        self._error: BaseException | None = None
        self._processes: set[WorkerProcess] = set()
        self._scratch = tempfile.TemporaryDirectory(prefix="searchmcp-", ignore_cleanup_errors=True)
        worthwhile = 1 + sum(cost(task.size) for task in tasks) // _BYTES_PER_WORKER
        self._running = min(workers, len(tasks), workers if briefing.ocr_languages else worthwhile)
        self._threads = [threading.Thread(target=self._run, daemon=True) for _ in range(self._running)]
        for thread in self._threads:
            thread.start()

    def take(self, seconds: float) -> list[Delivery] | None:
        """What has come in once a batch is full or the time is up. None when no more will."""
        with self._changed:
            self._changed.wait_for(lambda: not self._running or self._weight >= BATCH_BYTES // 2, seconds)
            deliveries, self._deliveries, self._weight = self._deliveries, [], 0
            self._changed.notify_all()
            for process in self._processes:
                process.kill_if_silent(self._stall_seconds)
            if self._error:
                raise self._error
            return deliveries if deliveries or self._running else None

    def start_no_more(self) -> None:
        with self._changed:
            self._tasks.clear()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            for process in self._processes:
                process.kill()
        for thread in self._threads:
            thread.join(1)
        self._scratch.cleanup()

    def _run(self) -> None:
        try:
            assigned: deque[Task] = deque()
            died_on = None
            while self._refill(assigned):
                died_on = self._use_worker(assigned, died_on)
        except BaseException as error:
            self._error = error
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def _use_worker(self, assigned: deque[Task], died_on: Task | None) -> Task | None:
        """Work until the tasks run out or the worker dies. Returns a task that is to get a second try."""
        process = WorkerProcess(self._scratch.name)
        with self._changed:
            self._processes.add(process)
        try:
            self._brief(process)
            while self._refill(assigned):
                process.send(list(assigned))
                while assigned:
                    report = process.receive()
                    self._deliver((assigned[0].path, assigned[0] is died_on), report)
                    if report.outcome:
                        assigned.popleft()
        except WorkerDied:
            # The file may be innocent: the system or a person can kill a worker too.
            if self._closed or not (process.stalled or assigned[0] is died_on):
                return assigned[0] if assigned else None
            task = assigned.popleft()
            self._deliver((task.path, task is died_on), self._obituary(task, process.stalled))
        finally:
            with self._changed:
                self._processes.discard(process)
            process.close()
        return None

    def _brief(self, process: WorkerProcess) -> None:
        try:
            process.send(self._briefing)
            process.receive()
        except WorkerDied:
            if not self._closed:
                raise SearchMcpError("a worker process could not start. Its error output says why.") from None

    def _refill(self, assigned: deque[Task]) -> bool:
        with self._changed:
            if not assigned:
                # Towards the end, smaller shares keep all the workers busy.
                share, size = min(_TASKS_AT_ONCE, 1 + len(self._tasks) // (4 * self._running)), 0
                while self._tasks and len(assigned) < share and size < _BYTES_AT_ONCE:
                    assigned.append(self._tasks.popleft())
                    size += _BYTES_AT_ONCE if self._briefing.ocr_languages else assigned[-1].size
            return bool(assigned) and not self._closed

    def _deliver(self, attempt: tuple[str, int], report: Report) -> None:
        if not (report.parts or report.outcome):
            return
        weight = _FILE_OVERHEAD // 4 + sum(len(s.text) for _, segments in report.parts for s in segments)
        with self._changed:
            self._deliveries.append((attempt, report))
            self._weight += weight
            if self._weight >= BATCH_BYTES // 2:
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._weight < BATCH_BYTES // 2 or self._closed)

    def _obituary(self, task: Task, stalled: bool) -> Report:
        reason = (
            f"its reader hung, and was stopped after {self._stall_seconds} seconds"
            if stalled
            else "its reader crashed or ran out of memory"
        )
        kind = table.named_type(task.path)
        reader = table.READER_OF[kind].name if kind in table.READER_OF else table.UNSUPPORTED
        languages = self._briefing.ocr_languages
        versions = recipes.describe(frozenset({reader}), languages is not None, languages)
        own = Part(type=kind, size=task.size, status=Status.UNREADABLE, reason=reason)
        return Report([(own, [])], Outcome(FileFacts(task.path, task.size, task.stamp), None, versions, crashed=True))
