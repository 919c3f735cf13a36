"""What a passage is worth: BM25, with more for the words in its heading and for words that stand as typed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from searchmcp.search.passages.cutting import Cut
from searchmcp.search.passages.terms import PASSAGE_TOKENS, Term, rarity
from searchmcp.search.snippets.scorer import MARGIN_FACTOR
from searchmcp.store import frequencies
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.fold import is_unspaced
from searchmcp.text.tokens import Span, tokens

_SATURATION, _LENGTH_EFFECT = 0.8, 0.15
_HEADING_WORTH = 0.6
# A passage says what it is about at its start, and many headings run into their first sentence.
_OPENING_TOKENS, _OPENING_WORTH = 30, 0.2
_PAIR_WORTH = 0.25
# The best passages lend this many of their own words, which together weigh this share of the typed ones.
_LENT_WORDS, _LENT_WORTH = 25, 0.9
_LEAST_LENDERS = 3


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
        score += sum(self._pairs[pair] for pair in self._pairs.keys() & pairwise(numbers))
        score += _HEADING_WORTH * self._in_heading(cut.heading)
        score += _OPENING_WORTH * sum(terms[n].weight for n in set(numbers[:_OPENING_TOKENS]) if n is not None)
        return Read(cut, found, score * MARGIN_FACTOR if cut.whole.is_in_margin else score)

    def _in_heading(self, heading: str) -> float:
        found = tokens(heading)
        numbers = {self._numbers[token] for token in found if token in self._numbers}
        numbers.update(number for number, gram in self._grams.items() if gram in _spaced(found))
        return sum(self._terms[number].weight for number in numbers)

    def lent_words(self, snapshot: Snapshot, best: Sequence[Read]) -> dict[str, float]:
        """Words that the best passages share: the documents' own wording for what was asked."""
        distinct = {frozenset(read.tokens) for read in best}
        lenders = Counter(token for words in distinct for token in words)
        weights = {
            token: count * rarity(snapshot, frequencies.of_token(snapshot, token))
            for token, count in lenders.items()
            if count >= _LEAST_LENDERS and token not in self._numbers and token.isalpha() and not is_unspaced(token)
        }
        chosen = sorted(weights, key=lambda token: (-weights[token], token))[:_LENT_WORDS]
        if not chosen:
            return {}
        scale = _LENT_WORTH * best[0].score / sum(weights[token] for token in chosen) * len(chosen) / _LENT_WORDS
        return {token: weights[token] * scale for token in chosen}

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


def with_lent_words(read: Read, lent: Mapping[str, float]) -> float:
    extra = sum(lent[token] for token in sorted(lent.keys() & read.tokens))
    return read.score + (extra * MARGIN_FACTOR if read.cut.whole.is_in_margin else extra)


def _spaced(found: Sequence[str]) -> str:
    return f" {' '.join(found)} "
