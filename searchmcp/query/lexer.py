"""Cuts typed text into operators and operands.

Whatever is not plainly an operator is text, so that ordinary typing never fails. What plainly is one, but
cannot be honoured, is an error.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from searchmcp.errors import QueryError
from searchmcp.model import FIELDS
from searchmcp.query import ranges
from searchmcp.query.scripts import join_persian_affixes
from searchmcp.query.tree import DATE_FIELDS, EVERYTHING, DateRange, Gap, Node, NumberRange, Phrase, Wildcard, Word
from searchmcp.text.tokens import count_tokens
from searchmcp.text.values.lexicon import SIGNS

_QUOTES = '"“”„‟«»「」『』＂'
_FIELD_NAMES = {"modificationdate": "modified", "creationdate": "created"}
_AFTER_OPERATOR = rf"(?=[\s(){_QUOTES}]|$)"
_NEAR = r"(?:(?i:near|w)/\d{1,6}|NEAR)"
# "Date: 4/3/2026", with a capital and a space, is a line pasted from a document.
_LEXEME = re.compile(
    rf"""\s*(?:
        (?P<open>\() | (?P<close>\))
      | [{_QUOTES}] (?P<phrase>(?:\\.|[^{_QUOTES}])*) [{_QUOTES}]?
      | (?P<and>AND{_AFTER_OPERATOR}|&&?) | (?P<or>OR{_AFTER_OPERATOR}|\|\|?)
      | (?P<near>{_NEAR}){_AFTER_OPERATOR}
      | (?P<not_near>(?:NOT\s+|[!-]|(?i:not)\s+(?!NEAR\s)){_NEAR}){_AFTER_OPERATOR}
      | (?P<not>NOT{_AFTER_OPERATOR}|!|-(?=[^\s-]))
      | (?P<field>(?ai:{"|".join(FIELDS)})(?=:\s*[^\s)])
            | (?ai:has)(?=:(?:\w|\s*(?i:attachments?)\b))
            | (?!Date:\s)(?ai:{"|".join([*DATE_FIELDS, *_FIELD_NAMES])})(?=:(?:\w|[\s(]*(?:[\d<>]|(?i:daterange))))):
      | (?P<word>(?:\\.|\([^\s()]*\)|(?<=\w)"|[^\s(){_QUOTES}])+)
    )""",
    re.VERBOSE | re.DOTALL,
)
# A word between quotes. A currency's sign or a % that stands alone stays with the word beside it.
_TYPED = re.compile(rf"(?:[{SIGNS}]\s+(?=\d))?\S+(?:(?<!\*)\s+[%٪{SIGNS}][.,;:)]*(?!\S))?")
_SLOP = re.compile(r"~\d")
_NO_SLOP = 'For words close together, write late NEAR/5 fee, or "late *0~~5 fee" to keep their order.'
_RANGE_FORMS = "A range is 1000 ~~ 2000, 5% ~~ 10%, >1000 or daterange(2026-01-01 ~~ 2026-06-30)."
# Operators, ours or another program's, that would else be searched for as words and find too little.
_MISPLACED = {
    r"^\*\d+~~?\d+$": 'A gap belongs between quotes, as in "notice *1~~5 days".',
    r"(?<![\\~])~~(?!~)(?!\d+\))": _RANGE_FORMS,
    r"^(?i:(?:w|near)/[sp]|(?:pre|onear|adj)/\d+)$|^NEAR/": _NO_SLOP,
    r"^\^.": "A regular expression must be the whole query, as in ^inv[0-9]+. A wildcard can stand anywhere.",
    r"^[^\W\d]{3,}~[\d.]*$": "For other spellings of a word, set fuzzy.",
}
_MISPLACED_IN_PHRASE = {
    r"^(?:NEAR|[wW])/\d+$": 'NEAR stands outside quotes, as in "late fee" NEAR/5 waived.',
    r"^~~$": _RANGE_FORMS,
}
_PIECE = re.compile(r"\\u([0-9a-fA-F]{4})|\\(s|[\W_])|\?\((\d{1,3})~~?(\d{1,3})\)|([?*])|([^\\?*]+|\\)")
_GAP = re.compile(r"\*(?:(\d{1,4})(?:~~?(\d{1,4}))?)?")
# In a URL or a Windows path, `?` and `\` are what they look like.
_ADDRESS = re.compile(r"(?i:[a-z][a-z0-9+.-]*://|www\.[^*?]+/|[a-z]:\\)")

Kind = Literal["open", "close", "and", "or", "not", "near", "not_near", "field", "operand"]


class Lexeme(NamedTuple):
    kind: Kind
    # The field's name, NEAR's distance if it has one, or the operand.
    value: str | int | Node | None = None


_PLAIN_KINDS: tuple[Kind, ...] = ("open", "close", "and", "or", "not")
_OPERATORS: dict[str, Lexeme] = {kind: Lexeme(kind) for kind in _PLAIN_KINDS}


def lex(query: str) -> Iterator[Lexeme]:
    query, at = join_persian_affixes(query), 0
    # In the operand of a field such as `modified:`, the number of brackets that are open. Else None.
    in_dates: int | None = None
    while found := _LEXEME.match(query, at):
        kind = found.lastgroup or ""
        start = found.end() - len(found[0].lstrip())
        if kind in ("word", "not") and (value := _value_at(query, start, in_dates is not None)):
            lexeme, at = Lexeme("operand", value[0]), value[1]
        else:
            lexeme, at = _lexeme(kind, found[kind]), found.end()
        if lexeme.value in DATE_FIELDS:
            in_dates = 0
        elif in_dates is not None:
            in_dates = in_dates + (kind == "open") - (kind == "close")
            in_dates = in_dates if in_dates > 0 else None
        if kind == "phrase" and _SLOP.match(query, at):
            raise QueryError(_NO_SLOP)
        yield lexeme


def _lexeme(kind: str, text: str) -> Lexeme:
    if kind in _OPERATORS:
        return _OPERATORS[kind]
    if kind in ("near", "not_near"):
        _, slash, digits = text.partition("/")
        return Lexeme("near" if kind == "near" else "not_near", int(digits) if slash else None)
    if kind == "field":
        return Lexeme("field", _FIELD_NAMES.get(text.lower(), text.lower()))
    if kind == "phrase":
        return Lexeme("operand", phrase(text))
    _refuse_operator(text, _MISPLACED)
    # One with nothing to search for, such as `§`, is None.
    word = _word(text)
    return Lexeme("operand", EVERYTHING if text == "*" else word and Phrase((word,)))


def _value_at(query: str, start: int, is_after_date_field: bool) -> tuple[Node, int] | None:
    """The range, or the amount of several words, that begins at `start`, and its end."""
    if is_after_date_field and (period := ranges.period_at(query, start)):
        return period
    if found := ranges.range_at(query, start):
        counted = found.counted and _word(found.counted)
        return Phrase((found.node, counted), quoted=True) if counted else found.node, found.end
    if (end := ranges.amount_at(query, start)) and (amount := phrase(query[start:end])):
        return amount, end
    return None


def _refuse_operator(text: str, misplaced: Mapping[str, str]) -> None:
    for pattern, advice in misplaced.items():
        if re.search(pattern, text) and not _ADDRESS.match(text):
            raise QueryError(
                f"'{text}' cannot be used there. {advice} To search for it as text, put \\ before its sign."
            )


def phrase(text: str) -> Phrase | None:
    items: list[Word | Gap | NumberRange | DateRange] = []
    at, has_range = 0, "~~" in text or "daterange(" in text.lower()
    while typed := _TYPED.search(text, at):
        # Between quotes, < and > are text, as in "p <0.05".
        found = ranges.range_at(text, typed.start()) if has_range and typed[0][0] not in "<>" else None
        at = found.end if found else typed.end()
        if found:
            items += filter(None, (found.node, _word(found.counted)))
        elif gap := _gap(typed[0]):
            items.append(gap)
        else:
            if items and text[at:].strip():
                _refuse_operator(typed[0], _MISPLACED_IN_PHRASE)
            items += filter(None, [_word(typed[0])])
    return Phrase(tuple(items), quoted=True) if any(not isinstance(item, Gap) for item in items) else None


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
