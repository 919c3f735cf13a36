"""The executor that runs tasks in worker processes on this machine. A thread looks after each."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from searchmcp.errors import SearchMcpError
from searchmcp.indexing.workers.executor import Crash, Delivery, HandlerFactory, Partial, Task
from searchmcp.indexing.workers.messages import Lot
from searchmcp.indexing.workers.process import WorkerConfig, WorkerDied, WorkerProcess

# A worker is sent tasks in lots of at most this many, and this cost.
_TASKS_AT_ONCE, LOT_COST = 128, 400_000
# In a lot of at least this many, the tasks are so short that their results are sent together.
_MANY_TASKS = 16
# Starting a worker takes about as long as a task of this cost.
_WORKER_COST = 300_000
# The most that waits in memory: tasks to be started, and results to be taken.
_QUEUE_BYTES, _RESULT_BYTES = 24_000_000, 14_000_000
# Results that are worth a commit.
_BATCH_BYTES = 5_000_000


class ProcessPool:
    """Workers start when there is enough for them to do, and serve one pass after another until `close`."""

    def __init__(self, workers: int, config: WorkerConfig) -> None:
        self._most_workers = workers
        self._config = config
        self._changed = threading.Condition()
        self._threads: list[threading.Thread] = []
        self._processes: set[WorkerProcess] = set()
        self._factory: HandlerFactory | None = None
        self._source: Iterator[Task] | None = None
        self._queue: deque[Task] = deque()
        self._queued_bytes = 0
        self._deliveries: list[Delivery] = []
        self._delivered_bytes = 0
        self._busy = 0
        self._is_winding_down = self._is_closed = False
        self._error: BaseException | None = None

    def prepare(self, tasks: int, cost: int) -> None:
        """Start as many workers as so many tasks, of that total cost, are worth."""
        with self._changed:
            wanted = min(self._most_workers, self._busy + min(tasks, 1 + cost // _WORKER_COST))
            while len(self._threads) < wanted:
                self._threads.append(threading.Thread(target=self._look_after_worker, daemon=True))
                self._threads[-1].start()

    def begin(self, factory: HandlerFactory, tasks: Iterator[Task]) -> None:
        self._factory, self._source, self._is_winding_down = factory, tasks, False
        self._fill_queue()

    def take(self, seconds: float) -> list[Delivery] | None:
        with self._changed:
            self._changed.wait_for(self._has_news, seconds)
            deliveries, self._deliveries, self._delivered_bytes = self._deliveries, [], 0
            is_done = not (deliveries or self._busy or self._queue or self._source)
            self._changed.notify_all()
            for process in self._processes:
                process.kill_if_silent()
        if self._error:
            raise self._error
        self._fill_queue()
        return None if is_done else deliveries

    def start_no_more(self) -> bool:
        with self._changed:
            leaves_work = bool(self._queue or self._source or self._busy)
            self._queue.clear()
            self._source, self._queued_bytes, self._is_winding_down = None, 0, True
            return leaves_work

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            for process in self._processes:
                process.kill()
        for thread in self._threads:
            thread.join(1)

    def map(self, factory: HandlerFactory, arguments: Sequence[Any]) -> Iterator[Any]:
        """Start at once on some long tasks, and give their results in order. The arguments must be hashable."""
        self.begin(factory, (Task(argument, LOT_COST, _RESULT_BYTES // len(arguments)) for argument in arguments))
        return self._in_order(arguments)

    def _in_order(self, arguments: Sequence[Any]) -> Iterator[Any]:
        results: dict[Any, Any] = {}
        for argument in arguments:
            while argument not in results:
                results.update(self.take(0.02) or ())
            yield results.pop(argument)

    def _has_news(self) -> bool:
        return bool(self._error) or self._delivered_bytes >= _BATCH_BYTES or not (self._busy or self._queue)

    def _fill_queue(self) -> None:
        while self._source and self._queued_bytes < _QUEUE_BYTES:
            task = next(self._source, None)
            if task is None:
                self._source = None
                break
            # Small tasks are taken many at a time, to spare the lock.
            tasks = [task, *islice(self._source, LOT_COST // task.size)]
            with self._changed:
                self._queue.extend(tasks)
                self._queued_bytes += sum(task.size for task in tasks)
                self._changed.notify_all()
                if len(self._threads) < self._most_workers:
                    self.prepare(len(self._queue), sum(task.cost for task in self._queue))

    def _look_after_worker(self) -> None:
        worker: WorkerProcess | None = None
        try:
            worker = self._hire()
            while lot := self._next_lot():
                worker = self._run_lot(lot, worker)
                with self._changed:
                    self._busy -= 1
                    if not (self._busy or self._queue):
                        self._changed.notify_all()
        except BaseException as error:
            with self._changed:
                self._error = error
                self._changed.notify_all()
        finally:
            self._dismiss(worker)

    def _next_lot(self) -> deque[Task]:
        lot: deque[Task] = deque()
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._is_closed)
            # Towards the end, smaller lots keep all the workers busy.
            most, cost = min(_TASKS_AT_ONCE, 1 + len(self._queue) // (4 * len(self._threads))), 0
            while self._queue and len(lot) < most and cost < LOT_COST and not self._is_closed:
                lot.append(self._queue.popleft())
                cost += lot[-1].cost
                self._queued_bytes -= lot[-1].size
            self._busy += bool(lot)
        return lot

    def _run_lot(self, lot: deque[Task], worker: WorkerProcess | None) -> WorkerProcess | None:
        """Returns the worker that is left for the next lot."""
        suspect = None
        while lot and not self._is_closed:
            worker = worker or self._hire()
            may_hold_results = suspect is None and len(lot) >= _MANY_TASKS
            try:
                if self._run_on(worker, lot, may_hold_results):
                    return worker
                lot.clear()
            except WorkerDied:
                # The task may be innocent: a later one's fault lost its result, or a person killed the worker.
                if self._is_closed or may_hold_results or not (worker.stalled or lot[0] is suspect):
                    suspect = lot[0]
                elif worker.has_started:
                    self._deliver([(lot.popleft(), Crash(worker.stalled))], 0)
                else:
                    self._dismiss(worker)
                    raise SearchMcpError("a worker process could not start. Its error output says why.") from None
            self._dismiss(worker)
            worker = None
        return worker

    def _run_on(self, worker: WorkerProcess, lot: deque[Task], may_hold_results: bool) -> bool:
        """False if a task was left at a resumable point, and the worker is still busy with it."""
        has_backlog = self._delivered_bytes >= _BATCH_BYTES
        worker.submit(Lot(self._factory, [task.argument for task in lot], has_backlog, may_hold_results))
        while lot:
            results, size = worker.receive()
            self._deliver([(lot[0] if isinstance(each, Partial) else lot.popleft(), each) for each in results], size)
            if isinstance(results[-1], Partial) and results[-1].is_resumable and self._is_winding_down:
                return False
        return True

    def _deliver(self, results: list[tuple[Task, Any]], size: int) -> None:
        # The tasks' own size counts too, so that the queue is filled again before it runs dry.
        size = max(size, sum(task.size for task, _ in results))
        with self._changed:
            self._deliveries += [Delivery(task.argument, result) for task, result in results]
            before, self._delivered_bytes = self._delivered_bytes, self._delivered_bytes + size
            if before < _BATCH_BYTES <= self._delivered_bytes:
                self._changed.notify_all()
            while self._delivered_bytes >= _RESULT_BYTES and not self._is_closed:
                self._changed.wait()

    def _hire(self) -> WorkerProcess:
        worker = WorkerProcess(self._config)
        with self._changed:
            self._processes.add(worker)
            if self._is_closed:
                worker.kill()
        return worker

    def _dismiss(self, worker: WorkerProcess | None) -> None:
        if worker:
            with self._changed:
                self._processes.discard(worker)
            worker.close()
