"""The paragraphs of one text in PowerPoint 97, with their raised and lowered runs and their automatic numbers."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from searchmcp.extract.formats.office import runs, slide_lists
from searchmcp.extract.formats.office.slide_lists import Scheme

# The fields of a paragraph's style, in order: the bits of the mask that say that it is there, and its size.
_BEFORE_TABS = ((0xF, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2), (0x1000, 2), (0x2000, 2),
                (0x4000, 2), (0x100, 2), (0x400, 2), (0x8000, 2))  # fmt: skip
_TABS, _AFTER_TABS = 0x100000, ((0x10000, 2), (0xE0000, 2), (0x200000, 2))
# The same for a run's style, whose last field is how far it is raised.
_BEFORE_SHIFT = ((0xFFFF, 2), (0x10000, 2), (0x200000, 2), (0x400000, 2), (0x800000, 2), (0x20000, 2), (0x40000, 4))
_SHIFT = 0x80000
# PowerPoint 97 has no striking out. LibreOffice shows this unused bit as such, but 7.4 does not save it.
_STRUCK = 0x100
# PowerPoint 2000 added numbers in a list of its own, whose entries have these fields.
_PICTURE_BULLET, _IS_NUMBERED, _SCHEME = 0x800000, 0x2000000, 0x1000000
_OF_CHARACTERS, _OF_LANGUAGE = ((0x100000, 4),), ((1, 2), (2, 2), (4, 2), (0x40, 2), (0x20, 4))
_SCHEMES = (
    "alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR romanLcPeriod romanUcPeriod "
    "alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR arabicParenBoth arabicPlain romanUcParenBoth "
    "romanUcParenR ea1ChsPlain ea1ChsPeriod circleNumDbPlain circleNumWdWhitePlain circleNumWdBlackPlain ea1ChtPlain "
    "ea1ChtPeriod arabic1Minus arabic2Minus hebrew2Minus ea1JpnKorPlain ea1JpnKorPeriod arabicDbPlain arabicDbPeriod "
    "thaiAlphaPeriod thaiAlphaParenR thaiAlphaParenBoth thaiNumPeriod thaiNumParenR thaiNumParenBoth hindiAlphaPeriod "
    "hindiNumPeriod ea1JpnChsDbPeriod hindiNumParenR hindiAlpha1Period"
)
_USUAL_SCHEME = 3


class _ParagraphStyle(NamedTuple):
    # In UTF-16 units.
    end: int
    level: int
    may_have_bullet: bool


class _Run(NamedTuple):
    start: int
    end: int
    style: str
    # Its place in the list of numbers.
    entry: int


def lines(text: str, styles: memoryview, numbering: memoryview) -> list[str]:
    """Damaged styles are not used at all: a digit wrongly taken for a note's mark would be left out."""
    units = text.encode("utf-16-le")
    # Styles take in the end of the last paragraph.
    length = len(units) // 2 + 1
    try:
        paragraphs, at = _paragraph_styles(styles, length)
        found = list(_runs(styles[at:], length))
        pieces = [(units[2 * run.start : 2 * run.end].decode("utf-16-le"), run.style) for run in found]
        labels = _labels(text.split("\r"), paragraphs, found, list(_schemes(numbering))) if numbering else {}
    except (struct.error, ValueError, IndexError):
        return text.split("\r")
    styled = "".join("\r".join(runs.wrapped(line, style) for line in piece.split("\r")) for piece, style in pieces)
    return [labels.get(index, "") + line for index, line in enumerate(styled.split("\r"))]


def _paragraph_styles(styles: memoryview, length: int) -> tuple[list[_ParagraphStyle], int]:
    """With the offset after them."""
    found = []
    at = covered = 0
    while covered < length:
        count, level, mask = struct.unpack_from("<IHI", styles, at)
        covered += count
        found.append(_ParagraphStyle(covered, level, not mask & 1 or bool(styles[at + 10] & 1)))
        at += 10 + _size(_BEFORE_TABS, mask)
        if mask & _TABS:
            at += 2 + 4 * struct.unpack_from("<H", styles, at)[0]
        at += _size(_AFTER_TABS, mask)
    return found, at


def _runs(styles: memoryview, length: int) -> Iterator[_Run]:
    at = covered = entry = 0
    while covered < length and at < len(styles):
        count, mask = struct.unpack_from("<II", styles, at)
        flags = struct.unpack_from("<H", styles, at + 8)[0] if mask & 0xFFFF else 0
        at += 8 + _size(_BEFORE_SHIFT, mask)
        shift = struct.unpack_from("<h", styles, at)[0] if mask & _SHIFT else 0
        at += 2 if mask & _SHIFT else 0
        # Only its last four bits are written, and it never falls.
        entry += ((flags >> 10) - entry) % 16
        style = runs.style_of(struck=mask & flags & _STRUCK, raised=shift > 0, lowered=shift < 0)
        yield _Run(covered, covered + count, style, entry)
        covered += count
    # Programs differ by one in how they count the end of the last paragraph.
    if abs(covered - length) > 1:
        raise ValueError("the runs do not add up to the text")


def _schemes(numbering: memoryview) -> Iterator[Scheme | None]:
    at = 0
    while at + 12 <= len(numbering):
        (mask,) = struct.unpack_from("<I", numbering, at)
        at += 6 if mask & _PICTURE_BULLET else 4
        is_numbered = mask & _IS_NUMBERED and numbering[at]
        at += 2 if mask & _IS_NUMBERED else 0
        kind, start = struct.unpack_from("<HH", numbering, at) if mask & _SCHEME else (_USUAL_SCHEME, 1)
        at += 4 if mask & _SCHEME else 0
        for fields in (_OF_CHARACTERS, _OF_LANGUAGE):
            at += 4 + _size(fields, struct.unpack_from("<I", numbering, at)[0])
        yield Scheme(_SCHEMES.split()[kind], start) if is_numbered else None


def _labels(
    texts: list[str], styles: list[_ParagraphStyle], found: list[_Run], schemes: list[Scheme | None]
) -> dict[int, str]:
    """By the index of the paragraph, whose first run says how it is numbered."""
    starts = accumulate((len(text.encode("utf-16-le")) // 2 + 1 for text in texts), initial=0)
    filled = {}
    for index, (text, start) in enumerate(zip(texts, starts, strict=False)):
        if text:
            style = styles[bisect_right(styles, start, key=lambda each: each.end)]
            entry = found[bisect_right(found, start, key=lambda each: each.end)].entry
            filled[index] = style.level, schemes[entry] if style.may_have_bullet and entry < len(schemes) else None
    return dict(zip(filled, slide_lists.labels(filled.values()), strict=True))


def _size(fields: tuple[tuple[int, int], ...], mask: int) -> int:
    return sum(size for bits, size in fields if mask & bits)
