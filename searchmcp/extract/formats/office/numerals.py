"""List numbers as word processors print them. Formats go by their names in WordprocessingML, if it has them."""

from collections.abc import Callable
from functools import partial
from string import ascii_lowercase, ascii_uppercase

# Word's own limit. It also keeps a hostile start value from making a label of any length.
MAX_NUMBER = 32767

_ROMAN = {
    "M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40,
    "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1,
}  # fmt: skip
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"


def numeral(value: int, style: str) -> str | None:
    """None where the result is not certain: a wrong clause number is worse than none."""
    printer = _PRINTERS.get(style)
    return printer(value) if printer and 0 <= value <= MAX_NUMBER else None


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


_PRINTERS: dict[str, Callable[[int], str | None]] = {
    "none": lambda _: "",
    "decimal": str,
    "decimalHalfWidth": str,
    "decimalZero": "{:02}".format,
    "upperRoman": _roman,
    "lowerRoman": lambda value: _roman(value).lower(),
    "upperLetter": partial(_letters, ascii_uppercase),
    "lowerLetter": partial(_letters, ascii_lowercase),
    "russianLower": partial(_letters, _RUSSIAN),
    "russianUpper": partial(_letters, _RUSSIAN.upper()),
    "decimalFullWidth": partial(_digits, "０"),
    "thaiNumbers": partial(_digits, "๐"),
    "arabicIndic": partial(_digits, "٠"),
    "persian": partial(_digits, "۰"),
    "arabicAlpha": partial(_listed, "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
    "arabicAbjad": partial(_listed, "أبجدهوزحطيكلمن"),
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
