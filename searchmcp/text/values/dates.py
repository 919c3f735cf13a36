"""Dates as people write them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from searchmcp.text.values import lexicon
from searchmcp.text.values.calendars import (
    BUDDHIST,
    GREGORIAN,
    ISLAMIC,
    PERSIAN,
    as_number,
    calendars_of,
    to_gregorian,
)
from searchmcp.text.values.conventions import Conventions
from searchmcp.text.values.lexicon import LETTER, Month
from searchmcp.text.values.model import DATE, LABEL, Reading

_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
DAY_WORDS = {word: day for day, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
_TENS = {"twenty": 20, "thirty": 30}
_DAY_IN_WORDS = rf"(?:(?P<tens>twenty|thirty)[\s-]?)?(?P<day>{'|'.join(DAY_WORDS)})"
JOINERS = "to|and|through|bis|und|au|et|al|y"
# Words that may follow a day, other than its month.
WORDS_AFTER_DAY = frozenset({"day", "d", "من", "年", "년"})

_SUFFIX = r"(?: ?(?:st|nd|rd|th|er|o)(?![a-z]))?"
_BLANK = r"[ \n\r\x1f_]"
_NUMERIC = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})(?!\d)")
# A fourth figure makes an address or a code of them, unless it begins another date.
_FOURTH_FIGURE = re.compile(r"([-/.])\d++(?![-/.]\d++[-/.]\d)")
_NO_DAY = re.compile(r"\d+(?:[:%)]|,\d{3}(?!\d)|\.\d+[^\d.]|\.\d\.\d(?!\d))")
_EAST_ASIAN = re.compile(r"(\d{1,4}) +[年년] +(\d\d?) +[月월] +(\d\d?)(?!\d)")
_DAY_FIRST = re.compile(rf"(\d\d?){_SUFFIX}([^\d\t]{{2,50}})(\d{{4}}|\d\d)(?!\d|[:.,]\d\d?(?!\d)| ?%)")
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:\. | թ\. |-)({LETTER}{{3,12}})(?:\.? |-)(\d\d?)(?!\d)")
_MONTH_BEFORE = re.compile(rf"(?<!{LETTER})({LETTER}{{3,12}})[.,]?(?:{_BLANK}*|[-/])(?:the\s+)?\Z")
_YEAR_AFTER = re.compile(rf"(\d\d?){_SUFFIX}(?:(?:{_BLANK}|[,./-]){{1,12}}(\d{{4}})|(?:-|,? ')(\d\d))(?!\d)")
# What makes a day, or a day and its month, the first of two dates that share the rest.
_JOINED = re.compile(
    rf"(\d\d?){_SUFFIX}(?:\.(\d\d?))?\.?( ?{LETTER}{{3,12}}\.?)??(?:( ?- ?)|\s(?:{JOINERS}|&)\s)"
    rf"(?:{LETTER}{{3,12}}\.? )?(?=\d)"
)
_DAY_IN_WORDS_BEFORE = re.compile(
    rf"(?<![a-z])(?:{_DAY_IN_WORDS}\s+(?:day\s+)?(?:of\s+)?(?P<month>[a-z]+)|"
    rf"(?P<earlier>[a-z]+)\s+(?:the\s+)?{_DAY_IN_WORDS.replace('P<', 'P<later_')})[\s,.]+\Z"
)
_ERA_AFTER = re.compile(r" ?(?:(?P<persian>(?:ه[. ]*ش|(?:هجری )?شمسی))|ه[. ]*ق|هجری|قمری|ه|ah)(?![a-z\u0600-\u06ff])")
_AROUND_MONTH = re.compile(
    r"(?:(?:day |of |de |d |من |شهر )*)(.+?)(?: (?:de|del|of|in the year|ماه|سال|سنه|عام|ปี|พ ศ|ค ศ))*"
)
# Japan counts years by reign, and Taiwan from the founding of the republic.
_ERAS = {"昭和": 1925, "平成": 1988, "令和": 2018, "民國": 1911, "民国": 1911}
_LOOK_BACK = 48


class _Written(NamedTuple):
    """A date whose calendar may still be open."""

    year: str
    # Each a month and a day.
    options: Sequence[tuple[int, int]]
    start: int
    end: int
    # Where its year stands, and its day if the month is a word: these are also found as they are typed.
    labels: Sequence[tuple[int, int]]
    month: Month | None = None


class DateReader:
    def __init__(self, text: str, is_rows: bool, conventions: Conventions) -> None:
        self._text = text
        self._is_rows = is_rows
        self._conventions = conventions

    def at(self, start: int, digits: int) -> list[Reading]:
        """The dates whose first figure, of so many digits, begins at `start`."""
        if digits == 4:
            written = self._numeric(start) or self._year_first(start) or self._day_in_words(start)
            return self._readings(written) if written else []
        if digits == 3 and _EAST_ASIAN.match(self._text, start) and (written := self._numeric(start)):
            return self._readings(written)
        if digits > 2 or _NO_DAY.match(self._text, start):
            return []
        written = self._from_day(start)
        return (self._readings(written) if written else []) or self._first_of_two(start)

    def _from_day(self, start: int) -> _Written | None:
        return self._numeric(start) or self._month_first(start) or self._day_first(start)

    def _numeric(self, start: int) -> _Written | None:
        if found := _EAST_ASIAN.match(self._text, start):
            labels = [found.span(group) for group in (1, 2, 3)]
            era = _ERAS.get("".join(self._text[max(0, start - 8) : start].split())[-2:])
            year = str(era + int(found[1])) if era else found[1]
            return _Written(year, [(int(found[2]), int(found[3]))], start, found.end(), labels)
        found = _NUMERIC.match(self._text, start)
        if not found:
            return None
        first, mark, second, last = found.groups()
        if len(first) == 4 and len(last) <= 2:
            return _Written(first, [(int(second), int(last))], start, found.end(), [found.span(1)])
        fourth = _FOURTH_FIGURE.match(self._text, found.end())
        if len(first) > 2 or len(last) == 3 or (fourth and (fourth[1] == mark or len(last) < 4)):
            return None
        if len(first) == 2 and len(last) <= 2 and self._conventions.language in ("chinese", "korean", "persian"):
            return _Written(first, [(int(second), int(last))], start, found.end(), [])
        # 3.2.10 is a version or a clause; 03.02.10 is a date.
        if len(last) == 1 or (mark == "." and len(last) == 2 and len(first + second) < 4):
            return None
        a, b = int(first), int(second)
        orders = self._conventions.date_orders(mark) if a != b and max(a, b) <= 12 else ("dmy" if a > 12 else "mdy",)
        options = [(b, a) if order == "dmy" else (a, b) for order in orders]
        return _Written(last, options, start, found.end(), [found.span(4)] if len(last) == 4 else [])

    def _day_first(self, start: int) -> _Written | None:
        found = _DAY_FIRST.match(self._text, start)
        month = found and _month_in(found[2], len(found[3]) == 2)
        if not found or not month:
            return None
        return _Written(found[3], [(month.number, int(found[1]))], *found.span(), [found.span(1), found.span(3)], month)

    def _month_first(self, start: int) -> _Written | None:
        found = _YEAR_AFTER.match(self._text, start)
        before = found and self._month_before(start)
        if not found or not before:
            return None
        year = 2 if found[2] else 3
        options, labels = [(before[0].number, int(found[1]))], [found.span(1), found.span(year)]
        return _Written(found[year], options, before[1], found.end(), labels, before[0])

    def _month_before(self, start: int) -> tuple[Month, int] | None:
        found = _MONTH_BEFORE.search(self._text, max(0, start - 24), start)
        month = lexicon.months().get(found[1]) if found else None
        if not found or not month or (month.language != "english" and len(found[1]) < 5):
            # Other languages' short forms are English words: set, out, pro.
            return None
        return month, found.start()

    def _year_first(self, start: int) -> _Written | None:
        found = _YEAR_FIRST.match(self._text, start)
        month = lexicon.months().get(found[2]) if found else None
        # In "2025. May 4, 2026" a sentence ends with a year.
        if not found or not month or _YEAR_AFTER.match(self._text, found.start(3)):
            return None
        if month.language == "english" and "." in found[0] and self._conventions.language == "english":
            return None
        return _Written(found[1], [(month.number, int(found[3]))], *found.span(), [found.span(1), found.span(3)], month)

    def _day_in_words(self, start: int) -> _Written | None:
        earliest = max(0, start - _LOOK_BACK)
        before = self._text[earliest:start]
        if not any(ending in before for ending in ("th", "first", "second", "third")):
            return None
        found = _DAY_IN_WORDS_BEFORE.search(self._text, earliest, start)
        month = lexicon.months().get(found["month"] or found["earlier"]) if found else None
        if not found or not month:
            return None
        day = _TENS.get(found["tens"] or found["later_tens"], 0) + DAY_WORDS[found["day"] or found["later_day"]]
        year = (start, start + 4)
        return _Written(self._text[slice(*year)], [(month.number, day)], found.start(), year[1], [year], month)

    def _first_of_two(self, start: int) -> list[Reading]:
        """March 4-6, 2026, or 30 March to 2 April 2026. Within one month, a dash takes in the days between."""
        joined = _JOINED.match(self._text, start)
        if not joined:
            return []
        before = self._month_before(start)
        last = self._from_day(joined.end())
        if not last and before and (rest := _YEAR_AFTER.match(self._text, joined.end())) and rest[2]:
            last = _Written(rest[2], [(before[0].number, int(rest[1]))], *rest.span(), [rest.span(1), rest.span(2)])
        if not last or len(last.options) > 1 or not (last.month or before or "." in joined[0]):
            return []
        own = lexicon.months().get(joined[3].strip(" .")) if joined[3] else before and before[0]
        (last_month, last_day), day = last.options[0], int(joined[1])
        month = int(joined[2]) if joined[2] else own.number if own else last_month
        # With the month first, a date before it stands alone, as in "section 4 and March 6, 2026".
        if (not own and (joined[3] or last.start < joined.end())) or (month, day) == (last_month, last_day):
            return []
        if (month, day) > (last_month, last_day) and (month == last_month or len(last.year) == 2):
            return []
        year = str(int(last.year) - 1) if month > last_month else last.year
        days = range(day, last_day) if joined[4] and month == last_month else [day]
        span = (before[1] if before else start, joined.end(1))
        readings = [Reading(LABEL, day, *joined.span(1))]
        for each in days:
            readings += self._readings(_Written(year, [(month, each)], *span, [], last.month))
        ending = self._readings(last)
        return readings + ending if ending else []

    def _readings(self, written: _Written) -> list[Reading]:
        if self._is_rows and "\n" in self._text[written.start : written.end]:
            return []
        days = {
            to_gregorian(calendar, written.year, month, day)
            for calendar in self._calendars(written)
            for month, day in written.options
        }
        values = [as_number(day) for day in days if day]
        if not values:
            return []
        readings = [Reading(DATE, value, written.start, written.end, None, None, len(values)) for value in values]
        return [Reading(LABEL, int(self._text[start:end]), start, end) for start, end in written.labels] + readings

    def _calendars(self, written: _Written) -> Iterable[str]:
        month, year = written.month, int(written.year)
        if month and month.calendar != GREGORIAN:
            return [month.calendar] if year < 100 or 1200 < year <= 1500 else []
        if len(written.year) == 2:
            return self._calendars_of_short_year(written)
        if not 1000 <= year < 2700:
            return []
        possible = calendars_of(year)
        if len(possible) == 1 or month:
            return possible[-1:]
        if era := _ERA_AFTER.match(self._text, written.end):
            return [PERSIAN if era["persian"] else ISLAMIC]
        shown = self._conventions.calendar
        if shown == PERSIAN and PERSIAN not in possible:
            shown = ISLAMIC
        return [shown] if shown and shown in possible else possible

    def _calendars_of_short_year(self, written: _Written) -> Iterable[str]:
        language = written.month.language if written.month else self._conventions.language
        if language == "persian" and not written.month:
            return [PERSIAN]
        if language != "thai":
            return [GREGORIAN]
        # 68 would be 1968, while 26 may as well be 2026 as 1983.
        if int(written.year) >= 50:
            return [BUDDHIST]
        return [GREGORIAN] if self._conventions.calendar == GREGORIAN else [BUDDHIST, GREGORIAN]


@lru_cache(maxsize=4096)
def _month_in(between: str, has_short_year: bool) -> Month | None:
    """The month that the text between a day and a year names."""
    words = re.findall(f"{LETTER}+", between)
    named = _AROUND_MONTH.fullmatch(" ".join(words))
    month = lexicon.months().get(named[1].replace(" ", "")) if named and not re.search(r"[;:()$%]", between) else None
    if not named or not month:
        return None
    # "3 out of 2000" and "5 set 12" hold short forms from Portuguese.
    is_english_word = month.language != "english" and named[1].isascii() and len(named[1]) <= 3
    if is_english_word and "of" in words:
        return None
    if has_short_year and ("\n" in between or "," in between or (is_english_word and between.startswith(" "))):
        return None
    return month
