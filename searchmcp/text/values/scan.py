"""Goes through a text's figures in order. Most are plain numbers, which a look at their neighbours shows."""

import re
from collections.abc import Iterator, MutableSequence
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

from searchmcp.text.capitals import shape_of
from searchmcp.text.fold import fold_for_analysis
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
_PLAIN = re.compile(r"([1-9]\d{0,14})|(?:0|[1-9]\d{0,12})\.(?:\d\d?|\d{4,})")
_CELL = re.compile(rf"[^\t\n]{{0,60}}+(?=[\t\n](?! *[%{SIGNS}](?![0-9])))")
_SIGNS_OR_SPACE = SIGNS + " "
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
    before = {*lexicon.symbols(), *lexicon.months(), *DAY_WORDS, "-", "%", *(words[-1] for words in PERCENT_BEFORE)}
    after = {*lexicon.first_words_of_months(), *lexicon.units().first_words, *lexicon.scales().first_words}
    after |= {*WORDS_AFTER_DAY, *"0123456789-/:&'_", "թ", "st", "nd", "rd", "th", "o"}
    return frozenset(word[::-1] for word in before) | set(SIGNS), frozenset(after)


def scan(text: str, shape: bytes, position: int, is_rows: bool, conventions: Conventions, found: Found) -> None:
    """Add to `found` the values of a text whose first token is at `position`."""
    if b"0" in shape:
        _Scanner(text.lower(), shape, is_rows, conventions).run(position - 1, found)


class _Scanner:
    def __init__(self, text: str, shape: bytes, is_rows: bool, conventions: Conventions) -> None:
        self._text = text
        self._backwards = text[::-1]
        # With a space put first, each " a" is the start of a token, at the offset of its space.
        self._tokens = b" " + shape.translate(_IN_TOKEN) + b" "
        self._is_rows = is_rows
        self._dates = DateReader(text, is_rows, conventions)
        self._amounts = AmountReader(text, self._backwards, is_rows, conventions)
        # A sheet repeats its cells. For a figure in one: its values, placed from 0, and their length.
        self._known_cells: dict[tuple[str, str], tuple[list[tuple[Any, ...]], int]] = {}

    def run(self, position: int, found: Found) -> None:
        text, tokens, is_rows = self._text, self._tokens, self._is_rows
        telling_before, telling_after = _telling_neighbours()
        counted = done = 0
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
                # In a table, a cell's edge cuts a figure off from all but a sign in a cell of its own.
                starts_cell = is_rows and opener != " " and text[start - 2] not in _SIGNS_OR_SPACE
                if starts_cell or self._previous(start) not in telling_before:
                    if plain[1]:
                        found.integers.extend((int(written), position))
                    else:
                        found.values.append((NUMBER, float(written), position, 2, None, None, 1))
                    continue
            done = self._read(figure, position, done, found.values)

    def _read(self, figure: re.Match[str], position: int, done: int, values: list[tuple[Any, ...]]) -> int:
        """Add the values of a figure that takes a closer look, and return where they end."""
        start, end = figure.span()
        # Digits that end a word, as in inv2041, are no value, unless a lost space joined them: "as of1 August".
        touches_word = CODE_LETTER.match(self._text[start - 1]) and figure[1] not in lexicon.months()
        if touches_word and self._previous(start) not in _telling_neighbours()[0]:
            return end
        cell = self._cell_at(start) if self._is_rows else None
        if cell and (known := self._known_cells.get(cell)):
            values += [
                (kind, value, position + at, n, unit, mark, ways) for kind, value, at, n, unit, mark, ways in known[0]
            ]
            return start + known[1]
        if readings := self._dates.at(start, len(figure[0]) - len(figure[0].lstrip("0123456789"))):
            done = max(reading.end for reading in readings)
        else:
            readings, done = self._amounts.at(start, end, done)
        if cell:
            self._known_cells[cell] = list(self._placed(readings, start, 0)), done - start
        values += self._placed(readings, start, position)
        return done

    def _previous(self, start: int) -> str:
        """The word or sign before an offset, written backwards."""
        found = _PREVIOUS.match(self._backwards, len(self._text) - start)
        return found[1] if found else ""

    def _cell_at(self, start: int) -> tuple[str, str] | None:
        """A short cell's text before and after an offset, unless the cell beside it may hold its sign."""
        before = _CELL.match(self._backwards, len(self._text) - start)
        after = _CELL.match(self._text, start)
        return (before[0], after[0]) if before and after else None

    def _placed(self, readings: list[Reading], offset: int, position: int) -> Iterator[tuple[Any, ...]]:
        """The readings as the fields of Values, given that the token at `offset` has that `position`."""
        tokens = self._tokens
        for kind, value, start, end, unit, mark, count in readings:
            if start < offset:
                position -= tokens.count(b" a", start + 1, offset + 2)
            elif start > offset:
                position += tokens.count(b" a", offset + 1, start + 2)
            offset, starts_in_token = start, tokens[start + 1] != _SPACE
            covered = tokens.count(b" a", start + 1, end + 1) + starts_in_token
            yield kind, value, position + (not starts_in_token), covered, unit, mark, count


def values_in(text: str, position: int = 0, conventions: Conventions | None = None) -> list[Value]:
    """The values of a short text, such as a name or a query, in order."""
    found = Found([], [])
    folded = fold_for_analysis(text) + "\n"
    scan(folded, shape_of(folded), position, "\t" in text, conventions or Conventions([text]), found)
    integers = map(Value, repeat(NUMBER), found.integers[::2], found.integers[1::2])
    return sorted([*integers, *map(Value._make, found.values)], key=lambda value: value.position)
