"""Raised, lowered and struck-out runs of text, which must not join the text beside them.

A reader wraps such a run as it meets it. `resolved` later sees the run with its neighbours.
"""

import re
from itertools import groupby

from searchmcp.extract import marks

# Code points that Unicode keeps for a program's own use. Each of these styles lasts until an END.
RAISED, LOWERED, STRUCK, _UNPRINTED = _STYLES = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
END = "\ufdd4"
# Where the program would print the number of a footnote.
NOTE_MARK = f"{_UNPRINTED}*{END}"
_WRAPPER = re.compile(f"([{RAISED}-{END}])")
_CONTEXT = 40
# Of the scripts that part their words with spaces.
_LETTERS = re.compile(r"[^\W\d_\u0e00-\U0010ffff]+")


def wrapped(text: str, style: str) -> str:
    """`style` is RAISED, LOWERED, STRUCK, or "" for ordinary text."""
    return style + text.replace("\n\n", f"{END}\n\n{style}") + END if style and text else text


def style_of(*, struck: object = False, raised: object = False, lowered: object = False) -> str:
    if struck:
        return STRUCK
    if raised:
        return RAISED
    return LOWERED if lowered else ""


def resolved(text: str, struck: list[str]) -> str:
    """The text as a person reads it. What is struck out is moved to `struck`."""
    if END not in text:
        return text
    return "\n\n".join([_resolved(each, struck) if END in each else each for each in text.split("\n\n")])


def _resolved(text: str, struck: list[str]) -> str:
    pieces = _pieces(text)
    kept: list[str] = []
    before = ""
    for (style, piece), (_, after) in zip(pieces, [*pieces[1:], ("", "")], strict=True):
        written = piece
        if style == RAISED:
            written = marks.raised(before, piece, after)
        elif style == LOWERED:
            written = marks.lowered(before, piece, after)
        elif style == STRUCK:
            struck.append(_whole_word(before, resolved(piece, []), after))
            written = _gap(before, piece, after)
        elif style:
            written = " " if before[-1:].strip() and after[:1].isalnum() else ""
        kept.append(written)
        before = (before + written)[-_CONTEXT:]
    return "".join(kept)


def _pieces(text: str) -> list[tuple[str, str]]:
    """Each stretch of one style. Programs cut a stretch into runs at will, and HTML nests them."""
    open_styles = [""]
    runs = []
    for piece in filter(None, _WRAPPER.split(text)):
        if piece in _STYLES:
            open_styles.append(piece)
        elif piece == END:
            open_styles = open_styles[:-1] or [""]
        elif STRUCK in open_styles:
            runs.append((STRUCK, piece if open_styles[-1] == STRUCK else wrapped(piece, open_styles[-1])))
        else:
            runs.append((open_styles[-1], piece))
    return [(style, "".join(run for _, run in same)) for style, same in groupby(runs, key=lambda run: run[0])]


def _whole_word(before: str, struck: str, after: str) -> str:
    """Letters struck out of the middle of a word are looked for as the word that they were in."""
    start, end = _LETTERS.match(before[::-1]), _LETTERS.match(after)
    return start[0][::-1] + struck + end[0] if start and end and _LETTERS.fullmatch(struck) else struck


def _gap(before: str, struck: str, after: str) -> str:
    """A letter struck out of a word closes up. Digits on both sides would make a number that nobody wrote."""
    if not before[-1:].strip() or not after[:1].strip():
        return ""
    between_digits = before[-1].isdigit() and after[0].isdigit()
    return " " if between_digits or struck != struck.strip() else ""
