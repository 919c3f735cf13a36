"""PDF: one block a page, with margins, comments and form values beside the flow."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import pymupdf

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.pdf import extras, flow, line_numbers, margins, pictures, sharing
from searchmcp.extract.formats.pdf.file import opened
from searchmcp.extract.formats.pdf.joins import join_tables
from searchmcp.extract.formats.pdf.page import Page
from searchmcp.extract.formats.pdf.tables import STAND_IN, Table
from searchmcp.extract.items import Item, OcrPage
from searchmcp.extract.source import Source
from searchmcp.extract.tables import row_text
from searchmcp.model import Block

# Margins and hyphens are judged among this many pages at a time, which bounds their cost.
_PAGES_TOGETHER = 120
# The last pages of a group are judged with the next, so that no group is too small to show its margins.
_PAGES_HELD_BACK = 10
_END_BYTES = 4096
_PROGRESS = Block("")


def read(source: Source) -> Iterator[Item]:
    with opened(source) as document:
        damaged: list[int] = []
        group: list[Page] = []
        pages = _Pages(document)
        # The page before the group's first has been given out. It stays, since a word or a row may run on from it.
        start = 0
        for page in sharing.pages(source, document):
            group.append(page)
            if page.damaged:
                damaged.append(page.number)
            if len(group) == _PAGES_TOGETHER:
                yield from pages.items(group, range(start, len(group) - _PAGES_HELD_BACK))
                group, start = group[-_PAGES_HELD_BACK - 1 :], 1
            yield _PROGRESS
        yield from pages.items(group, range(start, len(group)))
        yield from extras.document_items(document)
        _check_whole(source, document, damaged)


class _Pages:
    """Turns pages into items, and remembers what one page needs to know of those before it."""

    def __init__(self, document: pymupdf.Document) -> None:
        self._document = document
        self._pictures_seen: set[int] = set()

    def items(self, pages: list[Page], wanted: range) -> Iterator[Item]:
        """The items of the pages at these indexes. The others help to judge them."""
        for before, page in pairwise(pages):
            if len(before.line_numbers) >= line_numbers.FEWEST_NUMBERS and not page.line_numbers:
                page.text, page.line_numbers = line_numbers.few_taken_out(page.text, before.line_numbers)
        parted = margins.parted([page.text for page in pages])
        bodies = [body for body, _ in parted]
        tables = [list(page.tables) for page in pages]
        flow.gather_broken_words(bodies)
        join_tables(bodies, tables, pages)
        hyphens = flow.Hyphens(bodies)
        labels = extras.page_labels(self._document, [page.number for page in pages])
        for at in wanted:
            page = pages[at]
            place = _place(page.number, labels.get(page.number, ""))
            yield from _blocks(Block(bodies[at], place, page.number), tables[at], hyphens)
            yield from self._unread(page, place)
            numbers = [" ".join(page.line_numbers)] if page.line_numbers else []
            for kind, text in [("", margin) for margin in parted[at].margins + numbers] + page.asides:
                aside = Block(text + "\n\n", f"{place}, {kind}" if kind else place, page.number, aside=True)
                yield from _blocks(aside, tables[at], hyphens)
            for other in hyphens.take_other_readings():
                yield Block(other + "\n\n", place, page.number, aside=True)
            if page.has_attachments:
                yield from extras.page_attachments(self._document, page.number)

    def _unread(self, page: Page, place: str) -> Iterator[OcrPage]:
        for region in page.unread:
            if region.identity not in self._pictures_seen:
                yield OcrPage(partial(pictures.image_of, self._document, page.number, region), place, page.number)
            if region.identity is not None:
                self._pictures_seen.add(region.identity)


def _blocks(whole: Block, tables: list[Table], hyphens: flow.Hyphens) -> Iterator[Block]:
    """The block's prose, and the rows of the tables that have stand-ins in it."""
    for at, piece in enumerate(STAND_IN.split(whole.text) if tables else [whole.text]):
        if at % 2:
            yield from _row_blocks(tables[int(piece)], whole._replace(unit="row"), hyphens)
        elif piece:
            yield Block(flow.without_false_gaps(hyphens.mended(piece)), *whole[1:])


def _row_blocks(table: Table, blank: Block, hyphens: flow.Hyphens) -> Iterator[Block]:
    def line(cells: list[str]) -> str:
        return row_text([hyphens.mended(cell) if "\n" in cell else cell for cell in cells])

    lines = [line(row) + "\n" for row in table.rows]
    if table.header_rows:
        yield blank._replace(text="".join(lines[: table.header_rows]))
    yield blank._replace(text="".join(lines[table.header_rows :]) + "\n", header=line(table.names))


def _place(number: int, label: str) -> str:
    return f"p. {number}" if label in ("", str(number)) else f"p. {number} (printed {label})"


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
