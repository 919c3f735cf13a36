"""What one PDF page holds. A plain page takes few calls, and the rest is done only where there are signs of need."""

import re
from dataclasses import dataclass, field

import pymupdf
from pymupdf import mupdf

from searchmcp.extract.formats.pdf import pictures
from searchmcp.extract.formats.pdf.close_reading import CloseReading
from searchmcp.extract.formats.pdf.extras import annotations
from searchmcp.extract.formats.pdf.file import complaints
from searchmcp.extract.formats.pdf.layout import Layout
from searchmcp.extract.formats.pdf.signs import signs_of
from searchmcp.extract.formats.pdf.tables import FENCE, Table

# All but the first bytes, in UTF-8, of controls, right-to-left scripts, Thai and private characters.
_USUAL_BYTES = bytes(set(range(256)) - {*range(9), *range(14, 32), *range(0xD6, 0xE1), 0xEE, 0xEF})
_OPENING_LINES = 6
_LOSS = re.compile("read error|zlib error|not a stream|too many syntax errors|cannot load object|page tree")


@dataclass(slots=True)
class Page:
    # From 1.
    number: int
    # Lines end with a line feed, and paragraphs with a second one. A paragraph may stand in for a table.
    text: str = ""
    tables: list[Table] = field(default_factory=list)
    # Rows that stand alone, by their text. At an end of the page, one may belong to a table on the other side.
    lone_rows: dict[str, Table] = field(default_factory=dict)
    line_numbers: list[str] = field(default_factory=list)
    # Where its first lines start, by their text. They may go on with a table of the page before.
    opening: dict[str, float] = field(default_factory=dict)
    # What is not in the flow of the text, each with what a citation adds for it, such as "footnote".
    asides: list[tuple[str, str]] = field(default_factory=list)
    # Where it shows words that its text lacks, or may.
    unread: list[pictures.Region] = field(default_factory=list)
    has_attachments: bool = False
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
    layout = Layout(page)
    found.unread = pictures.regions(layout)
    if layout.fields:
        _add_text(found, layout)
    notes, found.has_attachments = annotations(page, layout.text)
    found.asides += [("annotation", note) for note in notes]


def _add_text(found: Page, layout: Layout) -> None:
    first_lines = filter(None, layout.text.split("\n", 2 * _OPENING_LINES)[:-1])
    found.opening = {text.strip(): fields[2] for text, fields in zip(first_lines, layout.fields, strict=False)}
    signs = signs_of(layout)
    is_unusual = bool(layout.printed.translate(None, _USUAL_BYTES))
    if not is_unusual and not any(signs):
        found.text = layout.text
        return
    reading = CloseReading(layout, signs, is_unusual)
    found.text, found.tables, found.asides = reading.text, reading.tables, reading.asides
    found.lone_rows, found.line_numbers = reading.lone_rows, reading.line_numbers
    if is_unusual or signs.reordered:
        found.opening = {
            line.text.strip(): line.box.left for line in reading.lines[:_OPENING_LINES] if FENCE not in line.text
        }
    if reading.untrusted:
        found.unread = pictures.with_area(found.unread, reading.untrusted, layout, with_text=True)
