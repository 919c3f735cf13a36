"""Mends what PDF does to Arabic, Hebrew and Thai.

A PDF holds glyphs and their places, not the order of reading. MuPDF turns right-to-left runs round, but
with them their digits and the letters of each ligature, and it leaves the runs of a mixed line as drawn.
"""

import re
from dataclasses import dataclass
from typing import Any
from unicodedata import bidirectional

import pymupdf

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "digit", "AN": "digit"}
_ALEFS = "اأإآ"
_LAM = "ل"
_INSIDE_OUT = re.compile(r"[^()]*(?:\)[^()]*\([^()]*)+")
_MIRRORED = str.maketrans("()[]", ")(][")
_IN_NUMBERS = ".,:/٫٬"
_NO_WIDTH = 0.01
# Distances, as shares of the height of the letters.
_WORD_GAP = 0.15
_SAME_LINE = 0.3
# What reads against a line's direction. "w" is such a word, "0" and "a" are numbers in Western and in
# Arabic digits, and "_" is a space or punctuation.
_STRETCHES = {"L": r"(?:0_?)?w(?:[w0_]*w)?", "R": r"[wa](?:[w0a_]*[wa])?"}

_THAI = re.compile("[\u0e01-\u0e5b]")
# Thai fonts keep shifted forms of the marks at these private code points, from U+F700.
_THAI_VARIANTS = dict(
    enumerate(
        "\u0e10\u0e34\u0e35\u0e36\u0e37\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e0d"
        "\u0e31\u0e4d\u0e47\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e38\u0e39\u0e3a",
        0xF700,
    )
)
_SPACE_BEFORE_MARK = re.compile("(?<=[\u0e01-\u0e4e]) (?=[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e])")
# Sara am is drawn as a ring and a sara aa. The ring comes out as itself, a space or a whole sara am.
_SPLIT_SARA_AM = re.compile("(?<=[\u0e01-\u0e2e\u0e48-\u0e4b])[ \u0e4d\u0e33]([\u0e48-\u0e4b]?)\u0e32")


@dataclass(slots=True)
class _Run:
    """A glyph, a word or a number. Its text is in the order of reading."""

    text: str
    # "R", "L", "digit", or "" for spaces and punctuation.
    kind: str
    left: float
    right: float


def mended(text: str, layout: Any) -> str:
    """The text of a page, given MuPDF's layout of it."""
    if _RIGHT_TO_LEFT.search(text):
        blocks = pymupdf.TextPage(layout).extractRAWDICT()["blocks"]
        lines = [block["lines"] for block in blocks if "lines" in block]
        turned = _are_ligatures_turned([one for block in lines for line in block for one in _characters(line)])
        text = "".join(_block_text(block, turned) for block in lines)
    if _THAI.search(text):
        text = _SPACE_BEFORE_MARK.sub("", text.translate(_THAI_VARIANTS))
        text = _SPLIT_SARA_AM.sub("\\1\u0e33", text)
    return text


def _block_text(lines: list[Any], ligatures_turned: bool) -> str:
    kinds = [_kind(character["c"]) for line in lines for character in _characters(line)]
    # Names and addresses in Latin letters are common in right-to-left text, and the reverse is rare.
    from_right = 2 * kinds.count("R") >= kinds.count("L")
    return "".join(_row_text(row, from_right, ligatures_turned) + "\n" for row in _rows(lines)) + "\n"


def _characters(line: Any) -> list[Any]:
    return [character for span in line["spans"] for character in span["chars"]]


def _rows(lines: list[Any]) -> list[list[Any]]:
    """MuPDF starts a new line where the direction changes. This puts those side by side together again."""
    rows: list[list[Any]] = []
    for line in filter(_characters, lines):
        first = line["spans"][0]
        before = rows[-1][-1]["spans"][0] if rows else None
        if before and abs(first["origin"][1] - before["origin"][1]) < _SAME_LINE * first["size"]:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _row_text(row: list[Any], from_right: bool, ligatures_turned: bool) -> str:
    as_drawn = " ".join("".join(character["c"] for character in _characters(line)) for line in row)
    if not _RIGHT_TO_LEFT.search(as_drawn) or any(line["dir"][0] < 0.99 for line in row):
        return as_drawn
    gap = _WORD_GAP * row[0]["spans"][0]["size"]
    runs = [run for line in row for run in _words(_glyphs(_characters(line), ligatures_turned), gap)]
    runs = _with_numbers(_with_spaces(sorted(runs, key=lambda run: run.left + run.right), gap))
    ordered = _turned(runs[::-1], "L") if from_right else _turned(runs, "R")
    text = " ".join("".join(run.text for run in ordered).split())
    # Some programs record a bracket by its look, which is mirrored in right-to-left text.
    return text.translate(_MIRRORED) if _INSIDE_OUT.fullmatch(text) else text


def _kind(character: str) -> str:
    return _KINDS.get(bidirectional(character), "")


def _glyphs(characters: list[Any], ligatures_turned: bool) -> list[_Run]:
    """Joins each character that has no width, a mark or the rest of a ligature, to its glyph."""
    glyphs: list[_Run] = []
    waiting = ""
    for character in characters:
        text, (left, _, right, _) = character["c"], character["bbox"]
        if character.get("synthetic"):
            continue
        if right - left > _NO_WIDTH and bidirectional(text) not in ("NSM", "BN"):
            glyphs.append(_Run(_as_ligature(text + waiting[::-1]), _kind(text), left, right))
            waiting = ""
        elif not glyphs or (ligatures_turned and _kind(text) == "R"):
            waiting += text
        else:
            glyphs[-1].text += text
    if glyphs:
        glyphs[-1].text += waiting
    return glyphs


def _as_ligature(letters: str) -> str:
    # No font joins alef to a following lam: such a file lists a ligature's letters from the left.
    return letters[::-1] if len(letters) == 2 and letters[0] in _ALEFS and letters[1] == _LAM else letters


def _are_ligatures_turned(characters: list[Any]) -> bool:
    """Whether letters without width come before their glyph. In some files they follow it."""
    votes = 0
    for before, middle, after in zip(characters, characters[1:], characters[2:], strict=False):
        if middle["c"] in _ALEFS and middle["bbox"][2] - middle["bbox"][0] <= _NO_WIDTH:
            votes += (after["c"] == _LAM) - (before["c"] == _LAM)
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
        if run.left - spaced[-1].right > gap or {run.kind, spaced[-1].kind} == {"L", "R"}:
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
