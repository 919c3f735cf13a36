"""What MuPDF finds on a page: lines, drawings and pictures. This is the hot path.

Asking MuPDF about each line from Python would cost half as much again as laying the page out. So it prints
the page twice, as text and as HTML, and the HTML tells where each line starts and where its type changes.
"""

import re
from collections.abc import Callable
from functools import cached_property
from html import unescape
from itertools import accumulate
from typing import Any, NamedTuple

from pymupdf import mupdf

from searchmcp.extract.formats.pdf.lines import Line, TextBlock

# With no flag to say otherwise, ligatures come out as letters and unknown glyphs as U+FFFD.
_FLAGS = mupdf.FZ_STEXT_PRESERVE_IMAGES | mupdf.FZ_STEXT_COLLECT_VECTORS | mupdf.FZ_STEXT_LAZY_VECTORS
_OPTIONS = mupdf.FzStextOptions(_FLAGS)
_OPTIONS_FOR_INK = mupdf.FzStextOptions(_FLAGS | mupdf.FZ_STEXT_ACCURATE_BBOXES)
_TEXT, _IMAGE, _VECTOR = mupdf.FZ_STEXT_BLOCK_TEXT, mupdf.FZ_STEXT_BLOCK_IMAGE, mupdf.FZ_STEXT_BLOCK_VECTOR
_LINE_START = re.compile(rb'\n<p style="top:([^p]+)pt;left:([^p]+)pt;line-height:([^p]+)')
_TAG = re.compile("<[^>]*>")
# The HTML gives the top of a line as this much of its size above the baseline.
_ASCENT = 0.8
# As MuPDF has it: lines that are further apart than this many sizes are in different paragraphs.
_PARAGRAPH_STEP = 1.5
# A map or a plan may have a million strokes, and no table has this many.
_MOST_DRAWINGS = 5000


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Layout:
    """MuPDF's structures, and so the lines and pictures of this page, last only as long as this object."""

    def __init__(self, page: Any, options: Any = _OPTIONS) -> None:
        self.page = page
        self._own = mupdf.FzStextPage(page, options)
        self.images: list[Any] = []
        self.drawn: list[Any] = []
        self._blocks: list[Any] = []
        self._after_drawings: list[int] = []
        self._sort_blocks()
        self.printed = self._print(mupdf.ll_fz_print_stext_page_as_text)
        # It has a line for each line of the page, after one that opens it.
        self.html = self._html() if self._blocks else b""
        starts = _LINE_START.findall(self.html)
        tops, self._lefts, self._sizes = zip(*starts, strict=True) if starts else ((), (), ())
        # Of each line's first glyph, to a tenth of a point.
        self.tops = list(map(float, tops))
        # Lines end with a line feed, and paragraphs with a second one.
        self.text = self.printed.decode(errors="replace")
        if self.printed.count(b"\n") != len(starts) + len(self._blocks):
            self._print_without_line_feeds()
        if self._after_drawings:
            self._join_paragraphs()

    @cached_property
    def lines(self) -> list[Line]:
        blocks = zip(map(TextBlock, self._blocks), self.printed.split(b"\n\n"), strict=False)
        places = [(block, at) for block, printed in blocks for at in range(printed.count(b"\n") + 1)]
        texts = [(text, not at) for part in self.text.split("\n\n") for at, text in enumerate(part.split("\n"))]
        return [Line(text, *place, starts) for (text, starts), place in zip(texts, places, strict=False)]

    @cached_property
    def texts(self) -> list[str]:
        """The text of each line."""
        return self.text.replace("\n\n", "\n").split("\n")

    def opening(self, count: int) -> dict[str, float]:
        """Where the first lines start, by their text."""
        return {text.strip(): float(left) for text, left in zip(self.texts[:count], self._lefts, strict=False)}

    @cached_property
    def sizes(self) -> list[float]:
        return list(map(float, self._sizes))

    @cached_property
    def baselines(self) -> list[float]:
        return [top + _ASCENT * size for top, size in zip(self.tops, self.sizes, strict=True)]

    @cached_property
    def drawings(self) -> list[Area]:
        return [area_of(block.bbox) for block in self.drawn]

    @cached_property
    def inked(self) -> "Layout":
        """The page laid out again, with the box of each glyph drawn tightly round its ink."""
        return Layout(self.page, _OPTIONS_FOR_INK)

    @property
    def sheet(self) -> Area:
        return area_of(self._own.m_internal.mediabox)

    def lines_between(self, start: int, end: int) -> int:
        """How many lines further on the second of two characters of `text` is."""
        return self.text.count("\n", start, end) - self.text.count("\n\n", start, end)

    def has_text_after(self, block: Any) -> bool:
        while block is not None and block.type != _TEXT:
            block = block.next
        return block is not None

    def _sort_blocks(self) -> None:
        block = self._own.m_internal.first_block
        kind = _TEXT
        while block is not None:
            before, kind = kind, block.type
            if kind == _TEXT:
                if before == _VECTOR and self._blocks:
                    self._after_drawings.append(len(self._blocks))
                self._blocks.append(block)
            elif kind == _IMAGE:
                self.images.append(block)
            elif len(self.drawn) < _MOST_DRAWINGS:
                self.drawn.append(block)
            block = block.next

    def _print(self, printer: Callable[..., None], *arguments: int) -> bytes:
        buffer = mupdf.FzBuffer(16384)
        output = mupdf.FzOutput(buffer)
        printer(output.m_internal, self._own.m_internal, *arguments)
        output.fz_close_output()
        data: bytes = buffer.fz_buffer_extract()
        return data

    def _html(self) -> bytes:
        # MuPDF would decode each picture and write it into the HTML. It passes over drawings.
        for block in self.images:
            block.type = _VECTOR
        try:
            return self._print(mupdf.ll_fz_print_stext_page_as_html, 0)
        finally:
            for block in self.images:
                block.type = _IMAGE

    def _print_without_line_feeds(self) -> None:
        """A file may give a line feed as the text of a glyph, which would put text and lines out of step."""
        rows = iter(self.html.decode().split("\n")[1:])
        paragraphs = (
            "\n".join(unescape(_TAG.sub("", next(rows))).replace("\n", " ") or " " for _ in TextBlock(block).lines)
            for block in self._blocks
        )
        self.text = "\n\n".join(paragraphs) + "\n\n"
        self.printed = self.text.encode()

    def _join_paragraphs(self) -> None:
        """MuPDF ends a paragraph wherever something is drawn, be it only a line under a word."""
        paragraphs = self.text.split("\n\n")
        firsts = [0, *accumulate([paragraph.count("\n") + 1 for paragraph in paragraphs])]
        for block in reversed(self._after_drawings):
            at = firsts[block]
            size, step = float(self._sizes[at]), self.tops[at] - self.tops[at - 1]
            is_indented = step > size / 2 and float(self._lefts[at]) > float(self._lefts[at - 1]) + size / 2
            if abs(step) <= _PARAGRAPH_STEP * size and not is_indented:
                paragraphs[block - 1] += "\n" + paragraphs.pop(block)
        self.text = "\n\n".join(paragraphs)


def area_of(rectangle: Any) -> Area:
    return Area(rectangle.x0, rectangle.y0, rectangle.x1, rectangle.y1)
