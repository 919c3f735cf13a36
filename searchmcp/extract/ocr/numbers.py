"""A misread number would be found as an amount that the page does not have, so one in doubt is not stored."""

import re
from collections.abc import Callable

# Stands in the text for such a number, and keeps its page counted.
WITHHELD = "[?]"
# Of Tesseract, from 0 to 100.
LEAST_CONFIDENCE = 70
# A date or a time is one number, so that no part of it is left standing alone.
NUMBER = re.compile(r"\d+(?:[.,٫٬/:-]+\d+)*")
_NEIGHBOUR = re.compile(r"[.,]*\w|[., ]*\d")


def gap(text: str) -> str:
    """Why a page with this text stays counted, or "" if none of its numbers was withheld."""
    return f"OCR could not be sure of a number, and left {WITHHELD} in its place" if WITHHELD in text else ""


def digits_of(number: str) -> str:
    """Its digits alone, as 0 to 9."""
    return "".join(str(int(digit)) for digit in number if digit.isdecimal())


def only(text: str, is_trusted: Callable[[re.Match[str]], bool]) -> str:
    """The text with its other numbers withheld."""
    return NUMBER.sub(lambda number: number[0] if is_trusted(number) else WITHHELD, text)


def stands_alone(number: re.Match[str]) -> bool:
    """A letter that touches it may be a misread digit, and another number beside it may be the rest of it."""
    before, after = number.string[: number.start()][::-1], number.string[number.end() :]
    return not _NEIGHBOUR.match(before) and not _NEIGHBOUR.match(after)
