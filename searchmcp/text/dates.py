"""Dates as people write them, read from folded text."""

import re
from datetime import date
from functools import cache
from typing import NamedTuple

from searchmcp.text.fold import fold

# Thai documents count years from 543 BC.
BUDDHIST_ERA = 543
_FIRST_SHORT_YEAR = 1950

# English, German, French, Spanish, Italian, Portuguese, Dutch, Russian, Arabic and Thai.
_MONTH_NAMES = (
    "january jan januar jänner janvier enero gennaio janeiro januari января يناير มกราคม ม.ค",
    "february feb februar février febrero febbraio fevereiro februari февраля فبراير กุมภาพันธ์ ก.พ",
    "march mar märz mars marzo março maart марта مارس มีนาคม มี.ค",
    "april apr avril abril aprile апреля أبريل เมษายน เม.ย",
    "may mai mayo maggio maio mei мая مايو พฤษภาคม พ.ค",
    "june jun juni juin junio giugno junho июня يونيو มิถุนายน มิ.ย",
    "july jul juli juillet julio luglio julho июля يوليو กรกฎาคม ก.ค",
    "august aug août agosto augustus августа أغسطس สิงหาคม ส.ค",
    "september sep sept septembre septiembre settembre setembro сентября سبتمبر กันยายน ก.ย",
    "october oct oktober okt octobre octubre ottobre outubro октября أكتوبر ตุลาคม ต.ค",
    "november nov novembre noviembre novembro ноября نوفمبر พฤศจิกายน พ.ย",
    "december dec dezember dez décembre diciembre dicembre dezembro декабря ديسمبر ธันวาคม ธ.ค",
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_DAYS = {word: day for day, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
_TENS = {"twenty": 20, "thirty": 30}
_LOOK_BACK = 64


class FoundDate(NamedTuple):
    value: date
    start: int
    end: int


@cache
def months() -> dict[str, int]:
    """Month numbers by folded name."""
    return {fold(name).strip(): n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}


@cache
def _patterns() -> tuple[re.Pattern[str], tuple[re.Pattern[str], ...]]:
    """A pattern for what follows a leading year, and those for what comes before a closing one."""
    # Any word will do for a month here, since looking it up is quicker than trying each name.
    month = r"(?P<month>[a-z\x80-\u0dff]{3,10}|[ก-๛][ก-๛ .]{3,20}?)"
    day = rf"(?P<day>\d\d?|(?:(?:twenty|thirty)[\s-]?)?(?:{'|'.join(_DAYS)}))(?:\s?(?:st|nd|rd|th|er))?"
    era = r"(?:(?:de|พ \. ศ \.)\s+)?"
    edge = r"(?<![0-9a-z\x80-\u0dff])"
    year_first = r"(?:(?P<mark>[-/.])|\s+[年년]\s+)(?P<month>\d\d?)(?:(?P=mark)|\s+[月월]\s+)(?P<day>\d\d?)(?!\d)"
    year_last = (
        rf"{edge}(?<!\d[-/.])(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)(?P=mark) ?",
        rf"{edge}{month}[.,]?[\s_]*(?:the\s+)?{day}[\s_,.]+",
        rf"{edge}{day}[\s_.,-]*(?:day\s+)?(?:(?:of|de)[\s_]+)?{month}[\s_.,-]+{era}",
    )
    return re.compile(year_first), tuple(re.compile(pattern + r"\Z") for pattern in year_last)


def date_with_year_at(folded: str, start: int, end: int) -> FoundDate | None:
    """The date whose year is the token `folded[start:end]`, if there is one."""
    year_first, year_last = _patterns()
    year = folded[start:end]
    found = year_first.match(folded, end) if len(year) == 4 else None
    if found and (value := _date(year, int(found["month"]), int(found["day"]))):
        return FoundDate(value, start, found.end())
    for pattern in year_last:
        found = pattern.search(folded, max(0, start - _LOOK_BACK), start)
        if found and (value := _closing_date(found, year, folded[end : end + 2])):
            return FoundDate(value, found.start(), end)
    return None


def _closing_date(found: re.Match[str], year: str, after: str) -> date | None:
    if "mark" not in found.re.groupindex:
        month = months().get(found["month"].strip(" ."))
        # "4-Mar-26" is a date; "May 4, 26 people" is not.
        if month is None or (len(year) == 2 and not found[0].endswith("-")):
            return None
        return _date(year, month, _day_number(found["day"]))
    a, b = int(found["a"]), int(found["b"])
    if after[:1] == found["mark"] and after[1:].isdigit():
        return None
    if found["mark"] != ".":
        return _date(year, a, b) or _date(year, b, a)
    # 3.2.10 is a version or a clause; 03.02.10 is a date.
    if len(year) == 2 and len(found["a"] + found["b"]) < 4:
        return None
    return _date(year, b, a) or _date(year, a, b)


def _day_number(written: str) -> int:
    if written.isdigit():
        return int(written)
    tens = _TENS.get(written[:6], 0)
    return tens + _DAYS[written[6:].strip().lstrip("-") if tens else written]


def _date(year: str, month: int, day: int) -> date | None:
    try:
        return date(full_year(year), month, day)
    except ValueError:
        return None


def full_year(written: str) -> int:
    """The year that two or four digits stand for."""
    year = int(written)
    if len(written) == 2:
        return _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
    return year - BUDDHIST_ERA if 2400 <= year < 2700 else year
