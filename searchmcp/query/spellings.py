"""Other ways in which an index spells what was typed: joined, parted, with ue for ü, or a date in any form."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from searchmcp.query.plan import Vocabulary
from searchmcp.query.ranges import typed_date
from searchmcp.query.scripts import is_arabic
from searchmcp.query.tree import And, DateRange, Field, Near, Node, Or, Phrase, Word, plain_word
from searchmcp.text.fold import is_unspaced
from searchmcp.text.tokens import Passage, tokens

_MAX_WORDS = 12
_LONGEST = 40
# Shorter runs of digits are amounts, not codes.
_CODE_DIGITS = 7
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_WRITTEN_IN = re.compile(r"(?:(?<=[ao])|(?<=[^q]u)|(?<=^u))e(?=.)|(?<=a)a")
_THAI_VOWEL_AFTER, _THAI_VOWEL_BEFORE = "ะาำๅๆ", "เแโใไ"


class Respelling(NamedTuple):
    spelling: Phrase
    # The whole query with that spelling.
    query: Node


def respellings(node: Node, vocabulary: Vocabulary) -> Iterator[Respelling]:
    match node:
        case Phrase(items):
            words = [item if isinstance(item, Word) else None for item in items]
            for first, end, word in _of_words(words, vocabulary, shortest=1):
                yield Respelling(Phrase((word,)), replace(node, items=(*items[:first], word, *items[end:])))
        case And(operands) | Or(operands) if len(operands) <= _MAX_WORDS:
            yield from _of_operands(node, vocabulary)
        case Near(left, right):
            yield from _inside(left, vocabulary, lambda other: replace(node, left=other))
            if not node.negated:
                yield from _inside(right, vocabulary, lambda other: replace(node, right=other))
        case Field(name, operand):
            yield from _inside(operand, vocabulary, lambda other: Field(name, other))


def _of_operands(node: And | Or, vocabulary: Vocabulary) -> Iterator[Respelling]:
    operands = node.operands
    for at, operand in enumerate(operands):
        for spelling, other in respellings(operand, vocabulary):
            yield Respelling(spelling, replace(node, operands=(*operands[:at], other, *operands[at + 1 :])))
    if isinstance(node, And) and node.implied:
        for first, end, word in _of_words(list(map(plain_word, operands)), vocabulary, shortest=2):
            yield Respelling(Phrase((word,)), And((*operands[:first], Phrase((word,)), *operands[end:])))


def _inside(node: Node, vocabulary: Vocabulary, rebuild: Callable[[Node], Node]) -> Iterator[Respelling]:
    return (Respelling(spelling, rebuild(other)) for spelling, other in respellings(node, vocabulary))


def _of_words(
    words: Sequence[Word | None], vocabulary: Vocabulary, shortest: int
) -> Iterator[tuple[int, int, Word | DateRange]]:
    """Other spellings of each word, each pair, and each run of words with digits, and the words that they replace."""
    texts = [word.typed.lower() if word and word.pieces == (word.typed,) else "" for word in words[:_MAX_WORDS]]
    spans = {(at, at + length) for length in range(shortest, 3) for at in range(len(texts) - length + 1)}
    has_digits = "".join("1" if any(map(str.isdigit, text)) else "0" for text in texts)
    # A code may have a group of letters among its digits, as GB29 NWBK 6016 has.
    spans.update(run.span() for run in re.finditer("0?1(?:0?1)+0?", has_digits))
    spans.update(run.span() for run in re.finditer("1(?:0?1)+", has_digits))
    for first, end in ((at, at + length) for length in (1, 3) for at in range(len(texts) - length + 1)):
        if end - first >= shortest and all(texts[first:end]) and (day := typed_date(" ".join(texts[first:end]))):
            yield first, end, day
    for first, end in sorted(spans):
        if all(texts[first:end]):
            for other in vocabulary.derived(_spellings, " ".join(texts[first:end])):
                # A word in this shape is matched token for token, never as a number.
                yield first, end, Word("\\s".join(other), (" ".join(other), ""))


def _spellings(vocabulary: Vocabulary, typed: str) -> list[tuple[str, ...]]:
    own = tuple(tokens(typed))
    joined = "".join(own)
    if not 4 <= len(joined) <= _LONGEST or any(is_unspaced(token) or is_arabic(token) for token in own):
        return []
    if any(map(str.isdigit, joined)):
        is_amount = joined.isdigit() and (len(joined) < _CODE_DIGITS or re.search(r"[^\d -]", typed))
        return [] if is_amount else [each for each in _partings(joined, (), vocabulary) if each != own]
    possible: list[tuple[str, ...]] = [(joined,)]
    if " " not in typed:
        # "Apart" is not "a part".
        possible += [(joined[:cut], joined[cut:]) for cut in range(1 + joined.startswith("a"), len(joined) - 1)]
        possible.append(tuple(tokens(typed.translate(_WRITTEN_OUT))))
        if len(joined) > 4:
            possible.append(tuple(_WRITTEN_IN.sub("", token) for token in own))
    return vocabulary.phrases_among([each for each in dict.fromkeys(possible) if each != own])


def _partings(rest: str, before: tuple[str, ...], vocabulary: Vocabulary) -> Iterator[tuple[str, ...]]:
    """Each way in which the index parts a code into tokens."""
    for start in vocabulary.phrases_among([(*before, rest[:cut]) for cut in range(1, len(rest) + 1)]):
        remaining = rest[len(start[-1]) :]
        yield from _partings(remaining, start, vocabulary) if remaining else [start]


def parted(typed: str, vocabulary: Vocabulary) -> Iterator[list[str]]:
    """For text in a script without spaces, ways to part it into words that the index has."""
    own, passage = tokens(typed), Passage(typed)
    if not 3 <= len(own) <= _LONGEST or not all(map(is_unspaced, own)):
        return
    cuts = [
        cut
        for cut in range(1, len(own))
        if own[cut][0] not in _THAI_VOWEL_AFTER and own[cut - 1] not in _THAI_VOWEL_BEFORE
    ]
    for ends in _ends(own, 0, cuts, vocabulary, pieces=3):
        yield [typed[slice(*passage.span(first, end - 1))] for first, end in zip([0, *ends], ends, strict=False)]


def _ends(own: list[str], start: int, cuts: list[int], vocabulary: Vocabulary, pieces: int) -> Iterator[list[int]]:
    """Longest first. One character alone is in too much text to be a useful word."""
    if start and len(own) - start >= 2 and vocabulary.has_phrase(own[start:]):
        yield [len(own)]
    elif pieces > 1:
        for cut in reversed(cuts):
            if cut - start >= 2 and vocabulary.has_phrase(own[start:cut]):
                yield from ([cut, *rest] for rest in _ends(own, cut, cuts, vocabulary, pieces - 1))
