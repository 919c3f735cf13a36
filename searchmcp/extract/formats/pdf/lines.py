"""A line of a page and its glyphs. What costs time to learn about a line is asked of MuPDF only on first use.

Places are in points. `left` and `right` run along the line and `baseline` across it, downwards, so that
text which is turned on its side is measured like any other.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from pymupdf import extra, mupdf

_EVERYWHERE = mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
_PAINTED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
UPRIGHT = (1, 0)
# The share of the size of the type from which a gap parts two words.
WORD_GAP = 0.15
# A drop capital is at least this many times the size of its text.
INITIAL_SIZE = 1.7


@dataclass(slots=True)
class Glyph:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str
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

    @property
    def top(self) -> float:
        return self.baseline - 0.75 * self.size

    @property
    def bottom(self) -> float:
        return self.baseline + 0.15 * self.size


class Line:
    """Text on one baseline with no wide gap in it. The cells of a table's row are lines of their own."""

    def __init__(self, text: str, block: Any = None, position: int = 0, starts_paragraph: bool = False) -> None:
        self.text = text
        # MuPDF's block, and which of its lines this is.
        self.block = block
        self.position = position
        self.starts_paragraph = starts_paragraph

    @classmethod
    def of(cls, glyphs: list[Glyph], model: "Line") -> "Line":
        """A line made from glyphs of `model`, or from those and its neighbours'."""
        line = cls("", starts_paragraph=model.starts_paragraph)
        line.respell(glyphs)
        inked = [glyph for glyph in glyphs if not glyph.text.isspace()] or glyphs
        left, right = min(glyph.left for glyph in inked), max(glyph.right for glyph in inked)
        line.box = model.box._replace(left=left, right=right)
        return line

    def respell(self, glyphs: list[Glyph]) -> None:
        self.glyphs = glyphs
        self.text = "".join([glyph.text for glyph in glyphs])

    @cached_property
    def box(self) -> Box:
        line = self._own()
        along, area = line.dir, line.bbox
        direction = (round(along.x), round(along.y))
        first, last = line.first_char, line.last_char
        # Either end may be a raised mark.
        typical = first if first.size >= last.size else last
        origin = typical.origin
        left, right = _extent((area.x0, area.y0, area.x1, area.y1), direction)
        return Box(left, right, origin.y * direction[0] - origin.x * direction[1], typical.size, direction)

    @property
    def area(self) -> tuple[float, float, float, float]:
        """Its left, top, right and bottom on the page, whichever way it runs."""
        area = self._own().bbox
        return area.x0, area.y0, area.x1, area.y1

    @cached_property
    def glyphs(self) -> list[Glyph]:
        direction = self.box.direction
        glyphs = []
        for span in self.spans():
            size, font = span["size"] or 1, span["font"]
            is_visible = bool(span["char_flags"] & _PAINTED and span["alpha"])
            for character in span["chars"]:
                x, y = character["origin"]
                left, right = _extent(character["bbox"], direction)
                baseline = y * direction[0] - x * direction[1]
                glyphs.append(
                    Glyph(character["c"], left, right, baseline, size, font, character["synthetic"], is_visible)
                )
        return glyphs

    def spans(self) -> list[Any]:
        """What PyMuPDF's "rawdict" has for this line alone."""
        found: dict[str, Any] = {}
        extra.JM_make_spanlist(found, mupdf.FzStextLine(self._own()), True, mupdf.FzBuffer(0), _EVERYWHERE)
        spans: list[Any] = found.get("spans", [])
        return spans

    def _own(self) -> Any:
        return self.block.lines[self.position]


class TextBlock:
    """One of MuPDF's paragraphs. Its structures last only as long as the page that they came from."""

    def __init__(self, own: Any) -> None:
        self.own = own

    @cached_property
    def lines(self) -> list[Any]:
        lines = []
        line = mupdf.FzStextBlock(self.own).begin().m_internal
        while line:
            lines.append(line)
            line = line.next
        return lines


def _extent(area: tuple[float, float, float, float], direction: tuple[int, int]) -> tuple[float, float]:
    if direction == UPRIGHT:
        return area[0], area[2]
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
