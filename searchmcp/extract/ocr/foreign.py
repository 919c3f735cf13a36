"""Reads lines with Tesseract in a script that the built-in recogniser lacks, and checks their numbers.

Tesseract misreads digits with full confidence, so a number is stored only if other readings of it agree.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from searchmcp.extract.ocr import numbers, paddle, persian, scripts, tesseract_lines, thai
from searchmcp.extract.ocr.attempts import Attempt
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey, Line
from searchmcp.extract.ocr.tesseract import Page, Word
from searchmcp.extract.ocr.tesseract_lines import TALL

# Confidences. Words under the first are mostly wrong.
_LEGIBLE_WORD, _SURE_LATIN = 60, 94
_SHORT_LATIN = re.compile(r"\W*[A-Za-z]{1,4}\W*")
# Its Thai model lacks five of the Thai digits and its Arabic model eight of the Arabic. They give the others instead.
_HALF_KNOWN_DIGITS = re.compile("[๐-๙٠١]")
_OWN_DIGIT = re.compile(r"[^\D0-9๐-๙٠١]")
# Wider, larger and bolder. Of those tried, these let the fewest misreadings through together.
_ALTERATIONS: tuple[Callable[[Grey], Grey], ...] = (
    lambda strip: cv2.resize(strip, None, fx=1.3, fy=1),
    lambda strip: strip[5:-5],
    lambda strip: (255 * (strip / 255) ** 3).astype(np.uint8),
)
_LARGEST_SPECK = 3
_MARGIN = 12


class _Seen(NamedTuple):
    strip: Grey
    page: Page
    # The strip with whatever was added for Tesseract.
    shown: Grey


def glance(picture: Grey, found: list[Line], languages: str) -> list[Attempt]:
    """With its numbers unchecked, which is enough to tell whether the language fits."""
    return [_attempt(seen, languages) for seen in _see(picture, found, languages)]


def read(picture: Grey, found: list[Line], languages: str) -> list[Attempt]:
    lines = _see(picture, found, languages)
    with_own_digits = [at for at, seen in enumerate(lines) if _OWN_DIGIT.search(seen.page.text)]
    others = dict(zip(with_own_digits, _other_readings([lines[at] for at in with_own_digits], languages), strict=True))
    return [_with_checked_numbers(_attempt(seen, languages), seen, others.get(at, ())) for at, seen in enumerate(lines)]


def _see(picture: Grey, found: list[Line], languages: str) -> list[_Seen]:
    is_thai = _is_thai(languages)
    cut = (thai.strip(picture, line) if is_thai else tesseract_lines.strip(picture, line, TALL) for line in found)
    shown = strips = list(map(tesseract_lines.trimmed, cut))
    if scripts.among("Arabic", frozenset(languages.split("+"))):
        shown = list(map(persian.after_a_word, strips))
    pages = tesseract_lines.read(shown, languages, room=2 if is_thai else 0)
    return list(map(_own_part, strips, shown, pages))


def _own_part(strip: Grey, shown: Grey, page: Page) -> _Seen:
    if shown is not strip:
        # The first word is dropped wherever its box lies, so that the added one can never be found.
        words = [word for word in page.words[1:] if word.left + word.right < 2 * strip.shape[1]]
        page = Page([" ".join(word.text for word in words)], words)
    return _Seen(strip, page, shown)


def _is_thai(languages: str) -> bool:
    return "tha" in languages.split("+")


def _attempt(seen: _Seen, languages: str) -> Attempt:
    words = seen.page.words
    letters = sum(len(word.text) for word in words)
    legible = sum(len(word.text) for word in words if _is_legible(word, is_mixed="+" in languages))
    covered = tesseract_lines.coverage(seen.strip, words)
    share = legible / max(letters, 1) * covered.share
    if not _is_thai(languages):
        return Attempt(seen.page.text, share, covered.has_hole)
    text, lacks_mark = thai.with_lost_marks(seen.strip, seen.page)
    return Attempt(text, share, covered.has_hole or lacks_mark, wrong=thai.doubted_share(seen.strip, seen.page))


def _is_legible(word: Word, is_mixed: bool) -> bool:
    # Given English as well, Tesseract takes short words of other scripts for "ub" or "gel".
    is_suspect = is_mixed and _SHORT_LATIN.fullmatch(word.text)
    return word.confidence >= (_SURE_LATIN if is_suspect else _LEGIBLE_WORD)


def _other_readings(lines: list[_Seen], languages: str) -> list[tuple[Page, ...]]:
    """No other engine knows these digits, so Tesseract reads each line again in each of the altered forms."""
    pages = tesseract_lines.read([alter(seen.shown) for seen in lines for alter in _ALTERATIONS], languages)
    return [tuple(pages[at : at + len(_ALTERATIONS)]) for at in range(0, len(pages), len(_ALTERATIONS))]


def _with_checked_numbers(attempt: Attempt, seen: _Seen, others: tuple[Page, ...]) -> Attempt:
    # Mending the attempt's letters has left its numbers as they were, and in their order.
    checked = (_checked(number, seen, others) for number in numbers.NUMBER.finditer(seen.page.text))
    return attempt._replace(text=numbers.NUMBER.sub(lambda _: next(checked), attempt.text))


def _checked(number: re.Match[str], seen: _Seen, others: tuple[Page, ...]) -> str:
    words = seen.page.words_at(*number.span())
    if not words or _HALF_KNOWN_DIGITS.search(number[0]):
        return numbers.WITHHELD
    if len(_OWN_DIGIT.findall(number[0])) < len(numbers.digits_of(number[0])) / 2:
        # The built-in recogniser is the better at telling commas from points.
        second = numbers.NUMBER.findall(paddle.read(_cut_out(seen.strip, words)).text)
        return next((n for n in second if numbers.digits_of(n) == numbers.digits_of(number[0])), numbers.WITHHELD)
    is_plain = not re.search("[0-9]", number[0]) and numbers.stands_alone(number)
    is_sure = all(word.confidence >= numbers.LEAST_CONFIDENCE for word in words)
    is_agreed = all(number[0] in numbers.NUMBER.findall(other.text) for other in others)
    is_trusted = is_plain and is_sure and is_agreed and _fits_ink(number[0], words[0], seen.strip)
    return number[0] if is_trusted else numbers.WITHHELD


def _fits_ink(number: str, word: Word, strip: Grey) -> bool:
    """Every reading may make the same mistake, so the word must have a blot of ink for each character."""
    _, _, boxes, centres = cv2.connectedComponentsWithStats((strip < 128).astype(np.uint8))
    blots = [
        (255 - strip)[top : top + height, left : left + width]
        for (left, top, width, height, area), (middle, _) in zip(boxes[1:], centres[1:], strict=True)
        if word.left - 3 <= middle <= word.right + 3 and area > _LARGEST_SPECK
    ]
    # A colon is two blots, and a sign beside the number up to three.
    if not len(number) <= len(blots) <= len(number) + number.count(":") + 3 * (len(word.text) - len(number)):
        return False
    return not (re.search("[۰-۹]", number) and persian.has_strange_digit(blots))


def _cut_out(strip: Grey, words: list[Word]) -> Grey:
    """The words' part of the strip. Their boxes may be a letter off, so it is cut at the widest gaps nearby."""
    inked = np.flatnonzero(
        np.pad(strip[STRIP_HEIGHT // 4 : -STRIP_HEIGHT // 4].min(axis=0) < 128, 1, constant_values=1)
    )
    starts, widths = inked[:-1], np.diff(inked) - 1
    stops = starts + widths
    widths[[0, -1]] = STRIP_HEIGHT
    widths = np.minimum(widths, STRIP_HEIGHT // 3)
    left = starts[(widths - np.abs(stops - min(word.left for word in words)) / 4).argmax()]
    right = stops[(widths - np.abs(starts - max(word.right for word in words)) / 4).argmax()]
    return np.pad(strip[:, left:right], ((0, 0), (_MARGIN, _MARGIN)), constant_values=255)
