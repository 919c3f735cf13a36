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
_IN_NUMBERS = ".,:/٫٬"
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
        text = "".join(_block_text(block["lines"]) for block in blocks if "lines" in block)
    if _THAI.search(text):
        text = _SPACE_BEFORE_MARK.sub("", text.translate(_THAI_VARIANTS))
        text = _SPLIT_SARA_AM.sub("\\1\u0e33", text)
    return text


def _block_text(lines: list[Any]) -> str:
    kinds = [_kind(character["c"]) for line in lines for character in _characters(line)]
    # Names and addresses in Latin letters are common in right-to-left text, and the reverse is rare.
    from_right = 2 * kinds.count("R") >= kinds.count("L")
    return "".join(_row_text(row, from_right) + "\n" for row in _rows(lines)) + "\n"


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


def _row_text(row: list[Any], from_right: bool) -> str:
    as_drawn = " ".join("".join(character["c"] for character in _characters(line)) for line in row)
    if not _RIGHT_TO_LEFT.search(as_drawn) or any(line["dir"][0] < 0.99 for line in row):
        return as_drawn
    gap = _WORD_GAP * row[0]["spans"][0]["size"]
    runs = [run for line in row for run in _words(_glyphs(_characters(line)), gap)]
    runs = _with_numbers(_with_spaces(sorted(runs, key=lambda run: run.left + run.right), gap))
    ordered = _turned(runs[::-1], "L") if from_right else _turned(runs, "R")
    return " ".join("".join(run.text for run in ordered).split())


def _kind(character: str) -> str:
    return _KINDS.get(bidirectional(character), "")


def _glyphs(characters: list[Any]) -> list[_Run]:
    """Joins each character that has no width, a mark or the rest of a ligature, to its glyph."""
    glyphs: list[_Run] = []
    waiting: list[_Run] = []
    for character in characters:
        text, (left, _, right, _) = character["c"], character["bbox"]
        glyph = _Run(text, _kind(text), left, right)
        if character.get("synthetic"):
            continue
        if right - left < 0.01 or bidirectional(text) in ("NSM", "BN"):
            waiting.append(glyph)
            continue
        for rest in reversed(waiting):
            # Such a character stands at the right edge of its glyph, and may have been put before it.
            if not glyphs or (rest.kind and abs(rest.left - right) < abs(rest.left - glyphs[-1].right)):
                glyph.text += waiting.pop().text
            else:
                break
        _attach(glyphs, waiting)
        # No font joins alef to a following lam: this file lists a ligature's letters from the left.
        if len(glyph.text) == 2 and glyph.text[0] in _ALEFS and glyph.text[1] == "ل":
            glyph.text = glyph.text[::-1]
        glyphs.append(glyph)
    _attach(glyphs, waiting)
    return glyphs + waiting


def _attach(glyphs: list[_Run], waiting: list[_Run]) -> None:
    if glyphs:
        glyphs[-1].text += "".join(rest.text for rest in waiting)
        waiting.clear()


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
        if run.left - spaced[-1].right > gap:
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
