"""Typed words as the index's tokens, with what the tokens alone would lose."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from searchmcp.query.ranges import typed_numbers
from searchmcp.query.tree import DateRange, Gap, NumberRange, Phrase, Wildcard, Word
from searchmcp.text.fold import fold, fold_keeping_case, is_unspaced
from searchmcp.text.tokens import SEPARATORS
from searchmcp.text.values.model import Value

# Stands in for a wildcard while a word is split into tokens.
_MARK = "\0"
_TOKEN = re.compile(f"((?:[^{SEPARATORS}]|[A-Z{_MARK}])+)")
_SYMBOL = re.compile(r"\+\+?|#|%")
# How many characters `*` spans in a script that has no word ends to stop it.
_UNSPACED_STAR = 12
# After these, 1.1 and 1.10 are different things rather than one value.
_NUMBERED = re.compile(
    "sections?|clauses?|article|paragraph|chapter|item|exhibit|schedule|annex|appendix|table|figure|rule|version"
)


class Term(NamedTuple):
    """One token of a typed word."""

    pieces: tuple[str | Wildcard, ...]
    # The same with its capitals.
    cased: tuple[str | Wildcard, ...]
    # A regular expression for what must follow it in folded text, such as the ++ of C++.
    followed_by: str = ""
    # The number whose first token it is.
    number: Value | None = None

    @property
    def literal(self) -> str | None:
        only = self.pieces[0]
        return only if len(self.pieces) == 1 and isinstance(only, str) else None


# What a phrase is made of once its words are split into tokens.
Item = Term | NumberRange | DateRange


def split_at_gaps(phrase: Phrase) -> tuple[list[list[Item]], list[Gap]]:
    """The runs of adjacent items and the gaps between them. A gap at either end asks for nothing."""
    runs: list[list[Item]] = []
    gaps: list[Gap] = []
    pending: Gap | None = None
    for item in _items(phrase):
        if isinstance(item, Gap):
            pending = Gap(item.least + pending.least, item.most + pending.most) if pending else item
            continue
        if pending and runs:
            gaps.append(pending)
        if pending or not runs:
            runs.append([])
        runs[-1].append(item)
        pending = None
    return runs, gaps


def _items(phrase: Phrase) -> Iterator[Item | Gap]:
    for is_plain, typed in groupby(phrase.items, _is_plain):
        group = list(typed)
        if is_plain:
            yield from _with_numbers([word for word in group if isinstance(word, Word)])
            continue
        for item in group:
            yield from terms(item) if isinstance(item, Word) else [item]


def _is_plain(item: object) -> bool:
    """A wildcard or an escape makes a word text, whatever digits it has."""
    return isinstance(item, Word) and item.pieces == (item.typed,)


def _with_numbers(words: Sequence[Word]) -> list[Term]:
    by_word = [[term for term in terms(word) if isinstance(term, Term)] for word in words]
    found = [term for own in by_word for term in own]
    edges = set(accumulate(map(len, by_word), initial=0))
    for number in typed_numbers(" ".join(word.typed for word in words)):
        first, end = number.position, number.position + number.tokens
        neighbours = [term.literal or "" for term in found[max(0, first - 1) : end + 1]]
        # The digits of 12.3(b) or 30-day are part of a word.
        is_apart = number.unit or {first, end} <= edges or any(map(is_unspaced, neighbours))
        is_clause = number.tokens == 2 and not (number.unit or number.mark) and _NUMBERED.fullmatch(neighbours[0])
        if is_apart and not is_clause:
            found[first] = found[first]._replace(number=number)
    return found


def terms(word: Word) -> Iterator[Term | Gap]:
    wildcards = [piece for piece in word.pieces if isinstance(piece, Wildcard)]
    marked = "".join(
        fold_keeping_case(piece.replace(_MARK, " ")) if isinstance(piece, str) else _MARK for piece in word.pieces
    )
    parts = _TOKEN.split(marked)
    tokens, joints = parts[1::2], parts[2::2]
    for number, token in enumerate(tokens):
        own, wildcards = wildcards[: token.count(_MARK)], wildcards[token.count(_MARK) :]
        if token.strip(_MARK) or len(tokens) == 1:
            following = tokens[number + 1] if number + 1 < len(tokens) else ""
            cased = _pieces(token, own)
            folded = tuple(fold(piece).strip() if isinstance(piece, str) else piece for piece in cased)
            yield Term(folded, cased, _requirement(token, joints[number], following))
        elif any(map(is_unspaced, tokens)):
            yield Gap(sum(w.least for w in own), sum(_UNSPACED_STAR if w.most is None else w.most for w in own))
        elif number not in (0, len(tokens) - 1) or (any(w.least for w in own) and len(own) > 1):
            yield Term(tuple(own), tuple(own))


def _pieces(token: str, wildcards: Sequence[Wildcard]) -> tuple[str | Wildcard, ...]:
    texts = token.split(_MARK)
    mixed = [piece for pair in zip(texts, wildcards, strict=False) for piece in pair] + texts[-1:]
    return tuple(piece for piece in mixed if piece != "")


def _requirement(token: str, joint: str, following: str) -> str:
    if token[-1].isdigit() and following[:1].isdigit() and joint in (".", ",", ":", "/"):
        return re.escape(joint) + r"\d"
    if is_unspaced(token) and is_unspaced(following) and not joint.strip():
        # The word may be wrapped or spaced out, but punctuation ends it: 合同 is not in 结合，同时.
        return r"\s+[^\x00-\x7f]"
    symbol = _SYMBOL.match(joint)
    if symbol and symbol[0] == "%":
        return r"\s?%" if token[-1].isdigit() and not following else ""
    # A single + or # between two words is a joint like any other.
    return re.escape(symbol[0]) if symbol and (symbol[0] == "++" or not following) else ""
