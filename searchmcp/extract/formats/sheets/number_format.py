"""Numbers as a sheet shows them, by the format codes of ECMA-376, part 1, section 18.8.31.

No maintained library does this in Python. Where Excel would ask the computer's regional settings, a
number has a decimal point and commas between thousands, and a date is written as 2026-03-04.
"""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from math import isfinite
from typing import NamedTuple

from searchmcp.extract.formats.sheets import date_format, digit_format

# A cell as shown, and as stored. The second is empty where the first says as much.
Texts = tuple[str, str]
Format = Callable[[float], Texts]

_DATE, _DATE_AND_TIME = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"
_BUILT_IN = {
    **dict.fromkeys((1, 59), "0"),
    **dict.fromkeys((2, 60), "0.00"),
    **dict.fromkeys((3, 61), "#,##0"),
    **dict.fromkeys((4, 62), "#,##0.00"),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((9, 67), "0%"),
    **dict.fromkeys((10, 68), "0.00%"),
    # The short date, and the East Asian and Thai dates and times.
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59), 71, 72, 73, 74, 81), _DATE),
    **dict.fromkeys((21, 33, 35, 76), "h:mm:ss"),
    **dict.fromkeys((20, 32, 34, 75), "h:mm"),
    **dict.fromkeys((22, 77), _DATE_AND_TIME),
    11: "0.00E+00", 12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
}  # fmt: skip
_LONGEST_CODE = 255
_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|b[12]|([ymdhsbeg])\1*|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d*\.?\d+)\]")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
# A number that a search for its value finds as it is shown: with no unit, scale or leading zero.
_PLAIN_AMOUNT = re.compile(r"(-?)[$€£¥฿₹]? ?((?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?)(?: ?[$€£¥฿₹])?")


class _Section(NamedTuple):
    """One of the parts of a code, between semicolons."""

    condition: Callable[[float], bool] | None
    # Given the value without its sign, unless it is a date.
    write: Callable[[float], str]
    date: date_format.DateFormat | None = None


def general(value: float) -> str:
    if value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    # Excel keeps 15 digits, which hides the noise of binary fractions. It turns to exponents later than Python does.
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if "e-0" in text else text


def plain(value: float) -> Texts:
    return general(value), ""


@lru_cache(512)
def number_format(format_id: int, code: str | None = None, from_1904: bool = False) -> Format:
    """The format with this code, or the built-in one with this id where the workbook gives no code."""
    code = code or _BUILT_IN.get(format_id, "")
    if code.lower() in ("", "general", "@") or len(code) > _LONGEST_CODE:
        return plain
    parts: list[list[str]] = [[]]
    for token in (found[0] for found in _TOKEN.finditer(code)):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    # The part with an @ is for text.
    sections = [_section(tokens, from_1904) for tokens in parts[:3] if "@" not in tokens]
    choose = _chosen_by_condition if any(section.condition for section in sections) else _chosen_by_sign
    return (lambda value: _texts(value, *choose(sections, value))) if sections else plain


def is_stored_as_shown(shown: str, stored: str) -> bool:
    amount = _PLAIN_AMOUNT.fullmatch(shown)
    return amount is not None and float(amount[1] + amount[2].replace(",", "")) == float(stored)


def _section(tokens: list[str], from_1904: bool) -> _Section:
    test = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    condition = (lambda value: _COMPARISONS[test[1]](value, float(test[2]))) if test else None
    if date_format.is_date(tokens):
        date = date_format.DateFormat(tokens, from_1904)
        return _Section(condition, date.shown, date)
    if any(token.lower() == "general" for token in tokens):
        pieces = [None if token.lower() == "general" else digit_format.literal(token) for token in tokens]
        return _Section(condition, lambda value: "".join(general(value) if p is None else p for p in pieces))
    return _Section(condition, digit_format.writer(tokens))


def _texts(value: float, section: _Section | None, signed: bool) -> Texts:
    """With `signed`, a minus sign is still to be put before a negative value."""
    if section is None or not isfinite(value):
        return plain(value)
    if section.date:
        return section.date.texts(value) or plain(value)
    shown = " ".join(section.write(abs(value)).split())
    if signed and value < 0 and any(digit in shown for digit in "123456789"):
        shown = "-" + shown
    stored = general(value)
    return shown, "" if shown == stored or is_stored_as_shown(shown, stored) else stored


def _chosen_by_condition(sections: list[_Section], value: float) -> tuple[_Section | None, bool]:
    fitting = next((section for section in sections if not section.condition or section.condition(value)), None)
    for_negatives = fitting is not None and fitting.condition is not None and not fitting.condition(0)
    return fitting, not for_negatives


def _chosen_by_sign(sections: list[_Section], value: float) -> tuple[_Section | None, bool]:
    if value < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if value == 0 and len(sections) > 2 else 0], True
