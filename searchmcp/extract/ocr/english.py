"""Reads English prose with Tesseract, which is faster, and its numbers and doubtful words with the built-in model."""

import re
from itertools import groupby, pairwise

import cv2
import numpy as np

from searchmcp.extract.ocr import paddle, spelling, tesseract, tesseract_lines
from searchmcp.extract.ocr.attempts import Attempt
from searchmcp.extract.ocr.lines import Grey, Line
from searchmcp.extract.ocr.tesseract import Page, Word

# Tesseract's time grows with the length of a line, and it reads English as well when the letters are narrowed.
_SQUEEZE = 0.7
_MARGIN = 12
# Words under these confidences are worth a second opinion.
_SURE_WORD, _SURE_NAME = 80, 94
_ENGLISH_LINE = 0.6
# Tesseract drops decimal points and takes 1 for I, with full confidence.
_MAY_BE_A_NUMBER = re.compile(r"\d|^\W*[Il]st\b")


def read(picture: Grey, found: list[Line]) -> list[Attempt]:
    strips = [tesseract_lines.strip(picture, line, squeeze=_SQUEEZE) for line in found]
    pages = tesseract_lines.read(strips, "eng", tesseract.ONE_LINE, _MARGIN)
    return [_corrected(*each) for each in zip(strips, pages, strict=True)]


def _corrected(strip: Grey, page: Page) -> Attempt:
    """Empty if Tesseract passed over some ink, if the line is not English, or if a doubt remains."""
    words, parts = page.words, []
    if not words or tesseract_lines.coverage(strip, words).share < 0.98:
        return Attempt()
    if spelling.english_share(page.lines) < _ENGLISH_LINE:
        return Attempt()
    cuts = [0, *((one.right + other.left) // 2 for one, other in pairwise(words)), strip.shape[1]]
    for in_doubt, group in groupby(range(len(words)), lambda at: _is_in_doubt(words[at])):
        run = list(group)
        if not in_doubt:
            parts += [words[at].text for at in run]
            continue
        piece = strip[:, max(cuts[run[0]], 0) : cuts[run[-1] + 1]]
        if not piece.size:
            return Attempt()
        widened = cv2.resize(piece, None, fx=1 / _SQUEEZE, fy=1)
        second = paddle.read(np.pad(widened, ((0, 0), (_MARGIN, _MARGIN)), constant_values=255))
        if not second.is_sure:
            return Attempt()
        parts.append(second.as_english)
    return Attempt(" ".join(parts), 1)


def _is_in_doubt(word: Word) -> bool:
    # Names and foreign words may have letters that English lacks, so Tesseract must be surer of them.
    least = _SURE_WORD if spelling.is_listed(word.text) else _SURE_NAME
    return word.confidence < least or bool(_MAY_BE_A_NUMBER.search(word.text))
