"""PDF: one block a page, with margins, comments and form values beside the flow."""

import math
from collections.abc import Iterator
from functools import partial

import pymupdf

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.pdf import pdf_extras, pdf_flow, pdf_margins, pdf_sharing
from searchmcp.extract.formats.pdf.pdf_file import opened
from searchmcp.extract.formats.pdf.pdf_page import Page
from searchmcp.extract.items import Item, OcrPage
from searchmcp.extract.source import Source
from searchmcp.model import Block

# Margins and hyphens are judged among this many pages at a time, which bounds their cost.
_PAGES_TOGETHER = 120
# The last pages of a group are judged with the next, so that no group is too small to show its margins.
_PAGES_HELD_BACK = 10
_OCR_DOTS_PER_POINT = 300 / 72
_OCR_PIXELS = 25_000_000
_END_BYTES = 4096
_PROGRESS = Block("")


def read(source: Source) -> Iterator[Item]:
    with opened(source) as document:
        damaged: list[int] = []
        group: list[Page] = []
        for page in pdf_sharing.pages(source, document):
            group.append(page)
            if page.damaged:
                damaged.append(page.number)
            if len(group) == _PAGES_TOGETHER:
                yield from _page_items(document, group, len(group) - _PAGES_HELD_BACK)
                del group[:-_PAGES_HELD_BACK]
            yield _PROGRESS
        yield from _page_items(document, group, len(group))
        yield from pdf_extras.document_items(document)
        _check_whole(source, document, damaged)


def _page_items(document: pymupdf.Document, pages: list[Page], count: int) -> Iterator[Item]:
    """The items of the first `count` pages."""
    parted = pdf_margins.parted([page.text for page in pages])
    bodies = [body for body, _ in parted]
    pdf_flow.gather_broken_words(bodies)
    hyphens = pdf_flow.Hyphens(bodies)
    labels = pdf_extras.page_labels(document, [page.number for page in pages])
    for page, body, (_, margins) in zip(pages[:count], bodies, parted, strict=False):
        place = _place(page.number, labels.get(page.number, ""))
        text, other_readings = hyphens.mended(body)
        yield Block(pdf_flow.without_false_gaps(text), place, page.number)
        if page.needs_ocr:
            yield OcrPage(partial(_picture, document, page.number), place, page.number)
        for aside in (*margins, *other_readings):
            yield Block(aside + "\n\n", place, page.number, aside=True)
        for note in page.notes:
            yield Block(note + "\n\n", f"{place}, annotation", page.number, aside=True)
        if page.has_annotations:
            yield from pdf_extras.page_attachments(document, page.number)


def _place(number: int, label: str) -> str:
    return f"p. {number}" if label in ("", str(number)) else f"p. {number} (printed {label})"


def _picture(document: pymupdf.Document, number: int) -> bytes:
    page = document[number - 1]
    zoom = min(_OCR_DOTS_PER_POINT, math.sqrt(_OCR_PIXELS / page.rect.get_area()))
    pixels = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), colorspace=pymupdf.csGRAY)
    picture: bytes = pixels.tobytes("pgm")
    # Each scan is decoded once, so keeping it would only take memory.
    pymupdf.TOOLS.store_shrink(100)
    return picture


def _check_whole(source: Source, document: pymupdf.Document, damaged: list[int]) -> None:
    """MuPDF mends what it can without a word, which would hide that pages were lost."""
    if not document.page_count:
        raise DamagedError("it has no pages")
    if document.is_repaired and not _has_end(source):
        raise DamagedError("the end of the file is missing")
    if damaged:
        more = f" and {len(damaged) - 1} more" if len(damaged) > 1 else ""
        raise DamagedError(f"page {damaged[0]}{more} could not be read in full")


def _has_end(source: Source) -> bool:
    with source.open() as stream:
        stream.seek(max(0, source.size - _END_BYTES))
        return b"%%EOF" in stream.read()
