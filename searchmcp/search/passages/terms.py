"""Plain words as weighted terms. None is an operator, and none is required."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from searchmcp.query.forms import other_forms
from searchmcp.store import census, frequencies
from searchmcp.store.postings import IndexVocabulary
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.fold import fold, is_unspaced
from searchmcp.text.tokens import tokens

PASSAGE_TOKENS = 100
# A word that is in a passage is often there again, so it is in fewer passages than its count suggests.
_BURSTINESS = 1.3
_LEAST_WEIGHT = 0.02
# How soon typing a word again stops adding to its weight.
_REPEAT_SATURATION = 12.0
# Words that only ask, and the Persian affixes that are tokens of their own. Documents may
# seldom use them, so their rarity would pass for meaning.
_ASKING = frozenset(
    fold("what which who whom whose when where why how does do did can there").split()
    + fold("آیا چه چیست کدام چگونه چرا چقدر می ها های ای").split()
)
_ASKING_WEIGHT = 0.2
# Each run of characters costs a phrase search, which takes long where every character is in every document.
_MOST_GRAMS, _MOST_GRAMS_IN_LARGE_INDEX, _LARGE_INDEX_TOKENS = 48, 12, 20_000_000

# Consecutive tokens, each with its alternatives.
Slots = tuple[tuple[str, ...], ...]


class Term(NamedTuple):
    """A word with its other forms or, in a script without spaces, a few characters in a row."""

    slots: Slots
    # In the whole index.
    occurrences: int
    weight: float
    # Where it stands among the typed tokens.
    places: tuple[int, ...]

    @property
    def is_gram(self) -> bool:
        return is_unspaced(self.slots[0][0])


def terms_of(snapshot: Snapshot, text: str) -> list[Term]:
    """Those that the index has, rarest first."""
    words: dict[tuple[str, ...], list[int]] = {}
    grams: dict[tuple[str, ...], list[int]] = {}
    for place, unit in units(text):
        (grams if is_unspaced(unit[0]) else words).setdefault(unit, []).append(place)
    found = [*_word_terms(snapshot, words), *_gram_terms(snapshot, grams)]
    return sorted((term for term in found if term.occurrences), key=lambda term: term.occurrences)


def units(text: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each word as one token, and each stretch without spaces as overlapping runs, with its first token's number.

    With no dictionary to find the words of Thai or Chinese, runs about as long as a short word stand for them.
    """
    place = 0
    for typed in text.split():
        for unspaced, group in groupby(tokens(typed), is_unspaced):
            run = tuple(group)
            size = min(len(run), _gram_size(run[0])) if unspaced else 1
            yield from ((place + at, run[at : at + size]) for at in range(len(run) - size + 1))
            place += len(run)


def _gram_size(token: str) -> int:
    """A token is a letter with its marks in Thai and its neighbours, and a whole syllable further east."""
    return 2 if token >= "\u2e80" else 3


def _word_terms(snapshot: Snapshot, words: dict[tuple[str, ...], list[int]]) -> Iterator[Term]:
    vocabulary = IndexVocabulary(snapshot)
    places: dict[tuple[str, ...], list[int]] = {}
    # A token belongs to one term, though stems in two languages may put it with two of the typed words.
    owners: dict[str, tuple[str, ...]] = {}
    for (token,), typed_at in words.items():
        if token not in owners:
            forms = (token, *(form for form in other_forms(token, vocabulary) if form not in owners))
            owners.update(dict.fromkeys(forms, forms))
        places.setdefault(owners[token], []).extend(typed_at)
    for forms, typed_at in places.items():
        count = sum(frequencies.of_token(snapshot, form) for form in forms)
        weight = rarity(snapshot, count) * _repeated(typed_at)
        yield Term((forms,), count, weight * _ASKING_WEIGHT if forms[0] in _ASKING else weight, tuple(typed_at))


def _gram_terms(snapshot: Snapshot, grams: dict[tuple[str, ...], list[int]]) -> Iterator[Term]:
    most = _MOST_GRAMS if index_tokens(snapshot) < _LARGE_INDEX_TOKENS else _MOST_GRAMS_IN_LARGE_INDEX
    stride = max(1, math.ceil(len(grams) / most))
    for gram, typed_at in list(grams.items())[::stride]:
        snapshot.check_time()
        count = frequencies.of_phrase(snapshot, gram)
        # Runs overlap, so that one word is several terms.
        weight = rarity(snapshot, count) * _repeated(typed_at) * min(1, stride / _gram_size(gram[0]))
        yield Term(tuple((token,) for token in gram), count, weight, tuple(typed_at))


def _repeated(places: Sequence[int]) -> float:
    return len(places) * (1 + _REPEAT_SATURATION) / (len(places) + _REPEAT_SATURATION)


def index_tokens(snapshot: Snapshot) -> float:
    totals = census.totals(snapshot)
    return totals.searched * totals.average_tokens


def rarity(snapshot: Snapshot, count: int) -> float:
    """BM25's weight among passages. The index knows no passages, so their number is estimated from the count."""
    passages = max(1, census.totals(snapshot).searched, index_tokens(snapshot) / PASSAGE_TOKENS)
    with_term = passages * -math.expm1(-count / _BURSTINESS / passages)
    return max(_LEAST_WEIGHT, math.log((passages + 1) / (with_term + 0.5)))
