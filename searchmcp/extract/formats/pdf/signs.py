"""Cheap signs that a page needs more than MuPDF's text, and which of its lines do.

Reading a line glyph by glyph costs a hundred times what its text does, so each sign is a search that runs
in C over the whole page. A sign only has to be rare on plain pages: what it leads to looks at the glyphs.
"""

import re
from bisect import bisect
from itertools import pairwise
from operator import sub
from typing import NamedTuple

from searchmcp.extract.formats.pdf import accents
from searchmcp.extract.formats.pdf.furniture import FEWEST_NUMBERS, LINE_STEPS
from searchmcp.extract.formats.pdf.grid import COLUMN_JUMP, LIST_LABEL, VALUE
from searchmcp.extract.formats.pdf.layout import Layout
from searchmcp.extract.formats.pdf.lines import INITIAL_SIZE
from searchmcp.extract.formats.pdf.marks import STRIKE_HEIGHTS, THICKEST_RULE


def _table(classes: dict[bytes, bytes]) -> bytes:
    """For `bytes.translate`. A byte that is in no class becomes a full stop."""
    names = {byte: name[0] for name, members in classes.items() for byte in members}
    return bytes(names.get(byte, ord(".")) for byte in range(256))


_VOWELS, _CONSONANTS = b"aeiouyxAEIOUYX", b"bcdfghjklmnpqrstvwzBCDFGHJKLMNPQRSTVWZ"
# In UTF-8 the first byte of a character tells its script. Without the other bytes, offsets are those of the text.
_LATER_BYTES = bytes(range(0x80, 0xC0))
_OTHER_LETTERS = bytes([*range(0xC3, 0xCA), *range(0xCE, 0xD6), 0xE1])
_SHAPES = _table({b"a": _VOWELS + _CONSONANTS + _OTHER_LETTERS, b" ": b" \n", b",": b",;"})
_SOUNDS = _table({b"c": _CONSONANTS + b"!#%&+<>@^|", b"u": b"\xc2\xc3"})
# A stretch of one style that is as short as a note's mark or a large first letter.
_SHORT_SPAN = re.compile(rb'"> ?([(\[]?(?:\d[\d,\- ]{0,12}|[A-Za-z]|[ivx]+|[TS]M|(?:&#x\w+;){1,3})[)\]/]?) ?</span>')
_SIZE_OF_TEXT = re.compile(rb"font-size:([^p]+)[^>]*> *[^ <]")
_NUMBER_FIRST = re.compile(r"\n *(\d{1,4})(?=\s)")
# The least step from one line down to the next, as a share of their size.
_LINE_STEP = 0.5


class Signs(NamedTuple):
    """Each list holds indexes of lines, in order."""

    accented: list[int]
    spaced: list[int]
    run_together: list[int]
    marked: list[int]
    struck: list[int]
    garbled: list[int]
    has_initials: bool
    has_line_numbers: bool
    has_columns: bool


def signs_of(layout: Layout) -> Signs:
    text = layout.text
    printed = text.encode()
    shapes = printed.translate(_SHAPES, _LATER_BYTES)
    sounds = printed.translate(_SOUNDS, _LATER_BYTES)
    spaced = _places(b" " + shapes, b" a a ")
    run_together = _places(shapes, b"a" * 19) + _places(shapes, b"a,aa")
    # Real words have five consonants in a row now and then, but seldom twice in a line or two.
    unspeakable = _lines_at(_places(sounds, b"ccccc") + _places(sounds, b"uuuuu"), layout)
    return Signs(
        accented=_distinct(_lines_at(accents.loose(text), layout)),
        spaced=_distinct(_lines_at(spaced, layout)),
        run_together=_distinct(_lines_at(run_together, layout)),
        marked=_marked(layout.html),
        struck=_crossed(layout),
        garbled=_distinct([line for pair in pairwise(unspeakable) if pair[1] - pair[0] <= 1 for line in pair]),
        has_initials=_has_large_lone_letter(layout),
        has_line_numbers=_has_numbered_lines(text),
        has_columns=_has_lines_side_by_side(layout),
    )


def _places(classes: bytes, sought: bytes) -> list[int]:
    places = []
    at = classes.find(sought)
    while at >= 0:
        places.append(at)
        at = classes.find(sought, at + len(sought))
    return places


def _lines_at(offsets: list[int], layout: Layout) -> list[int]:
    lines = []
    line = start = 0
    for offset in sorted(offsets):
        line, start = line + layout.lines_between(start, offset), offset
        lines.append(line)
    return lines


def _distinct(lines: list[int]) -> list[int]:
    return sorted(set(lines)) if lines else lines


def _marked(html: bytes) -> list[int]:
    lines: list[int] = []
    line, counted = -1, 0
    for match in _SHORT_SPAN.finditer(html):
        at = match.start()
        start = html.rfind(b"\n", 0, at)
        if start >= counted and _is_set_apart(match[1], html[start:at], html[start : html.find(b"\n", at)]):
            line, counted = line + html.count(b"\n", counted, at), at
            lines.append(line)
    return lines


def _is_set_apart(text: bytes, before: bytes, markup: bytes) -> bool:
    """Whether a short span is raised, smaller than the rest of its line, or far larger."""
    sizes = _SIZE_OF_TEXT.findall(markup)
    if len(sizes) < 2:
        return False
    own = float(before[before.rfind(b"font-size:") + len(b"font-size:") :].partition(b"p")[0])
    # Small capitals are smaller too.
    is_small = own < max(map(float, sizes)) and not (len(text) == 1 and text.isupper())
    return is_small or own > INITIAL_SIZE * min(map(float, sizes)) or before.count(b"<sup>") > before.count(b"</sup>")


def _crossed(layout: Layout) -> list[int]:
    """The lines that have a thin, level stroke at half the height of their letters, somewhere across the page."""
    areas = [block.bbox for block in layout.drawn]
    levels = sorted([bottom for area in areas if (bottom := area.y1) - area.y0 < THICKEST_RULE])
    if not levels:
        return []
    low, high = STRIKE_HEIGHTS
    return [
        line
        for line, (baseline, size) in enumerate(zip(layout.baselines, layout.sizes, strict=True))
        if bisect(levels, baseline - high * size) != bisect(levels, baseline - low * size / 2)
    ]


def _has_large_lone_letter(layout: Layout) -> bool:
    sizes = layout.sizes
    least = INITIAL_SIZE * sorted(sizes)[(len(sizes) - 1) // 2]
    if max(sizes) <= least:
        return False
    return any(size > least and 0 < len(text.strip()) <= 3 for size, text in zip(sizes, layout.texts, strict=False))


def _has_numbered_lines(text: str) -> bool:
    found = _NUMBER_FIRST.findall("\n" + text)
    if len(found) < FEWEST_NUMBERS:
        return False
    numbers = {int(number) for number in found}
    return any(number + step in numbers and number + 2 * step in numbers for number in numbers for step in LINE_STEPS)


def _has_lines_side_by_side(layout: Layout) -> bool:
    """Whether a line is no lower than the one drawn before it, which is more than the label of an item in a list."""
    tops, sizes = layout.tops, layout.sizes
    steps = enumerate(map(sub, tops[1:], tops))
    beside = [at for at, step in steps if step < _LINE_STEP * sizes[at] and step > -COLUMN_JUMP * sizes[at]]
    count = 0
    for at in beside if len(beside) > 1 else ():
        left, right = layout.texts[at].strip(), layout.texts[at + 1].strip()
        count += bool(left and right and (not LIST_LABEL.fullmatch(left) or VALUE.fullmatch(right)))
    return count > 1
