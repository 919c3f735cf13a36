"""A line of a page and its glyphs.

Places are in points. `left` and `right` run along the line and `baseline` across it, downwards, so that
text which is turned on its side is measured like any other.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from pymupdf import mupdf

from searchmcp.extract.formats.pdf import structures

_PAINTED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
_GUESSED = mupdf.FZ_STEXT_SYNTHETIC
UPRIGHT = (1, 0)
# The share of the size of the type from which a gap parts two words.
WORD_GAP = 0.15
# As MuPDF has it: lines that are further apart than this many sizes are in different paragraphs.
PARAGRAPH_STEP = 1.5
# A drop capital is at least this many times the size of its text.
INITIAL_SIZE = 1.7


@dataclass(slots=True)
class Glyph:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    # The same for all glyphs of one font on a page.
    font: int
    # A space that MuPDF put in for a gap. The file has no character there.
    is_guessed: bool = False
    is_visible: bool = True
    # In a line that was joined from several of MuPDF's, which of them it came from.
    piece: int = 0

    def as_space(self) -> "Glyph":
        return replace(self, text=" ")


class Box(NamedTuple):
    left: float
    right: float
    baseline: float
    size: float
    direction: tuple[int, int]
    # Where letters reach. The font's own ascent and descent would make lines overlap.
    top: float
    bottom: float

    @classmethod
    def at(cls, left: float, right: float, baseline: float, size: float, direction: tuple[int, int]) -> "Box":
        return cls(left, right, baseline, size, direction, baseline - 0.75 * size, baseline + 0.15 * size)


class Line:
    """Text on one baseline with no wide gap in it. The cells of a table's row are lines of their own."""

    def __init__(self, text: str, fields: structures.LineFields, starts_paragraph: bool) -> None:
        self.text = text
        self.fields = fields
        self.starts_paragraph = starts_paragraph

    @classmethod
    def of(cls, glyphs: list[Glyph], model: "Line") -> "Line":
        """A line made from glyphs of `model`, or from those and its neighbours'."""
        inked = [glyph for glyph in glyphs if not glyph.text.isspace()] or glyphs
        left, right = min([glyph.left for glyph in inked]), max([glyph.right for glyph in inked])
        typical = max(inked, key=lambda glyph: glyph.size)
        line = cls("", model.fields, model.starts_paragraph)
        line.box = Box.at(left, right, typical.baseline, typical.size, model.box.direction)
        line.respell(glyphs)
        return line

    def respell(self, glyphs: list[Glyph]) -> None:
        self.glyphs = glyphs
        self.text = "".join([glyph.text for glyph in glyphs])

    @cached_property
    def box(self) -> Box:
        along_x, along_y, left, _, right, _, first, last, _, _ = self.fields
        _, _, _, x, y, _, _, _, _, size, _, _ = structures.character(first)
        _, _, _, last_x, last_y, _, _, _, _, last_size, _, _ = structures.character(last)
        # A line may start with a raised mark, or with the accent of a capital.
        if (last_size, last_y) > (size, y):
            x, y, size = last_x, last_y, last_size
        direction = UPRIGHT if along_x > 0.9 else (round(along_x), round(along_y))
        if direction != UPRIGHT:
            left, right = _extent(self.area, direction)
            y = y * direction[0] - x * direction[1]
        return Box.at(left, right, y, size or 1, direction)

    @cached_property
    def glyphs(self) -> list[Glyph]:
        return glyphs_of(self.fields, self.box.direction)

    @property
    def area(self) -> tuple[float, float, float, float]:
        """Its left, top, right and bottom on the page, whichever way it runs."""
        return self.fields[2:6]

    def reaches(self) -> list[tuple[float, float]]:
        """How far the box of each glyph rises above the baseline and sinks below it, as shares of its size."""
        characters = structures.characters_from(self.fields[6])
        return [
            ((y - top) / (size or 1), (bottom - y) / (size or 1)) for *_, y, _, top, _, bottom, size, _, _ in characters
        ]


def glyphs_of(line: structures.LineFields, direction: tuple[int, int] = UPRIGHT) -> list[Glyph]:
    glyphs = []
    for code, flags, colour, x, y, left, top, right, bottom, size, font, _ in structures.characters_from(line[6]):
        if direction != UPRIGHT:
            left, right = _extent((left, top, right, bottom), direction)
            y = y * direction[0] - x * direction[1]
        else:
            # The quad of slanted type leans, and that of mirrored type is turned round.
            left, right = (x, right) if x <= right else (right, x)
        text = chr(code) if 32 <= code < 0xD800 else _unusual(code)
        is_visible = bool(flags & _PAINTED and colour >> 24)
        glyphs.append(Glyph(text, left, right, y, size or 1, font, bool(flags & _GUESSED), is_visible))
    return glyphs


def _unusual(code: int) -> str:
    if code == ord("\n"):
        return " "
    return chr(code) if 0 <= code < 32 or 0xE000 <= code <= 0x10FFFF else "\ufffd"


def _extent(area: tuple[float, float, float, float], direction: tuple[int, int]) -> tuple[float, float]:
    one, other = (area[at] * direction[0] + area[at + 1] * direction[1] for at in (0, 2))
    return min(one, other), max(one, other)


def overlap(one: Any, other: Any) -> float:
    """How far two things with a `left` and a `right` stand over each other. A gap between them is negative."""
    shared: float = min(one.right, other.right) - max(one.left, other.left)
    return shared


def text_of(lines: list[Line]) -> str:
    """Lines end with a line feed, and paragraphs with a second one."""
    return "".join([("\n\n" if line.starts_paragraph else "\n") + line.text for line in lines]).lstrip("\n")


def without(lines: list[Line], taken: list[Line]) -> list[Line]:
    """The other lines. One that follows a line which is taken starts a paragraph if that did."""
    gone, kept, pending = set(taken), [], False
    for line in lines:
        if line in gone:
            pending = pending or line.starts_paragraph
        else:
            line.starts_paragraph = line.starts_paragraph or pending
            kept.append(line)
            pending = False
    return kept
