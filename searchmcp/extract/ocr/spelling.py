"""Settles letters that the recogniser hesitates over by a list of English words, as a reader would.

A letter changes only to one that the recogniser also thought of, and only where that turns a non-word into a word.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import product
from math import prod

from spellchecker import SpellChecker

# What a letter may be and how likely each is, the likeliest first.
Choices = list[tuple[str, float]]

_WORD = re.compile(r"[^\W_]{4,}")
_MOST_OPEN_LETTERS = 4
# The list counts each word's uses. Its rarest words are as likely to be misreadings as unlisted ones.
_COMMON = 100
# A name or a foreign word is taken to have this many uses, and stays unless a listed word outweighs it.
_USES_OF_UNLISTED = 15
_LEAST_ODDS = 0.01


def settled(letters: list[Choices]) -> str:
    """The text, with its non-words put right where possible."""
    text = "".join(choices[0][0] for choices in letters)
    return _WORD.sub(lambda word: _settled_word(word[0], letters[word.start() : word.end()]), text)


def is_common(word: str) -> bool:
    return bool(_words()[word] >= _COMMON)


def english_share(texts: Iterable[str]) -> float:
    """The share of their longer words that are English."""
    words = [word for text in texts for word in _WORD.findall(text) if word.isalpha()]
    return sum(word in _words() for word in words) / max(len(words), 1)


def _settled_word(word: str, letters: list[Choices]) -> str:
    open_letters = sum(len(choices) > 1 for choices in letters)
    # Two digits make it a number or a code.
    if not 0 < open_letters <= _MOST_OPEN_LETTERS or sum(map(str.isdigit, word)) > 1 or is_common(word):
        return word
    as_seen = prod(choices[0][1] for choices in letters)
    for spelling in sorted(product(*letters), key=_likelihood, reverse=True):
        candidate, odds = "".join(letter for letter, _ in spelling), _likelihood(spelling) / as_seen
        uses = _words()[candidate]
        if odds >= _LEAST_ODDS and uses >= _COMMON and odds * uses >= _USES_OF_UNLISTED:
            return candidate
    return word


def _likelihood(spelling: tuple[tuple[str, float], ...]) -> float:
    return prod(likelihood for _, likelihood in spelling)


@cache
def _words() -> SpellChecker:
    return SpellChecker("en")
