"""Finds the glyphs of a line that are raised, lowered or struck through, and keeps them from their neighbours."""

from dataclasses import replace
from itertools import groupby

from searchmcp.extract import marks
from searchmcp.extract.formats.pdf.layout import Area
from searchmcp.extract.formats.pdf.lines import Box, Glyph

THICKEST_RULE = 2.5
# As shares of the size of the type: how far above the baseline a stroke strikes a word through.
_STRIKE_HEIGHTS = (0.12, 0.47)
# How far a mark is off the baseline, if it is smaller than the text and if it is not.
_SMALLER, _SMALL_SHIFT, _FULL_SHIFT = 0.9, 0.08, 0.25


def settled(glyphs: list[Glyph], from_right: bool = False) -> tuple[list[Glyph], list[str]]:
    """The line with each raised or lowered run as it is to be written, and the marks that this leaves out."""
    inked = [glyph for glyph in glyphs if not glyph.text.isspace()]
    # In a layer that OCR made, size and baseline wander from word to word.
    if not inked or not inked[0].is_visible:
        return glyphs, []
    body = _body(inked)
    runs = [(shift, list(run)) for shift, run in groupby(glyphs, lambda glyph: _shift(glyph, body))]
    written: list[Glyph] = []
    left_out: list[str] = []
    for (shift, run), (_, following) in zip(runs, [*runs[1:], (0, [])], strict=True):
        if not shift:
            written += run
            continue
        before, mark, after = _text(written), _text(run), _text(following)
        if from_right:
            # The glyphs are not yet in the order of reading, and the line starts at its right.
            starts_line = run[-1].right >= max(glyph.right for glyph in inked) and not before[-1:].isdigit()
            before, after = ("", "text") if starts_line else ("text", " ")
        text = (marks.raised if shift > 0 else marks.lowered)(before, mark, after)
        if not text.strip():
            left_out.append(mark.strip())
        if from_right and text.strip():
            written += [replace(run[0], text=" ", right=run[0].left), *run]
        elif text == mark:
            written += run
        elif text or from_right:
            written.append(replace(run[0], text=text or " ", right=run[-1].right))
    return written, left_out


def strokes_through(box: Box, rules: list[Area]) -> list[Area]:
    """The rule of a table or a chart that happens to cross a line runs on well past its ends."""
    low, high = _STRIKE_HEIGHTS
    return [
        rule
        for rule in rules
        if low < (box.baseline - (rule.top + rule.bottom) / 2) / box.size < high
        and box.left - box.size < rule.left < rule.right < box.right + box.size
    ]


def without_struck(glyphs: list[Glyph], strokes: list[Area]) -> tuple[list[Glyph], list[list[Glyph]]]:
    """The line with a space in place of each stretch that is struck through, and those stretches."""
    kept: list[Glyph] = []
    struck: list[list[Glyph]] = []
    for is_struck, group in groupby(glyphs, lambda glyph: any(_crosses(stroke, glyph) for stroke in strokes)):
        run = list(group)
        if is_struck and any(glyph.text.isalnum() for glyph in run):
            struck.append(run)
            kept.append(run[0].as_space())
        else:
            kept += run
    return kept, struck


def _crosses(stroke: Area, glyph: Glyph) -> bool:
    # The line under a raised glyph is at the height at which its neighbours would be struck.
    height = (glyph.baseline - (stroke.top + stroke.bottom) / 2) / glyph.size
    return stroke.left <= (glyph.left + glyph.right) / 2 <= stroke.right and height > _STRIKE_HEIGHTS[0]


def _body(glyphs: list[Glyph]) -> Glyph:
    """A glyph of the line's own text: of the largest type that is not a mere first letter or bullet."""
    by_size = sorted(glyphs, key=lambda glyph: (-round(glyph.size, 1), -glyph.baseline))
    largest = [glyph for glyph in by_size if round(glyph.size, 1) == round(by_size[len(by_size) // 4].size, 1)]
    return largest[len(largest) // 2]


def _shift(glyph: Glyph, body: Glyph) -> int:
    """1 if it is raised, -1 if it is lowered, else 0."""
    if glyph.size > body.size / _SMALLER:
        return 0
    rise = (body.baseline - glyph.baseline) / body.size
    least = _SMALL_SHIFT if glyph.size < _SMALLER * body.size else _FULL_SHIFT
    return (rise > least) - (rise < -least)


def _text(glyphs: list[Glyph]) -> str:
    return "".join([glyph.text for glyph in glyphs])
