"""Finds the ends of words where one fixed width of gap does not: in letter-spaced and in tightly set lines.

Gaps are measured as shares of the size of the type.
"""

from itertools import groupby, pairwise, takewhile
from statistics import median_low

from searchmcp.extract.formats.pdf.lines import Glyph

# Kerning stays below this.
_LEAST_GAP = 0.075
# A gap between words is wider by this much than those between their letters.
_WIDER = 0.14
# So many single letters in a row are a word, even where nothing else shows it.
_SURE_LETTERS = 4
_NO_WIDTH = 0.01


def closed_up(glyphs: list[Glyph]) -> tuple[list[Glyph], list[str]]:
    """The line with each letter-spaced word whole. Beside it, the letters that may really be meant singly."""
    inked = [at for at, glyph in enumerate(glyphs) if not glyph.text.isspace() and _has_width(glyph)]
    joints = [_Joint(glyphs, before, after) for before, after in pairwise(inked)]
    has_typed_spaces = any(joint.is_typed for joint in joints)
    dropped: set[int] = set()
    doubtful: list[str] = []
    for stretch in _runs(joints, [joint.gap > _LEAST_GAP for joint in joints]):
        # A glyph at either end that touches another letter belongs to a word that is set as usual.
        start = 1 if _is_in_word(glyphs, stretch[0].before, -1) else 0
        end = -1 if _is_in_word(glyphs, stretch[-1].after, 1) else None
        is_whole_line = len(stretch) == len(joints) and not has_typed_spaces
        for word in _spaced_words(stretch[start:end], stretch, has_typed_spaces, is_whole_line):
            dropped.update(at for joint in word for at in joint.spaces)
            if all(joint.is_typed for joint in word) or (is_whole_line and len(joints) < _SURE_LETTERS - 1):
                doubtful.append("".join(glyph.text for glyph in glyphs[word[0].before : word[-1].after + 1]))
    return [glyph for at, glyph in enumerate(glyphs) if at not in dropped], doubtful


def opened_up(glyphs: list[Glyph]) -> list[Glyph]:
    """The line with a space in each small gap that stands out among letters that touch."""
    gaps = [(after.left - before.right) / after.size for before, after in pairwise(glyphs)]
    if not gaps or median_low(gaps) > _LEAST_GAP / 4:
        return glyphs
    spaced = glyphs[:1]
    for gap, glyph in zip(gaps, glyphs[1:], strict=True):
        before = spaced[-1]
        is_alike = (before.font, before.size) == (glyph.font, glyph.size) and _has_width(before)
        if gap > _LEAST_GAP and is_alike and (before.text.isalpha() or before.text in ",;") and glyph.text.isalpha():
            spaced.append(Glyph(" ", before.right, glyph.left, glyph.baseline, glyph.size, glyph.font, is_guessed=True))
        spaced.append(glyph)
    return spaced


class _Joint:
    """What lies between two glyphs that follow each other, by their indexes."""

    def __init__(self, glyphs: list[Glyph], before: int, after: int) -> None:
        self.before, self.after = before, after
        self.gap = (glyphs[after].left - glyphs[before].right) / glyphs[after].size
        self.spaces = [at for at in range(before + 1, after) if glyphs[at].text.isspace()]
        self.is_typed = any(not glyphs[at].is_guessed for at in self.spaces)
        self.letters = glyphs[before].text.isalpha() + glyphs[after].text.isalpha()


def _is_in_word(glyphs: list[Glyph], at: int, direction: int) -> bool:
    """Whether more letters or digits come before the next space in that direction."""
    onward = glyphs[at + 1 :] if direction > 0 else glyphs[:at][::-1]
    return any(glyph.text.isalnum() for glyph in takewhile(lambda glyph: not glyph.text.isspace(), onward))


def _spaced_words(
    inner: list[_Joint], stretch: list[_Joint], has_typed_spaces: bool, is_whole_line: bool
) -> list[list[_Joint]]:
    """The joints inside each word. No two glyphs touch in `stretch`, and `inner` is its part between single ones."""
    if not any(joint.letters == 2 for joint in inner):
        return []
    if has_typed_spaces and not all(joint.is_typed for joint in inner):
        # This producer writes a space between words, so a gap without one is inside a word.
        usual = median_low(joint.gap for joint in inner if not joint.is_typed)
        return _runs(inner, [not joint.is_typed and joint.gap < usual + 2 * _WIDER for joint in inner])
    usual = sorted(joint.gap for joint in inner)[len(inner) // 3]
    stands_out = any(joint.gap > usual + _WIDER for joint in stretch) and not has_typed_spaces
    if not stands_out and not is_whole_line and sum(joint.letters == 2 for joint in inner) < _SURE_LETTERS - 1:
        return []
    return _runs(inner, [joint.gap < usual + _WIDER for joint in inner])


def _runs(joints: list[_Joint], are_inside: list[bool]) -> list[list[_Joint]]:
    groups = groupby(zip(joints, are_inside, strict=True), lambda pair: pair[1])
    return [[joint for joint, _ in group] for is_inside, group in groups if is_inside]


def _has_width(glyph: Glyph) -> bool:
    """The later letters of a ligature, and combining marks, have none."""
    return glyph.right - glyph.left > _NO_WIDTH
