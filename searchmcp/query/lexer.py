"""Cuts typed text into operators and operands.

Whatever is not plainly an operator is text, so that ordinary typing never fails.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal, NamedTuple

from searchmcp.errors import QueryError
from searchmcp.query.scripts import join_persian_affixes
from searchmcp.query.tree import EVERYTHING, DateRange, Gap, Node, NumberRange, Phrase, Wildcard, Word
from searchmcp.text.dates import date_with_year_at
from searchmcp.text.fold import fold
from searchmcp.text.numbers import parse_number
from searchmcp.text.tokens import TOKEN, count_tokens

DEFAULT_DISTANCE = 10
_QUOTES = '"“”„‟«»「」『』＂'
_FIELD_NAMES = {"modificationdate": "modified", "creationdate": "created"}
_NUMBER = r"-?[$€£¥฿]?\d(?:[\d.,'٫٬]{0,30}\d)?"
_ISO_DATE = r"\d{4}-\d\d?-\d\d?"
_AFTER_OPERATOR = rf"(?=[\s(){_QUOTES}]|$)"
_LEXEME = re.compile(
    rf"""\s*(?:
        (?P<open>\() | (?P<close>\))
      | [{_QUOTES}] (?P<phrase>(?:\\.|[^{_QUOTES}])*) [{_QUOTES}]?
      | (?P<and>AND{_AFTER_OPERATOR}|&&?) | (?P<or>OR{_AFTER_OPERATOR}|\|\|?)
      | (?P<near>NEAR(?:/\d{{1,6}})?|[wW]/\d{{1,6}}){_AFTER_OPERATOR}
      | (?i:daterange)\s*\((?P<dates>[^()]*)\)? | (?P<bare_dates>{_ISO_DATE}\s*~~\s*{_ISO_DATE})
      | (?P<numbers>{_NUMBER}\s*~~\s*{_NUMBER})
      | (?P<not>NOT{_AFTER_OPERATOR}|!|-(?=[^\s-]))
      | (?P<field>(?ai:filename|content|title|author|subject|from|to|properties)(?=:\s*[^\s)])
            | (?ai:modified|created|modificationdate|creationdate)(?=:[\s(]*(?:\d|(?i:daterange)))):
      | (?P<word>(?:\\.|\([^\s()]*\)|(?<=\w)"|[^\s(){_QUOTES}])+)
    )""",
    re.VERBOSE | re.DOTALL,
)
_PIECE = re.compile(r"\\u([0-9a-fA-F]{4})|\\(s|[\W_])|\?\((\d{1,3})~~?(\d{1,3})\)|([?*])|([^\\?*]+|\\)")
_GAP = re.compile(r"\*(?:(\d{1,4})(?:~~?(\d{1,4}))?)?")
# In a URL or a Windows path, `?` and `\` are what they look like.
_ADDRESS = re.compile(r"(?i:[a-z][a-z0-9+.-]*://|www\.[^*?]+/|[a-z]:\\)")

Kind = Literal["open", "close", "and", "or", "not", "near", "field", "operand"]


class Lexeme(NamedTuple):
    kind: Kind
    # The field's name, NEAR's distance, or the operand.
    value: str | int | Node | None = None


_PLAIN_KINDS: tuple[Kind, ...] = ("open", "close", "and", "or", "not")
_OPERATORS: dict[str, Lexeme] = {kind: Lexeme(kind) for kind in _PLAIN_KINDS}


def lex(query: str) -> Iterator[Lexeme]:
    for found in _LEXEME.finditer(join_persian_affixes(query)):
        kind = found.lastgroup or ""
        text = found[kind]
        if kind in _OPERATORS:
            yield _OPERATORS[kind]
        elif kind == "near":
            yield Lexeme("near", int(text.partition("/")[2] or DEFAULT_DISTANCE))
        elif kind == "field":
            yield Lexeme("field", _FIELD_NAMES.get(text.lower(), text.lower()))
        else:
            yield Lexeme("operand", _operand(kind, text))


def _operand(kind: str, text: str) -> Node | None:
    """The operand, or None for one with nothing to search for, such as `§`."""
    if kind in ("dates", "bare_dates"):
        dates = sorted(map(parse_date, text.split("~~", 1)))
        return DateRange(dates[0], dates[-1])
    if kind == "numbers" and (numbers := _number_range(text)):
        return numbers
    if kind == "word":
        word = _word(text)
        return EVERYTHING if text == "*" else word and Phrase((word,))
    return phrase(text)


def phrase(text: str) -> Phrase | None:
    items = [item for item in (_gap(typed) or _word(typed) for typed in text.split()) if item]
    return Phrase(tuple(items), quoted=True) if any(isinstance(item, Word) for item in items) else None


def _gap(typed: str) -> Gap | None:
    found = _GAP.fullmatch(typed)
    if not found:
        return None
    least = int(found[1] or 1)
    return Gap(*sorted((least, int(found[2] or least))))


def _word(typed: str) -> Word | None:
    pieces = (typed,) if _ADDRESS.match(typed) else tuple(_pieces(typed))
    if any(count_tokens(piece) for piece in pieces if isinstance(piece, str)):
        return Word(typed, pieces)
    # With no letter beside them, ?? and ?(2~4) still ask for a word, where ? and *** are punctuation.
    return Word(typed, pieces) if re.fullmatch(r"\?(?:\?+|\(\d+~~?\d+\))", typed) else None


def _pieces(typed: str) -> Iterator[str | Wildcard]:
    text = ""
    for code, escaped, least, most, wildcard, plain in _PIECE.findall(typed):
        if least or wildcard:
            if text:
                yield text
            text = ""
            low, high = sorted((int(least or 1), int(most or 1)))
            yield Wildcard(0, None) if wildcard == "*" else Wildcard(low, high)
        else:
            text += chr(int(code, 16)) if code else " " if escaped == "s" else escaped or plain
    if text:
        yield text


def _number_range(text: str) -> NumberRange | None:
    limits = []
    for written in text.split("~~"):
        value = parse_number(fold(written).strip("-$| \t\r\n"))
        if value is None:
            return None
        limits.append(-value if written.strip().startswith("-") else value)
    return NumberRange(*sorted(limits))


def parse_date(written: str) -> date:
    folded = fold(written)
    for token in TOKEN.finditer(folded):
        is_year = token[0].isascii() and token[0].isdigit() and len(token[0]) == 4
        if is_year and (found := date_with_year_at(folded, *token.span())):
            return found.value
    raise QueryError(f"'{written.strip()}' is not a date. Write daterange(2026-01-01 ~~ 2026-06-30).")
