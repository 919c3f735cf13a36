"""What Tesseract's Persian model needs in order to read numbers. The patterns are drawn in MuPDF's built-in fonts."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from searchmcp.extract.ocr import tesseract_lines
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey

# By the language whose shapes they are drawn in. The model takes the strange ones for other digits, and is sure of it.
_KNOWN = {"fa": "۱۲۳۴۵۶۷۸۹٥/()%", "ur": "۱۲۳۵۸۹"}
_STRANGE = {"fa": "٤٦", "ur": "۴۶۷"}
# A digit must be this much more like a known shape than like a strange one. Likeness runs from -1 to 1.
_LEAD = 0.08
_SIDE, _DIRECTIONS = 24, 8


def after_a_word(strip: Grey) -> Grey:
    """The model reads a number only after some letters, so not in a table's cell. This adds a word on the right."""
    return np.hstack([strip, np.full((STRIP_HEIGHT, STRIP_HEIGHT // 4), 255, np.uint8), _drawn("شماره", "fa")])


def has_strange_digit(blots: list[Grey]) -> bool:
    """Whether one of a number's blots of ink may be a digit in its Arabic or Urdu shape."""
    # Zeros and commas are mere dots.
    tallest = max(len(blot) for blot in blots)
    shapes = np.stack([_shape(blot) for blot in blots if len(blot) > 0.6 * tallest])
    known, strange = ((shapes @ patterns.T).max(axis=1) for patterns in _patterns())
    return bool((known < strange + _LEAD).any())


@cache
def _patterns() -> list[NDArray[np.float32]]:
    def shape_of(digit: str, language: str) -> NDArray[np.float32]:
        return _shape(255 - tesseract_lines.trimmed(_drawn(digit, language).T).T)

    return [
        np.stack([shape_of(digit, language) for language, digits in group.items() for digit in digits])
        for group in (_KNOWN, _STRANGE)
    ]


def _shape(blot: Grey) -> NDArray[np.float32]:
    """A histogram of oriented gradients: where its edges lie and how they run, whatever the typeface."""
    even = cv2.GaussianBlur(np.pad(cv2.resize(blot.astype(np.float32), (_SIDE, _SIDE)), 4), (0, 0), 1)
    down, across = np.gradient(even)
    directions = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    facing = np.maximum(np.cos(np.arctan2(down, across)[..., None] - directions), 0) ** 4
    shape = np.sqrt(cv2.GaussianBlur(np.hypot(down, across)[..., None] * facing, (0, 0), 2)[2::4, 2::4].ravel())
    shape -= shape.mean()
    return np.asarray(shape / np.linalg.norm(shape), np.float32)


@cache
def _drawn(text: str, language: str) -> Grey:
    import pymupdf

    with pymupdf.open() as document:
        page = document.new_page(width=3 * STRIP_HEIGHT, height=STRIP_HEIGHT)
        page.insert_htmlbox(page.rect, f'<div lang="{language}" style="font-size:30px;line-height:44px">{text}</div>')
        return tesseract_lines.trimmed(np.asarray(page.get_pixmap(colorspace="gray").pil_image()))
