"""What the index records of a part beyond its words: values, capitals and table rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from searchmcp.model import Segment

# Raise this when the same text would be analysed differently: stored parts are then analysed again.
VERSION = 1


class Analysis(NamedTuple):
    """One part's rows, in the shapes that schema/002_values.sql describes."""

    capitals: bytes
    spellings: str | None
    row_starts: bytes
    # Most numbers are one token of digits with no unit. These are 64-bit pairs of a value and a position.
    integers: bytes
    # The rest: kind, value, position, tokens, unit, mark, is_doubtful, lower_reading.
    values: list[tuple[Any, ...]]


def analyse(segments: Sequence[Segment]) -> Analysis:
    """`segments` are all those of one part, field by field and in order."""
    return Analysis(b"", None, b"", b"", [])
