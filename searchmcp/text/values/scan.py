"""Goes through a text's figures in order. Most are plain numbers, which a look at their neighbours shows."""

import re
from collections.abc import MutableSequence
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

from searchmcp.text.capitals import shape_of
from searchmcp.text.fold import fold_for_analysis
from searchmcp.text.values import lexicon
from searchmcp.text.values.amounts import AmountReader
from searchmcp.text.values.conventions import Conventions
from searchmcp.text.values.dates import DAY_WORDS, JOINERS, WORDS_AFTER_DAY, DateReader
from searchmcp.text.values.lexicon import LETTER, SIGNS
from searchmcp.text.values.model import NUMBER, Reading, Value

_FIGURE = r"[0-9][0-9]*+(?:[.,'][0-9]++)*+"
# Words that matter only for what follows them: "4 of March", "4 and 6 March".
_LINK = rf"(?:(?:of|de|{JOINERS})\s+)?"
_NEXT = rf"({LETTER}++|.?)"
# A figure and what comes next. In a table, a tab or a line break ends the matter; in prose, a figure on a later line.
_WITH_NEXT = {
    False: re.compile(rf"{_FIGURE}(?=(?:[.,)]?+(?!\s*\n\s*[0-9]|[\s)]\s+[0-9])[^\S\t]*+{_LINK}{_NEXT})?)"),
    True: re.compile(rf"{_FIGURE}(?=[.,)]?(?:\t(?=[%€])|[^\S\t\n]*){_LINK}{_NEXT})"),
}
# Matched on the reversed text.
_PREVIOUS = re.compile(rf"\(?\s*[.,]?({LETTER}+|.?)")
_PLAIN = re.compile(r"([1-9]\d{0,14})|(?:0|[1-9]\d{0,12})\.(?:\d\d?|\d{4,})")
_SPACE = ord(" ")
_IN_TOKEN = bytes(_SPACE if byte == _SPACE else ord("a") for byte in range(256))


class Found(NamedTuple):
    # Most numbers are one token of digits with no unit. These go here, each as its value and its position.
    integers: MutableSequence[int]
    # The rest, each with the fields of a Value. Plain tuples are quicker to make and to pickle.
    values: list[tuple[Any, ...]]


@cache
def _telling_neighbours() -> tuple[frozenset[str], frozenset[str]]:
    """What may come before a figure, written backwards, and what may follow one that is more than a number."""
    before = {*lexicon.symbols(), *lexicon.months(), *DAY_WORDS, "-", "%"}
    after = {*lexicon.first_words_of_months(), *lexicon.units().first_words, *lexicon.scales().first_words}
    after |= {*WORDS_AFTER_DAY, *"0123456789-/:&'_", "թ", "st", "nd", "rd", "th", "o"}
    return frozenset(word[::-1] for word in before) | set(SIGNS), frozenset(after)


def scan(text: str, shape: bytes, position: int, is_rows: bool, conventions: Conventions, found: Found) -> None:
    """Add to `found` the values of a text whose first token is at `position`."""
    if b"0" not in shape:
        return
    text = text.lower()
    backwards, length = text[::-1], len(text)
    # With a space put first, each " a" is the start of a token, at the offset of its space.
    tokens = b" " + shape.translate(_IN_TOKEN) + b" "
    dates, amounts = DateReader(text, is_rows, conventions), AmountReader(text, backwards, is_rows, conventions)
    telling_before, telling_after = _telling_neighbours()
    counted = done = 0
    position -= 1
    for figure in _WITH_NEXT[is_rows].finditer(text):
        start, end = figure.span()
        if start < done:
            continue
        # This makes `position` that of the token which holds the figure's first digit.
        position += tokens.count(b" a", counted, start + 2)
        counted, written, opener = start + 1, figure[0], text[start - 1]
        plain = figure[1] not in telling_after and tokens[end + 1] == _SPACE and _PLAIN.fullmatch(written)
        # In brackets, only a whole number in prose is sure not to be negative.
        if plain and (opener in " \n\t" or (opener == "(" and plain[1] and not is_rows)):
            previous = _PREVIOUS.match(backwards, length - start)
            if not previous or previous[1] not in telling_before:
                if plain[1]:
                    found.integers.extend((int(written), position))
                else:
                    found.values.append((NUMBER, float(written), position, 2, None, None, 1))
                continue
        if readings := dates.at(start, len(written) - len(written.lstrip("0123456789"))):
            done = max(reading.end for reading in readings)
        else:
            readings, done = amounts.at(start, end, done)
        found.values.extend([_placed(reading, tokens, start, position) for reading in readings])


def _placed(reading: Reading, tokens: bytes, offset: int, position: int) -> tuple[Any, ...]:
    """The reading as the fields of a Value, given that the token at `offset` has that `position`."""
    kind, value, start, end, unit, mark, readings = reading
    starts_in_token = tokens[start + 1] != _SPACE
    if start < offset:
        position += 1 - tokens.count(b" a", start + 1, offset + 2) - starts_in_token
    elif start > offset:
        position += tokens.count(b" a", offset + 1, start + 2)
    return kind, value, position, tokens.count(b" a", start + 1, end + 1) + starts_in_token, unit, mark, readings


def values_in(text: str, position: int = 0, conventions: Conventions | None = None) -> list[Value]:
    """The values of a short text, such as a name or a query, in order."""
    found = Found([], [])
    folded = fold_for_analysis(text) + "\n"
    scan(folded, shape_of(folded), position, "\t" in text, conventions or Conventions([text]), found)
    integers = map(Value, repeat(NUMBER), found.integers[::2], found.integers[1::2])
    return sorted([*integers, *map(Value._make, found.values)], key=lambda value: value.position)
