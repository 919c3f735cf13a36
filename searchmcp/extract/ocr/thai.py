"""Thai stacks up to two marks over a letter. The detector cuts off the upper one, and Tesseract often drops it."""

import re
from statistics import fmean

import cv2
import numpy as np

from searchmcp.extract.ocr import lines, tesseract_lines
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey, Line
from searchmcp.extract.ocr.tesseract import Page

# The room for marks above and below the letters, in heights of a letter.
_ABOVE, _BELOW = 1.25, 0.65
# That height in a strip of a framed line.
_LETTER = STRIP_HEIGHT / (_ABOVE + 1 + _BELOW)
# In heights of a letter: how high two marks are together, and how far apart at most.
_LOWEST_STACK, _HIGHEST_STACK, _GAP = 0.64, 1.12, 0.25
_TALLER = 1.2
_MARKED_LETTER = re.compile("[ก-ฮ][ุู]?(?P<marks>[ัิ-ื็-ํ]+)(?=(?P<aa>า?))")
_THAI, _SURE_LETTER, _WORD_WIDTH = re.compile("[ก-๎]"), 80, 2.5 * STRIP_HEIGHT
_RING, _TONE_TWO = "\u0e4d", "\u0e49"


def strip(picture: Grey, line: Line) -> Grey:
    """The line with all its marks. Those of the lines above and below it are blanked."""
    framed = _framed(picture, line)
    own, taller = tesseract_lines.strip(picture, framed), tesseract_lines.strip(picture, framed, _TALLER)
    joined = cv2.morphologyEx((taller < 160).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 1), np.uint8))
    labels = np.asarray(cv2.connectedComponents(joined)[1])
    body = round(STRIP_HEIGHT / 2 + (_ABOVE - _BELOW) / 2 * _LETTER / _TALLER)
    # A neighbour's marks hang together with its letters, which lie at the edge of the taller strip.
    is_foreign = np.isin(labels, np.setdiff1d(labels[[0, -1]], [0, *labels[body]])).astype(np.uint8)
    edge = round(STRIP_HEIGHT * (1 - 1 / _TALLER) / 2)
    blanked = cv2.resize(cv2.dilate(is_foreign, np.ones((3, 3), np.uint8))[edge:-edge], own.shape[::-1])
    return np.maximum(own, 255 * blanked)


def _framed(picture: Grey, line: Line) -> Line:
    """The line with room for its marks, measured from the rows where its letters' upright strokes are."""
    tall = tesseract_lines.TALL
    strokes = np.abs(np.diff(lines.strip(picture, line, tall).astype(np.float32), axis=1)).sum(axis=1)
    strokes -= strokes.min()
    rows = np.flatnonzero(strokes >= np.percentile(strokes, 85) / 2)
    body = max(np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1), key=len)
    top, bottom = (np.array([body[0], body[-1] + 1]) / STRIP_HEIGHT - 0.5) * line.height * tall
    letter = bottom - top
    top, bottom = top - _ABOVE * letter, bottom + _BELOW * letter
    curve = (*line.curve[:-1], line.curve[-1] + (top + bottom) / 2)
    return line._replace(length=line.length + letter, height=bottom - top, curve=curve)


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
    for column, height in _stacks(strip):
        by_distance = sorted(marked, key=lambda each: abs(each[0] - column))
        near = (letter for middle, letter in by_distance if abs(middle - column) < 2 * _LETTER)
        stacked = next((letter for letter in near if letter["aa"] or len(letter["marks"]) > 1), None)
        # A higher stack may have a mark of the line above in it.
        is_clear = stacked and (height <= _HIGHEST_STACK * _LETTER or len(stacked["marks"]) > 1)
        is_missing |= not is_clear
        if stacked and is_clear and stacked["aa"]:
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


def _stacks(strip: Grey) -> list[tuple[float, int]]:
    """The column and the height of each place where one mark stands over another."""
    top = round(_ABOVE * _LETTER)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((strip < 160).astype(np.uint8))
    # The tall vowels reach as high, but in one piece with the letters.
    is_mark = boxes[:, cv2.CC_STAT_TOP] + boxes[:, cv2.CC_STAT_HEIGHT] <= top + 1
    marks = np.take(is_mark, np.asarray(labels, np.int32)).astype(np.uint8)
    joined = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, np.ones((round(_GAP * _LETTER) | 1, 3), np.uint8))
    return [
        (left + width / 2, height)
        for left, upper, width, height, _ in cv2.connectedComponentsWithStats(joined)[2][1:]
        if height >= _LOWEST_STACK * _LETTER and top - upper - height <= 2 * _GAP * _LETTER
    ]
