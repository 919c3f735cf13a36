"""What MuPDF finds on a page: lines, drawings and pictures. This is the hot path."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from pymupdf import mupdf

from searchmcp.extract.formats.pdf import structures
from searchmcp.extract.formats.pdf.lines import PARAGRAPH_STEP, Line, glyphs_of

# With no flag to say otherwise, ligatures come out as letters and unknown glyphs as U+FFFD.
_FLAGS = mupdf.FZ_STEXT_PRESERVE_IMAGES | mupdf.FZ_STEXT_COLLECT_VECTORS | mupdf.FZ_STEXT_LAZY_VECTORS
_OPTIONS = mupdf.FzStextOptions(_FLAGS)
_OPTIONS_FOR_INK = mupdf.FzStextOptions(_FLAGS | mupdf.FZ_STEXT_ACCURATE_BBOXES)
_TEXT, _IMAGE, _VECTOR = mupdf.FZ_STEXT_BLOCK_TEXT, mupdf.FZ_STEXT_BLOCK_IMAGE, mupdf.FZ_STEXT_BLOCK_VECTOR
# A map or a plan may have a million strokes, and no table has this many.
_MOST_DRAWINGS = 5000
# One pair serves all pages, since a new one would add a third to the cost of printing.
_BUFFER = mupdf.FzBuffer(8192)
_OUTPUT = mupdf.FzOutput(_BUFFER)


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Layout:
    """The lines and pictures of a page can be used only for as long as this object is kept."""

    def __init__(self, page: Any, options: Any = _OPTIONS) -> None:
        self.page = page
        self._own = mupdf.FzStextPage(page, options)
        self._blocks = structures.blocks(self._own)
        # Of each line, in the order of drawing.
        self.fields: list[structures.LineFields] = []
        self.drawn: list[structures.BlockFields] = []
        self._has_images = False
        self._paragraphs: list[int] = []
        self._after_drawings: list[int] = []
        self._sort_blocks()
        self.printed = self._print(mupdf.ll_fz_print_stext_page_as_text) if self.fields else b""
        if self.printed.count(b"\n") != len(self.fields) + len(self._paragraphs):
            self.printed = self._printed_without_line_feeds()
        if self._after_drawings:
            self._join_paragraphs()
        # Lines end with a line feed, and paragraphs with a second one.
        self.text = self.printed.decode(errors="replace")

    @cached_property
    def lines(self) -> list[Line]:
        texts = [(text, not at) for part in self.text.split("\n\n") for at, text in enumerate(part.split("\n"))]
        return [Line(text, fields, starts) for (text, starts), fields in zip(texts, self.fields, strict=False)]

    @cached_property
    def inked(self) -> "Layout":
        """The page laid out again, with the box of each glyph drawn tightly round its ink."""
        return Layout(self.page, _OPTIONS_FOR_INK)

    @property
    def drawings(self) -> list[Area]:
        return [Area._make(block[1:5]) for block in self.drawn]

    @property
    def images(self) -> list[Any]:
        """MuPDF's block for each picture."""
        images = []
        block = self._own.m_internal.first_block if self._has_images else None
        while block is not None:
            if block.type == _IMAGE:
                images.append(block)
            block = block.next
        return images

    @property
    def sheet(self) -> Area:
        return area_of(self._own.m_internal.mediabox)

    @cached_property
    def line_texts(self) -> list[str]:
        return list(filter(None, self.text.split("\n")))

    def lines_between(self, start: int, end: int) -> int:
        """How many lines further on the second of two characters of `text` is."""
        return self.text.count("\n", start, end) - self.text.count("\n\n", start, end)

    def ends_with_picture(self) -> bool:
        """Whether a picture is drawn after all the text, and so over it."""
        last = next((block[0] for block in reversed(self._blocks) if block[0] != _VECTOR), None)
        return bool(last == _IMAGE)

    def xhtml(self) -> bytes:
        """The text, with `<sup>` round what is raised."""
        return self._markup(mupdf.ll_fz_print_stext_page_as_xhtml)

    def html(self) -> bytes:
        """A line that opens it, then one for each line of the page, with its sizes of type. It takes thrice as long."""
        return self._markup(mupdf.ll_fz_print_stext_page_as_html)

    def _sort_blocks(self) -> None:
        before = _TEXT
        for block in self._blocks:
            kind = block[0]
            if kind == _TEXT:
                if before == _VECTOR and self._paragraphs:
                    self._after_drawings.append(len(self._paragraphs))
                self._paragraphs.append(len(self.fields))
                self.fields += structures.lines_from(block[5])
            elif kind == _IMAGE:
                self._has_images = True
            else:
                self.drawn.append(block)
            before = kind
        del self.drawn[_MOST_DRAWINGS:]

    def _print(self, printer: Callable[..., None], *arguments: int) -> bytes:
        mupdf.ll_fz_clear_buffer(_BUFFER.m_internal)
        printer(_OUTPUT.m_internal, self._own.m_internal, *arguments)
        return bytes(mupdf.ll_fz_buffer_storage_memoryview(_BUFFER.m_internal, False))

    def _markup(self, printer: Callable[..., None]) -> bytes:
        # MuPDF would decode each picture and write it into the markup. It passes over drawings.
        images = self.images
        for block in images:
            block.type = _VECTOR
        try:
            return self._print(printer, 0)
        finally:
            for block in images:
                block.type = _IMAGE

    def _printed_without_line_feeds(self) -> bytes:
        """A file may give a line feed as the text of a glyph, which would put text and lines out of step."""
        texts = ["".join([glyph.text for glyph in glyphs_of(line)]) or " " for line in self.fields]
        ends = {start - 1 for start in (*self._paragraphs, len(texts))}
        return "".join(text + ("\n\n" if at in ends else "\n") for at, text in enumerate(texts)).encode()

    def _join_paragraphs(self) -> None:
        """MuPDF ends a paragraph wherever something is drawn, be it only a line under a word."""
        paragraphs = self.printed.split(b"\n\n")
        for at in reversed(self._after_drawings):
            above, line = self.fields[self._paragraphs[at] - 1], self.fields[self._paragraphs[at]]
            # A line's box is a little higher than its type is large.
            size, step = 0.9 * (line[5] - line[3]), line[5] - above[5]
            is_indented = step > size / 2 and line[2] > above[2] + size / 2
            if abs(step) <= PARAGRAPH_STEP * size and not is_indented:
                paragraphs[at - 1] += b"\n" + paragraphs.pop(at)
        self.printed = b"\n\n".join(paragraphs)


def area_of(rectangle: Any) -> Area:
    return Area(rectangle.x0, rectangle.y0, rectangle.x1, rectangle.y1)
