"""Finds ligatures that name only one of their letters, so that "defined" comes out as "deined"."""

from searchmcp.extract.formats.pdf import structures
from searchmcp.extract.formats.pdf.lines import UPRIGHT, Line

_LETTERS = frozenset(map(ord, "ilfht"))
# How many times as wide as the letter itself a ligature of two letters is at least, and one of three.
_TWO, _THREE = 1.6, 2.7
_UNKNOWN = "\ufffd"


def are_cut_short(text: str, lines: list[structures.LineFields]) -> bool:
    # On most pages some word has "fi", which shows at once that its ligature is not lost.
    return "fi" not in text and "i" in text and bool(_letters_of_two_widths(lines))


def restore(lines: list[Line]) -> None:
    """Spells out each such ligature, or makes it an unknown glyph where it is in doubt."""
    usual = _letters_of_two_widths([line.fields for line in lines])
    has_ti = any("ti" in line.text for line in lines)
    # A program keeps either the first letter of each ligature, which is nearly always f, or the last.
    keeps_last = any(letter in "il" for _, letter in usual)
    for line in (line for line in lines if line.box.direction == UPRIGHT):
        for glyph, after in zip(line.glyphs, [*line.glyphs[1:], None], strict=True):
            is_spelt_out = after is not None and after.right - after.left < 0.01
            width = None if is_spelt_out else usual.get((glyph.font, glyph.text))
            # The words of a layer that OCR made are stretched to fit the scan.
            if width and glyph.is_visible and (times := (glyph.right - glyph.left) / glyph.size / width) > _TWO:
                glyph.text = _spelling(glyph.text, times, has_ti) if keeps_last else _UNKNOWN
        line.respell(line.glyphs)


def _letters_of_two_widths(lines: list[structures.LineFields]) -> dict[tuple[int, str], float]:
    """By font and letter, its own width as a share of its size, if a far wider glyph names it too."""
    letters = structures.characters_among(_LETTERS, [line for line in lines if line[0] > 0.99])
    seen = {(font, code, (right - x) / size) for code, _, _, x, _, _, _, right, _, size, font, _ in letters if size}
    widths: dict[tuple[int, str], list[float]] = {}
    for font, code, width in seen:
        # The later letters of a ligature that is spelt out have no width.
        if width > 0.005:
            widths.setdefault((font, chr(code)), []).append(width)
    return {letter: min(found) for letter, found in widths.items() if max(found) > _TWO * min(found)}


def _spelling(last: str, times: float, has_ti: bool) -> str:
    """Some typefaces join t and i too. That is ruled out where the page has them as two letters."""
    if last == "l" or (last == "i" and has_ti):
        return ("ff" if times > _THREE else "f") + last
    return {"f": "ff", "h": "Th"}.get(last, _UNKNOWN)
