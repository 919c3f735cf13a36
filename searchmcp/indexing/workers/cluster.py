"""The executor that has pages read on a Dask cluster. Local workers draw them, and only the pictures are sent."""

import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from searchmcp.errors import ClusterError
from searchmcp.extract import ocr
from searchmcp.indexing.passes.read_page import Unavailable
from searchmcp.indexing.workers.executor import Delivery, Executor, HandlerFactory, Task

# Pages in flight for each of the cluster's threads: one being read, and one on its way.
_PAGES_PER_THREAD = 2
_CONNECT_SECONDS, _POLL_SECONDS, _RECOUNT_SECONDS = 20, 0.02, 2.0
# A cluster that has no worker for this long is given up.
_IDLE_SECONDS = 120


class ClusterExecutor:
    """A page that the cluster fails to return stays unread in the index, for a later job."""

    def __init__(self, address: str, local: Executor, languages: str) -> None:
        self._address = address
        self._local = local
        self._languages = languages
        self._is_drawing = False
        # Each page's task, by its future.
        self._in_flight: dict[Any, Any] = {}
        self._threads = 0
        self._counted = self._had_workers = time.monotonic()

    def capabilities(self, languages: str) -> str | None:
        """What the cluster's workers can read, which need not be what this machine can."""
        try:
            engines: str | None = self._client.submit(ocr.capabilities, languages, pure=False).result(_IDLE_SECONDS)
        except (TimeoutError, OSError, ImportError, RuntimeError) as error:
            raise self._failure(
                f"ran no task ({type(error).__name__}). Its workers need searchmcp installed"
            ) from error
        return engines

    def begin(self, factory: HandlerFactory, tasks: Iterator[Task]) -> None:
        self._local.begin(factory, tasks)
        self._is_drawing = True

    def take(self, seconds: float) -> list[Delivery] | None:
        deliveries: list[Delivery] = []
        deadline = time.monotonic() + seconds
        while (self._is_drawing or self._in_flight) and time.monotonic() < deadline:
            if self._is_drawing and len(self._in_flight) < self._room():
                deliveries += self._send_drawn()
            else:
                time.sleep(_POLL_SECONDS)
            deliveries += self._collect()
        if not deliveries:
            self._check_alive()
        return deliveries if deliveries or self._is_drawing or self._in_flight else None

    def start_no_more(self) -> bool:
        return self._local.start_no_more()

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close(timeout=1)

    @cached_property
    def _client(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise ClusterError("--cluster needs Dask. Install searchmcp with its extra, as '.[cluster]'.") from None
        try:
            # Dask's own configuration gives the certificates for a tls:// address.
            return Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise self._failure(f"could not be reached ({error})") from error

    def _send_drawn(self) -> Iterator[Delivery]:
        """Gives back the pages that could not be drawn."""
        drawn = self._local.take(_POLL_SECONDS)
        self._is_drawing = drawn is not None
        for task, result in drawn or ():
            if isinstance(result, bytes):
                self._check_alive()
                self._in_flight[self._client.submit(ocr.read_picture, result, self._languages, pure=False)] = task
            else:
                yield Delivery(task, result)

    def _collect(self) -> Iterator[Delivery]:
        for future in [future for future in self._in_flight if future.done()]:
            task = self._in_flight.pop(future)
            try:
                yield Delivery(task, future.result(_CONNECT_SECONDS))
            except Exception:
                # Its workers died one after another, or the scheduler has gone.
                yield Delivery(task, Unavailable(has_changed=False))

    def _room(self) -> int:
        now = time.monotonic()
        if not self._threads or now - self._counted > _RECOUNT_SECONDS:
            self._count_threads()
        return _PAGES_PER_THREAD * self._threads

    def _count_threads(self) -> None:
        self._counted = time.monotonic()
        try:
            self._threads = sum(self._client.nthreads().values())
        except Exception as error:
            raise self._failure("was lost") from error
        if self._threads:
            self._had_workers = self._counted

    def _check_alive(self) -> None:
        if self._client.status != "running":
            raise self._failure("was lost")
        self._room()
        if time.monotonic() - self._had_workers > _IDLE_SECONDS:
            raise self._failure("has no workers")

    def _failure(self, what: str) -> ClusterError:
        return ClusterError(f"the cluster at {self._address} {what}. The pages read so far are kept.")
