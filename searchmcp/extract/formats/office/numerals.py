"""List numbers as word processors print them. Formats go by their names in WordprocessingML, if it has them."""

from collections.abc import Callable, Iterator
from functools import partial
from string import ascii_lowercase, ascii_uppercase

from searchmcp.extract.items import Problem

UNREAD_NUMBERS = Problem("some automatic clause or list numbers were not read")
# Word's own limit. It also keeps a hostile start value from making a label of any length.
MAX_NUMBER = 32767

_ROMAN = {
    "M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40,
    "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1,
}  # fmt: skip
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINAL_ENDINGS = {
    "one": "first", "two": "second", "three": "third", "ve": "fth", "eight": "eighth", "nine": "ninth", "ty": "tieth",
}  # fmt: skip
# A word processor writes these in the language of the text. Only English is known here.
_BY_LANGUAGE = ("cardinalText", "ordinalText", "ordinal")
_BY_FIRST_SYMBOL = {
    "": "none", "1": "decimal", "01": "decimalZero", "001": "threeDigits", "0001": "fourDigits", "a": "lowerLetter",
    "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "１": "decimalFullWidth", "①": "decimalEnclosedCircle",
    "๑": "thaiNumbers", "ก": "thaiLetters", "१": "hindiNumbers", "١": "arabicIndic", "۱": "persian",
    "一": "chineseCounting", "甲": "ideographTraditional", "가": "ganada", "а": "russianLower", "А": "russianUpper",
    "α": "lowerGreek", "*": "chicago", "One": "cardinalText", "First": "ordinalText", "1st": "ordinal",
}  # fmt: skip


class Printer:
    """Prints the numbers of one document, and notes whether it had to leave any out."""

    def __init__(self, is_english: Callable[[], bool]) -> None:
        self._is_english = is_english
        self._has_failed = False

    def numeral(self, value: int, style: str) -> str | None:
        printed = None if style in _BY_LANGUAGE and not self._is_english() else numeral(value, style)
        self._has_failed |= printed is None
        return printed

    def problems(self) -> Iterator[Problem]:
        if self._has_failed:
            yield UNREAD_NUMBERS


def numeral(value: int, style: str) -> str | None:
    """None where the result is not certain: a wrong clause number is worse than none."""
    printer = _PRINTERS.get(style)
    return printer(value) if printer and 0 <= value <= MAX_NUMBER else None


def style_starting(symbols: str) -> str:
    """OpenDocument names a format by its first numbers, such as "α, β, γ, ...", and so does Word a custom one."""
    return _BY_FIRST_SYMBOL.get(symbols.partition(",")[0], "")


def _roman(value: int) -> str:
    letters = ""
    for letter, worth in _ROMAN.items():
        count, value = divmod(value, worth)
        letters += letter * count
    return letters


def _letters(alphabet: str, value: int) -> str:
    """After z come aa, bb and cc."""
    rounds, index = divmod(value - 1, len(alphabet))
    return alphabet[index] * (rounds + 1)


def _alphabetic(alphabet: str, value: int) -> str:
    """After z come aa, ab and ac, as in a browser."""
    rounds, index = divmod(value - 1, len(alphabet))
    return _alphabetic(alphabet, rounds) + alphabet[index] if value > 0 else ""


def _digits(zero: str, value: int) -> str:
    return "".join(chr(ord(zero) + int(digit)) for digit in str(value))


def _listed(symbols: str, value: int) -> str | None:
    return symbols[value - 1] if 0 < value <= len(symbols) else None


def _han(value: int) -> str | None:
    if not 0 < value < 100:
        return None
    digits = ("", *"一二三四五六七八九")
    tens, units = divmod(value, 10)
    return (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[units]


def _thai_words(value: int) -> str | None:
    if not 0 < value < 100:
        return None
    digits = ("", "หนึ่ง", "สอง", "สาม", "สี่", "ห้า", "หก", "เจ็ด", "แปด", "เก้า")
    tens, units = divmod(value, 10)
    if not tens:
        return digits[units]
    return {1: "", 2: "ยี่"}.get(tens, digits[tens]) + "สิบ" + ("เอ็ด" if units == 1 else digits[units])


def _cardinal_words(value: int) -> str | None:
    words = _UNITS.split()
    if value < len(words):
        return words[value].capitalize()
    tens, units = divmod(value, 10)
    return _TENS.split()[tens - 2].capitalize() + (f"-{words[units]}" if units else "") if tens < 10 else None


def _ordinal_words(value: int) -> str | None:
    if not (words := (_cardinal_words(value) or "").lower()):
        return None
    ending = next(filter(words.endswith, _ORDINAL_ENDINGS), "")
    return (words.removesuffix(ending) + _ORDINAL_ENDINGS.get(ending, "th")).capitalize()


def _ordinal(value: int) -> str:
    is_teen = value // 10 % 10 == 1
    return f"{value}{'th' if is_teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(value % 10, 'th')}"


_PRINTERS: dict[str, Callable[[int], str | None]] = {
    "none": lambda _: "",
    "bullet": lambda _: "",
    "decimal": str,
    "cardinalText": _cardinal_words,
    "ordinalText": _ordinal_words,
    "ordinal": _ordinal,
    "thaiCounting": _thai_words,
    "chicago": partial(_letters, "*†‡§"),
    # The standard has these two names the wrong way round.
    "hindiVowels": partial(_listed, "कखगघङचछजझञटठडढणतथदधन"),
    "hindiConsonants": partial(_listed, "अआइईउऊऋ"),
    "lowerGreek": partial(_listed, "αβγδεζηθικλμνξοπρστυφχψω"),
    "decimalHalfWidth": str,
    "decimalZero": "{:02}".format,
    "threeDigits": "{:03}".format,
    "fourDigits": "{:04}".format,
    "upperRoman": _roman,
    "lowerRoman": lambda value: _roman(value).lower(),
    "upperLetter": partial(_letters, ascii_uppercase),
    "lowerLetter": partial(_letters, ascii_lowercase),
    "upperAlphabetic": partial(_alphabetic, ascii_uppercase),
    "lowerAlphabetic": partial(_alphabetic, ascii_lowercase),
    "russianLower": partial(_letters, _RUSSIAN),
    "russianUpper": partial(_letters, _RUSSIAN.upper()),
    "decimalFullWidth": partial(_digits, "０"),
    "thaiNumbers": partial(_digits, "๐"),
    "arabicIndic": partial(_digits, "٠"),
    "persian": partial(_digits, "۰"),
    "arabicAlpha": partial(_listed, "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
    "arabicAbjad": partial(_listed, "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
    "hebrew1": partial(_listed, "אבגדהוזחטי"),
    "hebrew2": partial(_listed, "אבגדהוזחטיכלמנסעפצקרשת"),
    "aiueoFullWidth": partial(_listed, "アイウエオカキクケコサシスセソタチツテト"),
    "irohaFullWidth": partial(_listed, "イロハニホヘトチリヌルヲワカヨタレソツネ"),
    "chosung": partial(_listed, "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
    "ideographZodiac": partial(_listed, "子丑寅卯辰巳午未申酉戌亥"),
    "decimalEnclosedFullstop": "{}.".format,
    "decimalEnclosedParen": "({})".format,
    "numberInDash": "- {} -".format,
    "hindiNumbers": partial(_digits, "०"),
    "decimalEnclosedCircle": partial(_listed, "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    "thaiLetters": partial(_listed, "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"),
    "ganada": partial(_listed, "가나다라마바사아자차카타파하"),
    "ideographTraditional": partial(_listed, "甲乙丙丁戊己庚辛壬癸"),
    "chineseCounting": _han,
    "chineseCountingThousand": _han,
    "japaneseCounting": _han,
    "taiwaneseCountingThousand": _han,
}
