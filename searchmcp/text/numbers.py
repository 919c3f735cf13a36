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
_MINUS = re.compile(r"(?:^|[\s(=:,;])-[$|]?\Z")
_EXPONENT = re.compile(r"e[+-]?\d{1,3}(?![0-9a-z])")
# As in France, Russia and the Nordic countries.
_SPACED = re.compile(r"(?<!\d[.,'])([1-9]\d{0,2}(?: \d{3})+)(?:[.,](\d+))?(?![0-9a-z])")
_LONGEST_RUN = 400


class Number(NamedTuple):
    value: float
    end: int


def parse_number(written: str) -> float | None:
    for spelling, decimal_mark in _SPELLINGS:
        if spelling.fullmatch(written):
            return float(written.translate(_NOT_DIGITS[decimal_mark]))
    return None


def numbers_at(folded: str, start: int) -> list[Number]:
    """The ways to read a number that begins at `start`. The 250 in 1,250.00 begins none, and 1 250 has two."""
    found = [number] if (number := _unspaced_at(folded, start)) else []
    if spaced := _SPACED.match(folded, start):
        found.insert(0, Number(float(f"{spaced[1].replace(' ', '')}.{spaced[2] or 0}"), spaced.end()))
    is_negative = _MINUS.search(folded, max(0, start - 3), start)
    return [Number(-value, end) for value, end in found] if is_negative else found


def _unspaced_at(folded: str, start: int) -> Number | None:
    before = folded[max(0, start - _LONGEST_RUN) : start]
    run = _RUN.match(folded, start)
    if before[-1:] in (".", ",", "'") and before[-2:-1].isdigit():
        run_start = start - len(before) + len(before.rstrip("0123456789.,'"))
        run = next((found for found in _RUN.finditer(folded, run_start) if found.end() > start), None)
    if run is None:
        return None
    for offset, value, end in _numbers_in(run):
        if offset == start:
            exponent = _EXPONENT.match(folded, end) if value < 10 else None
            return Number(float(f"{value:.15f}{exponent[0]}"), exponent.end()) if exponent else Number(value, end)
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
