"""What stands around a figure: its sign, currency, scale words and unit."""

import re
from typing import NamedTuple

from searchmcp.text.fold import NO_BREAK, is_unspaced
from searchmcp.text.values import lexicon
from searchmcp.text.values.conventions import Conventions
from searchmcp.text.values.figures import scaled
from searchmcp.text.values.lexicon import LETTER, SIGNS, is_currency

_MAX_POWER = 18
_BLANK = f"[ {NO_BREAK}]"
# Written backwards, as it is matched on the reversed text: a minus, a symbol, a minus, a bracket.
_BEFORE = re.compile(
    rf"(?P<inner>\(?-?)(?P<gap>{_BLANK}{{0,12}}+(?:(?:\n\n?|\t){_BLANK}{{0,12}}+)?)"
    rf"(?P<symbol>[%{SIGNS}][a-z]{{0,2}}(?![a-z0-9])|[{SIGNS}]|\.?{LETTER}{{2,4}}(?![0-9]|{LETTER}))"
)
# Thai and Chinese say "per cent" before the figure.
PERCENT_BEFORE = ("ร้ อ ย ล ะ", "百 分 之")
_PERCENT_BEFORE = re.compile(f" +(?:{'|'.join(words[::-1] for words in PERCENT_BEFORE)})")
_GAP = {False: re.compile(rf",-{_BLANK}?|{_BLANK}*\r?\n?{_BLANK}*"), True: re.compile(rf",-{_BLANK}?|{_BLANK}*")}
_LONE_SIGN = re.compile(rf"\t(?=[%€]\)?(?:\n|\t(?![0-9])))|\){_BLANK}?(?=%|per ?cent)")
_WORD_AFTER = re.compile(rf"(?:,-|\))?\s*+({LETTER}++|[%{SIGNS}])")
_OF = re.compile(r"(?:de |d'|di )")
_FIGURE_NEXT = re.compile(rf"{_BLANK}*\(?-?\.?[0-9][0-9.,{NO_BREAK}]*{_BLANK}?(.?)", re.DOTALL)
_SMALLER_PART = re.compile(r" *(و +)?([1-9][0-9]{0,3})(?![0-9]|[.,/][0-9])")
# Short scale words that are no other word.
_PLAIN_SCALES = frozenset({"mio", "mrd", "mln", "mld", "milj", "lakh", "juta", "ribu", "tys", "tsd", "bn", "ezer"})


class Prefix(NamedTuple):
    unit: str | None
    # Where the symbol begins, or the figure if there is none.
    start: int
    is_negative: bool = False
    is_bracketed: bool = False


class Suffix(NamedTuple):
    unit: str | None
    # The powers of ten that its scale words can mean.
    powers: tuple[int, ...]
    end: int
    # What follows in smaller parts, as the 5000 of 1万5000.
    addition: float = 0


class UnitReader:
    """Reads what stands before and after a figure."""

    def __init__(self, text: str, backwards: str, is_rows: bool, conventions: Conventions) -> None:
        self._text = text
        self._backwards = backwards
        self._is_rows = is_rows
        self._gap = _GAP[is_rows]
        self._conventions = conventions

    def prefix(self, start: int, earliest: int) -> Prefix:
        """Text before `earliest` belongs to the value before this one."""
        text, length = self._text, len(self._text)
        found = _BEFORE.match(self._backwards, length - start, length - earliest)
        unit, inner = None, ""
        if found and (symbol := self._symbol(found)):
            unit, start, inner = symbol[0], length - found.start("symbol") - symbol[1], found["inner"]
        elif words := _PERCENT_BEFORE.match(self._backwards, length - start, length - earliest):
            unit, start = "%", length - words.end()
        is_negative = text[start - 1 : start] == "-" and (start == 1 or text[start - 2] in ' \n\t\x1f(=:,;["')
        bracket = start - 1 - is_negative
        is_bracketed = "(" in inner or (bracket >= 0 and text[bracket] == "(")
        return Prefix(unit, start, is_negative or "-" in inner, is_bracketed)

    def _symbol(self, found: re.Match[str]) -> tuple[str, int] | None:
        """The unit and the length of its symbol."""
        written, gap = found["symbol"][::-1], found["gap"]
        is_sign = written[-1] in SIGNS
        if "\t" in gap or "\n" in gap:
            # Only a sign in a cell of its own, or at the end of a line of prose, belongs to what follows.
            is_alone = self._backwards[found.end() : found.end() + 1] in "\t\n"
            if not is_sign or ("\t" in gap and not is_alone) or ("\n" in gap and self._is_rows):
                return None
        if written == "%":
            # As in Turkish.
            return None if gap else ("%", 1)
        # USD-100 may be an amount, but RM-4471 is a code.
        if "-" in found["inner"] and not is_sign and not gap and len(written) != 3:
            return None
        if unit := lexicon.symbols().get(written.rstrip(".")):
            return unit, len(written)
        return (lexicon.symbols()[written[-1]], 1) if is_sign else None

    def suffix(self, end: int, prefix: Prefix) -> Suffix:
        """The scale words and the unit after the figure that ends at `end`."""
        word = _WORD_AFTER.match(self._text, end)
        if not word or word[1] not in lexicon.first_words_of_suffixes():
            return Suffix(None, (0,), end)
        is_money = is_currency(prefix.unit)
        powers, after = self._scales(end, is_money)
        addition = 0.0
        if len(powers) == 1 and powers[0]:
            addition, after = self._smaller_parts(after, powers[0])
        unit, last = self._unit(after, is_scaled=after > end) or (None, after)
        if prefix.unit and unit:
            # In "$5 CAD" the code says which dollar. In "$5 $6" the second sign is the next figure's.
            is_refined = unit in lexicon.agreeing_units(prefix.unit) and self._text[last - 1] not in SIGNS
            return Suffix(unit if is_refined else None, powers, last if is_refined else after, addition)
        if unit == "m" and last == end + 1 and self._text[end - 2] == ".":
            # 1.5M may be metres or millions.
            return Suffix(unit, (0, 6), last)
        return Suffix(unit, powers, last, addition)

    def _skip_gap(self, end: int) -> int:
        gap = self._gap.match(self._text, end)
        return gap.end() if gap else end

    def _scales(self, end: int, is_money: bool) -> tuple[tuple[int, ...], int]:
        powers: tuple[int, ...] = (0,)
        least = 1
        while found := lexicon.scales().at(self._text, start := self._skip_gap(end)):
            (word, by_language), after = found
            unit = self._unit(after, is_scaled=True)
            more = self._powers(word, by_language, is_money or bool(unit and is_currency(unit[0])))
            # A lone letter apart from its figure is seldom a scale: $5 B shares, $10 T-shirts.
            is_stray = len(word) == 1 and word.isascii() and (word not in "km" if start > end else word not in "kmbt")
            if (
                is_stray
                or not least <= max(more) <= _MAX_POWER - powers[0]
                or (least > 1 and len(word) < 3 and word.isascii())
            ):
                break
            powers, least, end = tuple(powers[0] + power for power in more), max(more), after
        return powers, end

    def _powers(self, word: str, by_language: dict[str, int], is_money: bool) -> tuple[int, ...]:
        first = next(iter(by_language.values()))
        is_plain = word in _PLAIN_SCALES or len(word) > (4 if word.isascii() else 2) or is_unspaced(word)
        # The Korean for a trillion also numbers the articles of a contract.
        if (is_plain and word != "조") or (is_money and len(word) <= 2):
            is_agreed = len(set(by_language.values())) == 1
            return (first if is_agreed else by_language.get(self._conventions.language or "", first),)
        if len(word) <= 2:
            return (0,)
        language = self._conventions.language
        if language is None:
            return tuple({*by_language.values(), *([] if is_money else [0])})
        return (by_language.get(language, 0) if is_money or language != "english" else 0,)

    def _smaller_parts(self, end: int, power: int) -> tuple[float, int]:
        """Chinese and Thai write 1万5000, and Persian "2 million and 500 thousand"."""
        total = 0.0
        while (part := _SMALLER_PART.match(self._text, end)) and (part[1] or is_unspaced(self._text[end - 1])):
            powers, after = self._scales(part.end(), is_money=False)
            value = scaled(part[2], powers[0])
            if value >= 10**power or not (powers[0] or self._unit(after, is_scaled=False)):
                break
            total, end, power = total + value, after, powers[0]
        return total, end

    def _unit(self, end: int, *, is_scaled: bool) -> tuple[str, int] | None:
        text = self._text
        if lone := _LONE_SIGN.match(text, end):
            start = lone.end()
        else:
            start = self._skip_gap(end + (is_scaled and text[end : end + 1] == "."))
        if is_scaled and (of := _OF.match(text, start)):
            start = of.end()
        found = lexicon.units().at(text, start)
        if not found or start == end:
            return found
        symbol = text[start : found[1]]
        if symbol in SIGNS and "\n" in text[end:start]:
            return None
        return None if self._leads_next_figure(symbol, found[1]) else found

    def _leads_next_figure(self, symbol: str, end: int) -> bool:
        """In "2019 $500" and "in 2019 USD 500" the symbol is the next figure's. In "100 € 200 €" it is not."""
        following = _FIGURE_NEXT.match(self._text, end) if symbol in lexicon.symbols() else None
        if not following or (symbol.isalpha() and not symbol.isascii()):
            return False
        if not following[0][0].isspace():
            return True
        if symbol in "$£¥":
            return following[1] != symbol or self._conventions.decimal_mark != ","
        return symbol.isalpha() and following[1] != symbol[0]
