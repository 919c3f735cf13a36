"""Numbers as people write them, read from folded text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_RUN = re.compile(r"\d+(?:[.,']\d+)*")
# Each spelling with its decimal mark. A lone "1.250" is a decimal, and "1,250" is a thousand and more.
_SPELLINGS = (
    (re.compile(r"\d+(?:\.\d+)?|[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:'\d{3})+)(?:\.\d+)?"), "."),
    (re.compile(r"\d+,\d\d?|0,\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"), ","),
)
_NOT_DIGITS = {".": str.maketrans("", "", ",'"), ",": str.maketrans(",", ".", ".")}
_MINUS = re.compile(r"(?:^|[\s(=:,;])-[$|]?$")
_LONGEST_RUN = 400


class Number(NamedTuple):
    value: float
    end: int


def parse_number(written: str) -> float | None:
    for spelling, decimal_mark in _SPELLINGS:
        if spelling.fullmatch(written):
            return float(written.translate(_NOT_DIGITS[decimal_mark]))
    return None


def number_at(folded: str, start: int) -> Number | None:
    """The number that begins at `start`, if one does: the 250 in 1,250.00 begins none."""
    before = folded[max(0, start - _LONGEST_RUN) : start]
    run = _RUN.match(folded, start)
    if before[-1:] in (".", ",", "'") and before[-2:-1].isdigit():
        run_start = start - len(before) + len(before.rstrip("0123456789.,'"))
        run = next((found for found in _RUN.finditer(folded, run_start) if found.end() > start), None)
    if run is None:
        return None
    for offset, value, end in _numbers_in(run):
        if offset == start:
            negative = before[-1:] in ("-", "$", "|") and _MINUS.search(before, max(0, len(before) - 3))
            return Number(-value if negative else value, end)
    return None


def _numbers_in(run: re.Match[str]) -> Iterator[tuple[int, float, int]]:
    """The run as one number or, failing that, as a list such as 5,120,7."""
    offset = run.start()
    whole = parse_number(run[0])
    if whole is not None:
        yield offset, whole, run.end()
        return
    for item in run[0].split(","):
        value = parse_number(item)
        if value is not None:
            yield offset, value, offset + len(item)
        offset += len(item) + 1


def may_begin_number(digits: str, low: float, high: float) -> bool:
    """Whether a number whose first token is `digits` can lie in the range, with either sign."""
    largest = max(abs(low), abs(high))
    smallest = 0 if low <= 0 <= high else min(abs(low), abs(high))
    value = float(digits)
    if value <= largest and value + 1 > smallest:
        return True
    if len(digits) > 3 or digits[0] == "0":
        return False
    # Groups of three digits follow, or of two and then three as in India.
    scales = (10**zeros for zeros in (3, *range(5, 25)))
    return any(value * scale <= largest and (value + 1) * scale > smallest for scale in scales)
