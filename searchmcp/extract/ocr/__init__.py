"""The text of scans and pictures. Importing this loads no engine: the server does so too."""

from searchmcp.extract import limits
from searchmcp.extract.ocr import tesseract
from searchmcp.extract.ocr.abilities import (
    capabilities,
    describe,
    is_valid,
    missing_advice,
    usable_languages,
    worth_repeating,
)
from searchmcp.extract.ocr.reading import Reading, blocks_of
from searchmcp.extract.ocr.tesseract import OcrError, recognise

__all__ = [
    "OcrError",
    "Reading",
    "blocks_of",
    "capabilities",
    "describe",
    "is_valid",
    "missing_advice",
    "read_picture",
    "recognise",
    "usable_languages",
    "worth_repeating",
]


def read_picture(picture: bytes, languages: str) -> Reading:
    """The text of an image file. What went wrong comes back as its gap."""
    usable = usable_languages(languages)
    if not usable:
        return Reading("", f"OCR failed (nothing installed reads {languages})")
    try:
        found = tesseract.recognise(picture, usable, limits.OCR_SECONDS_PER_PAGE)
    except OcrError as error:
        return Reading("", f"OCR failed ({error})")
    return Reading(found.text, "" if found.sure else "OCR could not make out the text")
