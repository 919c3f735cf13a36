"""How one document writes numbers and dates, as far as its own text shows.

Each is worked out when first asked for, since most documents hold nothing that could be read in two ways.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from searchmcp.text.fold import NO_BREAK, fold_for_analysis
from searchmcp.text.languages import ARABIC_LETTER, language_of
from searchmcp.text.values.calendars import BUDDHIST, GREGORIAN, ISLAMIC, PERSIAN

_SAMPLE_CHARACTERS = 400_000
# A convention holds against exceptions that are this many times rarer.
_MAJORITY = 4
_POINT_LANGUAGES = frozenset({"english", "hebrew", "arabic", "persian", "hindi", "tamil", "thai", "chinese", "korean"})
# Spanish has the point in Mexico and the comma in Spain.
_MIXED_LANGUAGES = frozenset({None, "spanish"})
_NO_DAY_FIRST = frozenset({None, "english", "chinese", "korean", "hungarian"})

_MARKED_FIGURE = re.compile(rf"[0-9][0-9]*(?:[.,'{NO_BREAK}][0-9]+)+")
_PLAINLY = {
    ".": re.compile(r"[1-9]\d{0,2}(?:(?:,\d\d)*(?:[,']\d{3})+\.\d+|(?:,\d\d\d?)+,\d{3})|0\.\d+|\d{4,}\.\d\d"),
    ",": re.compile(rf"[1-9]\d{{0,2}}(?:(?:[.{NO_BREAK}]\d{{3}})+,\d+|(?:\.\d{{3}}){{2,}})|0,\d+|\d{{4,}},\d\d"),
}
# 12.3 may be a clause and 1,2 a list, unless a unit or a cell's edge stands beside them.
_SHORT_DECIMAL = re.compile(r"\d+([.,])\d\d?")
_UNIT_AFTER = re.compile(r"\s?(?:[%€]|eur\b)|\t")
_NUMERIC_DATE = re.compile(r"[0-9](?<![0-9][0-9])(?<![0-9][-/.][0-9])([0-9]?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![-/.]?\d)")
# What stands before a year, read backwards: "4 March" or "March 4,".
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"[::-1]
_IN_WORDS = re.compile(rf" ,?(?:((?:{_MONTHS}) (?:ts|dn|dr|ht)?\d)|(?:ts|dn|dr|ht)?\d\d? (?:{_MONTHS}))")
_YEAR = re.compile(r"[12][0-9]{3}(?<![0-9]{5})(?![0-9])")
_ISLAMIC_ERA = re.compile(r"1[34]\d\d ?(?:ه(?![\u0600-\u06ff]|[. ]+ش)|هجری(?! +شمسی)|ah\b)")


class Conventions:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    @cached_property
    def language(self) -> str | None:
        return language_of(self._original)

    @cached_property
    def has_arabic_letters(self) -> bool:
        return any(map(ARABIC_LETTER.search, self._texts))

    @cached_property
    def shown_decimal_mark(self) -> str | None:
        """The mark that the document's other figures show. "" if they disagree."""
        votes, text = {".": 0, ",": 0}, self._sample
        for figure in _MARKED_FIGURE.finditer(text):
            if short := _SHORT_DECIMAL.fullmatch(figure[0]):
                has_unit = _UNIT_AFTER.match(text, figure.end()) or text[figure.start() - 1] in "$£€\t"
                votes[short[1]] += bool(has_unit)
            for mark, spelling in _PLAINLY.items():
                votes[mark] += bool(spelling.fullmatch(figure[0]))
        return (_winner(votes) or "") if any(votes.values()) else None

    @cached_property
    def decimal_mark(self) -> str | None:
        if self.shown_decimal_mark is not None:
            return self.shown_decimal_mark or None
        return None if self.language in _MIXED_LANGUAGES else "." if self.language in _POINT_LANGUAGES else ","

    def decimal_mark_for(self, figure: str, is_rows: bool) -> str | None:
        """The decimal mark to read a figure with, whose one mark has three digits after it."""
        # A sheet's stored numbers have a point in any language, and no zero at their end.
        may_be_stored = is_rows and "." in figure and not figure.endswith("0")
        return None if may_be_stored and self.decimal_mark == "," and not self.shown_decimal_mark else self.decimal_mark

    def date_orders(self, mark: str) -> tuple[str, ...]:
        """How to read 04/03/2026 written with `mark`: "dmy", "mdy" or both."""
        votes = self._order_votes[mark == "."]
        if any(votes.values()):
            order = _winner(votes)
        elif mark == "." or self.language not in _NO_DAY_FIRST:
            order = "dmy"
        else:
            order = self._order_in_words
        return (order,) if order else ("dmy", "mdy")

    @cached_property
    def calendar(self) -> str | None:
        """The calendar of a year that could be in several."""
        if self.language == "thai":
            years = list(map(int, _YEAR.findall(self._sample)))
            votes = {BUDDHIST: sum(2500 <= y < 2600 for y in years), GREGORIAN: sum(1980 <= y < 2060 for y in years)}
            return _winner(votes)
        if self.language == "persian":
            return PERSIAN
        return ISLAMIC if self.language == "arabic" or _ISLAMIC_ERA.search(self._sample) else None

    @cached_property
    def _order_votes(self) -> dict[bool, dict[str, int]]:
        """What the dates that can be read in only one way show, for those with dots and for the rest."""
        votes = {has_dots: {"dmy": 0, "mdy": 0} for has_dots in (False, True)}
        for found in _NUMERIC_DATE.finditer(self._sample):
            first, second = int(found[0].partition(found[2])[0]), int(found[3])
            is_clause = found[2] == "." and len(found[4]) == 2
            if 1 <= min(first, second) <= 12 < max(first, second) <= 31 and not is_clause:
                votes[found[2] == "."]["dmy" if first > 12 else "mdy"] += 1
        return votes

    @cached_property
    def _order_in_words(self) -> str | None:
        text, orders = self._sample, set()
        for year in _YEAR.finditer(text):
            if found := _IN_WORDS.match(text[max(0, year.start() - 16) : year.start()][::-1]):
                orders.add("dmy" if found[1] else "mdy")
        return orders.pop() if len(orders) == 1 else None

    @cached_property
    def _original(self) -> str:
        return "".join(self._texts[: _SAMPLE_CHARACTERS // 400])[:_SAMPLE_CHARACTERS]

    @cached_property
    def _sample(self) -> str:
        return fold_for_analysis(self._original).lower()


class TypedConventions(Conventions):
    """A query is too short to show conventions and must have one meaning, so these are fixed."""

    def __init__(self, text: str) -> None:
        super().__init__([text])
        self.language = "english"
        self.shown_decimal_mark = None
        self.calendar = PERSIAN

    def decimal_mark_for(self, figure: str, is_rows: bool) -> str | None:
        # Nobody types 250.000 or 1.500 to mean 250 or 1.5.
        return "," if "." in figure and re.search(r"\d\.\d00(?!\d)", self._sample) else "."

    def date_orders(self, mark: str) -> tuple[str, ...]:
        return ("dmy",) if mark == "." else ("mdy",)


def _winner(votes: dict[str, int]) -> str | None:
    (leader, most), (_, fewer) = sorted(votes.items(), key=lambda vote: -vote[1])
    return leader if most and most >= _MAJORITY * fewer else None
