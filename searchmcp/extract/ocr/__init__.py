"""The text of scans and pictures. Importing this loads no engine, so the server may do it too."""

import os
from functools import lru_cache

from searchmcp.errors import ReadError
from searchmcp.extract.ocr import abilities, models
from searchmcp.extract.ocr.abilities import capabilities, describe, is_valid, missing_advice, worth_repeating
from searchmcp.extract.ocr.reading import Reading, blocks_of
from searchmcp.extract.ocr.tesseract import OcrError

__all__ = [
    "Reading",
    "blocks_of",
    "capabilities",
    "describe",
    "is_valid",
    "missing_advice",
    "read_picture",
    "worth_repeating",
]


# A letterhead's logo comes again in every letter. Logos are small, which bounds the memory that they take here.
_LOGO_BYTES, _LOGOS_KEPT = 1_500_000, 32


def read_picture(picture: bytes, languages: str) -> Reading:
    """The text of an image file. What went wrong comes back as its gap."""
    if not capabilities(languages):
        return Reading("", f"OCR failed (nothing installed reads {languages})")
    try:
        read = _read_once if len(picture) <= _LOGO_BYTES else _read
        return read(
            picture,
            tuple(abilities.tesseract_languages(languages)),
            abilities.is_auto(languages),
            models.are_installed(),
        )
    except ReadError as error:
        return Reading("", f"a picture could not be read: {error}")
    except OcrError as error:
        return Reading("", f"OCR failed ({error})")
    except Exception as error:
        # The libraries' own errors share no narrower class.
        return Reading("", f"OCR failed ({type(error).__name__})")


def _read(picture: bytes, languages: tuple[str, ...], is_auto: bool, has_models: bool) -> Reading:
    if not has_models:
        from searchmcp.extract.ocr import whole_page

        return whole_page.read(picture, list(languages), is_auto)
    # The OpenBLAS in NumPy and OpenCV would set memory aside for a thread on every core as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from searchmcp.extract.ocr import page

    return page.read(picture, list(languages), is_auto)


_read_once = lru_cache(_LOGOS_KEPT)(_read)
