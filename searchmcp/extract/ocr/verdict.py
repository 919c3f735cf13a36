"""Judges the attempts at a page's lines: which text is fit to store, and whether the page stays counted."""

from statistics import median

from searchmcp.extract.ocr import numbers, spelling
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
        (line, attempt) for line, attempt in read if attempt.is_legible and not _is_speck(line, attempt, usual_height)
    ]
    if is_mostly_unread(read):
        # On a page that is mostly unread, a scrap of letters is a piece of another script that looks Latin.
        kept = [(line, attempt) for line, attempt in kept if len(attempt.text) > 3 or not attempt.text.isalpha()]
    as_seen = [attempt.text for _, attempt in kept]
    as_english = [attempt.as_english or attempt.text for _, attempt in kept]
    texts = as_english if as_english != as_seen and spelling.english_share(as_english) >= _MOSTLY_ENGLISH else as_seen
    if is_mostly_unread(read):
        texts = [_with_plain_numbers(text, attempt) for text, (_, attempt) in zip(texts, kept, strict=True)]
    if _has_strange_digits(texts):
        # Where the page's script was read, both engines have agreed on its numbers in 0 to 9.
        keeps_ascii = not is_mostly_unread(read)
        texts = [numbers.only(text, lambda number: keeps_ascii and number[0].isascii()) for text in texts]
    return [(line, text) for (line, _), text in zip(kept, texts, strict=True)]


def _is_speck(line: Line, attempt: Attempt, usual_height: float) -> bool:
    """Specks, rules and the marks above a line of Thai pass for a few letters or digits."""
    if len(attempt.text) <= 2:
        return line.height <= usual_height / 2
    return not line.is_distinct and (line.height <= usual_height / 4 or not attempt.has_words)


def _with_plain_numbers(text: str, attempt: Attempt) -> str:
    """Letters and digits of an unread script also pass for digits, but seldom for a whole line of them."""
    return numbers.only(text, lambda number: attempt.is_sure and numbers.stands_alone(number))


def _has_strange_digits(texts: list[str]) -> bool:
    """Where most numbers are in doubt the engine does not know the typeface, and is wrong even where it is sure."""
    text = "\n".join(texts)
    return text.count(numbers.WITHHELD) >= 2 * len(numbers.NUMBER.findall(text))


def is_incomplete(read: ReadLines) -> bool:
    """Whether some text was not made out, apart from numbers that were withheld."""
    real = [(line, attempt) for line, attempt in read if line.is_distinct or attempt.has_words]
    if any(line.span >= _WORD_SPAN and (attempt.has_hole or not attempt.is_legible) for line, attempt in real):
        return True
    in_doubt = sum(line.span * max(1 - attempt.share, attempt.wrong) for line, attempt in real)
    return in_doubt > max(_WORD_SPAN, _MOST_DOUBT * sum(line.span for line, _ in real))


def is_mostly_unread(read: ReadLines) -> bool:
    return sum(line.span for line, attempt in read if attempt.is_legible) < sum(line.span for line, _ in read) / 2


def has_unread_stretch(read: ReadLines) -> bool:
    unread = (line for line, attempt in read if line.is_distinct and attempt.share < 0.6)
    return sum(line.span for line in unread if line.span >= 2 * _WORD_SPAN) >= _STRETCH_SPAN
