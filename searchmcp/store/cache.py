"""Facts about an index, such as its vocabulary, kept in bounded memory until the index changes."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable
from functools import wraps
from itertools import islice
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

T = TypeVar("T")
P = ParamSpec("P")

# Room for the vocabulary and the document lengths of a million files.
MAX_BYTES = 400_000_000
_ENTRY_BYTES = 300
_SAMPLE = 8


class Cache:
    """Drops the facts that were used longest ago. A fact must not be changed once it is here."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self.size = 0
        self.spent: dict[Hashable, float] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if entry := self._entries.get(key):
                self._entries.move_to_end(key)
                known: T = entry[0]
                return known
        # Outside the lock: it may be slow, and may ask for other facts.
        value = compute()
        self._put(key, value, _ENTRY_BYTES + _size_of(key) + _size_of(value))
        return value

    def _put(self, key: Hashable, value: object, size: int) -> None:
        with self._lock:
            if size > MAX_BYTES or key in self._entries:
                return
            self._entries[key] = value, size
            self.size += size
            while self.size > MAX_BYTES:
                _, (_, freed) = self._entries.popitem(last=False)
                self.size -= freed


class _HasCache(Protocol):
    cache: Cache


S = TypeVar("S", bound=_HasCache)


def fact(function: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[S, P], T]:
    """Keep the results of a function of a snapshot and hashable arguments."""

    @wraps(function)
    def cached(snapshot: S, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        key = (cached, *arguments, *keywords.items())
        return snapshot.cache.get(key, lambda: function(snapshot, *arguments, **keywords))

    return cached


def is_known(function: Callable[..., object], snapshot: _HasCache, *arguments: Hashable) -> bool:
    """Whether that call of a `fact` would cost nothing."""
    return (function, *arguments) in snapshot.cache


def is_worth_reading_whole(snapshot: _HasCache, whole: Hashable, share: float) -> bool:
    """Note a lookup that costs that `share` of reading a `whole`. True once the lookups have cost as much as that.

    So a command that asks one thing never reads it all, and a server soon has it at hand.
    """
    spent = snapshot.cache.spent
    spent[whole] = spent.get(whole, 0.0) + share
    return spent[whole] >= 1


def _size_of(value: object) -> int:
    """An estimate in bytes: a collection's first few items stand for the rest."""
    size = sys.getsizeof(value)
    if not isinstance(value, tuple | list | set | frozenset | dict) or not value:
        return size
    items: Collection[object] = value.items() if isinstance(value, dict) else value
    sample = [_size_of(item) for item in islice(items, _SAMPLE)]
    return size + sum(sample) * len(items) // len(sample)
