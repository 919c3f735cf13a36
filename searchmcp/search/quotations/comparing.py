"""How one unbroken piece of a quotation differs from a stretch of a document."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from searchmcp.results import Difference
from searchmcp.search.quotations.atoms import Atom, atoms_of, capitals
from searchmcp.text.fold import fold, is_unspaced

_BRACKETED = re.compile(r"\[[^\[\]]{0,200}\]")
# An editor's brackets may stand for this many of the document's atoms.
_MOST_REPLACED = 8
# Brackets must not bring in or hide one of these, since that turns the sense around.
_NEGATING_WORDS = fold("not no nor never neither none cannot without nicht kein ne pas non не نه نمی نیست بدون هیچ")
_NEGATION = re.compile(rf"\b(?:{'|'.join(_NEGATING_WORDS.split())})\b|n't|ไ ม่|ห้ า ม|不|未|没|無|无|な い")
_ENDING_MARKS = frozenset(".,;:!?。、،؛؟")
# A few words at a piece's end that agree by chance lie further off than this.
_STRAY_ATOMS, _STRAY_DISTANCE = 3, 6
# Characters of a script without spaces that are shown beside a difference, which may be part of a word.
_UNSPACED_CONTEXT = 3


class Piece:
    """What stands between two ellipses of a quotation, without the punctuation at its ends."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.atoms = atoms_of(text)
        while self.atoms and self.atoms[-1].key in _ENDING_MARKS:
            self.atoms.pop()
        while self.atoms and self.atoms[0].key in _ENDING_MARKS:
            self.atoms.pop(0)
        self.keys = [atom.key for atom in self.atoms]
        self.brackets = [found.span() for found in _BRACKETED.finditer(text)]
        self.words = sum(atom.is_word for atom in self.atoms)

    def is_bracketed(self, atom: Atom) -> bool:
        return any(start <= atom.start < end for start, end in self.brackets)


class Comparison(NamedTuple):
    # The document's side, as characters of the text that was compared.
    start: int
    end: int
    differences: list[Difference]
    # What an editor's brackets stand for.
    edits: list[Difference]
    # Words that the two share, and words in the two together.
    shared: int
    words: int


class _Gap(NamedTuple):
    """Atoms that differ: a range of the piece's, and a range of the document's."""

    ours: range
    theirs: range


def compare(piece: Piece, text: str, start: int, end: int) -> Comparison | None:
    """The piece against the likest part of `text[start:end]`. None where they share nothing."""
    atoms = atoms_of(text, start, end)
    blocks = _common_blocks(piece.keys, [atom.key for atom in atoms])
    if not blocks:
        return None
    sides = _Sides(piece, text, atoms)
    gaps = sides.gaps(blocks)
    differences, edits = list(sides.in_capitals(blocks)), []
    shared = sum(atom.is_word for ours, _, size in blocks for atom in piece.atoms[ours : ours + size])
    for gap in filter(any, gaps):
        is_spacing = sides.is_spacing(gap)
        if is_spacing or sides.is_edit(gap):
            shared += sum(piece.atoms[number].is_word for number in gap.ours)
            if not is_spacing:
                edits.append(sides.shown(gap))
        else:
            differences.append((gap.ours.start, sides.shown(gap)))
    covered = atoms[gaps[0].theirs.start : gaps[-1].theirs.stop]
    words = piece.words + max(shared, sum(atom.is_word for atom in covered))
    return Comparison(covered[0].start, covered[-1].end, [d for _, d in sorted(differences)], edits, shared, words)


def _common_blocks(ours: list[str], theirs: list[str]) -> list[tuple[int, int, int]]:
    """Runs of equal atoms: where each starts on both sides, and its length."""
    for at, key in enumerate(theirs):
        if key == ours[0] and theirs[at : at + len(ours)] == ours:
            return [(0, at, len(ours))]
    blocks = [(a, b, size) for a, b, size in SequenceMatcher(None, ours, theirs, False).get_matching_blocks()[:-1]]
    while len(blocks) > 1 and blocks[0][2] <= _STRAY_ATOMS and _are_far_apart(blocks[0], blocks[1]):
        blocks.pop(0)
    while len(blocks) > 1 and blocks[-1][2] <= _STRAY_ATOMS and _are_far_apart(blocks[-2], blocks[-1]):
        blocks.pop()
    return blocks


def _are_far_apart(first: tuple[int, int, int], second: tuple[int, int, int]) -> bool:
    return (second[1] - first[1]) - (second[0] - first[0]) > _STRAY_DISTANCE


class _Sides:
    def __init__(self, piece: Piece, text: str, atoms: list[Atom]) -> None:
        self._piece = piece
        self._text = text
        self._atoms = atoms

    def gaps(self, blocks: Sequence[tuple[int, int, int]]) -> list[_Gap]:
        """What lies before, between and after the blocks. The first and the last may be empty."""
        found = [self._end_gap(range(blocks[0][0]), blocks[0][1], -1)]
        for (ours, theirs, size), following in pairwise(blocks):
            found.append(_Gap(range(ours + size, following[0]), range(theirs + size, following[1])))
        ours, theirs, size = blocks[-1]
        return [*found, self._end_gap(range(ours + size, len(self._piece.atoms)), theirs + size, 1)]

    def _end_gap(self, ours: range, edge: int, step: int) -> _Gap:
        """At a piece's end nothing shows how much of the document it stands for, so the likeliest amount is taken."""

        def taking(count: int) -> _Gap:
            far = min(max(0, edge + step * count), len(self._atoms))
            return _Gap(ours, range(min(edge, far), max(edge, far)))

        options = [taking(count) for count in range(len(ours) + 3)]
        if same := next((gap for gap in options if self._letters(gap)[0] == self._letters(gap)[1]), None):
            return same
        # Nothing shows what brackets stand for either, but a number in them is set against the document's.
        atoms = [self._piece.atoms[number] for number in ours]
        return taking(sum(not self._piece.is_bracketed(atom) or atom.key[-1].isdigit() for atom in atoms))

    def _letters(self, gap: _Gap) -> tuple[str, str]:
        ours = "".join(self._piece.keys[number] for number in gap.ours)
        theirs = "".join(self._atoms[number].key for number in gap.theirs)
        return re.sub(r"[\[\]]", "", ours), re.sub(r"[\[\]]", "", theirs)

    def is_spacing(self, gap: _Gap) -> bool:
        """Whether the two differ only in spaces, in brackets, or in a hyphen that breaks a word."""
        ours = [self._piece.keys[number] for number in gap.ours]
        theirs = [self._atoms[number].key for number in gap.theirs]
        if _numbers(ours) != _numbers(theirs):
            return False
        ours_joined, theirs_joined = self._letters(gap)
        if ours_joined == theirs_joined:
            return True
        return bool(ours and theirs) and ours_joined.replace("-", "") == theirs_joined.replace("-", "")

    def is_edit(self, gap: _Gap) -> bool:
        """Whether it is an editor's change, marked by brackets, that touches no number and no negation."""
        atoms = [self._piece.atoms[number] for number in gap.ours]
        if not any(map(self._piece.is_bracketed, atoms)) or len(gap.theirs) > _MOST_REPLACED:
            return False
        ours, theirs = self.shown(gap, context=0)
        if re.search(r"\d", ours + theirs) or bool(_NEGATION.search(fold(ours))) != bool(
            _NEGATION.search(fold(theirs))
        ):
            return False
        # Letters outside the brackets, as in "terminat[ed]", must be the document's own.
        outside = [atom.key for atom in atoms if not self._piece.is_bracketed(atom)]
        return re.search(".*".join(map(re.escape, outside)), self._letters(gap)[1]) is not None

    def in_capitals(self, blocks: Sequence[tuple[int, int, int]]) -> Iterator[tuple[int, Difference]]:
        """Runs of words that differ in their capitals alone. A piece's first letter may take either case."""
        for ours, theirs, size in blocks:
            opening = None
            for step in range(size + 1):
                differs = step < size and self._differ_in_capitals(ours + step, theirs + step)
                if differs and opening is None:
                    opening = step
                elif not differs and opening is not None:
                    gap = _Gap(range(ours + opening, ours + step), range(theirs + opening, theirs + step))
                    yield ours + opening, self.shown(gap)
                    opening = None

    def _differ_in_capitals(self, ours: int, theirs: int) -> bool:
        one, other = self._piece.atoms[ours], self._atoms[theirs]
        quoted, written = self._piece.text[one.start : one.end], self._text[other.start : other.end]
        if quoted == written or not one.is_word or self._piece.is_bracketed(one):
            return False
        skipped = 1 if ours == 0 else 0
        return capitals(quoted)[skipped:] != capitals(written)[skipped:]

    def shown(self, gap: _Gap, context: int = _UNSPACED_CONTEXT) -> Difference:
        keys = [self._piece.keys[number] for number in gap.ours] + [self._atoms[number].key for number in gap.theirs]
        extra = context if any(map(is_unspaced, keys)) else 0
        return Difference(
            _written(self._piece.text, self._piece.atoms, gap.ours, extra),
            _written(self._text, self._atoms, gap.theirs, extra),
        )


def _written(text: str, atoms: Sequence[Atom], among: range, extra: int) -> str:
    chosen = atoms[max(0, among.start - extra) : among.stop + extra]
    return " ".join(text[chosen[0].start : chosen[-1].end].split()) if chosen else ""


def _numbers(keys: Sequence[str]) -> list[str]:
    return [key for key in keys if key[-1].isdigit()]
