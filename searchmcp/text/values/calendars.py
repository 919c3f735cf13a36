"""Dates in the calendars that documents use, as Gregorian ones."""

from datetime import date

GREGORIAN, BUDDHIST, PERSIAN, ISLAMIC = "gregorian", "buddhist", "persian", "islamic"

_BUDDHIST_ERA = 543
# The first of the hundred years that two digits stand for.
_CENTURIES = {GREGORIAN: 1950, BUDDHIST: 2500, PERSIAN: 1330, ISLAMIC: 1360}


def calendars_of(year: int) -> tuple[str, ...]:
    """The calendars that a year of four digits may be in, the likeliest first."""
    if 2400 <= year < 2700:
        return (BUDDHIST,)
    if 1300 <= year <= 1425:
        return (PERSIAN, ISLAMIC, GREGORIAN)
    # As Persian years, these lie decades ahead.
    if 1425 < year <= 1500:
        return (ISLAMIC, GREGORIAN)
    return (GREGORIAN,)


def to_gregorian(calendar: str, written_year: str, month: int, day: int) -> date | None:
    """None if the calendar has no such day."""
    year = int(written_year)
    if len(written_year) == 2:
        year = _CENTURIES[calendar] + (year - _CENTURIES[calendar]) % 100
    try:
        if calendar == PERSIAN:
            import jdatetime  # type: ignore[import-untyped]

            converted: date = jdatetime.date(year, month, day).togregorian()
            return converted
        if calendar == ISLAMIC:
            return _from_islamic(year, month, day)
        return date(year - _BUDDHIST_ERA if calendar == BUDDHIST else year, month, day)
    except (ValueError, OverflowError):
        return None


def _from_islamic(year: int, month: int, day: int) -> date | None:
    """By the Umm al-Qura tables. Where months go by sighting, one can have a 30th day that the tables lack."""
    from hijridate import Hijri

    return date.fromordinal(Hijri(year, month, 1).to_gregorian().toordinal() + day - 1) if 1 <= day <= 30 else None


def as_number(day: date) -> int:
    return day.year * 10_000 + day.month * 100 + day.day
