"""Puts accents on their letters. TeX's usual fonts, among others, draw an accent as a glyph of its own."""

import re
from unicodedata import normalize

from searchmcp.extract.formats.pdf.lines import WORD_GAP, Glyph, overlap

_COMBINING = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_DOTLESS = {"ı": "i", "ȷ": "j"}
# How many glyphs before or after its letter an accent may be drawn.
_REACH = 3


def loose(text: str) -> list[int]:
    """The offsets of the accents that stand alone."""
    return [match.start() for accent in _COMBINING if accent in text for match in re.finditer(re.escape(accent), text)]


def composed(glyphs: list[Glyph]) -> list[Glyph]:
    """An accent that stands over or under no letter is left as it is: it serves as an apostrophe, say."""
    placed: set[int] = set()
    for at, accent in enumerate(glyphs):
        if accent.text not in _COMBINING:
            continue
        near = [glyph for glyph in glyphs[max(0, at - _REACH) : at + _REACH + 1] if _is_letter(glyph)]
        letter = max(near, key=lambda glyph: overlap(glyph, accent), default=None)
        if letter and overlap(letter, accent) > min(accent.right - accent.left, letter.right - letter.left) / 2:
            letter.text = normalize("NFC", _DOTLESS.get(letter.text, letter.text) + _COMBINING[accent.text])
            placed.add(at)
    return _without_false_spaces([glyph for at, glyph in enumerate(glyphs) if at not in placed]) if placed else glyphs


def _is_letter(glyph: Glyph) -> bool:
    return glyph.text.isalpha() and glyph.text not in _COMBINING


def _without_false_spaces(glyphs: list[Glyph]) -> list[Glyph]:
    """MuPDF takes the step back to an accent, or on from it, for a gap between words."""
    kept = glyphs[:1]
    for glyph, after in zip(glyphs[1:], [*glyphs[2:], None], strict=False):
        if not (glyph.is_guessed and after and after.left - kept[-1].right < WORD_GAP * after.size):
            kept.append(glyph)
    return kept
