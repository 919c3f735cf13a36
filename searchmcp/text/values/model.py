"""A number or date in a text, and what a query asks of one."""

from typing import NamedTuple

# Kinds of value, as `text_values` stores them. A date's value is a number such as 20260304.
NUMBER, DATE = 0, 1
# Digits that name rather than count: the year of a date, the 4471 of PO-4471. Typed as they are, they are
# found, but a range of amounts passes over them.
LABEL = 2
# The 1.5 of "1.5 million". It is found when typed with no unit, and ranges pass over it too.
MULTIPLIER = 3


class Reading(NamedTuple):
    """One way to read the characters from `start` to `end`."""

    kind: int
    value: float
    start: int
    end: int
    unit: str | None = None
    # The mark in a figure such as 1,250, which some read as grouping digits and others as decimal.
    mark: str | None = None
    # How many ways to read it the document leaves open.
    readings: int = 1


class Value(NamedTuple):
    """A reading, placed by tokens."""

    kind: int
    value: float
    position: int
    tokens: int = 1
    unit: str | None = None
    mark: str | None = None
    readings: int = 1


class Wanted(NamedTuple):
    """Values of one kind from `low` to `high`."""

    kind: int
    low: float
    high: float
    # Any unit will do if there are none. "" stands for a figure without one.
    units: tuple[str, ...] = ()
    # Only figures written with this mark.
    mark: str | None = None

    def accepts(self, found: Value) -> bool:
        return (
            found.kind == self.kind
            and self.low <= found.value <= self.high
            and (not self.units or (found.unit or "") in self.units)
            and self.mark in (None, found.mark)
        )
