"""Goes through a text's figures in order. Most are plain numbers, which a look at their neighbours shows."""

import re
from collections.abc import MutableSequence
from functools import cache
from typing import Any

from searchmcp.text.capitals import shape_of
from searchmcp.text.fold import fold_for_analysis
from searchmcp.text.values import lexicon
from searchmcp.text.values.amounts import AmountReader
from searchmcp.text.values.conventions import Conventions
from searchmcp.text.values.dates import DAY_WORDS, WORDS_AFTER_DAY, DateReader
from searchmcp.text.values.lexicon import LETTER, SIGNS
from searchmcp.text.values.model import NUMBER, Value

_FIGURE = r"[0-9][0-9]*(?:[.,'][0-9]+)*"
# A figure and what comes next. In a table, a tab or a line break ends the matter.
_WITH_NEXT = {
    False: re.compile(rf"{_FIGURE}(?=[.,)]?[^\S\t]*({LETTER}+|.?))"),
    True: re.compile(rf"{_FIGURE}(?=[.,)]?(?:\t(?=[%€])|[^\S\t\n]*)({LETTER}+|.?))"),
}
# Matched on the reversed text.
_PREVIOUS = re.compile(rf"\(?\s*[.,]?({LETTER}+|.?)")
_PLAIN = re.compile(r"([1-9]\d{0,14})|(?:0|[1-9]\d{0,12})\.(?:\d\d?|\d{4,})")
_IN_TOKEN = bytes(ord(" ") if byte == ord(" ") else ord("a") for byte in range(256))


@cache
def _telling_neighbours() -> tuple[frozenset[str], frozenset[str]]:
    """What may come before a figure, written backwards, and what may follow one that is more than a number."""
    before = {*lexicon.symbols(), *lexicon.months(), *DAY_WORDS, "-", "%"}
    after = {*lexicon.first_words_of_months(), *lexicon.units().first_words, *lexicon.scales().first_words}
    after |= {*WORDS_AFTER_DAY, *"0123456789-/:&'_", "թ", "st", "nd", "rd", "th", "o"}
    return frozenset(word[::-1] for word in before) | set(SIGNS), frozenset(after)


def scan(
    text: str,
    shape: bytes,
    position: int,
    is_rows: bool,
    conventions: Conventions,
    integers: MutableSequence[int],
    values: list[tuple[Any, ...]],
) -> None:
    """Add the values of a text that begins at `position`: plain integers to one list, and the rest to the other."""
    if b"0" not in shape:
        return
    text = text.lower()
    backwards, length = text[::-1], len(text)
    # With a space put first, each " a" before an offset is a token that starts before it.
    tokens = b" " + shape.translate(_IN_TOKEN)
    dates, amounts = DateReader(text, is_rows, conventions), AmountReader(text, backwards, is_rows, conventions)
    telling_before, telling_after = _telling_neighbours()
    openers = " \n\t" if is_rows else " \n\t("
    counted = done = 0
    for figure in _WITH_NEXT[is_rows].finditer(text):
        start, end = figure.span()
        if start < done:
            continue
        # `position` is that of the last token to start at or before the figure's first digit, plus one.
        position += tokens.count(b" a", counted, start + 2)
        counted = start + 1
        plain = _PLAIN.fullmatch(figure[0])
        if plain and figure[1] not in telling_after and text[start - 1] in openers and shape[end : end + 1] == b" ":
            previous = _PREVIOUS.match(backwards, length - start)
            if previous and previous[1] not in telling_before:
                if plain[1]:
                    integers.extend((int(plain[1]), position - 1))
                    continue
                if text[start - 1] != "(":
                    values.append((NUMBER, float(plain[0]), position - 1, 2, None, None, 1))
                    continue
        first_run = len(figure[0]) - len(figure[0].lstrip("0123456789"))
        readings = dates.at(start, first_run)
        if readings:
            done = max(reading.end for reading in readings)
        else:
            readings, done = amounts.at(start, end, done)
        for kind, value, first, last, unit, mark, count in readings:
            if first <= start:
                at = position - tokens.count(b" a", first + 1, start + 2) - (tokens[first + 1] != 32)
            else:
                at = position + tokens.count(b" a", counted, first)
            covered = tokens.count(b" a", first + 1, last + 1) + (tokens[first + 1] != 32)
            values.append((kind, value, at, covered, unit, mark, count))


def values_in(text: str, position: int = 0, conventions: Conventions | None = None) -> list[Value]:
    """The values of a short text, such as a name or a query, in order."""
    integers: list[int] = []
    values: list[tuple[Any, ...]] = []
    folded = fold_for_analysis(text) + "\n"
    scan(folded, shape_of(folded), position, "\t" in text, conventions or Conventions([text]), integers, values)
    found = [Value(NUMBER, value, at) for value, at in zip(integers[::2], integers[1::2], strict=True)]
    return sorted([*found, *map(Value._make, values)], key=lambda value: value.position)
