"""The part of a number format that writes a count of days as a date or a time."""

import re
from datetime import date, datetime, timedelta
from functools import cache
from locale import windows_locale

from searchmcp.extract.formats.sheets.digit_format import literal

_FIELD = re.compile(r"([ymdhsbeg])\1*|\[([hms])\2*\]|am/pm|a/p|b[12]", re.IGNORECASE)
# "[$-107041E]" has digits, a calendar and a language in hexadecimal. "[$-th-TH,107]" names the language.
_LOCALE = re.compile(r"\[\$[^-\]]*-(?:([0-9A-F]{1,8})|([a-z]{2,3})(?:-\w+)*(?:,([0-9A-F]+))?)\]", re.IGNORECASE)
_GREGORIAN, _THAI, _PERSIAN = (0, 1, 2, 9, 10, 11, 12), 7, 0x16
_BUDDHIST_ERA = 543
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_PERSIAN_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند"
_DAY = 86_400
# Days from here on are counted from a day earlier: Excel takes 1900 for a leap year.
_MARCH_1900 = 61


def is_date(tokens: list[str]) -> bool:
    has_digits = any(token in ("0", "#", "?") for token in tokens)
    fields = [token.lower().strip("[")[0] for token in tokens if _FIELD.fullmatch(token)]
    # Beside digits, letters other than those of "ss.0" are a unit that nobody put in quotes.
    return "s" in fields and "#" not in tokens if has_digits else bool(fields)


class DateFormat:
    def __init__(self, tokens: list[str], from_1904: bool) -> None:
        self._from_1904 = from_1904
        self._language, self._calendar = _locale(tokens)
        self._fields = _with_minutes([token.lower() if _FIELD.fullmatch(token) else "" for token in tokens])
        self._literals = list(map(literal, tokens))
        self._has_half_days = "am/pm" in self._fields or "a/p" in self._fields
        self._has_day = any(field[:1] in tuple("ymdbeg") for field in self._fields)
        self._second_decimals = tokens.count("0")
        self._tokens = tokens
        known_calendar = self._calendar in (*_GREGORIAN, _THAI, _PERSIAN) and "b2" not in self._fields
        self._can_write = known_calendar and not any(field[:1] == "g" for field in self._fields)

    def texts(self, days: float) -> tuple[str, str] | None:
        """As shown, and as an ISO date if that is not what is shown. None for a number that is no date."""
        try:
            stored = self._moment(days).isoformat(" ", "seconds").removesuffix(" 00:00:00")
            shown = self.shown(abs(days)) if self._can_write else stored
        except (OverflowError, ValueError):
            return None
        if days < 0 and self._has_day:
            return stored, ""
        is_time = not self._has_day and (days < 1 or any(field[:1] == "[" for field in self._fields))
        return "-" + shown if days < 0 else shown, "" if is_time or shown == stored else stored

    def shown(self, days: float) -> str:
        moment = self._moment(days)
        decimals = iter(f"{moment.microsecond:06}")
        pieces = []
        for token, field, text in zip(self._tokens, self._fields, self._literals, strict=True):
            if field:
                pieces.append(self._field(field, moment, days))
            else:
                pieces.append(next(decimals, "0") if token == "0" else text)
        return " ".join("".join(pieces).split())

    def _moment(self, days: float) -> datetime:
        start = datetime(1904, 1, 1) if self._from_1904 else datetime(1899, 12, 31 if 0 <= days < _MARCH_1900 else 30)
        return start + timedelta(seconds=round(days * _DAY, self._second_decimals))

    def _field(self, field: str, moment: datetime, days: float) -> str:
        if field in ("am/pm", "a/p"):
            return ("AM" if moment.hour < 12 else "PM")[: len(field) // 2]
        if field[0] == "[":
            seconds = {"h": 3600, "m": 60, "s": 1}[field[1]]
            return str(round(days * _DAY) // seconds).zfill(len(field) - 2)
        if field[0] in "hns":
            hour = (moment.hour % 12 or 12) if self._has_half_days else moment.hour
            return str({"h": hour, "n": moment.minute, "s": moment.second}[field[0]]).zfill(min(2, len(field)))
        return "" if field == "b1" else self._date_field(field[0], len(field), moment)

    def _date_field(self, letter: str, length: int, day: date) -> str:
        year, month, number = _persian(day) if self._calendar == _PERSIAN else (day.year, day.month, day.day)
        if letter in "ybe":
            year += _BUDDHIST_ERA if letter == "b" or self._calendar == _THAI else 0
            return str(year) if length > 2 or letter == "e" else f"{year % 100:02}"
        if length <= 2:
            return str(month if letter == "m" else number).zfill(length)
        width = "abbreviated" if length == 3 else "wide"
        if letter == "d":
            return _names(self._language, width)[1][day.weekday()]
        months = _PERSIAN_MONTHS.split() if self._calendar == _PERSIAN else _names(self._language, width)[0]
        return months[month - 1][:1] if length == 5 else months[month - 1]


def _locale(tokens: list[str]) -> tuple[str, int]:
    """The language, and the calendar's number."""
    found = next(filter(None, map(_LOCALE.fullmatch, tokens)), None)
    if found is None:
        return "en", 0
    if found[2]:
        return found[2].lower(), int(found[3] or "0", 16) & 0x1F
    code = int(found[1], 16)
    return windows_locale.get(code & 0xFFFF, "en").partition("_")[0], code >> 16 & 0x1F


def _with_minutes(fields: list[str]) -> list[str]:
    """An m after hours or before seconds is minutes, and becomes an n."""
    filled = [index for index, field in enumerate(fields) if field]
    letters = ["", *(fields[index].strip("[")[0] for index in filled), ""]
    for at, index in enumerate(filled):
        if fields[index] in ("m", "mm") and (letters[at] == "h" or letters[at + 2] == "s"):
            fields[index] = fields[index].replace("m", "n")
    return fields


@cache
def _names(language: str, width: str) -> tuple[list[str], list[str]]:
    """Those of the months and of the weekdays."""
    if language != "en":
        from babel import Locale, localedata

        if localedata.exists(language):
            locale = Locale(language)
            months, days = locale.months["format"][width], locale.days["format"][width]
            return [months[number] for number in range(1, 13)], [days[number] for number in range(7)]
    length = 3 if width == "abbreviated" else None
    return [name[:length] for name in _MONTHS.split()], [name[:length] for name in _WEEKDAYS.split()]


def _persian(day: date) -> tuple[int, int, int]:
    """The year, month and day in the Persian calendar."""
    import jdatetime  # type: ignore[import-untyped]

    converted = jdatetime.date.fromgregorian(year=day.year, month=day.month, day=day.day)
    return converted.year, converted.month, converted.day
