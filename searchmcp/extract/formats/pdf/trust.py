"""Whether a page's text says what the page shows.

A font may name no letter for a glyph, or the wrong one. What is wrong is never indexed, and OCR reads it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from searchmcp.extract.formats.pdf.layout import Layout
from searchmcp.extract.formats.pdf.lines import UPRIGHT

UNKNOWN_GLYPH = re.compile("[\x01-\x08\x0e-\x1f\ue000-\uefff\ufffc\ufffd]")
# Alone, or before a capital, an unknown glyph is a bullet or a tick box.
_UNKNOWN_IN_WORD = re.compile(
    rf"{UNKNOWN_GLYPH.pattern}(?:(?<=\w.)\w|(?<=[^\W\d_]{{2}}.)|[a-zß-ÿ]|{UNKNOWN_GLYPH.pattern}{{2}})"
)
# Thai, Persian or Russian in a font that gives its letters the codes of Western ones.
_WRONG_CODE_PAGE = re.compile("[\xa1-\xff]{5,}")
_DISTINCT_LETTERS = 4

# Where the top and the foot of a character may be in any ordinary Latin typeface. Digits vary too much to tell.
_LOW, _SHORT, _TALL = "low", "short", "tall"
_ABOVE, _ON, _BELOW = "above the baseline", "on it", "below it"
_SHAPES = {
    character: (top, feet)
    for characters, top, feet in (
        ("acemnorsuvwx", _SHORT, {_ON}),
        ("gpqy", _SHORT, {_BELOW}),
        ("bdhklABCDEFGHIKLMNOPRSTUVWXYZ!#%&?", _TALL, {_ON}),
        ("$()/", _TALL, {_ON, _BELOW}),
        ("\"'*", _TALL, {_ABOVE}),
        (".,", _LOW, {_ON, _BELOW}),
    )
    for character in characters
}
# As shares of the size of the type.
_OFF_THE_BASELINE, _LOWEST_LETTER, _LEAST_ASCENDER = 0.12, 0.25, 0.1
_WRONG_SHARE = 0.3


def lacks_letters(text: str) -> bool:
    """Whether a word in the text has a glyph that names no letter."""
    return _UNKNOWN_IN_WORD.search(text) is not None


def false_fonts(layout: Layout, suspects: Iterable[int]) -> set[int]:
    """The fonts in these lines whose glyphs are not the letters that they claim to be."""
    shapes: dict[int, dict[str, tuple[float, float]]] = defaultdict(dict)
    texts: dict[int, str] = defaultdict(str)
    for at in suspects:
        if at < len(layout.inked.lines) and layout.lines[at].box.direction == UPRIGHT:
            for glyph, reach in zip(layout.lines[at].glyphs, layout.inked.lines[at].reaches(), strict=False):
                shapes[glyph.font][glyph.text] = reach
                texts[glyph.font] += glyph.text
    return {font for font in shapes if _has_wrong_shapes(shapes[font]) or _is_in_wrong_code_page(texts[font])}


def _is_in_wrong_code_page(text: str) -> bool:
    runs = [run for run in _WRONG_CODE_PAGE.findall(text) if len(set(run)) >= _DISTINCT_LETTERS]
    return 2 * sum(map(len, runs)) > len(text)


def _has_wrong_shapes(shapes: dict[str, tuple[float, float]]) -> bool:
    """Compares how far each glyph rises and sinks with what its letter does."""
    known = {character: shape for character, shape in shapes.items() if character in _SHAPES}
    heights = [height for height, _ in known.values() if height > _LOWEST_LETTER]
    if not heights or max(heights) - min(heights) < _LEAST_ASCENDER:
        return False
    middle = (max(heights) + min(heights)) / 2
    wrong = small_capitals = 0
    for character, (height, depth) in known.items():
        top = _TALL if height > middle else _SHORT if height > _LOWEST_LETTER else _LOW
        foot = _BELOW if depth > _OFF_THE_BASELINE else _ABOVE if depth < -_OFF_THE_BASELINE else _ON
        usual_top, usual_feet = _SHAPES[character]
        if top != usual_top or foot not in usual_feet:
            wrong += 1
            small_capitals += character.isalpha() and (top, foot) == (_SHORT, _ON)
    return wrong > small_capitals and wrong >= max(_DISTINCT_LETTERS, _WRONG_SHARE * len(known))
