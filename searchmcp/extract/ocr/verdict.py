"""Judges the attempts at a page's lines: which text is fit to store, and whether the page stays counted."""

from statistics import median

from searchmcp.extract.ocr import spelling
from searchmcp.extract.ocr.attempts import Attempt
from searchmcp.extract.ocr.lines import Line

ReadLines = list[tuple[Line, Attempt]]

# In heights of the line. Unread marks shorter than this are mostly ticks, bullets and smudges.
_WORD_SPAN = 2
_MOST_DOUBT = 0.05
# About five words.
_STRETCH_SPAN = 12
# The share of English words on an English page may be this low: a receipt is half names.
_MOSTLY_ENGLISH = 0.45


def legible(read: ReadLines) -> list[tuple[Line, str]]:
    usual_height = median(line.height for line, _ in read)
    kept = [
        (line, attempt)
        for line, attempt in read
        # Specks, and the marks above a line of Thai, pass for a letter or a digit.
        if attempt.is_legible and (len(attempt.text) > 2 or line.height > usual_height / 2)
    ]
    if sum(line.span for line, _ in kept) < sum(line.span for line, _ in read) / 2:
        # On a page that is mostly unread, a scrap of letters is a piece of another script that looks Latin.
        kept = [(line, attempt) for line, attempt in kept if len(attempt.text) > 3 or not attempt.text.isalpha()]
    as_seen = [(line, attempt.text) for line, attempt in kept]
    as_english = [(line, attempt.as_english or attempt.text) for line, attempt in kept]
    is_better = as_english != as_seen and spelling.english_share(text for _, text in as_english) >= _MOSTLY_ENGLISH
    return as_english if is_better else as_seen


def is_incomplete(read: ReadLines) -> bool:
    real = [(line, attempt) for line, attempt in read if line.is_distinct or attempt.has_words]
    if any(line.span >= _WORD_SPAN and (attempt.has_hole or not attempt.is_legible) for line, attempt in real):
        return True
    in_doubt = sum(line.span * max(1 - attempt.share, attempt.wrong) for line, attempt in real)
    return in_doubt > max(_WORD_SPAN, _MOST_DOUBT * sum(line.span for line, _ in real))


def has_unread_stretch(read: ReadLines) -> bool:
    unread = (line for line, attempt in read if line.is_distinct and attempt.share < 0.6)
    return sum(line.span for line in unread if line.span >= 2 * _WORD_SPAN) >= _STRETCH_SPAN
