"""Numbers as people write them."""

import re
from collections.abc import Iterator
from itertools import product

from searchmcp.text.fold import NO_BREAK
from searchmcp.text.languages import ARABIC_LETTER
from searchmcp.text.values.conventions import Conventions
from searchmcp.text.values.figures import meanings, scaled
from searchmcp.text.values.lexicon import CODE_LETTER, LETTER, SIGNS, is_currency
from searchmcp.text.values.model import LABEL, MULTIPLIER, NUMBER, Reading
from searchmcp.text.values.units import Prefix, Suffix, UnitReader

# More groups than these are a list of numbers.
_SPACED = re.compile(
    rf"(?<! \d{{3}} )[1-9]\d{{0,2}}(?:([ {NO_BREAK}])\d{{3}}(?!\d)){{1,4}}+"
    r"(?:[.,]\d++(?![-/:.,]\d)|(?![-/:.,]\d| \d{3}(?!\d)))"
)
# Persian typists group digits with a slash, and also use it as the decimal mark.
_SLASHED = re.compile(r"[1-9]\d{0,2}(?:/\d{3})+(?![\d/])|\d+/\d\d?(?= ?(?:%|درصد|میلی|هزار))")
_YEAR = re.compile(r"(?:19|20)\d\d")
_EXPONENT = re.compile(r"e([+-]?\d{1,2})(?![0-9a-z])")
# Times, fractions, phone numbers and the like.
_CHAIN = re.compile(r"\d+(?:[/:]\d+|-\d+(?=[-/:]\d))(?:[-/:.]\d+)*(?![.,]\d|\d)")
_CODE = re.compile(r"[-\d]*\d")
_UPPER_LIMIT = re.compile(rf"(?: ?- ?| to )[{SIGNS}]?(\d+(?:[.,]\d+)*)")
_DIGITS = re.compile(rf"(?<![\d.])[1-9]\d{{0,14}}(?![\d.]|{LETTER})")
_CLOSING = re.compile(rf" ?%?\)(?P<cell_end>%?(?:[\t\n]|\Z|  ))?(?P<figure_next> +[-(\d{SIGNS}])?")
_IN_WORDS = re.compile(r"(?:dollars?|cents?|percent|hundred|thousand|illion|euros?)\W*\Z")
_LIST_OPENING = re.compile(r"(?:\A|[\n:=,(\[]) *\[\Z")


class AmountReader:
    def __init__(self, text: str, backwards: str, is_rows: bool, conventions: Conventions) -> None:
        self._text = text
        self._is_rows = is_rows
        self._conventions = conventions
        self._units = UnitReader(text, backwards, is_rows, conventions)
        # Where the 20 of "$10-20" starts, and the currency that it shares.
        self._upper_limit: tuple[int, str | None] = (-1, None)

    def at(self, start: int, end: int, earliest: int) -> tuple[list[Reading], int]:
        """The readings of the digits and marks from `start` to `end`, and where to go on from."""
        text = self._text
        if text[start - 1 : start] == "." and (start < 2 or text[start - 2] in f" \n\t(-=<>{SIGNS}"):
            start -= text[start:end].isdigit()
        prefix = self._units.prefix(start, earliest)
        if prefix.unit is None and self._upper_limit[0] == start:
            prefix = prefix._replace(unit=self._upper_limit[1])
        if prefix.unit is None and start and CODE_LETTER.match(text, start - 1):
            return [], end
        if prefix.unit is None and start > 1 and text[start - 1] == "-" and CODE_LETTER.match(text, start - 2):
            return self._code(start, end, prefix)
        if text[end : end + 1] in ("/", ":", "-") and (chained := self._chained(start, prefix)):
            return chained
        if end - start <= 3 and (spaced := _SPACED.match(text, start)):
            return self._spaced(spaced, prefix)
        figure = text[start:end]
        if "," in figure and prefix.unit is None and (listed := self._list(start, end, prefix)):
            return listed, end
        return self._amount(figure, start, end, prefix)

    def _amount(self, figure: str, start: int, end: int, prefix: Prefix) -> tuple[list[Reading], int]:
        by_mark = meanings(figure)
        if not by_mark:
            return [], end
        text = self._text
        if exponent := _EXPONENT.match(text, end) if figure[1:2] in ("", ".", ",") else None:
            suffix = Suffix(None, (int(exponent[1]),), exponent.end())
            by_mark = {".": figure.replace(",", ".")}
        else:
            suffix = self._units.suffix(end, prefix)
        if suffix.end == end and figure.isdigit() and CODE_LETTER.match(text, end):
            return [], end
        if suffix.end == end and (upper := _UPPER_LIMIT.match(text, end)):
            suffix = self._shared_suffix(figure, upper, prefix) or suffix
        unit, mark = suffix.unit or prefix.unit, None
        plains = set(by_mark.values())
        if len(plains) > 1:
            mark = figure[-4]
            plains = {by_mark[decimal] for decimal in self._decimal_marks(figure, prefix, suffix)}
        signs = self._signs(figure, prefix, suffix)
        if len(plains) == len(signs) == 1 and suffix.powers == (0,):
            return [Reading(NUMBER, signs[0] * float(*plains), prefix.start, suffix.end, unit, mark)], suffix.end
        values = {
            sign * (scaled(plain, power) + suffix.addition)
            for sign, plain, power in product(signs, plains, suffix.powers)
        }
        readings = [Reading(NUMBER, value, prefix.start, suffix.end, unit, mark, len(values)) for value in values]
        if 0 not in suffix.powers and not exponent:
            readings += [Reading(MULTIPLIER, float(plain), start, end) for plain in plains]
            readings += [
                Reading(MULTIPLIER, int(part[0]), *part.span()) for part in _DIGITS.finditer(text, end, suffix.end + 1)
            ]
        return readings, suffix.end

    def _shared_suffix(self, figure: str, upper: re.Match[str], prefix: Prefix) -> Suffix | None:
        """In "5-10%" and "$2 to 3 million", the first figure has the unit and scale of the second."""
        if not (limits := [meanings(figure), meanings(upper[1])])[1]:
            return None
        low, high = (max(map(float, limit.values())) for limit in limits)
        # "Rose in 2019 to 5000 dollars" gives no range.
        if low >= high or (_YEAR.fullmatch(figure) and "to" in upper[0]):
            return None
        unit, powers, _, _ = self._units.suffix(upper.end(), prefix)
        if not unit and (upper[0][0] == "-" or max(powers)):
            self._upper_limit = upper.start(1), prefix.unit
        # "From $5 to $10 million" may mean just what it says.
        return Suffix(unit, tuple({0, *powers}) if "to" in upper[0] else powers, upper.start())

    def _decimal_marks(self, figure: str, prefix: Prefix, suffix: Suffix) -> str:
        """For a figure such as 1,250 or 1.250, the decimal marks that it may have been written under."""
        mark, other = figure[-4], ".,".replace(figure[-4], "")
        unit = suffix.unit or prefix.unit
        is_money = is_currency(unit) and suffix.powers == (0,)
        # Money seldom has three decimals, and hardly ever where the comma is the decimal mark.
        if is_money and mark == ",":
            return other
        shown = self._conventions.shown_decimal_mark
        if is_money and not shown and (suffix.unit or figure.endswith("00")):
            return other
        if is_money and shown == "." and figure.endswith("00") and unit == "EUR":
            return ".,"
        if decimal := self._conventions.decimal_mark_for(figure, self._is_rows):
            return decimal
        return mark if unit == "%" else other if figure.endswith(",000") else ".,"

    def _signs(self, figure: str, prefix: Prefix, suffix: Suffix) -> tuple[int, ...]:
        text = self._text
        has_cents = figure[-3:-2] in (".", ",")
        # -4- is a page's number.
        if prefix.is_negative and figure.isdigit() and text[suffix.end : suffix.end + 1] == "-":
            return (1,)
        if prefix.is_negative or (has_cents and text[suffix.end : suffix.end + 2] in ("-\n", "-\t")):
            return (-1,)
        closing = _CLOSING.match(text, suffix.end) if prefix.is_bracketed else None
        if not closing or not (closing["cell_end"] is not None or closing["figure_next"]):
            return (1,)
        # Accounts put a loss in brackets. Prose does the same to the figure that repeats an amount in words.
        before = text[max(0, prefix.start - 16) : prefix.start].removesuffix("(")
        is_amount = not figure.isdigit() or prefix.unit or suffix.unit
        is_cell = self._is_rows and before[-1:] in ("\t", "\n", "")
        if not is_cell and _IN_WORDS.search(before):
            return (1,)
        if is_amount:
            return (-1,) if is_cell or before.endswith(("\t", "   ")) else (-1, 1)
        # (3) may be a note's mark, and (2024) a year.
        if is_cell and len(figure) > 1 and not _YEAR.fullmatch(figure):
            return (-1,)
        return (-1, 1) if is_cell or (before.endswith("\t") and closing["cell_end"] is not None) else (1,)

    def _code(self, start: int, end: int, prefix: Prefix) -> tuple[list[Reading], int]:
        """The digits after the hyphen of PO-4471 are a label, but "non-5%" and "Fee-1,250.00" hold amounts."""
        figure = self._text[start:end]
        readings, after = self._amount(figure, start, end, prefix)
        if readings and (readings[0].unit or not figure.isdigit()):
            return readings, after
        chain = _CODE.match(self._text, start)
        end = max(end, chain.end() if chain else end)
        return list(self._labels(start, end)), end

    def _chained(self, start: int, prefix: Prefix) -> tuple[list[Reading], int] | None:
        text = self._text
        slashed = _SLASHED.match(text, start)
        is_grouped = slashed is not None and slashed[0][-4:-3] == "/"
        if slashed and ((is_grouped and slashed[0].endswith("/000")) or self._is_among_arabic_letters(start)):
            return self._amount(slashed[0].replace("/", "'" if is_grouped else "."), start, slashed.end(), prefix)
        chain = _CHAIN.match(text, start) if prefix.unit is None else None
        return (list(self._labels(*chain.span())), chain.end()) if chain else None

    def _is_among_arabic_letters(self, at: int) -> bool:
        """In a table, the nearest words may be the names of its columns."""
        if self._is_rows:
            return self._conventions.has_arabic_letters
        return bool(ARABIC_LETTER.search(self._text, max(0, at - 40), at + 60))

    def _labels(self, start: int, end: int) -> Iterator[Reading]:
        for digits in _DIGITS.finditer(self._text, start, end + 1):
            yield Reading(LABEL, int(digits[0]), *digits.span())

    def _spaced(self, found: re.Match[str], prefix: Prefix) -> tuple[list[Reading], int]:
        """1 250 is one number in France. With a plain space it may also be two."""
        whole, end = self._amount(found[0], *found.span(), prefix)
        groups = list(re.finditer(r"[\d.,]+", found[0]))
        if found[1] == NO_BREAK or any(group[0].startswith("0") for group in groups):
            return whole, end
        if (whole[0].unit or "," in found[0] or self._is_rows) and self._conventions.decimal_mark != ".":
            return whole, end
        pieces: list[Reading] = []
        for group in groups:
            start, stop = (found.start() + edge for edge in group.span())
            pieces += self._amount(group[0], start, stop, Prefix(None, start) if group.start() else prefix)[0]
        return [reading._replace(readings=reading.readings + 1) for reading in whole + pieces], end

    def _list(self, start: int, end: int, prefix: Prefix) -> list[Reading]:
        """5,120,7 is three numbers, and so is [100,250,300]."""
        text = self._text
        items = [(item[0], start + item.start(), start + item.end()) for item in re.finditer("[^,]+", text[start:end])]
        is_one_number = bool(meanings(text[start:end]))
        is_listed = text[start - 1 : start] in ("[", ",") and text[end : end + 1] in ("]", ",")
        if is_one_number and not (is_listed and all(meanings(item[0]) for item in items)):
            return []
        readings = [
            Reading(NUMBER, -float(plain) if prefix.is_negative and first == start else float(plain), first, last)
            for item, first, last in items
            if (plain := meanings(item).get("."))
        ]
        if not is_one_number or _LIST_OPENING.search(text[max(0, start - 8) : start]):
            return readings
        # A draft puts an amount in brackets while it is not yet agreed.
        whole = self._amount(text[start:end], start, end, prefix)[0]
        return [reading._replace(readings=reading.readings + 1) for reading in whole + readings]
