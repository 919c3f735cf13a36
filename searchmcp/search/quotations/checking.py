"""Gives each quotation its verdict."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from apsw import InterruptError

from searchmcp.errors import QueryError
from searchmcp.model import CONTENT
from searchmcp.results import CheckedQuote, Difference
from searchmcp.search.matching.field_text import FieldText
from searchmcp.search.quotations import locating
from searchmcp.search.quotations.comparing import Comparison, Piece, compare
from searchmcp.search.quotations.locating import Place
from searchmcp.search.quotations.source import own_text
from searchmcp.search.snippets.stretches import Stretch, stretch_of
from searchmcp.store import inventory, mails
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.tokens import tokens

EXACT, CLOSE, NOT_FOUND = "exact", "close", "notFound"

_ELLIPSIS = re.compile(r"[\[(]\s*(?:…|\.(?:\s?\.){2,})\s*[\])]|…+|\.(?:\s?\.){2,}")
# Places that are compared: those with the very tokens differ at most in signs, so the first nearly always serves.
_MOST_SAME, _MOST_LIKE = 300, 8
# Tokens on either side of a place, for words that the quotation left out.
_SLACK = 20
# A quotation is close if the two share this much of their words, and at least so many.
_LEAST_LIKENESS, _LEAST_SHARED = 0.65, 3


class _Found(NamedTuple):
    """One piece in one document."""

    stretch: Stretch
    comparison: Comparison


class _Reading(NamedTuple):
    """All the pieces in one document, in order. None stands for a piece that is not there."""

    document: int
    found: list[_Found | None]
    differences: list[Difference]
    shared: int
    words: int

    @property
    def likeness(self) -> float:
        return 2 * self.shared / self.words


def check_each(snapshot: Snapshot, given: Sequence[str], within: Collection[int] | None) -> list[CheckedQuote]:
    """Of the first ones only, if time runs out."""
    checked = []
    try:
        for quote in given:
            checked.append(check_quote(snapshot, quote, within))
    except (QueryError, InterruptError):
        if not checked:
            raise
    return checked


def check_quote(snapshot: Snapshot, quote: str, within: Collection[int] | None) -> CheckedQuote:
    checked = _check(snapshot, quote, within)
    if checked.verdict != EXACT and (row := _check_row(snapshot, quote, within)):
        return row
    return checked


def _check_row(snapshot: Snapshot, quote: str, within: Collection[int] | None) -> CheckedQuote | None:
    """A row as our own replies quote it, "Item: Bolt | Credit: 500". The names are not in the row's text."""
    cells = [" ".join(cell.split()) for cell in quote.strip("… ").split(" | ")]
    if len(cells) < 2 or not any(": " in cell for cell in cells):
        return None
    checked = _check(snapshot, " … ".join(cell.split(": ", 1)[-1] for cell in cells), within)
    if checked.passage is None:
        return None
    own = checked.passage.text.split(" | ")
    wrong = [Difference(cell, _with_value_of(cell, own)) for cell in cells if cell not in own]
    return checked._replace(
        quote=quote, verdict=CLOSE if wrong else EXACT, differences=tuple(wrong), edits=(), also_in=0
    )


def _with_value_of(cell: str, own: Sequence[str]) -> str:
    name, _, value = cell.partition(": ")
    return next((other for other in own if other.startswith(f"{name}: ") or other.endswith(f": {value}")), "")


def _check(snapshot: Snapshot, quote: str, within: Collection[int] | None) -> CheckedQuote:
    pieces = [piece for piece in map(Piece, _ELLIPSIS.split(quote)) if tokens(piece.text) and piece.words]
    readings = _Checker(snapshot, pieces).readings(within) if pieces else []
    best = max(readings, key=lambda reading: (not reading.differences, reading.likeness), default=None)
    if best is None or (best.differences and (best.likeness < _LEAST_LIKENESS or best.shared < _LEAST_SHARED)):
        return CheckedQuote(quote, NOT_FOUND)
    found = [piece for piece in best.found if piece]
    passage, omissions = own_text(FieldText(snapshot, best.document, CONTENT), [piece.stretch for piece in found])
    row = inventory.describe(snapshot, [best.document])[best.document]
    others = {reading.document for reading in readings if not reading.differences} - {best.document}
    return CheckedQuote(
        quote=quote,
        verdict=CLOSE if best.differences else EXACT,
        file_path=row.path,
        inner_path=row.inner_path,
        passage=passage,
        differences=tuple(best.differences),
        edits=(*omissions, *(edit for piece in found for edit in piece.comparison.edits)),
        also_in=len(others),
        mail=mails.describe(snapshot, [best.document]).get(best.document),
    )


class _Checker:
    """Places the longest piece, then the others before and after it in the same document."""

    def __init__(self, snapshot: Snapshot, pieces: Sequence[Piece]) -> None:
        self._snapshot = snapshot
        self._pieces = pieces
        self._tokens = [tokens(piece.text) for piece in pieces]
        self._anchor = max(range(len(pieces)), key=lambda number: pieces[number].words)

    def readings(self, within: Collection[int] | None) -> list[_Reading]:
        """By path, where the tokens are the same, so that the answer does not depend on the order of indexing."""
        wanted = self._tokens[self._anchor]
        same = locating.with_same_tokens(self._snapshot, wanted, within)
        order = inventory.first_in_order(self._snapshot, {place.document for place in same}, "path", _MOST_SAME)
        ranks = {document: rank for rank, document in enumerate(order)}
        same = sorted((place for place in same if place.document in ranks), key=lambda place: ranks[place.document])
        readings = list(islice(self._read_each(same), _MOST_SAME))
        if all(reading.differences for reading in readings):
            readings += self._read_each(locating.with_like_tokens(self._snapshot, wanted, within)[:_MOST_LIKE])
        return readings

    def _read_each(self, places: Iterable[Place]) -> Iterator[_Reading]:
        settled = set()
        for place in places:
            if place.document not in settled and (reading := self._read(place)):
                yield reading
                if not reading.differences:
                    settled.add(place.document)

    def _read(self, place: Place) -> _Reading | None:
        text = FieldText(self._snapshot, place.document, CONTENT)
        anchor = self._compare(text, self._anchor, place)
        if anchor is None:
            return None
        before = self._onward(text, place.document, anchor, range(self._anchor - 1, -1, -1))
        after = self._onward(text, place.document, anchor, range(self._anchor + 1, len(self._pieces)))
        found = [*reversed(list(before)), anchor, *after]
        differences: list[Difference] = []
        shared = words = 0
        for piece, one in zip(self._pieces, found, strict=True):
            differences += one.comparison.differences if one else [Difference(" ".join(piece.text.split()), "")]
            shared += one.comparison.shared if one else 0
            words += one.comparison.words if one else piece.words
        return _Reading(place.document, found, differences, shared, words)

    def _onward(self, text: FieldText, document: int, anchor: _Found, numbers: range) -> Iterator[_Found | None]:
        """Each further piece where it is likest, and of such places the nearest."""
        previous = anchor.stretch
        for number in numbers:
            best = None
            for locate in (locating.with_same_tokens, locating.with_like_tokens):
                if best is None or best.comparison.differences:
                    places = locate(self._snapshot, self._tokens[number], [document])
                    if locate is locating.with_same_tokens:
                        places = places[:: numbers.step]
                    best = self._best_beyond(text, number, places, previous, numbers.step, best)
            yield best
            previous = best.stretch if best else previous

    def _best_beyond(
        self, text: FieldText, number: int, places: list[Place], previous: Stretch, step: int, best: _Found | None
    ) -> _Found | None:
        free = (previous.last + 1, None) if step > 0 else (0, previous.first - 1)
        beyond = (p for p in places if (p.last > previous.last if step > 0 else p.first < previous.first))
        for place in islice(beyond, _MOST_LIKE):
            found = self._compare(text, number, place, *free)
            if found and _worth(found) > (_worth(best) if best else (False, _LEAST_LIKENESS / 2)):
                best = found
        return best

    def _compare(
        self, text: FieldText, number: int, place: Place, low: int = 0, high: int | None = None
    ) -> _Found | None:
        self._snapshot.check_time()
        first, last = max(low, place.first - _SLACK), place.last + _SLACK
        last = last if high is None else min(last, high)
        excerpt = text.around(first, last)
        passage = excerpt.passage
        start, end = _to_spaces(passage.text, *passage.span(first, min(last, excerpt.end_token - 1)))
        comparison = compare(self._pieces[number], passage.text, start, end)
        if comparison is None:
            return None
        token = min(passage.tokens_before(comparison.start), excerpt.end_token - 1)
        stretch = stretch_of(excerpt, comparison.start, comparison.end, (token, token))
        return _Found(stretch._replace(is_in_margin=bool(excerpt.segment_at(token).aside)), comparison)


def _worth(found: _Found) -> tuple[bool, float]:
    return not found.comparison.differences, 2 * found.comparison.shared / found.comparison.words


def _to_spaces(text: str, start: int, end: int) -> tuple[int, int]:
    """Wide enough that no number is cut in two, and that the signs around the tokens are in."""
    while start > 0 and not (text[start - 1].isspace() or text[start - 1].isalpha()):
        start -= 1
    while end < len(text) and not (text[end].isspace() or text[end].isalpha()):
        end += 1
    return start, end
