"""Chooses a document's best quotes: rare words, more of the query's words, close together.

Positions alone give each match a rough score. Only the most promising are read as sentences and
scored again, so a quote costs the same in a long document as in a short one.
"""

import heapq
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from operator import itemgetter

from searchmcp.results import Fragment
from searchmcp.search import quotes
from searchmcp.search.hits import FIELD_BITS, TOKEN_MASK, Hit
from searchmcp.search.passages import FieldText
from searchmcp.search.quotes import Stretch, Style, between
from searchmcp.store.snapshot import Snapshot

# Tokens on either side of a match that are likely to be in its sentence.
_WINDOW = 25
# Matches that are given a rough score, those of the document's rarest words first.
_SEEDS = 40
# Sentences that are read before the best so far is given out.
_TRIES = 3
# What a word is worth on its first, second and third showing in a sentence.
_GAIN = (0.0, 1.0, 1.3, 1.45)
_MARGIN_FACTOR = 0.4
_CLOSENESS = 0.25

# A leaf's weight, and its hits in the document.
Weighted = tuple[float, list[Hit]]


class Quoter:
    def __init__(self, snapshot: Snapshot, document: int, leaves: Sequence[Weighted], style: Style) -> None:
        self._snapshot = snapshot
        self._document = document
        self._leaves = sorted(leaves, key=lambda leaf: len(leaf[1]))
        self._style = style
        self._texts: dict[int, FieldText] = {}
        # The positions that quotes have taken, and that sentences already read span.
        self._taken: list[tuple[int, int]] = []
        self._read: list[tuple[int, int]] = []

    def fragments(self) -> Iterator[Fragment]:
        """Best first, never overlapping, until every match has been quoted."""
        seeds, order = self._seeds(), count()
        seed = next(seeds, None)
        sentences: list[tuple[float, int, Stretch]] = []
        while seed or sentences:
            tries = 0
            while seed and tries < _TRIES and (not sentences or seed[0] > -sentences[0][0]):
                if not _is_in(seed[1][0], self._read):
                    stretch = self._stretch(seed[1])
                    heapq.heappush(sentences, (-self._score(stretch), next(order), stretch))
                    tries += 1
                seed = next(seeds, None)
            if sentences and (fragment := self._quote(heapq.heappop(sentences)[2])):
                yield fragment
        yield from self._leftovers()

    def _seeds(self) -> Iterator[tuple[float, Hit]]:
        hits: list[Hit] = []
        for _, leaf_hits in self._leaves:
            hits += leaf_hits[: _SEEDS - len(hits)]
        starts = [hit[0] for hit in hits]
        totals = [0.0] * len(hits)
        for weight, leaf_hits in self._leaves:
            gains = [weight * gain for gain in _GAIN]
            totals = [
                total + gains[min(3, bisect_left(leaf_hits, (at + _WINDOW,)) - bisect_left(leaf_hits, (at - _WINDOW,)))]
                for total, at in zip(totals, starts, strict=True)
            ]
        scored = [
            (total * _MARGIN_FACTOR if hit[0] > TOKEN_MASK else total, hit)
            for total, hit in zip(totals, hits, strict=True)
        ]
        return iter(sorted(scored, key=itemgetter(0), reverse=True))

    def _leftovers(self) -> Iterator[Fragment]:
        for _, hits in self._leaves:
            for hit in hits:
                if not _is_in(hit[0], self._taken) and (fragment := self._quote(self._stretch(hit))):
                    yield fragment

    def _stretch(self, hit: Hit) -> Stretch:
        self._snapshot.check_time()
        field = hit[0] >> FIELD_BITS
        if field not in self._texts:
            self._texts[field] = FieldText(self._snapshot, self._document, field)
        match = (hit[0] & TOKEN_MASK, hit[1] & TOKEN_MASK)
        stretch = quotes.stretch_around(self._texts[field], field, match, self._style.context)
        self._read.append(_positions(stretch))
        return stretch

    def _score(self, stretch: Stretch) -> float:
        first, last = _positions(stretch)
        inside = [(weight, found) for weight, hits in self._leaves if (found := between(hits, first, last))]
        score = sum(weight * _GAIN[min(3, len(found))] for weight, found in inside)
        if len(inside) > 1:
            starts = sorted((hit[0], number) for number, (_, found) in enumerate(inside) for hit in found)
            nearest = min(b[0] - a[0] for a, b in pairwise(starts) if a[1] != b[1])
            score *= 1 + _CLOSENESS / max(1, nearest)
        return score * _MARGIN_FACTOR if stretch.is_in_margin() else score

    def _quote(self, whole: Stretch) -> Fragment | None:
        base = whole.field << FIELD_BITS
        at = base + whole.match[0]
        if _is_in(at, self._taken):
            return None
        hits = sorted(hit for _, leaf_hits in self._leaves for hit in between(leaf_hits, *_positions(whole)))
        free_from = max((last + 1 for _, last in self._taken if last < at), default=base)
        free_to = min((first - 1 for first, _ in self._taken if first > at), default=base + TOKEN_MASK)
        shown = quotes.clipped(whole, free_from - base, free_to - base)
        shown = quotes.shortened(shown, self._style, [hit[0] - base for hit in hits])
        self._taken.append(_positions(shown))
        return quotes.fragment(whole, shown, between(hits, *_positions(shown)), self._style)


def _positions(stretch: Stretch) -> tuple[int, int]:
    base = stretch.field << FIELD_BITS
    return base + stretch.first, base + stretch.last


def _is_in(position: int, ranges: Sequence[tuple[int, int]]) -> bool:
    return any(first <= position <= last for first, last in ranges)
