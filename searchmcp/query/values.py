"""Ranges of numbers and dates: the tokens that could start one, and the check that reads it."""

import re
from datetime import date, datetime, time, timedelta
from string import digits

from searchmcp.errors import QueryError
from searchmcp.query.expand import within_limit
from searchmcp.query.lexer import parse_date
from searchmcp.query.plan import Check, Dated, Run, Vocabulary
from searchmcp.query.tree import DateRange, Node, NumberRange, plain_word, show
from searchmcp.text.dates import BUDDHIST_ERA, date_with_year_at, full_year, months
from searchmcp.text.numbers import may_begin_number, numbers_at
from searchmcp.text.tokens import Passage, Span, count_folded

_LONGEST_NUMBER = 30
_BEFORE_EXPONENT = re.compile("[0-9]+e[0-9]{0,3}")
# Tokens of a number or a date that may lie in the next segment or the one before.
_REACH = 8


def number_runs(wanted: NumberRange, vocabulary: Vocabulary) -> tuple[Run, ...]:
    def check(passage: Passage, first: int, last: int) -> Span | None:
        start, end = passage.folded_span(first, first)
        for number in numbers_at(passage.folded, start):
            if wanted.low <= number.value <= wanted.high:
                return first, first + count_folded(passage.folded[end : number.end])
        return None

    tokens = [token for digit in digits for token in vocabulary.starting_with(digit) if len(token) <= _LONGEST_NUMBER]
    firsts = [t for t in tokens if t.isascii() and t.isdigit() and may_begin_number(t, wanted.low, wanted.high)]
    # 1.25E+3 has the tokens 1, 25e and 3.
    scaled = within_limit(list(filter(_BEFORE_EXPONENT.fullmatch, tokens)), show(wanted))
    firsts += [token for token in scaled if token[1] == "e"]
    checks = (Check(check, _REACH),)
    return Run((within_limit(firsts, show(wanted)),), checks, is_value=True), Run((tuple(digits), scaled), checks)


def date_runs(wanted: DateRange) -> tuple[Run, ...]:
    def check(passage: Passage, first: int, last: int) -> Span | None:
        start, end = passage.folded_span(last, last)
        found = date_with_year_at(passage.folded, start, end)
        if found is None or not wanted.low <= found.value <= wanted.high:
            return None
        before, after = passage.folded[found.start : start], passage.folded[end : found.end]
        return last - count_folded(before), last + count_folded(after)

    years = range(wanted.low.year, wanted.high.year + 1)
    written = {f"{year + era:04}" for year in years for era in (0, BUDDHIST_ERA)}
    long_years = tuple(sorted(year for year in written if len(year) == 4 and full_year(year) in years))
    short_years = tuple(year for year in map("{:02}".format, range(100)) if full_year(year) in years)
    # Two digits alone are too common to look at each time: ask for a day and a month before them.
    checks = (Check(check, _REACH),)
    return Run((long_years,), checks, is_value=True), Run((*[_days_and_months(wanted)] * 2, short_years), checks)


def _days_and_months(wanted: DateRange) -> tuple[str, ...]:
    days = [wanted.low + timedelta(n) for n in range(min((wanted.high - wanted.low).days, 366) + 1)]
    in_months = {day.month for day in days}
    numbers = in_months | {day.day for day in days}
    names = {name for name, month in months().items() if month in in_months and len(name) == 3}
    return tuple(sorted({*map(str, numbers), *map("{:02}".format, numbers), *filter(str.isascii, names)}))


def file_dates(field: str, node: Node) -> Dated:
    """`modified:` or `created:` with a range of dates or years, or with one date or year."""
    if word := plain_word(node):
        is_year = word.typed.isdecimal() and len(word.typed) == 4
        node = NumberRange(*[int(word.typed)] * 2) if is_year else DateRange(*[parse_date(word.typed)] * 2)
    if isinstance(node, NumberRange) and 1 <= node.low <= node.high <= 9999:
        node = DateRange(date(int(node.low), 1, 1), date(int(node.high), 12, 31))
    if not isinstance(node, DateRange):
        raise QueryError(f"{field}: takes daterange(2026-01-01 ~~ 2026-06-30), or years such as 2024 ~~ 2026.")
    return Dated(field, _local_seconds(node.low, time.min), _local_seconds(node.high, time.max))


def _local_seconds(day: date, moment: time) -> float:
    local = datetime.combine(day, moment)
    try:
        return local.timestamp()
    except (OverflowError, OSError, ValueError):
        # The system has no local time that far out.
        return (local - datetime(1970, 1, 1)).total_seconds()
