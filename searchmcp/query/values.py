"""What typed numbers, dates and ranges ask of the index."""

import math
from collections.abc import Sequence
from datetime import date, datetime, time
from functools import lru_cache
from typing import NamedTuple

from searchmcp.errors import QueryError
from searchmcp.model import FILENAME
from searchmcp.query.plan import Check, Dated, Fields, Run, Values, Words
from searchmcp.query.terms import Term
from searchmcp.query.tree import DateRange, Node, NumberRange, show
from searchmcp.text.tokens import Passage, Span, tokens
from searchmcp.text.values.calendars import GREGORIAN, as_number, calendars_of, to_gregorian
from searchmcp.text.values.figures import scaled
from searchmcp.text.values.lexicon import agreeing_units, is_currency
from searchmcp.text.values.model import DATE, LABEL, MULTIPLIER, NUMBER, Value, Wanted
from searchmcp.text.values.scan import values_in

# Tokens of a number that may lie in the next segment or the one before.
_REACH = 4
_YEARS = (range(1900, 2101), range(1350, 1451), range(2450, 2651))


class Variation(NamedTuple):
    """How a hint asks for a query's values in another way."""

    # A number or date that can be read in several ways must match in all.
    only_certain: bool = False
    # An amount must have no unit, where a currency was typed.
    without_currency: bool = False


AS_TYPED = Variation()


def in_range(node: NumberRange | DateRange, fields: Fields, variation: Variation) -> Values:
    if isinstance(node, DateRange):
        wanted = [Wanted(DATE, as_number(node.low), as_number(node.high))]
    else:
        low, high = node.low, node.high
        if node.is_strict:
            low, high = math.nextafter(low, math.inf), math.nextafter(high, -math.inf)
        wanted = [Wanted(NUMBER, low, high, _units(node.unit, variation))]
        # 2020 ~~ 2022 asks for years, those of dates among them.
        if not node.unit and any(years.start <= low and high < years.stop for years in _YEARS):
            wanted.append(Wanted(LABEL, low, high))
    return Values(show(node), tuple(wanted), fields, only_certain=variation.only_certain)


def of_number(terms: Sequence[Term], label: str, fields: Fields, is_alone: bool, variation: Variation) -> Values:
    """The number that the terms spell."""
    number = terms[0].number
    assert number
    typed = [term.literal or "" for term in terms]
    is_plain = len(typed) == 1 and typed[0].isdigit() and not number.unit
    units = _units(number.unit, variation)
    # A payment of 1,500 is -1,500 on a statement. In a phrase, a minus may be a dash.
    signs = (-1,) if number.value < 0 and is_alone else (1, -1)
    size = abs(number.value)
    wanted = [Wanted(NUMBER, value, value, units) for value in {sign * size for sign in signs}]
    if not number.unit and 1 in signs:
        wanted.append(Wanted(MULTIPLIER, size, size))
    if is_plain and 1 in signs:
        wanted.append(Wanted(LABEL, size, size))
    if number.mark and len(figure := [token for token in typed if token.isdigit()]) == 2:
        # 1.250 also finds the figure typed, where its document means the other thing by it.
        whole = int("".join(figure))
        if size in (whole, decimal := scaled(str(whole), -3)):
            other = decimal if size == whole else whole
            wanted += [Wanted(NUMBER, sign * other, sign * other, units, number.mark) for sign in signs]
    spellings = _spellings(typed, size)
    runs = tuple(Run(tuple((token,) for token in each), (_value_check(wanted),)) for each in spellings)
    # In a name, dots and hyphens part words more often than digits.
    name_runs = (Run(((typed[0],),)), *runs[1:]) if is_plain and 1 in signs else runs
    in_names = Words(label, name_runs, (FILENAME,)) if fields is None or FILENAME in fields else None
    return Values(label, tuple(wanted), fields, Words(label, runs, fields), in_names, variation.only_certain)


def _units(unit: str | None, variation: Variation) -> tuple[str, ...]:
    if variation.without_currency and is_currency(unit):
        return ("",)
    return agreeing_units(unit) if unit else ()


def _spellings(typed: list[str], size: float) -> list[tuple[str, ...]]:
    """The first tokens of a number: as typed, as plain digits, and in groups."""
    whole = int(size)
    return list(dict.fromkeys([tuple(typed), (str(whole),), tuple(tokens(f"{whole:,}"))]))


def _value_check(wanted: Sequence[Wanted]) -> Check:
    def check(passage: Passage, first: int, last: int) -> Span | None:
        for value in _values_of(passage.text):
            start = passage.first_token + value.position
            if start <= first < start + value.tokens and any(each.accepts(value) for each in wanted):
                return start, start + value.tokens - 1
        return None

    return Check(check, _REACH)


@lru_cache(maxsize=4)
def _values_of(text: str) -> list[Value]:
    return values_in(text)


def file_dates(field: str, node: Node) -> Dated:
    """`modified:`, `created:` or `date:` with a range of dates or years."""
    if isinstance(node, NumberRange) and 1 <= node.low <= node.high <= 9999:
        node = _years(int(node.low), int(node.high))
    if not isinstance(node, DateRange):
        raise QueryError(
            f"{field}: takes a day, a month or a year (2026-03-04, 2026-03, 2026), a range of them such as "
            "2024 ~~ 2026 or >2026-03-04, or daterange(2026-01-01 ~~ 2026-06-30)."
        )
    return Dated(field, _local_seconds(node.low, time.min), _local_seconds(node.high, time.max))


def _years(first: int, last: int) -> DateRange:
    calendar = calendars_of(first)[0]
    if calendar != GREGORIAN and calendar in calendars_of(last):
        start, following = (to_gregorian(calendar, str(year), 1, 1) for year in (first, last + 1))
        if start and following:
            return DateRange(start, date.fromordinal(following.toordinal() - 1))
    return DateRange(date(first, 1, 1), date(last, 12, 31))


def _local_seconds(day: date, moment: time) -> float:
    local = datetime.combine(day, moment)
    try:
        return local.timestamp()
    except (OverflowError, OSError, ValueError):
        # The system has no local time that far out.
        return (local - datetime(1970, 1, 1)).total_seconds()
