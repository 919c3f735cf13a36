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

# How each character reaches above and below the small letters, in any ordinary Latin typeface.
_SHORT, _TALL, _DEEP = "acemnorsuvwx", "bdhklABCDEFGHIKLMNOPRSTUVWXYZ!#%&?\"'", "gpqy"
# As shares of the size of the type.
_DEPTH, _LEAST_ASCENDER = 0.12, 0.1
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
    known = {letter: shape for letter, shape in shapes.items() if letter in _SHORT + _TALL + _DEEP}
    heights = [height for height, _ in known.values() if height > 2 * _LEAST_ASCENDER]
    if not heights or max(heights) - min(heights) < _LEAST_ASCENDER:
        return False
    middle = (max(heights) + min(heights)) / 2
    too_large = {
        letter
        for letter, (height, depth) in known.items()
        if (height > middle and letter not in _TALL) or (depth > _DEPTH and letter not in _DEEP)
    }
    too_small = {
        letter
        for letter, (height, depth) in known.items()
        if (height < middle and letter in _TALL) or (depth < _DEPTH and letter in _DEEP)
    }
    # Small capitals are too small, and nothing else.
    return bool(too_large) and len(too_large | too_small) >= max(_DISTINCT_LETTERS, _WRONG_SHARE * len(known))
