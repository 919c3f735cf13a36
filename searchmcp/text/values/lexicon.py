"""The words around figures: months, currencies, measures and scale words. Most come from CLDR, in cldr.json."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from searchmcp.text.fold import CURRENCY_SIGNS, fold_for_analysis
from searchmcp.text.values.calendars import GREGORIAN, ISLAMIC, PERSIAN

T = TypeVar("T")

SIGNS = "".join(sorted(CURRENCY_SIGNS))
LETTER = f"[^\\x00-`{{-\\x7f{SIGNS}]"
# Letters that make a code of the digits beside them. In Hebrew or Persian, a figure often touches a plain word.
CODE_LETTER = re.compile("[a-z\u00c0-\u052f]")
_WORD = f"{LETTER}+(?![0-9]|{LETTER})|[%{SIGNS}]"
_FIRST_WORD = re.compile(f"({_WORD})")
_NEXT_WORD = re.compile(f"[ \\n.'\"|]{{0,3}}({_WORD})")

_MORE_MONTHS = {
    "german": {"Mrz": 3, "Maerz": 3},
    "spanish": {"setiembre": 9},
    "arabic": {"إبريل": 4},
    "hindi": {"अक्तूबर": 10},
}
# Spellings of the months' names, apart from those that the calendars' libraries give.
_MORE_ISLAMIC_MONTHS = {"ربيع الآخر": 4, "جمادى الأول": 5, "جمادى الثانية": 6, "جمادى الثاني": 6, "جمادى الآخر": 6}
_MORE_ISLAMIC_MONTHS |= {"ذي القعدة": 11, "ذي الحجة": 12, "ذیقعده": 11, "ذیحجه": 12}
_MORE_SCALES = {
    "english": {"hundred": 2, "mm": 6, "mn": 6, "mil": 6, "billions": 9, "lakhs": 5, "crores": 7},
    "french": {"Mds": 9},
    "german": {"Tsd": 3},
    # Those of power 0 only begin as a scale word does.
    "chinese": {"百": 2, "千": 3, "千克": 0, "千米": 0, "千瓦": 0, "京": 0},
    "korean": {"백": 2},
    "thai": {"พันธุ์": 0, "พันธบัตร": 0, "พันธมิตร": 0, "พันตำรวจ": 0},
}
# Words that follow a figure. A key that is no ISO code stands for several currencies.
_UNIT_WORDS = {
    "%": "%, percent, per cent, pct, Prozent, pour cent, por ciento, per cento, por cento, procent, процентов, "
    "процента, درصد, بالمائة, بالمئة, في المائة, เปอร์เซ็นต์",
    "$": "dollar, dollars, dólares, dollari, долларов, دلار, دولار, ดอลลาร์",
    "USD": "US dollars, U.S. dollars, United States dollars, 美元",
    "EUR": "euro, euros, евро, یورو, ยูโร, 欧元",
    "GBP": "pounds sterling",
    "CHF": "Franken",
    "THB": "baht, บาท",
    "ریال": "rial, rials, riyal, riyals",
    "toman": "toman, tomans, تومان",
    "rs": "rupees, रुपये",
    "kr": "kroner, kronor",
    "CNY": "yuan, RMB, 元",
    "JPY": "yen, 円",
    "KRW": "원",
    "RUB": "руб, рублей, рубля, рубль",
    "ILS": "שח, ש'ח, שקל, שקלים",
    "UAH": "грн",
    "TRY": "TL",
}
_SHARED_SIGNS = {"$": ("HKD",), "rs": ("INR", "PKR"), "ریال": ("IRR", "SAR", "QAR")}
# Codes and symbols that are more often something else.
_NOT_CURRENCIES = frozenset({"r", "ft", "mad", "amd"})
_MEASURES = "mg g kg lb lbs oz ml mm cm m km ft kb mb gb tb kw kwh mw mwh hz khz mhz ghz"
MEASURES = frozenset(_MEASURES.split())


class Month(NamedTuple):
    number: int
    calendar: str
    language: str


class Terms(Generic[T]):
    """Terms of one or more words, to look for at a place in a text."""

    def __init__(self, meanings: Mapping[tuple[str, ...], T]) -> None:
        self._meanings = meanings
        self._beginnings = {term[:length] for term in meanings for length in range(1, len(term) + 1)}
        self.first_words = {term[0] for term in meanings}

    def at(self, text: str, start: int) -> tuple[T, int] | None:
        """The meaning and end of the longest term that begins at `start`."""
        longest, term, word = None, tuple[str, ...](), _FIRST_WORD.match(text, start)
        while word and (term := (*term, word[1])) in self._beginnings:
            if term in self._meanings:
                longest = self._meanings[term], word.end()
            word = _NEXT_WORD.match(text, word.end())
        return longest


def words(written: str) -> tuple[str, ...]:
    return tuple(re.findall(_WORD, fold_for_analysis(written).lower()))


@cache
def _cldr() -> dict[str, dict[str, Any]]:
    return dict(json.loads(Path(__file__).with_name("cldr.json").read_text("utf-8")))


def _month_names() -> Iterator[tuple[str, Month]]:
    for language, names in _cldr()["months"].items():
        for name, number in (names | _MORE_MONTHS.get(language, {})).items():
            yield name, Month(number, GREGORIAN, language)
            if language == "hebrew":
                # "In March" is one word.
                yield "ב" + name, Month(number, GREGORIAN, language)
    for calendar, language in ((PERSIAN, "persian"), (ISLAMIC, "arabic")):
        names = _cldr()["calendars"][calendar] | (_MORE_ISLAMIC_MONTHS if calendar == ISLAMIC else {})
        yield from ((name, Month(number, calendar, language)) for name, number in names.items())


@cache
def months() -> dict[str, Month]:
    """By name, with its words joined."""
    return {"".join(words(name)): month for name, month in reversed(list(_month_names()))}


@cache
def first_words_of_months() -> frozenset[str]:
    return frozenset(words(name)[0] for name, _ in _month_names()).union(months())


@cache
def scales() -> Terms[tuple[str, dict[str, int]]]:
    """Each scale word, with its power of ten in each language that has it."""
    powers: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for language, known in _cldr()["scales"].items():
        for name, power in (known | _MORE_SCALES.get(language, {})).items():
            powers[words(name)][language] = power
    return Terms({term: ("".join(term), by_language) for term, by_language in powers.items()})


@cache
def _codes_by_symbol() -> dict[tuple[str, ...], set[str]]:
    codes: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for code, symbols in _cldr()["currencies"].items():
        for symbol in (code, *symbols):
            codes[words(symbol)].add(code)
    for sign, more in _SHARED_SIGNS.items():
        codes[(sign,)].update(more)
    codes["us", "$"] = {"USD"}
    return {term: found for term, found in codes.items() if term and "".join(term) not in _NOT_CURRENCIES}


@cache
def symbols() -> dict[str, str]:
    """The units that may stand before a figure, by their symbol."""
    signs = {sign: sign for sign in CURRENCY_SIGNS}
    known = {"".join(term): min(codes) if len(codes) == 1 else term[0] for term, codes in _codes_by_symbol().items()}
    return signs | known | {"c$": "CAD", "s$": "SGD", "rmb": "CNY"}


@cache
def units() -> Terms[str]:
    """The units that may follow a figure."""
    meanings: dict[tuple[str, ...], str] = {(sign,): sign for sign in CURRENCY_SIGNS}
    meanings |= {term: symbols()["".join(term)] for term in _codes_by_symbol()}
    meanings |= {words(name): unit for unit, names in _UNIT_WORDS.items() for name in names.split(",")}
    return Terms(meanings | {(measure,): measure for measure in MEASURES})


@cache
def first_words_of_suffixes() -> frozenset[str]:
    return frozenset(units().first_words | scales().first_words)


def is_currency(unit: str | None) -> bool:
    return unit is not None and unit != "%" and unit not in MEASURES


def agreeing_units(unit: str) -> tuple[str, ...]:
    """`$` agrees with USD and with CAD, though those two do not agree."""
    shared = {term[0]: codes for term, codes in _codes_by_symbol().items() if len(codes) > 1}
    return (unit, *sorted(shared.get(unit, ())), *(sign for sign, codes in shared.items() if unit in codes))
