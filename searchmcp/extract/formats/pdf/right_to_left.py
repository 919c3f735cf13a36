"""Puts Arabic, Persian and Hebrew in the order of reading.

A PDF holds glyphs and their places, not the order of reading. MuPDF turns right-to-left runs round, but
with them their digits and the letters of each ligature, and it leaves the runs of a mixed line as drawn.
"""

import re
from dataclasses import dataclass
from itertools import groupby
from unicodedata import bidirectional

from searchmcp.extract.formats.pdf.layout import Layout
from searchmcp.extract.formats.pdf.lines import UPRIGHT, WORD_GAP, Glyph, Line

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "digit", "AN": "digit"}
_ALEFS = "اأإآ"
_LAM = "ل"
_INSIDE_OUT = re.compile(r"[^()]*(?:\)[^()]*\([^()]*)+")
_MIRRORED = str.maketrans("()[]", ")(][")
_IN_NUMBERS = ".,:/٫٬"
_NO_WIDTH = 0.01
# Distances, as shares of the height of the letters.
_SAME_LINE, _CELL_GAP, _THICKEST_KASHIDA = 0.55, 0.9, 0.2
_KASHIDA = "\u0640"
_NOT_ARABIC = re.compile("[^\\s\u0600-\u06ff\u200c.]")
_MAY_BE_STRETCHED = re.compile("\ufffd|[\u0620-\u06d3][^\\s\u0600-\u06ff\u200c]+[\u0620-\u06d3]")
# What reads against a line's direction. "w" is such a word, "0" and "a" are numbers in Western and in
# Arabic digits, and "_" is a space or punctuation.
_STRETCHES = {"L": r"(?:0_?)?w(?:[w0_]*w)?", "R": r"[wa](?:[w0a_]*[wa])?"}


@dataclass(slots=True)
class _Run:
    """A glyph, a word or a number. Its text is in the order of reading."""

    text: str
    # "R", "L", "digit", or "" for spaces and punctuation.
    kind: str
    left: float
    right: float


def reads_from_right(lines: list[Line]) -> bool:
    """Names and addresses in Latin letters are common in right-to-left text, and the reverse is rare."""
    text = "".join([line.text for line in lines])
    if not RIGHT_TO_LEFT.search(text):
        return False
    kinds = [_kind(character) for character in text]
    return 2 * kinds.count("R") >= kinds.count("L")


def name_kashidas(layout: Layout) -> None:
    """The strokes that stretch a justified line often name no letter, or any. They lie flat on the baseline."""
    if not _MAY_BE_STRETCHED.search(layout.text.replace("\n", "")):
        return
    for line, inked in zip(layout.lines, layout.inked.lines, strict=False):
        if _NOT_ARABIC.search(line.text):
            for glyph, (height, depth) in zip(line.glyphs, inked.reaches(), strict=False):
                is_flat = -depth < height < _THICKEST_KASHIDA and depth < _THICKEST_KASHIDA / 4
                if is_flat and glyph.text not in " ._" and not RIGHT_TO_LEFT.match(glyph.text):
                    glyph.text = _KASHIDA
            line.respell(line.glyphs)


def joined(lines: list[Line]) -> list[Line]:
    """MuPDF starts a new line where the direction changes. This puts the pieces together again."""
    rows: list[list[Line]] = []
    for line in lines:
        box, before = line.box, rows[-1][-1].box if rows else None
        is_beside = before and abs(box.baseline - before.baseline) < _SAME_LINE * max(box.size, before.size)
        # A drop capital stands beside several lines.
        is_beside = is_beside and before and max(box.size, before.size) < 2 * min(box.size, before.size)
        if before and is_beside and box.direction == before.direction == UPRIGHT:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [line for row in rows for line in (_cells(row) if RIGHT_TO_LEFT.search(_text(row)) else row)]


def put_in_order(lines: list[Line], turned: bool) -> None:
    """Rewrites the text of each line that has right-to-left letters. See `are_ligatures_turned` for `turned`."""
    paragraphs: list[list[Line]] = []
    for line in lines:
        if line.starts_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(line)
    for paragraph in paragraphs:
        from_right = reads_from_right(paragraph)
        for line in paragraph:
            if RIGHT_TO_LEFT.search(line.text) and line.box.direction == UPRIGHT:
                line.text = text_in_order(line.glyphs, from_right, turned)


def text_in_order(glyphs: list[Glyph], from_right: bool, ligatures_turned: bool) -> str:
    gap = WORD_GAP * glyphs[0].size
    pieces = [list(piece) for _, piece in groupby(glyphs, lambda glyph: glyph.piece)]
    runs = [run for piece in pieces for run in _words(_glyphs(piece, ligatures_turned), gap)]
    runs = _with_numbers(_with_spaces(sorted(runs, key=lambda run: run.left + run.right), gap))
    ordered = _turned(runs[::-1], "L") if from_right else _turned(runs, "R")
    text = " ".join("".join(run.text for run in ordered).replace(_KASHIDA, "").split()) or " "
    # Some programs record a bracket by its look, which is mirrored in right-to-left text.
    return text.translate(_MIRRORED) if _INSIDE_OUT.fullmatch(text) else text


def _text(lines: list[Line]) -> str:
    return "".join([line.text for line in lines])


def _cells(row: list[Line]) -> list[Line]:
    """The pieces of one baseline, as one line for each stretch that has no wide gap in it."""
    groups: list[list[Line]] = []
    right = 0.0
    for line in sorted(row, key=lambda line: line.box.left):
        if not groups or line.box.left - right > _CELL_GAP * line.box.size:
            groups.append([])
            right = line.box.right
        groups[-1].append(line)
        right = max(right, line.box.right)
    cells: list[Line] = []
    for group in groups[::-1] if reads_from_right(row) else groups:
        for piece, line in enumerate(group):
            for glyph in line.glyphs:
                glyph.piece = piece
        cell = Line.of([glyph for line in group for glyph in line.glyphs], max(group, key=lambda one: one.box.size))
        cell.starts_paragraph = not cells and row[0].starts_paragraph
        cells.append(cell)
    return cells


def _kind(character: str) -> str:
    return _KINDS.get(bidirectional(character), "")


def _glyphs(characters: list[Glyph], ligatures_turned: bool) -> list[_Run]:
    """Joins each character that has no width, a mark or the rest of a ligature, to its glyph."""
    glyphs: list[_Run] = []
    waiting = ""
    for character in characters:
        text, left, right = character.text, character.left, character.right
        if character.is_guessed:
            continue
        if right - left > _NO_WIDTH and bidirectional(text[0]) not in ("NSM", "BN"):
            glyphs.append(_Run(_as_ligature(text + waiting[::-1]), _kind(text[0]), left, right))
            waiting = ""
        elif not glyphs or (ligatures_turned and _kind(text[0]) == "R"):
            waiting += text
        else:
            glyphs[-1].text += text
    if glyphs:
        glyphs[-1].text += waiting
    return glyphs


def _as_ligature(letters: str) -> str:
    # No font joins alef to a following lam: such a file lists a ligature's letters from the left.
    return letters[::-1] if len(letters) == 2 and letters[0] in _ALEFS and letters[1] == _LAM else letters


def are_ligatures_turned(lines: list[Line]) -> bool:
    """Whether letters without width come before their glyph. In some files they follow it."""
    characters = [glyph for line in lines if _LAM in line.text for glyph in line.glyphs]
    votes = 0
    for before, middle, after in zip(characters, characters[1:], characters[2:], strict=False):
        if middle.text in _ALEFS and middle.right - middle.left <= _NO_WIDTH:
            votes += (after.text == _LAM) - (before.text == _LAM)
    return votes >= 0


def _words(glyphs: list[_Run], gap: float) -> list[_Run]:
    """Letters keep MuPDF's order within a word, since joined letters may overlap too far to be sorted."""
    words: list[_Run] = []
    for glyph in glyphs:
        last = words[-1] if words else None
        if last and glyph.kind == last.kind in ("R", "L") and _touch(last, glyph, gap):
            last.text += glyph.text
            last.left, last.right = min(last.left, glyph.left), max(last.right, glyph.right)
        else:
            words.append(glyph)
    return words


def _touch(word: _Run, glyph: _Run, gap: float) -> bool:
    if word.kind == "R":
        return word.left - gap < glyph.right < word.right + gap
    return word.left - gap < glyph.left < word.right + gap


def _with_spaces(runs: list[_Run], gap: float) -> list[_Run]:
    spaced = runs[:1]
    for run in runs[1:]:
        # A number that is cut in two is a false amount, so that takes a wider gap.
        least = 2 * gap if run.kind == spaced[-1].kind == "digit" else gap
        if run.left - spaced[-1].right > least or {run.kind, spaced[-1].kind} == {"L", "R"}:
            spaced.append(_Run(" ", "", spaced[-1].right, run.left))
        spaced.append(run)
    return spaced


def _with_numbers(runs: list[_Run]) -> list[_Run]:
    """Joins digits from left to right, as they are read in every script."""
    joined: list[_Run] = []
    for run in runs:
        if run.kind == "digit" and len(joined) > 1 and joined[-2].kind == "digit" and _is_inner(joined[-1]):
            run.text = joined.pop().text + run.text
        if run.kind == "digit" and joined and joined[-1].kind == "digit":
            joined[-1].text += run.text
        else:
            joined.append(run)
    return joined


def _is_inner(run: _Run) -> bool:
    return run.text in _IN_NUMBERS


def _turned(runs: list[_Run], kind: str) -> list[_Run]:
    """Turns round each stretch that reads against the line: words of that kind, and numbers after them."""
    letters = "".join("w" if run.kind == kind else _symbol(run) for run in runs)
    for stretch in re.finditer(_STRETCHES[kind], letters):
        runs[stretch.start() : stretch.end()] = runs[stretch.start() : stretch.end()][::-1]
    return runs


def _symbol(run: _Run) -> str:
    if run.kind == "digit":
        return "0" if run.text[-1].isascii() else "a"
    return "x" if run.kind else "_"
