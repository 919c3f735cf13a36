"""The one owner of an open index's background work: its job, who waits for that, and when the folders are checked.

    no job --order--> READING --> FINISHING --no order left--> ENDED
                       ^   |          |
                       |   v          +--new order, or a file changed under it--> READING
                    LOCKED_OUT

An error, `stop`, or the last waiter cancelling ends the job from any phase, at its last commit. All of this
state is guarded by one condition, which is signalled at each change.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from searchmcp.errors import SearchMcpError, cause_of
from searchmcp.extract.failures import log_fault
from searchmcp.index.freshness import WAIT_SECONDS, Check, Checker
from searchmcp.index.job import Job, Order, Phase
from searchmcp.settings import Settings
from searchmcp.store.connection import translating_errors
from searchmcp.store.lock import writer_lock
from searchmcp.store.snapshot import ConnectionPool
from searchmcp.store.transactions import Superseded

if TYPE_CHECKING:
    from searchmcp.indexing.indexer import Indexer

# A file that changes each time that it is read is kept as it was on the last of these tries.
_TRIES = 3
_LOCK_POLL_SECONDS, _PROGRESS_SECONDS = 0.05, 0.25
# A job stands back for searches, which take three times as long beside it, but only for this long at a time.
_PAUSE_SECONDS = 0.04


class Coordinator:
    def __init__(self, connections: ConnectionPool, settings: Settings) -> None:
        self._index_file = connections.path
        self._settings = settings
        self._checker = Checker(connections, settings)
        self._changed = threading.Condition()
        self.job: Job | None = None
        self.check: Check | None = None
        self._replies = 0

    # Callers

    def order(self, order: Order) -> Job:
        with self._changed:
            job = self.job
            if job is None or not job.is_active or job.stop.is_set():
                job = self.job = Job()
                threading.Thread(target=self._work, args=(job,), name="index job", daemon=True).start()
            job.orders.append(order)
            return job

    def wait(self, job: Job, seconds: float, cancelled: threading.Event | None, on_tick: Callable[[], None]) -> None:
        """Until the job ends or the time is up. Cancelling stops the job only if no one else waits for it."""
        deadline = time.monotonic() + seconds
        with self._changed:
            job.waiters += 1
        try:
            while not self._until(lambda: not job.is_active, min(_PROGRESS_SECONDS, deadline - time.monotonic())):
                if time.monotonic() >= deadline or (cancelled and cancelled.is_set()):
                    break
                on_tick()
        finally:
            with self._changed:
                job.waiters -= 1
                if cancelled and cancelled.is_set() and not job.waiters:
                    job.stop.set()

    @contextmanager
    def replying(self, *, may_write: bool) -> Iterator[Check]:
        """Check the folders if that is due, and wait a little for the check and for what it finds to be read."""
        deadline = time.monotonic() + WAIT_SECONDS
        with self._changed:
            if self.check is None or self.check.is_due():
                self.check = Check()
                threading.Thread(target=self._run_check, args=(self.check,), name="check", daemon=True).start()
            check = self.check
            check.may_write |= may_write
            self._act_on(check)
            self._changed.wait_for(lambda: check.is_done, deadline - time.monotonic())
            self._changed.wait_for(check.is_settled, min(deadline, check.started + WAIT_SECONDS) - time.monotonic())
            self._replies += 1
        try:
            yield check
        finally:
            with self._changed:
                self._replies -= 1
                self._changed.notify_all()

    def forget_check(self) -> None:
        with self._changed:
            self.check = None

    def wind_down(self) -> None:
        """Wait for the check and the tasks under way, and start no more. Nothing that was begun is lost."""
        self._until(lambda: self.check is None or self.check.is_done, None)
        if job := self.job:
            job.is_winding_down = True
            self._until(lambda: job.phase in (Phase.ENDED, Phase.LOCKED_OUT), None)

    def stop(self, wait_seconds: float) -> None:
        with self._changed:
            # A check that is under way must not start another job.
            self.check, job = None, self.job
        if job:
            job.stop.set()
            self._until(lambda: not job.is_active, wait_seconds)

    def _until(self, condition: Callable[[], bool], seconds: float | None) -> bool:
        with self._changed:
            return self._changed.wait_for(condition, seconds)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._changed:
            yield
            self._changed.notify_all()

    # The check's thread. A drive that has stopped answering holds up that thread, and no reply.

    def _run_check(self, check: Check) -> None:
        try:
            check.order = self._checker.run(check, has_job=bool(self.job and self.job.is_active))
        except Exception as error:
            check.error = _as_reported(error)
        with self._changing():
            check.is_done = True
            self._act_on(check)

    def _act_on(self, check: Check) -> None:
        if check.is_done and check.order and check.may_write and not check.job and check is self.check:
            # Behind a long job, the changes will not be read in time for this reply.
            check.is_worth_waiting = not (self.job and self.job.phase is Phase.READING and self.job.has_surveyed)
            check.job = self.order(check.order)

    # The job's thread

    def _work(self, job: Job) -> None:
        try:
            tries = 1
            while (orders := self._next_orders(job)) is not None:
                left = self._attempt(job, orders, is_last_try=tries >= _TRIES)
                tries = tries + 1 if left and job.phase is not Phase.LOCKED_OUT else 1
                with self._changed:
                    job.orders[:0] = left
        except Exception as error:
            with self._changing():
                job.error = None if job.stop.is_set() else _as_reported(error)
                job.phase = Phase.ENDED

    def _next_orders(self, job: Job) -> list[Order] | None:
        with self._changing():
            orders, job.orders = job.orders, []
            if orders and not job.stop.is_set() and not job.is_out_of_time():
                return orders
            job.phase = Phase.ENDED
            return None

    def _attempt(self, job: Job, orders: list[Order], *, is_last_try: bool) -> list[Order]:
        """Returns the orders that are still to be carried out."""
        # Imported here so that a search from the terminal does not load the means to index.
        from searchmcp.indexing.indexer import Controls, Indexer

        with writer_lock(self._index_file) as is_taken, translating_errors(self._index_file):
            with self._changing():
                job.phase = Phase.READING if is_taken else Phase.LOCKED_OUT
            if not is_taken:
                job.stop.wait(_LOCK_POLL_SECONDS)
                return orders
            controls = Controls(job.stop, self._pause, job.tally)
            try:
                with closing(Indexer(self._index_file, self._settings, controls)) as indexer:
                    return self._round(job, orders, indexer, is_last_try)
            except Superseded:
                return [order for order in orders if not order.is_read] or [Order(None)]

    def _round(self, job: Job, orders: list[Order], indexer: "Indexer", is_last_try: bool) -> list[Order]:
        indexer.erase()
        if under := {order.under for order in orders if order.under is not None}:
            made = orders[0].survey if len(orders) == 1 else None
            indexer.discover(under, made, was_asked=any(order.was_asked for order in orders))
            job.has_surveyed = True
        for order in orders:
            order.is_recorded, order.survey = True, None
        job.began_reading = min(job.began_reading, time.monotonic())
        if under and not indexer.extract(job.is_out_of_time, is_last_try=is_last_try):
            return orders
        if indexer.saw_change and not is_last_try:
            return orders
        if not indexer.analyse(job.has_other_work):
            for order in orders:
                order.under = None
            return orders
        # The passes may have come upon secrets.
        indexer.erase()
        with self._changing():
            job.phase = Phase.FINISHING
            for order in orders:
                order.is_read = True
        if not job.has_other_work() and (not job.has_surveyed or indexer.read_scans(job.has_other_work)):
            indexer.erase()
            indexer.tidy()
        return [Order("")] if indexer.saw_change and not is_last_try else []

    def _pause(self) -> None:
        self._until(lambda: not self._replies, _PAUSE_SECONDS)


def _as_reported(error: Exception) -> SearchMcpError:
    if isinstance(error, SearchMcpError):
        return error
    if isinstance(error, OSError):
        return SearchMcpError(f"{cause_of(error)}.")
    log_fault(error)
    return SearchMcpError(f"searchmcp failed ({type(error).__name__}). Its log has the details.")
