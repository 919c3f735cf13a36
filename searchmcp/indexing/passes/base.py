"""The one interface of a pass, and the loop that runs any of them."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from searchmcp.indexing.workers.executor import Delivery, Executor, HandlerFactory, Task
from searchmcp.model import Progress

_COMMIT_SECONDS = 0.4


class Stopped(Exception):
    """The job was asked to stop."""


class Pass(Protocol):
    # Makes, in each worker, the function that does a task.
    handler: HandlerFactory

    def pending(self) -> Iterator[Task]: ...

    def store(self, deliveries: Sequence[Delivery], *, is_last: bool) -> None:
        """Write and commit. A pass may hold results back for a moment, but not past the last call."""


def run(work: Pass, executor: Executor, should_yield: Callable[[], bool], should_stop: Callable[[], bool]) -> bool:
    """True if all that was pending is done. To yield is to finish the tasks under way, and start no more."""
    executor.begin(work.handler, work.pending())
    is_complete = True
    while (deliveries := executor.take(_COMMIT_SECONDS)) is not None:
        is_stopping = should_stop()
        work.store(deliveries, is_last=is_stopping)
        if is_stopping:
            raise Stopped
        if is_complete and should_yield():
            is_complete = not executor.start_no_more()
    work.store((), is_last=True)
    return is_complete


class Meter:
    """Progress in items, with the time left judged by their cost."""

    def __init__(self, total: int, total_cost: int, *, is_ocr: bool = False) -> None:
        self._total, self._total_cost, self._is_ocr = total, total_cost, is_ocr
        self._done = self._done_cost = 0
        self._started = time.monotonic()

    def count(self, cost: int) -> None:
        self._done += 1
        self._done_cost += cost

    def progress(self) -> Progress:
        left = max(0, self._total_cost - self._done_cost)
        seconds = (time.monotonic() - self._started) * left / self._done_cost if self._done else None
        return Progress(self._done, self._total, seconds, self._is_ocr)
