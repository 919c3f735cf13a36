"""Prepares detected lines for Tesseract, and has it read many in one run."""

import cv2
import numpy as np

from searchmcp.extract.ocr import attempts, lines, tesseract
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey, Line
from searchmcp.extract.ocr.tesseract import Page, Word

# Thai and Persian have marks well above and below the line.
TALL = 1.25
_BORDER = 12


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


def read(strips: list[Grey], languages: str, mode: str = tesseract.RAW_LINE, margin: int = 0) -> list[Page]:
    """What is in each strip, given `margin` white rows above and below. The words' columns are those of the strip."""
    if not strips:
        return []
    side = max(margin, 2)
    file = _tiff([np.pad(each, ((margin, margin), (side, side)), constant_values=255) for each in strips])
    pages = tesseract.recognise(file, languages, mode, tessedit_do_invert=0)
    if len(pages) != len(strips):
        raise tesseract.OcrError("Tesseract passed over some lines")

    def in_strip(word: Word) -> Word:
        return word._replace(left=word.left - side, right=word.right - side)

    return [Page(page.lines, list(map(in_strip, page.words))) for page in pages]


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
