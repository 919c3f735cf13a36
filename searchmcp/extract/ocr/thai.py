"""Thai stacks up to two marks over a letter. The detector cuts off the upper one, and Tesseract often drops it."""

import re
from statistics import fmean

import cv2
import numpy as np

from searchmcp.extract.ocr import lines
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey, Line
from searchmcp.extract.ocr.tesseract import Page

# The room for marks above and below the letters, in heights of a letter.
_ABOVE, _BELOW = 1.25, 0.65
# That height in a strip of a framed line.
_LETTER = STRIP_HEIGHT / (_ABOVE + 1 + _BELOW)
# In heights of a letter: two marks are this high together, and none lies further than the second from the next.
_TWO_MARKS, _GAP = 0.68, 0.25
_MARKED_LETTER = re.compile("[ก-ฮ][ุู]?(?P<marks>[ัิ-ื็-ํ]+)(?=(?P<aa>า?))")
_THAI, _SURE_LETTER, _WORD_WIDTH = re.compile("[ก-๎]"), 80, 2.5 * STRIP_HEIGHT
_RING, _TONE_TWO = "\u0e4d", "\u0e49"


def framed(picture: Grey, line: Line) -> Line:
    """The line with room for its marks, measured from the rows where its letters' upright strokes are."""
    tall = 1.25
    strokes = np.abs(np.diff(lines.strip(picture, line, tall).astype(np.float32), axis=1)).sum(axis=1)
    strokes -= strokes.min()
    rows = np.flatnonzero(strokes >= np.percentile(strokes, 85) / 2)
    body = max(np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1), key=len)
    top, bottom = (np.array([body[0], body[-1] + 1]) / STRIP_HEIGHT - 0.5) * line.height * tall
    top, bottom = top - _ABOVE * (bottom - top), bottom + _BELOW * (bottom - top)
    return line._replace(height=bottom - top, curve=(*line.curve[:-1], line.curve[-1] + (top + bottom) / 2))


def with_lost_marks(strip: Grey, page: Page) -> tuple[str, bool]:
    """The text of a framed line, mended where its ink shows how, and whether a mark is still missing.

    Tesseract cannot write the ring of the vowel ำ under a tone mark, and mostly gives just one of the two.
    """
    marked = [
        (fmean(word.left + word.right for word in words) / 2, letter)
        for letter in _MARKED_LETTER.finditer(page.text)
        if (words := page.words_at(*letter.span()))
    ]
    with_ring, is_missing = set(), False
    for column in _stacks(strip):
        by_distance = sorted(marked, key=lambda each: abs(each[0] - column))
        near = (letter for middle, letter in by_distance if abs(middle - column) < 2 * _LETTER)
        stacked = next((letter for letter in near if letter["aa"] or len(letter["marks"]) > 1), None)
        is_missing |= stacked is None
        if stacked and stacked["aa"]:
            with_ring.add(stacked.start())

    def mended(letter: re.Match[str]) -> str:
        if letter.start() not in with_ring:
            return letter[0]
        return letter[0][0] + (letter["marks"].replace(_RING, "") or _TONE_TWO)[0] + _RING

    return _MARKED_LETTER.sub(mended, page.text).replace(f"{_RING}า", "ำ"), is_missing


def doubted_share(strip: Grey, page: Page) -> float:
    """About how much of the line is words with a letter in doubt. Tesseract's words are single letters in Thai."""
    doubts = sum(word.confidence < _SURE_LETTER for word in page.words if _THAI.search(word.text))
    return min(doubts * _WORD_WIDTH / strip.shape[1], 1)


def _stacks(strip: Grey) -> list[float]:
    """The columns where one mark stands over another."""
    top = round(_ABOVE * _LETTER)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((strip < 160).astype(np.uint8))
    # The tall vowels reach as high, but in one piece with the letters.
    is_mark = boxes[:, cv2.CC_STAT_TOP] + boxes[:, cv2.CC_STAT_HEIGHT] <= top + 1
    marks = np.take(is_mark, np.asarray(labels, np.int32)).astype(np.uint8)
    joined = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, np.ones((round(_GAP * _LETTER) | 1, 3), np.uint8))
    return [
        left + width / 2
        for left, upper, width, height, _ in cv2.connectedComponentsWithStats(joined)[2][1:]
        if height >= _TWO_MARKS * _LETTER and top - upper - height <= 2 * _GAP * _LETTER
    ]
