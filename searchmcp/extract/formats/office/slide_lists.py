"""The automatic numbers of PowerPoint's lists, which shapes in Word and Excel share."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from searchmcp.extract.formats.office.numerals import numeral

# By the start of a scheme's name in DrawingML.
_NUMERALS = {
    "arabic": "decimal", "alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman",
    "romanUc": "upperRoman", "thaiNum": "thaiNumbers", "thaiAlpha": "thaiLetters", "hindiNum": "hindiNumbers",
    "hindiAlpha": "hindiConsonants", "hindiAlpha1": "hindiVowels", "arabicDb": "decimalFullWidth",
    "arabic1": "arabicAlpha", "arabic2": "arabicAbjad", "hebrew2": "hebrew2",
    **dict.fromkeys(("circleNumDb", "circleNumWdWhite", "circleNumWdBlack"), "decimalEnclosedCircle"),
    **dict.fromkeys(("ea1Chs", "ea1Cht", "ea1JpnKor", "ea1JpnChsDb"), "chineseCounting"),
}  # fmt: skip
_PUNCTUATION = {"Period": "{}. ", "ParenR": "{}) ", "ParenBoth": "({}) ", "Plain": "{} ", "Minus": "{}- "}
_NAME = re.compile(f"({'|'.join(_NUMERALS)})({'|'.join(_PUNCTUATION)})")


class Scheme(NamedTuple):
    # Such as "alphaLcParenR".
    name: str
    start: int


def labels(paragraphs: Iterable[tuple[int, Scheme | None]]) -> Iterator[str]:
    """What stands before each paragraph of a shape, given its level and scheme. Empty paragraphs are not given.

    A count goes on until a paragraph of its level or above is not numbered alike.
    """
    counts: dict[int, tuple[Scheme, int]] = {}
    for level, scheme in paragraphs:
        previous = counts.get(level)
        counts = {above: count for above, count in counts.items() if above < level}
        if scheme is None or not (name := _NAME.fullmatch(scheme.name)):
            yield ""
            continue
        number = previous[1] + 1 if previous and previous[0] == scheme else scheme.start
        counts[level] = scheme, number
        printed = numeral(number, _NUMERALS[name[1]])
        yield _PUNCTUATION[name[2]].format(printed) if printed else ""
