"""What a passage is worth: BM25, with more for the words in its heading and for words that stand as typed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from math import fsum
from typing import NamedTuple, TypeVar

from searchmcp.search.passages.cutting import Cut
from searchmcp.search.passages.terms import PASSAGE_TOKENS, Term, rarity
from searchmcp.search.snippets.scorer import MARGIN_FACTOR
from searchmcp.store import frequencies
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.fold import is_unspaced
from searchmcp.text.tokens import Span, tokens

_SATURATION, _LENGTH_EFFECT = 0.7, 0.15
_HEADING_WORTH = 0.35
# A passage says what it is about at its start, and many headings run into their first sentence.
_OPENING_TOKENS, _OPENING_WORTH = 30, 0.17
_PAIR_WORTH = 0.25
# So many of the best passages lend what at least three of them share. Its worth is a share of the best score.
_WORD_LENDERS, _PAIR_LENDERS, _LEAST_LENDERS = 10, 15, 3
_MOST_LENT, _LENT_WORDS_WORTH, _LENT_PAIRS_WORTH = 25, 0.6, 0.45
# The share of their words that two versions of one passage have in common.
_SAME_PASSAGE = 0.85

T = TypeVar("T", str, tuple[str, str])


class Lent(NamedTuple):
    words: dict[str, float]
    pairs: dict[tuple[str, str], float]


class Read(NamedTuple):
    """A passage with its tokens, and its score by the typed words alone."""

    cut: Cut
    tokens: list[str]
    score: float


class PassageScorer:
    def __init__(self, terms: Sequence[Term], typed: Sequence[str]) -> None:
        self._terms = terms
        self._numbers = {form: n for n, term in enumerate(terms) if not term.is_gram for form in term.slots[0]}
        self._grams = {n: _spaced([slot[0] for slot in term.slots]) for n, term in enumerate(terms) if term.is_gram}
        in_order = [self._numbers.get(token) for token in typed]
        self._pairs = {
            (a, b): _PAIR_WORTH * (terms[a].weight + terms[b].weight) / 2
            for a, b in pairwise(in_order)
            if a is not None and b is not None
        }

    def read(self, cut: Cut) -> Read:
        found = tokens(cut.text)
        numbers = list(map(self._numbers.get, found))
        counts = Counter(numbers)
        if self._grams:
            spaced = _spaced(found)
            counts.update({number: spaced.count(gram) for number, gram in self._grams.items()})
        # A token of Thai or Chinese is less than a word, and all passages have about as many words at most.
        length = min(len(found) / PASSAGE_TOKENS, 1.2)
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
        terms = self._terms
        score = sum(terms[n].weight * count / (count + damping) for n, count in counts.items() if n is not None)
        score += fsum(self._pairs[pair] for pair in self._pairs.keys() & pairwise(numbers))
        score += _HEADING_WORTH * self._in_heading(cut.heading)
        score += _OPENING_WORTH * sum(terms[n].weight for n in set(numbers[:_OPENING_TOKENS]) if n is not None)
        return Read(cut, found, score * MARGIN_FACTOR if cut.whole.is_in_margin else score)

    def _in_heading(self, heading: str) -> float:
        found = tokens(heading)
        numbers = {self._numbers[token] for token in found if token in self._numbers}
        numbers.update(number for number, gram in self._grams.items() if gram in _spaced(found))
        return sum(self._terms[number].weight for number in numbers)

    def lent_words(self, snapshot: Snapshot, best: Sequence[Read]) -> Lent:
        """Words, and pairs of words, that the best passages share: the documents' own wording for what was asked."""
        if not best:
            return Lent({}, {})
        distinct = list(islice(_unlike_each_other(best), _PAIR_LENDERS))

        def weight(token: str) -> float:
            is_word = token.isalpha() and not is_unspaced(token)
            return rarity(snapshot, frequencies.of_token(snapshot, token)) if is_word else 0.0

        words = {word: n * weight(word) for word, n in _shared(distinct[:_WORD_LENDERS]) if word not in self._numbers}
        pairs = {pair: n * max(map(weight, pair)) for pair, n in _shared(map(pairwise, distinct))}
        top = best[0].score
        return Lent(_heaviest(words, _LENT_WORDS_WORTH * top), _heaviest(pairs, _LENT_PAIRS_WORTH * top))

    def matches(self, read: Read) -> Iterator[Span]:
        """The tokens of the terms in a passage, without those that nearly every passage has."""
        least = max(term.weight for term in self._terms) / 5
        telling = [term for term in self._terms if term.weight >= least]
        words = {form for term in telling if not term.is_gram for form in term.slots[0]}
        grams = [[slot[0] for slot in term.slots] for term in telling if term.is_gram]
        for at, token in enumerate(read.tokens):
            position = read.cut.shown.first + at
            if token in words:
                yield position, position
            for gram in grams:
                if token == gram[0] and read.tokens[at : at + len(gram)] == gram:
                    yield position, position + len(gram) - 1


def with_lent_words(read: Read, lent: Lent) -> float:
    # `fsum` gives equal passages equal scores, in whatever order a set yields their words.
    extra = fsum(map(lent.words.__getitem__, lent.words.keys() & read.tokens))
    extra += fsum(map(lent.pairs.__getitem__, lent.pairs.keys() & pairwise(read.tokens)))
    return read.score + (extra * MARGIN_FACTOR if read.cut.whole.is_in_margin else extra)


def _unlike_each_other(reads: Iterable[Read]) -> Iterator[list[str]]:
    """Versions of one passage are one witness. Else they would lend each other all their words, and lead."""
    earlier: list[set[str]] = []
    for read in reads:
        words = set(read.tokens)
        if not any(len(words & other) > _SAME_PASSAGE * min(len(words), len(other)) for other in earlier):
            earlier.append(words)
            yield read.tokens


def _shared(passages: Iterable[Iterable[T]]) -> Iterator[tuple[T, int]]:
    lenders = Counter(chain.from_iterable(map(set, passages)))
    return ((item, count) for item, count in lenders.items() if count >= _LEAST_LENDERS)


def _heaviest(weights: Mapping[T, float], worth: float) -> dict[T, float]:
    """The heaviest few, scaled so that a full set of them adds up to `worth`."""
    chosen = sorted((-weight, item) for item, weight in weights.items() if weight)[:_MOST_LENT]
    total = sum(weight for weight, _ in chosen)
    return {item: worth * weight / total * len(chosen) / _MOST_LENT for weight, item in chosen}


def _spaced(found: Sequence[str]) -> str:
    return f" {' '.join(found)} "
