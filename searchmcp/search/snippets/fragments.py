"""Chooses a document's best quotes.

Positions alone give each match a rough score. Only the most promising are read as sentences and
scored again, so a quote costs the same in a long document as in a short one.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import count

from searchmcp.results import Fragment
from searchmcp.search.matching.field_text import FieldText
from searchmcp.search.matching.hits import FIELD_BITS, TOKEN_MASK, Hit
from searchmcp.search.snippets import quotes
from searchmcp.search.snippets.quotes import Stretch, Style, between
from searchmcp.search.snippets.scorer import MARGIN_FACTOR, SnippetScorer, Weighted
from searchmcp.store.snapshot import Snapshot

# Sentences that are read before the best so far is given out.
_TRIES = 3


class Quoter:
    def __init__(self, snapshot: Snapshot, document: int, leaves: Sequence[Weighted], style: Style) -> None:
        self._snapshot = snapshot
        self._document = document
        self._hits = [leaf.hits for leaf in leaves]
        self._scorer = SnippetScorer(leaves)
        self._style = style
        self._texts: dict[int, FieldText] = {}
        # The positions that quotes have taken, and that sentences already read span.
        self._taken: list[tuple[int, int]] = []
        self._read: list[tuple[int, int]] = []

    def fragments(self) -> Iterator[Fragment]:
        """Best first, never overlapping, until every match has been quoted."""
        seeds, order = self._scorer.promising(), count()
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

    def _leftovers(self) -> Iterator[Fragment]:
        for hits in self._hits:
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
        score = self._scorer.of_sentence(*_positions(stretch))
        return score * MARGIN_FACTOR if stretch.is_in_margin else score

    def _quote(self, whole: Stretch) -> Fragment | None:
        base = whole.field << FIELD_BITS
        at = base + whole.match[0]
        if _is_in(at, self._taken):
            return None
        hits = sorted(hit for leaf_hits in self._hits for hit in between(leaf_hits, *_positions(whole)))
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
