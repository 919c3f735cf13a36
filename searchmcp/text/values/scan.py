"""Goes through a text's figures in order. Most are plain numbers, which a look at their neighbours shows."""

import re
from functools import cache
from typing import Any

from searchmcp.text.capitals import shape_of
from searchmcp.text.fold import fold_for_analysis
from searchmcp.text.tokens import token_starts
from searchmcp.text.values import lexicon
from searchmcp.text.values.amounts import AmountReader
from searchmcp.text.values.conventions import Conventions
from searchmcp.text.values.dates import DAY_WORDS, JOINERS, WORDS_AFTER_DAY, DateReader
from searchmcp.text.values.lexicon import CODE_LETTER, LETTER, SIGNS
from searchmcp.text.values.model import NUMBER, Reading, Value
from searchmcp.text.values.units import PERCENT_BEFORE

_FIGURE = r"[0-9][0-9]*+(?:[.,'][0-9]++)*+"
# Words that matter only for what follows them: "4 of March", "4 and 6 March".
_LINK = rf"(?:(?:of|de|{JOINERS})\s+)?"
_NEXT = rf"({LETTER}++|.?)"
# A figure and what comes next. In a table, a tab or a line break ends the matter; in prose, a figure on a later line.
_WITH_NEXT = {
    False: re.compile(rf"{_FIGURE}(?=(?:[.,)]?+(?!(?:\n|\s\s)\s*+[0-9])[^\S\t]*+{_LINK}{_NEXT})?)"),
    True: re.compile(rf"{_FIGURE}(?=[.,)]?(?:\t(?=[%€])|[^\S\t\n]*){_LINK}{_NEXT})"),
}
# Matched on the reversed text.
_PREVIOUS = re.compile(rf"\(?\s*[.,]?({LETTER}+|.?)")
# A whole number, or a decimal one that no language reads otherwise.
PLAIN = re.compile(r"([1-9]\d{0,14})|(?:0|[1-9]\d{0,12})\.(?:\d\d?|\d{4,})")
# Before a figure, these make no sign, decimal or code of it.
_APART = ' \n\t[*:="\\|#'
_SPACE = ord(" ")

# The fields of a Value, and then its `repeats` as `text_values` has them. A plain tuple is quicker to make.
Fields = tuple[Any, ...]


@cache
def _telling_neighbours() -> tuple[frozenset[str], frozenset[str]]:
    """What may come before a figure, written backwards, and what may follow one that is more than a number."""
    before = {*lexicon.symbols(), *lexicon.months(), *DAY_WORDS, "-", "%", *(words[-1] for words in PERCENT_BEFORE)}
    after = {*lexicon.first_words_of_months(), *lexicon.first_words_of_suffixes()}
    after |= {*WORDS_AFTER_DAY, *"0123456789-/:&'_", "թ", "st", "nd", "rd", "th", "o"}
    return frozenset(word[::-1] for word in before) | set(SIGNS), frozenset(after)


def scan(text: str, shape: bytes, position: int, is_rows: bool, conventions: Conventions) -> list[Fields]:
    """The values of a lower-case text whose first token is at `position`."""
    return _Scanner(text, shape, is_rows, conventions).run(position - 1) if b"0" in shape else []


def plain_number(plain: re.Match[str], position: int) -> Fields:
    """The value of what `PLAIN` matched. A decimal one is two tokens."""
    value, tokens = (int(plain[0]), 1) if plain[1] else (float(plain[0]), 2)
    return NUMBER, value, position, tokens, None, None, 1, None


class _Scanner:
    def __init__(self, text: str, shape: bytes, is_rows: bool, conventions: Conventions) -> None:
        self._text = text
        self._backwards = text[::-1]
        self._shape = shape
        self._tokens = token_starts(shape)
        self._is_rows = is_rows
        self._dates = DateReader(text, is_rows, conventions)
        self._amounts = AmountReader(text, self._backwards, is_rows, conventions)
        self._values: list[Fields] = []

    def run(self, position: int) -> list[Fields]:
        text, shape, tokens, is_rows, values = self._text, self._shape, self._tokens, self._is_rows, self._values
        figure_at, (telling_before, telling_after) = _WITH_NEXT[is_rows].match, _telling_neighbours()
        counted = done = end = 0
        # Finding the next digit in the shape is many times quicker than a regular expression's search.
        while (start := shape.find(b"0", end)) >= 0 and (figure := figure_at(text, start)):
            end = figure.end()
            if start < done:
                continue
            # This makes `position` that of the token which holds the figure's first digit.
            position += tokens.count(b" a", counted, start + 2)
            counted, written, opener = start + 1, figure[0], text[start - 1]
            plain = figure[1] not in telling_after and tokens[end + 1] == _SPACE and PLAIN.fullmatch(written)
            # In brackets, only a whole number in prose is sure not to be negative.
            is_apart = plain and (opener in _APART or (opener == "(" and plain[1] and not is_rows))
            if not (plain and is_apart) or self._previous(start) in telling_before:
                done = self._read(figure, position, done)
            else:
                values.append(plain_number(plain, position))
        return values

    def _read(self, figure: re.Match[str], position: int, done: int) -> int:
        """Add the values of a figure that takes a closer look, and return where they end."""
        start, end = figure.span()
        # Digits that end a word, as in inv2041, are no value, unless a lost space joined them: "as of1 August".
        touches_word = CODE_LETTER.match(self._text[start - 1]) and figure[1] not in lexicon.months()
        if touches_word and self._previous(start) not in _telling_neighbours()[0]:
            return end
        if readings := self._dates.at(start, len(figure[0]) - len(figure[0].lstrip("0123456789"))):
            done = max(reading.end for reading in readings)
        else:
            readings, done = self._amounts.at(start, end, done)
        self._place(readings, start, position)
        return done

    def _previous(self, start: int) -> str:
        """The word or sign before an offset, written backwards."""
        found = _PREVIOUS.match(self._backwards, len(self._text) - start)
        return found[1] if found else ""

    def _place(self, readings: list[Reading], offset: int, position: int) -> None:
        """Add the readings as values, given that the token at `offset` has that `position`."""
        tokens = self._tokens
        for kind, value, start, end, unit, mark, count in readings:
            if start < offset:
                position -= tokens.count(b" a", start + 1, offset + 2)
            elif start > offset:
                position += tokens.count(b" a", offset + 1, start + 2)
            offset, starts_in_token = start, tokens[start + 1] != _SPACE
            covered = tokens.count(b" a", start + 1, end + 1) + starts_in_token
            self._values.append((kind, value, position + (not starts_in_token), covered, unit, mark, count, None))


def values_in(text: str, position: int = 0, conventions: Conventions | None = None) -> list[Value]:
    """The values of a short text, such as a name or a query, in order."""
    folded = fold_for_analysis(text) + "\n"
    found = scan(folded.lower(), shape_of(folded), position, "\t" in text, conventions or Conventions([text]))
    return sorted((Value(*fields[:-1]) for fields in found), key=lambda value: value.position)
