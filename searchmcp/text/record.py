"""The result of analysing a part. It stands apart from the analysis, which most commands need not load."""

import marshal
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

# Raise this when the same text would be analysed differently: stored parts are then analysed again.
VERSION = 1


class Analysis(NamedTuple):
    """One part's rows, in the shapes that schema/002_values.sql describes."""

    capitals: bytes
    spellings: str | None
    row_starts: bytes
    # In order, in marshalled lists. As tuples, those of a large sheet would take hundreds of megabytes.
    values: list[bytes]
    value_count: int

    def each_value(self) -> Iterator[tuple[Any, ...]]:
        return chain.from_iterable(map(marshal.loads, self.values))
