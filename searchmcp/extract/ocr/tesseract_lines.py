"""Gives the detected lines to Tesseract: those in other scripts, and English prose, which it reads faster."""

import re
from itertools import groupby, pairwise

import cv2
import numpy as np

from searchmcp.extract.ocr import lines, paddle, spelling, tesseract
from searchmcp.extract.ocr.attempts import Attempt, Coverage, coverage
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey, Line
from searchmcp.extract.ocr.tesseract import Page, Word

_BORDER = 12
# Thai and Persian have marks well above and below the line.
_TALL = 1.25
# Tesseract's time grows with the size, and it reads English as well when the letters are narrowed and lowered.
_SQUEEZE, _ENGLISH_ZOOM = 0.7, 0.8
# Words under the first confidence are mostly wrong. Those under the others are worth a second opinion.
_LEGIBLE_WORD, _SURE_WORD, _SURE_NAME = 60, 80, 94
_SHORT_LATIN = re.compile(r"\W*[A-Za-z]{1,4}\W*")
_NUMBER, _SURE_NUMBER = re.compile(r"\d[\d.,٬]*\d"), 70
# No one writes a number in two kinds of digits.
_GARBLED_NUMBER = re.compile(r"[\d,٬]*([0-9][,٬]?[٠-٩۰-۹]|[٠-٩۰-۹][,٬]?[0-9])[\d,٬]*")
_ENGLISH_LINE = 0.6
# Tesseract drops decimal points and takes 1 for I, with full confidence.
_MAY_BE_A_NUMBER = re.compile(r"\d|^\W*[Il]st\b")


def read(picture: Grey, found: list[Line], languages: str) -> list[Attempt]:
    strips = [_black_on_white(lines.strip(picture, line, _TALL)) for line in found]
    pairs = zip(strips, _pages(strips, languages), strict=True)
    return [_attempt(strip, page, is_mixed="+" in languages) for strip, page in pairs]


def read_english(picture: Grey, found: list[Line]) -> list[Attempt]:
    """The built-in recogniser reads the numbers and the doubtful words again."""
    strips = [_black_on_white(lines.strip(picture, line, squeeze=_SQUEEZE)) for line in found]
    pages = _pages(strips, "eng", _ENGLISH_ZOOM)
    return [_corrected(*each) for each in zip(strips, pages, strict=True)]


def script_of(picture: Grey, found: list[Line]) -> tesseract.Script:
    strips = [_black_on_white(lines.strip(picture, line, _TALL))[:, : 30 * STRIP_HEIGHT] for line in found]
    width = max(strip.shape[1] for strip in strips)
    evened = [np.pad(strip, ((0, 0), (0, width - strip.shape[1])), constant_values=255) for strip in strips]
    return tesseract.script_of(_tiff([np.vstack([_bordered(strip) for strip in evened])]))


def _pages(strips: list[Grey], languages: str, zoom: float = 1) -> list[Page]:
    """What Tesseract reads in each strip. The words' columns are those of the strip."""
    if not strips:
        return []
    zoomed = (cv2.resize(strip, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) for strip in strips)
    file = _tiff([_bordered(strip) for strip in zoomed])
    pages = tesseract.recognise(file, languages, tesseract.ONE_LINE, tessedit_do_invert=0)
    if len(pages) != len(strips):
        raise tesseract.OcrError("Tesseract passed over some lines")

    def in_strip(word: Word) -> Word:
        return word._replace(left=round((word.left - _BORDER) / zoom), right=round((word.right - _BORDER) / zoom))

    return [Page(page.lines, list(map(in_strip, page.words))) for page in pages]


def _attempt(strip: Grey, page: Page, is_mixed: bool) -> Attempt:
    letters = sum(len(word.text) for word in page.words)
    legible = sum(len(word.text) for word in page.words if _is_legible(word, is_mixed))
    covered = _coverage(strip, page.words)
    text = " ".join(page.lines).strip()
    # A misread number would be found as an amount that the page does not have.
    kept = _GARBLED_NUMBER.sub("", text)
    for word in page.words:
        if word.confidence < _SURE_NUMBER and (number := _NUMBER.search(word.text)):
            kept = re.sub(rf"(?<![\d.,٬]){re.escape(number[0])}(?![.,٬]?\d)", "", kept, count=1)
    return Attempt(" ".join(kept.split()), legible / max(letters, 1) * covered.share, covered.has_hole or kept != text)


def _is_legible(word: Word, is_mixed: bool) -> bool:
    # Given English as well, Tesseract takes short words of other scripts for "ub" or "gel".
    is_suspect = is_mixed and _SHORT_LATIN.fullmatch(word.text)
    return word.confidence >= (_SURE_NAME if is_suspect else _LEGIBLE_WORD)


def _corrected(strip: Grey, page: Page) -> Attempt:
    """Empty if Tesseract passed over some ink, if the line is not English, or if a doubt remains."""
    words, parts = page.words, []
    if not words or _coverage(strip, words).share < 0.98:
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
        second = paddle.read(np.pad(widened, ((0, 0), (_BORDER, _BORDER)), constant_values=255))
        if not second.is_sure:
            return Attempt()
        parts.append(second.as_english)
    return Attempt(" ".join(parts), 1)


def _is_in_doubt(word: Word) -> bool:
    # Names and foreign words may have letters that English lacks, so Tesseract must be surer of them.
    least = _SURE_WORD if spelling.is_listed(word.text) else _SURE_NAME
    return word.confidence < least or bool(_MAY_BE_A_NUMBER.search(word.text))


def _coverage(strip: Grey, words: list[Word]) -> Coverage:
    # Its boxes are a little off, by more in scripts that it cuts into letters.
    reach = STRIP_HEIGHT // 3
    return coverage(strip, ((word.left - reach, word.right + reach) for word in words))


def _black_on_white(strip: Grey) -> Grey:
    """Evens out shadows, shading and faint print, which Tesseract's one threshold for a picture cannot."""
    darkest, paper, lightest = np.percentile(strip[::2, ::2], (2, 50, 98))
    if lightest - paper > 1.5 * (paper - darkest):
        strip = 255 - strip
    paper_along = cv2.blur(cv2.dilate(strip.max(axis=0)[None], np.ones((1, 15))), (STRIP_HEIGHT, 1))
    even = cv2.divide(strip, np.repeat(paper_along, STRIP_HEIGHT, axis=0), scale=255)
    ink, paper = np.percentile(even[::2, ::2], (1, 60))
    gain = 255 / max(paper - ink, 16)
    return cv2.addWeighted(even, gain, even, 0, 255 - paper * gain)


def _bordered(strip: Grey) -> Grey:
    return np.pad(strip, _BORDER, constant_values=255)


def _tiff(pages: list[Grey]) -> bytes:
    return cv2.imencodemulti(".tiff", pages, [cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_NONE])[
        1
    ].tobytes()
