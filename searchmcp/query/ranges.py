"""Amounts, dates and ranges of them in typed text, read by the recogniser that reads documents."""

import calendar
import math
import re
from datetime import date, timedelta
from typing import NamedTuple

from searchmcp.errors import QueryError
from searchmcp.query.tree import DateRange, NumberRange
from searchmcp.text.fold import fold
from searchmcp.text.tokens import count_tokens
from searchmcp.text.values import lexicon
from searchmcp.text.values.calendars import GREGORIAN, calendars_of
from searchmcp.text.values.conventions import TypedConventions
from searchmcp.text.values.model import DATE, NUMBER, Value
from searchmcp.text.values.scan import values_in

_END = r"(?=[\s()\"”»]|$)"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_DATE_RANGE = re.compile(rf"(?i:daterange)\s*\(([^()]*)\)?|({_DATE}\s*~~\s*{_DATE}){_END}")
_DATE_COMPARISON = re.compile(rf"([<>]=?)\s*({_DATE}){_END}")
_PERIOD = rf"{_DATE}|\d{{4}}(?:-\d\d)?"
_PERIODS = re.compile(rf"(?:([<>]=?)\s*)?({_PERIOD})(?:\s*~~\s*({_PERIOD}))?{_END}")
_COMPARISON = re.compile(r"([<>]=?|[≤≥])\s*")
# Where an amount may begin: a figure, perhaps after a minus and a currency's sign or code.
_AMOUNT_START = re.compile(rf"[-−]?(?:(?:[A-Za-z]{{0,3}}[%{lexicon.SIGNS}＄￥]|[A-Z]{{3}}|Rs\.?|Rp)\s?)?[-−]?\.?\d")
_LOWER_LIMIT = re.compile(r"([^~()\"]{1,60}?)\s*~~(?!~)\s*")
_WORD = re.compile(r"\s*[^\s()\"“”«»]+")
# Too long for a number in a document, but a natural way to type "no limit".
_BEYOND_ALL = re.compile(r"-?[0-9]{16,60}")
_MAX_WORDS = 6
_DATES_EXAMPLE = "Write daterange(2026-01-01 ~~ 2026-06-30)."


class TypedRange(NamedTuple):
    node: NumberRange | DateRange
    end: int
    # The word after both limits, as in 30 days ~~ 60 days.
    counted: str = ""


def typed_numbers(text: str, context: str | None = None) -> list[Value]:
    """The numbers in typed text, with one reading each: the longest, and of those the one that is not negative."""
    if not any(map(str.isdigit, text)):
        return []
    found = [value for value in values_in(text, 0, TypedConventions(context or text)) if value.kind == NUMBER]
    numbers: list[Value] = []
    for value in sorted(found, key=lambda value: (value.position, -value.tokens, -value.value)):
        if not numbers or value.position >= numbers[-1].position + numbers[-1].tokens:
            numbers.append(value)
    return numbers


def range_at(query: str, start: int) -> TypedRange | None:
    if found := _DATE_RANGE.match(query, start):
        return TypedRange(_date_range((found[1] or found[2] or "").split("~~", 1)), found.end())
    if found := _DATE_COMPARISON.match(query, start):
        return TypedRange(_compared(found[1], _date_range([found[2]])), found.end())
    if found := _COMPARISON.match(query, start):
        return _open_range(found[1], query, found.end())
    lower = _LOWER_LIMIT.match(query, start) if _AMOUNT_START.match(query, start) else None
    return _closed_range(lower[1], query, lower.end()) if lower else None


def amount_at(query: str, start: int) -> int | None:
    """The end of an amount that is typed as several words, such as 1.5 million or 250.000 €."""
    found = _longest_amount(query, start) if query[start] not in "-−" else None
    if not found or len(query[start : found[1]].split()) == 1 or found[0].unit in lexicon.MEASURES:
        return None
    # In 2019 USD 500, the code is the next figure's.
    if typed_numbers(query[start : found[1] + 20])[0].tokens < found[0].tokens:
        return None
    # 1 250 may be two numbers, which 1 250 € and 250 000 are not.
    return found[1] if found[0].readings == 1 or found[0].unit else None


def period_at(query: str, start: int) -> tuple[DateRange | NumberRange, int] | None:
    """After a field such as `modified:`, a year, a month or a day, or a range of them."""
    found = _PERIODS.match(query, start)
    if not found:
        return None
    limits = [limit for limit in found.groups()[1:] if limit]
    if not found[1] and len(limits) == 2 and all(limit.isdecimal() for limit in limits):
        return NumberRange(min(map(int, limits)), max(map(int, limits))), found.end()
    period = _date_range(limits)
    return _compared(found[1], period) if found[1] else period, found.end()


def typed_date(typed: str) -> DateRange | None:
    """The day, if the text is a date and no more."""
    for value in values_in(typed, 0, TypedConventions(typed)) if re.search(r"\d{4}", typed) else ():
        if value.kind == DATE and value.tokens == count_tokens(typed):
            return DateRange(_day(typed), _day(typed))
    return None


def _longest_amount(query: str, start: int, context: str | None = None) -> tuple[Value, int] | None:
    if not _AMOUNT_START.match(query, start):
        return None
    ends = [start]
    while len(ends) <= _MAX_WORDS and (word := _WORD.match(query, ends[-1])):
        ends.append(word.end())
    for end in reversed(ends[1:]):
        typed = query[start:end]
        number = _whole_amount(typed, context)
        # A last word with no token must be a unit's sign, and not an operator such as & or ~~.
        last = typed.split()[-1]
        if number and (count_tokens(last) or (number.unit and number != _whole_amount(typed[: -len(last)], context))):
            return number, end
    return None


def _whole_amount(typed: str, context: str | None) -> Value | None:
    if _BEYOND_ALL.fullmatch(typed):
        return Value(NUMBER, float(typed), 0)
    numbers = typed_numbers(typed, context)
    return numbers[0] if numbers and numbers[0].tokens == count_tokens(typed) else None


def _open_range(sign: str, query: str, start: int) -> TypedRange | None:
    found = _longest_amount(query, start)
    if not found or query[found[1] - 1] in "<>":
        return None
    limit, end = found
    low, high = (limit.value, math.inf) if sign[0] in ">≥" else (-math.inf, limit.value)
    return TypedRange(NumberRange(low, high, limit.unit, is_strict=sign in ("<", ">")), end)


def _closed_range(lower: str, query: str, start: int) -> TypedRange | None:
    # Zeros put first make a code of a figure in a document, but a limit can only be a number.
    start += len(re.findall(r"\A0+(?=\d)|\A", query[start:])[0])
    lower = re.sub(r"\A0+(?=\d)", "", lower)
    context = f"{lower} {query[start : start + 20]}"
    upper = _longest_amount(query, start, context)
    if not upper:
        return None
    high, end = upper
    low, counted = _whole_amount(lower, context), ""
    if not low and len(words := lower.rsplit(None, 1)) == 2 and (following := _WORD.match(query, end)):
        counted, end = following[0].strip(), following.end()
        is_same_word = counted.lower().startswith(words[1].lower())
        low = _whole_amount(words[0], context) if is_same_word else None
    if not low:
        return None
    if low.unit and high.unit and high.unit not in lexicon.agreeing_units(low.unit):
        raise QueryError("both ends of a range must have the same unit, as in 5% ~~ 10% or $1,000 ~~ $2,000.")
    limits = sorted((low.value, high.value))
    return TypedRange(NumberRange(limits[0], limits[1], low.unit or high.unit), end, counted)


def _compared(sign: str, period: DateRange) -> DateRange:
    step = timedelta(days=1 if len(sign) == 1 else 0)
    if sign[0] == ">":
        return DateRange((period.high if step else period.low) + step * (period.high < date.max), date.max)
    return DateRange(date.min, (period.low if step else period.high) - step * (period.low > date.min))


def _date_range(limits: list[str]) -> DateRange:
    years = [int(year) for limit in limits for year in re.findall(r"(?<!\d)\d{4}(?!\d)", fold(limit))]
    # In daterange(1400-01-01 ~~ 2026-06-30), the first year only means "long ago".
    is_gregorian = any(calendars_of(year) == (GREGORIAN,) for year in years)
    periods = [_period(limit.strip(), is_gregorian) for limit in limits]
    return DateRange(min(period.low for period in periods), max(period.high for period in periods))


def _period(typed: str, is_gregorian: bool) -> DateRange:
    """The days that a typed year, month or day covers."""
    iso = re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", fold(typed))
    try:
        if iso and is_gregorian and not (iso[3] and 2400 <= int(iso[1]) < 2700 and iso[1][2:] not in ("00", "99")):
            year, month = int(iso[1]), int(iso[2] or 12)
            last = date(year, month, int(iso[3] or calendar.monthrange(year, month)[1]))
            return DateRange(last if iso[3] else date(year, int(iso[2] or 1), 1), last)
        if iso and not iso[3]:
            year, month = int(iso[1]), int(iso[2] or 12)
            following = f"{year + month // 12}-{month % 12 + 1}-1"
            return DateRange(_day(f"{year}-{iso[2] or 1}-1"), _day(following) - timedelta(days=1))
        day = _day(typed)
    except ValueError:
        raise QueryError(f"'{typed}' is not a date. {_DATES_EXAMPLE}") from None
    return DateRange(day, day)


def _day(typed: str) -> date:
    found = [int(value.value) for value in values_in(typed, 0, TypedConventions(typed)) if value.kind == DATE]
    if not found:
        raise ValueError(typed)
    return date(found[0] // 10_000, found[0] // 100 % 100, found[0] % 100)
