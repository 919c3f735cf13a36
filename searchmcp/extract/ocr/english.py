"""Reads English prose with Tesseract, which is faster, and its numbers and doubtful words with the built-in model."""

import re
from difflib import SequenceMatcher
from itertools import groupby, pairwise

import cv2
import numpy as np

from searchmcp.extract.ocr import paddle, spelling, tesseract_lines
from searchmcp.extract.ocr.attempts import Attempt
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey, Line
from searchmcp.extract.ocr.tesseract import Page, Word

# Tesseract's time grows with the length of a line once that is scaled to its model's height. It reads as well when
# letters are narrowed, and made smaller by blank rows until a line is this many characters high.
_SQUEEZE, _HEIGHT_IN_CHARACTERS = 0.75, 2.25
_LEAST_ROOM, _MOST_ROOM = 3, 16
# Its English model takes lines this high. It stores each as a PNG before it scales it, so smaller ones save time.
_MODEL_HEIGHT = 36
_MARGIN = 12
# Words under these confidences are worth a second opinion.
_SURE_WORD, _SURE_NAME = 80, 94
_ENGLISH_LINE, _ALIKE = 0.6, 0.6
_LETTERS = re.compile(r"[^\W\d_]{2,}")
# Tesseract drops decimal points and takes 1 for I, with full confidence.
_MAY_BE_A_NUMBER = re.compile(r"\d|^\W*[Il]st\b")


def read(picture: Grey, found: list[Line], pitch: float) -> list[Attempt]:
    """`pitch` is how many columns of a strip a character of this page takes."""
    room = min(max(round((_HEIGHT_IN_CHARACTERS * pitch - STRIP_HEIGHT) / 2), _LEAST_ROOM), _MOST_ROOM)
    strips = [tesseract_lines.trimmed(tesseract_lines.strip(picture, line, squeeze=_SQUEEZE)) for line in found]
    pages = tesseract_lines.read(strips, "eng", room, _MODEL_HEIGHT)
    confirmed: set[str] = set()
    return [_corrected(strip, page, confirmed) for strip, page in zip(strips, pages, strict=True)]


def _corrected(strip: Grey, page: Page, confirmed: set[str]) -> Attempt:
    """Empty if Tesseract passed over some ink, if the line is not English, or if a doubt remains.

    `confirmed` gathers the words that both engines read alike. A name comes many times, and is checked once.
    """
    words, parts = page.words, []
    if not words or tesseract_lines.coverage(strip, words).share < 0.98:
        return Attempt()
    if spelling.english_share(page.lines) < _ENGLISH_LINE:
        return Attempt()
    cuts = [0, *((one.right + other.left) // 2 for one, other in pairwise(words)), strip.shape[1]]
    for in_doubt, group in groupby(range(len(words)), lambda at: _is_in_doubt(words[at], confirmed)):
        run = list(group)
        text = " ".join(words[at].text for at in run)
        if in_doubt:
            second = _second_reading(strip[:, max(cuts[run[0]], 0) : cuts[run[-1] + 1]])
            # Where Tesseract's box was off, the piece shows other words or a part of one.
            if SequenceMatcher(None, text, second).ratio() < _ALIKE:
                return Attempt()
            confirmed.update(set(_LETTERS.findall(text)) & set(_LETTERS.findall(second)))
            text = second
        parts.append(text)
    return Attempt(" ".join(parts), 1)


def _second_reading(piece: Grey) -> str:
    """Empty if the built-in recogniser is in doubt too."""
    if not piece.size:
        return ""
    widened = cv2.resize(piece, None, fx=1 / _SQUEEZE, fy=1)
    second = paddle.read(np.pad(widened, ((0, 0), (_MARGIN, _MARGIN)), constant_values=255))
    # In so short a piece one bracket is a fifth of the ink, so the share that was read says little.
    is_read = second.share >= 0.75 and second.wrong < 0.2 and not second.has_hole
    return second.as_english if is_read else ""


def _is_in_doubt(word: Word, confirmed: set[str]) -> bool:
    # Names and foreign words may have letters that English lacks, so Tesseract must be surer of them.
    is_known = all(part in confirmed or spelling.is_common(part) for part in _LETTERS.findall(word.text))
    return word.confidence < (_SURE_WORD if is_known else _SURE_NAME) or bool(_MAY_BE_A_NUMBER.search(word.text))
