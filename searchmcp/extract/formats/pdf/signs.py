"""Cheap signs that a page needs more than MuPDF's text, and which of its lines do.

Reading a line glyph by glyph costs a hundred times what its text does, so each sign is a search that runs
in C over the whole page. A sign only has to be rare on plain pages: what it leads to looks at the glyphs.
"""

import re
from bisect import bisect
from itertools import pairwise
from math import inf
from typing import NamedTuple

from searchmcp.extract.formats.pdf import accents, ligatures, order
from searchmcp.extract.formats.pdf.layout import Layout
from searchmcp.extract.formats.pdf.line_numbers import FEWEST_NUMBERS, FEWEST_TYPED_NUMBERS, LINE_STEPS
from searchmcp.extract.formats.pdf.lines import INITIAL_SIZE
from searchmcp.extract.formats.pdf.marks import THICKEST_RULE
from searchmcp.extract.formats.pdf.strips import COLUMN_JUMP, FIELD, LIST_LABEL, VALUE


def _table(classes: dict[bytes, bytes]) -> bytes:
    """For `bytes.translate`. A byte that is in no class becomes a full stop."""
    names = {byte: name[0] for name, members in classes.items() for byte in members}
    return bytes(names.get(byte, ord(".")) for byte in range(256))


_VOWELS, _CONSONANTS = b"aeiouyxAEIOUYX", b"bcdfghjklmnpqrstvwzBCDFGHJKLMNPQRSTVWZ"
# In UTF-8 the first byte of a character tells its script. Without the other bytes, offsets are those of the text.
_LATER_BYTES = bytes(range(0x80, 0xC0))
_OTHER_LETTERS = bytes([*range(0xC3, 0xCA), *range(0xCE, 0xD6), 0xE1])
_SHAPES = _table(
    {b"a": _VOWELS + _CONSONANTS + _OTHER_LETTERS, b" ": b" \n", b",": b",;", b"0": b"0123456789", b"$": b"$"}
)
_SOUNDS = _table({b"v": _VOWELS, b"c": _CONSONANTS, b"q": b"qQ", b"u": b"uU", b"s": b'!"#$%+<>@^|', b"x": b"\xc2\xc3"})
# Each pattern starts with its rarest class, which lets the search skip ahead.
_SPACED, _COMMA_IN_WORD, _LONG_WORD = re.compile(b" a(?= a )"), re.compile(b",aa"), re.compile(b"a{19,}")
# Five consonants or accented letters in a row, a q with no u, and a symbol before another or inside a word.
_UNSPEAKABLE = [re.compile(run) for run in (b"ccccc", b"xxxxx", b"q[cvq]", b"s(?:s|(?<=[cvu]s)[cvu])")]
_DIGIT_ON_WORD_OR_IN_AMOUNT = re.compile(rb"0(?:aaa|(?<=aaa0)|(?<=\$0))")
# A stretch of one style that is as short as a note's mark or a large first letter.
_SHORT_SPAN = re.compile(rb'"> ?([(\[]?(?:\d[\d,\- ]{0,12}|[A-Za-z]|[ivx]+|[TS]M|(?:&#x\w+;){1,3})[)\]/]?) ?</span>')
_RAISED = re.compile(rb"<sup>(?!(?:<[bi]>)*(?:st|nd|rd|th| )? ?<)")
_SIZE_OF_TEXT = re.compile(rb"font-size:([^p]+)[^>]*> *[^ <]")
# After a run of spaces inside a line: an amount with cents or thousands, or one more number.
_PADDED_AMOUNT = re.compile(rb"   (?<=[^ \n]   ) *(?:[-$(]* ?\d+[.,]\d\d|\d+  +\d)")
_FEWEST_PADDED = 2
_NUMBER_FIRST = re.compile(r"\n *(\d{1,4})(?=\s)(?=( *\n)?)")


class Signs(NamedTuple):
    """Each list holds indexes of lines, and may repeat one."""

    accented: list[int]
    spaced: list[int]
    run_together: list[int]
    marked: list[int]
    struck: list[int]
    garbled: list[int]
    # All the lines, if they are not drawn in the order of reading.
    reordered: list[int]
    lacks_ligatures: bool
    has_initials: bool
    has_line_numbers: bool
    has_columns: bool
    has_padded_cells: bool


def signs_of(layout: Layout) -> Signs:
    text = layout.text
    printed = layout.printed if "\ufffd" not in text else text.encode()
    heights = [line[5] - line[3] for line in layout.fields]
    # How much lower each line ends than the one that is drawn before it.
    steps = [line[5] - before[5] for before, line in pairwise(layout.fields)]
    usual = sorted(heights)[(len(heights) - 1) // 2]
    tall = INITIAL_SIZE * usual
    has_tall_line = max(heights) > tall
    shapes = printed.translate(_SHAPES, _LATER_BYTES)
    sounds = printed.translate(_SOUNDS, _LATER_BYTES)
    spaced = _places(_SPACED, b" " + shapes)
    run_together = _places(_COMMA_IN_WORD, shapes) + (_places(_LONG_WORD, shapes) if b"a" * 19 in shapes else [])
    # Real text has such a run now and then, but seldom twice in a line or two.
    unspeakable = _lines_at([place for run in _UNSPEAKABLE for place in _places(run, sounds)], layout)
    return Signs(
        accented=_lines_at(accents.loose(text), layout),
        spaced=_lines_at(spaced, layout),
        run_together=_lines_at(run_together, layout),
        marked=_marked(layout.html()) if has_tall_line or _may_have_marks(layout, shapes) else [],
        struck=[at for at in _crossed(layout) if not layout.line_texts[at].isspace()],
        garbled=[line for pair in pairwise(unspeakable) if pair[1] - pair[0] <= 1 for line in pair],
        reordered=order.of_lines(layout) if min(steps, default=0) < -usual else [],
        lacks_ligatures=ligatures.are_cut_short(text, layout.fields),
        has_initials=has_tall_line and _has_tall_lone_letter(layout, heights, tall),
        has_line_numbers=_has_numbered_lines(text),
        has_columns=_has_lines_side_by_side(layout, steps, heights) or _has_upright_rules(layout),
        has_padded_cells=len(_PADDED_AMOUNT.findall(printed)) >= _FEWEST_PADDED,
    )


def _places(pattern: re.Pattern[bytes], classes: bytes) -> list[int]:
    return [match.start() for match in pattern.finditer(classes)]


def _lines_at(offsets: list[int], layout: Layout) -> list[int]:
    lines = []
    line = start = 0
    for offset in sorted(offsets):
        line, start = line + layout.lines_between(start, offset), offset
        lines.append(line)
    return lines


def _may_have_marks(layout: Layout, shapes: bytes) -> bool:
    """The XHTML shows what is raised. What is lowered is looked for where it does harm: on a word or an amount."""
    if _DIGIT_ON_WORD_OR_IN_AMOUNT.search(shapes) or "£" in layout.text or "€" in layout.text:
        return True
    return _RAISED.search(layout.xhtml()) is not None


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
    """The lines that have a thin, level stroke through the middle of their box."""
    strokes = sorted(
        [(top, left, right) for _, left, top, right, bottom, _, _, _ in layout.drawn if bottom - top < THICKEST_RULE]
    )
    if not strokes:
        return []
    levels = [*[top for top, _, _ in strokes], inf]
    return [
        at
        for at, (_, _, left, top, right, bottom, _, _, _, _) in enumerate(layout.fields)
        if levels[(first := bisect(levels, 0.75 * top + 0.25 * bottom))] < (low := 0.25 * top + 0.75 * bottom)
        and any(start < right and left < end for _, start, end in strokes[first : bisect(levels, low)])
    ]


def _has_tall_lone_letter(layout: Layout, heights: list[float], tall: float) -> bool:
    lines = zip(layout.line_texts, heights, strict=False)
    return any(height > tall and len(text) <= 3 and any(map(str.isalpha, text)) for text, height in lines)


def _has_numbered_lines(text: str) -> bool:
    found = _NUMBER_FIRST.findall("\n" + text)
    if len(found) < FEWEST_NUMBERS:
        return False
    numbers = {int(number) for number, ends_line in found if ends_line or len(found) >= FEWEST_TYPED_NUMBERS}
    return any(number + step in numbers and number + 2 * step in numbers for number in numbers for step in LINE_STEPS)


def _has_lines_side_by_side(layout: Layout, steps: list[float], heights: list[float]) -> bool:
    """Whether lines are no lower than those drawn before them. Labels, as in a list or a form, need no table."""
    beside = [at for at, step in enumerate(steps) if heights[at] / 2 > step > -COLUMN_JUMP * heights[at]]
    if len(beside) < 2:
        return False
    texts = layout.line_texts
    words = 0
    values: set[int] = set()
    for at in beside:
        left, right = texts[at].strip(), texts[at + 1].strip()
        is_label = at not in values and LIST_LABEL.fullmatch(left)
        if left and right and VALUE.fullmatch(right):
            values.add(at + 1)
        elif left and right and not (FIELD.match(left) or FIELD.match(right) or is_label):
            words += 1
        if words + len(values) >= (2 if values else 3):
            return True
    return False


def _has_upright_rules(layout: Layout) -> bool:
    """More than those of a frame. Between them, cells may be so close that they are in one line."""
    places = {
        round(left)
        for _, left, top, right, bottom, _, _, _ in layout.drawn
        if right - left < THICKEST_RULE < bottom - top
    }
    return len(places) > 2
