"""Small files made by code, and ways to read them through the driver."""

import io
import re
import tarfile
import zipfile
from contextlib import closing

import pymupdf
import pytest

from searchmcp.extract import ocr
from searchmcp.extract.driver import extract
from searchmcp.extract.locate import Cursor
from searchmcp.extract.ocr import tesseract
from searchmcp.extract.source import Source
from searchmcp.indexing.passes.ocr_text import status_with
from searchmcp.indexing.workers.sharing import share
from searchmcp.store.ocr_pages import OcrPageRow

needs_ocr = pytest.mark.skipif(not ocr.capabilities("eng"), reason="no OCR engine is installed")
needs_tesseract = pytest.mark.skipif("eng" not in tesseract.installed(), reason="Tesseract is not installed")


def source(name, data, cores=1):
    found = Source(name, data, len(data), cores)
    found.share = share
    return found


def parts_of(file, languages=None):
    """With `languages`, each page has its OCR text after its typed text, and only unread OCR pages are left."""
    found = list(extract(file))
    with closing(Cursor(file)) as cursor:
        for one in (one for one in found if languages and one.ocr_pages):
            _read_pages(cursor, one, languages)
    return found


def _read_pages(cursor, one, languages):
    rows, typed = [], list(one.blocks)
    for number, place in enumerate(one.ocr_pages, 1):
        reading = ocr.read_picture(cursor.ocr_page(one.inner_path, number).render(), languages)
        on_page = "".join(block.text for block in typed if block.page == place.page)
        one.blocks += ocr.blocks_of(reading, on_page, place.place, place.page)
        rows.append(OcrPageRow(number, *place, languages, reading.gap))
    one.blocks.sort(key=lambda block: block.page or 0)
    one.ocr_pages = [place for place, row in zip(one.ocr_pages, rows, strict=True) if row.gap]
    one.status, one.reason = status_with(rows, one.status, one.reason)


def parts(name, data, languages=None):
    return {part.inner_path: part for part in parts_of(source(name, data), languages)}


def part(name, data, languages=None):
    return parts(name, data, languages)[""]


def flow(found):
    return " ".join(" ".join(block.text for block in found.blocks if not block.aside).split())


def asides(found):
    return [(block.page, block.text.strip()) for block in found.blocks if block.aside]


def has_phrase(found, phrase):
    stored = " ".join(block.text for block in sorted(found.blocks, key=lambda block: block.aside))
    return _words(phrase) in _words(stored)


def _words(text):
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])


def zip_of(*members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return file.getvalue()


def tar_of(*members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name, data in members:
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return file.getvalue()


def pdf_document(*pages):
    """Each page is its text, or a list of (height on the page, text)."""
    document = pymupdf.open()
    for content in pages:
        page = document.new_page()
        for height, text in [(100, content)] if isinstance(content, str) else content:
            page.insert_text((72, height), text)
    return document


def pdf_of(*pages):
    return pdf_document(*pages).tobytes()


def picture_of(text, dpi=130):
    """A PNG of the top of a page with that text."""
    page = pdf_document([(50, text)])[0]
    return page.get_pixmap(dpi=dpi, clip=(0, 0, 420, 130)).tobytes("png")
