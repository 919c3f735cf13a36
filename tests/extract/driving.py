"""Small files made by code, and ways to read them through the driver."""

import io
import re
import tarfile
import zipfile

import pymupdf
import pytest

from searchmcp.extract import ocr
from searchmcp.extract.driver import extract
from searchmcp.extract.source import Source

needs_tesseract = pytest.mark.skipif(not ocr.usable_languages("eng"), reason="Tesseract is not installed")


def source(name, data, cores=1):
    return Source(name, data, len(data), cores)


def parts(name, data, languages=None):
    return {part.inner_path: part for part in extract(source(name, data), languages)}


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
