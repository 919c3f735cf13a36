"""Prepares detected lines for Tesseract, and has it read many in one run."""

from itertools import pairwise

import cv2
import numpy as np

from searchmcp.extract.ocr import attempts, lines, tesseract
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey, Line
from searchmcp.extract.ocr.tesseract import Page, Word

# Thai and Persian have marks well above and below the line.
TALL = 1.25
# In pixels: round a picture for telling the script, beside a line, and between two words.
_BORDER, _SIDE, _SPACE = 12, 2, 8


def strip(picture: Grey, line: Line, tall: float = 1, squeeze: float = 1) -> Grey:
    """Black on white. Shadows, shading and faint print are evened out, which Tesseract's one threshold cannot do."""
    cut = lines.strip(picture, line, tall, squeeze)
    darkest, paper, lightest = np.percentile(cut[::2, ::2], (2, 50, 98))
    if lightest - paper > 1.5 * (paper - darkest):
        cut = 255 - cut
    paper_along = cv2.blur(cv2.dilate(cut.max(axis=0)[None], np.ones((1, 15))), (STRIP_HEIGHT, 1))
    even = cv2.divide(cut, np.repeat(paper_along, STRIP_HEIGHT, axis=0), scale=255)
    ink, paper = np.percentile(even[::2, ::2], (1, 60))
    gain = 255 / max(paper - ink, 16)
    return cv2.addWeighted(even, gain, even, 0, 255 - paper * gain)


def trimmed(strip: Grey) -> Grey:
    """Without the blank columns at its ends, in which Tesseract would see full stops."""
    inked = np.flatnonzero(strip.min(axis=0) < 160)
    return strip[:, inked[0] : inked[-1] + 1] if inked.size else strip


def read(strips: list[Grey], languages: str, room: int = 0, height: int = 0) -> list[Page]:
    """What is in each strip, given `room` blank rows above and below, and then scaled to `height` if there is one.

    The words' columns are those of the strip.
    """
    if not strips:
        return []
    zoom = height / (STRIP_HEIGHT + 2 * room) if height else 1
    padded = (np.pad(each, ((room, room), (_SIDE, _SIDE)), constant_values=255) for each in strips)
    file = _tiff([cv2.resize(each, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) for each in padded])
    pages = tesseract.recognise(file, languages, tesseract.RAW_LINE, tessedit_do_invert=0)
    if len(pages) != len(strips):
        raise tesseract.OcrError("Tesseract passed over some lines")

    return [Page(page.lines, _in_strip(page.words, zoom)) for page in pages]


def _in_strip(words: list[Word], zoom: float) -> list[Word]:
    moved = [
        word._replace(left=round(word.left / zoom) - _SIDE, right=round(word.right / zoom) - _SIDE) for word in words
    ]
    # Tesseract sometimes gives the end of the line as the right edge of a word.
    return [
        word._replace(right=max(word.left, after.left - _SPACE))
        if word.left < after.left < after.right <= word.right
        else word
        for word, after in pairwise(moved)
    ] + moved[-1:]


def script_of(picture: Grey, found: list[Line]) -> tesseract.Script:
    strips = [strip(picture, line, TALL)[:, : 30 * STRIP_HEIGHT] for line in found]
    width = max(each.shape[1] for each in strips)
    evened = [np.pad(each, ((0, 0), (0, width - each.shape[1])), constant_values=255) for each in strips]
    return tesseract.script_of(_tiff([np.vstack([np.pad(each, _BORDER, constant_values=255) for each in evened])]))


def coverage(ink: Grey, words: list[Word]) -> attempts.Coverage:
    # Tesseract's boxes are a little off, by more in scripts that it cuts into letters.
    reach = STRIP_HEIGHT // 3
    return attempts.coverage(ink, ((word.left - reach, word.right + reach) for word in words))


def _tiff(pages: list[Grey]) -> bytes:
    _, file = cv2.imencodemulti(".tiff", pages, [cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_NONE])
    return file.tobytes()
