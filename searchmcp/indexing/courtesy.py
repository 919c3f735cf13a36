"""Lets a scan or a job that runs behind the replies stand back for them.

Both need the interpreter's lock many thousand times a second, and a search beside a scan takes three
times as long.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

# Under calls that never stop, a scan still gets 5% of the time, and a job far more.
_ITEMS_AT_ONCE, _LONGEST_WAIT = 500, 0.04
# A client's next call often follows at once.
_QUIET_SECONDS = 0.005


class Courtesy:
    def __init__(self) -> None:
        self._calls: set[object] = set()
        self._last_call = float("-inf")
        # Spent standing back, in all.
        self.seconds = 0.0

    @contextmanager
    def call(self) -> Iterator[None]:
        self._calls.add(token := object())
        try:
            yield
        finally:
            self._last_call = time.monotonic()
            self._calls.remove(token)

    def between_calls(self, items: Iterable[T]) -> Iterator[T]:
        for number, item in enumerate(items):
            if not number % _ITEMS_AT_ONCE:
                self._stand_back()
            yield item

    def _stand_back(self) -> None:
        started = now = time.monotonic()
        while (self._calls or now - self._last_call < _QUIET_SECONDS) and now - started < _LONGEST_WAIT:
            time.sleep(_QUIET_SECONDS)
            now = time.monotonic()
        self.seconds += now - started
