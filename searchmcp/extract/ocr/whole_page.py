"""Reads one picture with Tesseract alone, on systems for which the built-in models cannot be installed."""

import io
import re

from PIL import Image

from searchmcp.extract.formats.media import image
from searchmcp.extract.ocr import numbers, scripts, tesseract
from searchmcp.extract.ocr.reading import Reading

# Under this mean confidence many words are wrong: another language, handwriting, or a turned page.
_SURE_CONFIDENCE = 80
# Photos and specks yield a few stray letters. Fewer than this, read unsurely, are no text at all.
_STRAY_LETTERS = 20
# Tesseract wants letters some 20 pixels high, and those of a screenshot are half that.
_ENLARGED_BELOW = 1_000_000
_MOST_LANGUAGES = 3
# Sauvola's threshold follows the light across the page, where the default loses whatever lies in shadow.
_SAUVOLA = 2


def read(file: bytes, languages: list[str], is_auto: bool) -> Reading:
    picture, _ = image.grey(file)
    if picture.width * picture.height < _ENLARGED_BELOW:
        picture = picture.resize((picture.width * 2, picture.height * 2), Image.Resampling.LANCZOS)
    at_hand = frozenset(languages)
    page = _recognise(
        picture, (scripts.among("Latin", at_hand) or languages)[:_MOST_LANGUAGES] if is_auto else languages
    )
    if _confidence(page) >= _SURE_CONFIDENCE:
        return _reading(page)
    # Finding the script and which way is up takes time, so only pages that read badly get it.
    script = tesseract.script_of(_saved(picture))
    if is_auto:
        languages = [*scripts.among(script.name, at_hand - {"eng"})[: _MOST_LANGUAGES - 1], *at_hand & {"eng"}]
    if languages and script.name:
        page = max(page, _recognise(picture.rotate(-script.turn, expand=True), languages), key=_confidence)
    if _confidence(page) >= _SURE_CONFIDENCE:
        return _reading(page)
    if sum(map(str.isalnum, page.text)) < _STRAY_LETTERS:
        return Reading("")
    return _reading(page, scripts.gap(script.name, at_hand))


def _recognise(picture: Image.Image, languages: list[str]) -> tesseract.Page:
    pages = tesseract.recognise(
        _saved(picture), "+".join(languages), tesseract.WHOLE_PAGE, thresholding_method=_SAUVOLA
    )
    return pages[0] if pages else tesseract.Page([], [])


def _confidence(page: tesseract.Page) -> float:
    letters = sum(len(word.text) for word in page.words)
    return sum(len(word.text) * word.confidence for word in page.words) / max(letters, 1)


def _reading(page: tesseract.Page, gap: str = "") -> Reading:
    def is_trusted(number: re.Match[str]) -> bool:
        # Its confidence says little about digits other than 0 to 9, and here nothing can check them.
        words = page.words_at(*number.span())
        return number[0].isascii() and all(word.confidence >= numbers.LEAST_CONFIDENCE for word in words)

    text = numbers.only(page.text, is_trusted)
    return Reading(text, gap or numbers.gap(text))


def _saved(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PPM")
    return file.getvalue()
