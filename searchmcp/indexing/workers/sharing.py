"""Lets a worker share one large document with workers of its own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from searchmcp.indexing.workers.executor import Channel, Crash

_STALL_SECONDS = 45


@contextmanager
def share(function: Callable[[Any], Any], arguments: Sequence[Any], workers: int) -> Iterator[Iterator[Any]]:
    """What `Source.share` promises. The workers inherit this one's environment, and end with it."""
    from searchmcp.indexing.workers.pool import ProcessPool
    from searchmcp.indexing.workers.process import WorkerConfig

    with closing(ProcessPool(workers, WorkerConfig(_STALL_SECONDS, {}))) as pool:
        results = pool.map(partial(_as_handler, function), arguments)
        yield (None if isinstance(result, Crash) else result for result in results)


def _as_handler(function: Callable[[Any], Any], channel: Channel) -> Callable[[Any], Any]:
    return function
