"""What one PDF page holds. This is the hot path: MuPDF's own layer, and few calls for a plain page."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pymupdf
from pymupdf import mupdf

from searchmcp.extract.formats.pdf import pdf_scripts
from searchmcp.extract.formats.pdf.pdf_extras import annotation_texts
from searchmcp.extract.formats.pdf.pdf_file import complaints

# With no flag set, ligatures come out as letters and unknown glyphs as U+FFFD.
_TEXT_AND_PICTURES = mupdf.FzStextOptions(mupdf.FZ_STEXT_PRESERVE_IMAGES)
_DRAWINGS = mupdf.FzStextOptions(mupdf.FZ_STEXT_COLLECT_VECTORS)

# A page with fewer characters than this has a stamp or a caption at most.
_SCANT_CHARACTERS = 200
# The share of a page that pictures must cover to be taken for a scan: with no, scant and more text.
_PICTURE_SHARES = (0.01, 0.1, 0.3)
# Typed text over more of a picture than this is the picture's text, or uses it as a background.
_COVERED_SHARE = 0.15
# Letters turned into outlines are drawings: this many small ones on a page without text may be words.
_OUTLINES = 12
_OUTLINE_POINTS = 40
_BLOCKS_EXAMINED = 5000

_UNKNOWN_GLYPH = re.compile("[\x01-\x08\x0e-\x1f\ue000-\uefff\ufffd]")
# Alone, an unknown glyph is a bullet or a tick box.
_UNKNOWN_IN_WORD = re.compile(rf"{_UNKNOWN_GLYPH.pattern}(?:{_UNKNOWN_GLYPH.pattern}|(?<=\w.)\w)")
_UNKNOWN_IN_WORDS = 3
_USUAL_BYTES = bytes(set(range(256)) - {*range(9), *range(14, 32), *range(0xD6, 0xE1), 0xEE, 0xEF})
_LOSS = re.compile("read error|zlib error|not a stream|too many syntax errors|cannot load object|page tree")


@dataclass(slots=True)
class Page:
    # From 1.
    number: int
    # Lines end with a line feed, and MuPDF's paragraphs with a second one.
    text: str = ""
    notes: list[str] = field(default_factory=list)
    # It shows words that its text lacks, or may.
    needs_ocr: bool = False
    has_annotations: bool = False
    damaged: bool = False


def read_page(document: pymupdf.Document, number: int) -> Page:
    """Never raises for damage: a bad page costs only itself."""
    found = Page(number)
    complaints()
    try:
        _fill(found, document)
    except (mupdf.FzErrorBase, RuntimeError, ValueError):
        found.damaged = True
    if (said := complaints()) and _LOSS.search(said):
        found.damaged = True
    return found


def _fill(found: Page, document: pymupdf.Document) -> None:
    page = mupdf.fz_load_page(document.this, found.number - 1)
    layout = mupdf.FzStextPage(page, _TEXT_AND_PICTURES)
    data = _printed(layout)
    found.text = data.decode(errors="replace")
    # The first bytes, in UTF-8, of controls, right-to-left scripts, Thai and private characters.
    if data.translate(None, _USUAL_BYTES):
        found.needs_ocr = len(_UNKNOWN_IN_WORD.findall(found.text)) >= _UNKNOWN_IN_WORDS
        found.text = _UNKNOWN_GLYPH.sub(" ", pdf_scripts.mended(found.text, layout)).replace("\0", "")
    pdf_page = mupdf.ll_pdf_page_from_fz_page(page.m_internal)
    if mupdf.ll_pdf_dict_gets(pdf_page.obj, "Annots"):
        found.has_annotations = True
        found.notes = annotation_texts(mupdf.pdf_page_from_fz_page(page), found.text)
    scant = len(found.text) < _SCANT_CHARACTERS
    if not found.needs_ocr and (scant or _may_have_pictures(pdf_page)):
        found.needs_ocr = _is_scan(layout, found.text) or (scant and _has_outlines(page))


def _printed(layout: Any) -> bytes:
    # `fz_new_buffer_from_stext_page` would hide the line ends, and with them the broken words.
    buffer = mupdf.FzBuffer(8192)
    output = mupdf.FzOutput(buffer)
    mupdf.fz_print_stext_page_as_text(output, layout)
    output.fz_close_output()
    data: bytes = buffer.fz_buffer_extract()
    return data


def _may_have_pictures(pdf_page: Any) -> bool:
    resources = mupdf.ll_pdf_page_resources(pdf_page)
    return bool(mupdf.ll_pdf_dict_len(mupdf.ll_pdf_dict_gets(resources, "XObject")))


def _is_scan(layout: Any, text: str) -> bool:
    """Whether pictures take up much of the page, with neither an OCR layer nor typed text over them."""
    blocks = _blocks(layout)
    sheet = _box(layout.m_internal.mediabox)
    pictures = [_box(block.bbox) for block in blocks if block.type == mupdf.FZ_STEXT_BLOCK_IMAGE]
    area = sum(_overlap(picture, sheet) for picture in pictures)
    share = _PICTURE_SHARES[bool(text.strip()) + (len(text) >= _SCANT_CHARACTERS)]
    if area <= share * _overlap(sheet, sheet):
        return False
    lefts, tops, rights, bottoms = zip(*pictures, strict=True)
    around = (min(lefts), min(tops), max(rights), max(bottoms))
    over = [b for b in blocks if b.type == mupdf.FZ_STEXT_BLOCK_TEXT and _overlap(_box(b.bbox), around)]
    if any(map(_is_invisible, over)):
        return False
    covered = sum(_overlap(_box(block.bbox), around) for block in over)
    # A watermark has few letters and a large box.
    return len(text) < _SCANT_CHARACTERS or covered < _COVERED_SHARE * _overlap(around, sheet)


def _is_invisible(block: Any) -> bool:
    character = next(iter(next(iter(mupdf.FzStextBlock(block))))).m_internal
    return not (character.flags & (mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED) and character.argb >> 24)


def _has_outlines(page: Any) -> bool:
    layout = mupdf.FzStextPage(page, _DRAWINGS)
    drawings = (block for block in _blocks(layout) if block.type == mupdf.FZ_STEXT_BLOCK_VECTOR)
    boxes = (_box(drawing.bbox) for drawing in drawings)
    small = (box for box in boxes if 2 < box[3] - box[1] < _OUTLINE_POINTS and box[2] - box[0] > 2)
    return len(list(islice(small, _OUTLINES))) == _OUTLINES


def _blocks(layout: Any) -> list[Any]:
    """MuPDF's own structures, which last only as long as `layout`."""
    blocks: list[Any] = []
    block = layout.m_internal.first_block
    while block and len(blocks) < _BLOCKS_EXAMINED:
        blocks.append(block)
        block = block.next
    return blocks


def _box(rectangle: Any) -> tuple[float, ...]:
    return rectangle.x0, rectangle.y0, rectangle.x1, rectangle.y1


def _overlap(one: tuple[float, ...], other: tuple[float, ...]) -> float:
    width = min(one[2], other[2]) - max(one[0], other[0])
    height = min(one[3], other[3]) - max(one[1], other[1])
    return max(width, 0) * max(height, 0)
