"""Chooses a document's best quotes.

Positions alone give each match a rough score. Only the most promising are read as sentences and
scored again, so a quote costs the same in a long document as in a short one.
"""

import heapq
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import count

from searchmcp.model import STORED_VALUE
from searchmcp.results import Fragment
from searchmcp.search.matcher import Matches
from searchmcp.search.matching.field_text import FieldText
from searchmcp.search.matching.positions import Hit
from searchmcp.search.snippets import quotes, stretches
from searchmcp.search.snippets.scorer import MARGIN_FACTOR, SnippetScorer, Weighted
from searchmcp.search.snippets.stretches import Stretch, Style
from searchmcp.store import texts
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.tokens import FIELD_BITS, TOKEN_MASK

# Sentences that are read before the best so far is given out.
_TRIES = 3
_STORED_VALUE = f", {STORED_VALUE}"
_MOST_HITS = 2000
# A heading with the words says that its section is about them. A sentence may only mention them.
_HEADING_FACTOR = 1.3
# The two sides of a NEAR may lie in neighbouring clauses, and then say nothing of each other.
_STRADDLING_FACTOR = 0.3


def leaves_of(matches: Matches, documents: Sequence[int]) -> dict[int, list[Weighted]]:
    """Each of the documents, with the hits of the leaves that helped to match it."""
    evaluation, weights = matches.evaluation, matches.weights
    found: dict[int, list[Weighted]] = {document: [] for document in documents}
    for leaf, weight in weights.items():
        counts = evaluation.counts[leaf]
        credited = {document for document in documents if document in counts}
        for document, hits in evaluation.finder.hits(leaf, credited, _MOST_HITS).items():
            found[document].append(Weighted(leaf, weight, hits, counts[document]))
    return found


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
            while seed and tries < _TRIES and (not sentences or self._may_beat(seed, sentences[0])):
                if not _is_in(seed[1][0], self._read):
                    stretch = self._stretch(seed[1])
                    heapq.heappush(sentences, (-self._score(stretch), next(order), stretch))
                    tries += 1
                seed = next(seeds, None)
            if sentences and (fragment := self._quote(heapq.heappop(sentences)[2])):
                yield fragment
        yield from self._leftovers()

    def _may_beat(self, seed: tuple[float, Hit], leader: tuple[float, int, Stretch]) -> bool:
        """Whether a match's sentence is worth reading, given the best one read so far."""
        (guess, hit), (negated_score, _, best) = seed, leader
        if hit[1] > hit[0]:
            # A phrase is often a heading somewhere.
            return guess * _HEADING_FACTOR > -negated_score
        # With one word to go by, another sentence could at most repeat it more often.
        return (len(self._hits) > 1 or best.is_in_margin) and guess > -negated_score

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
        stretch = stretches.stretch_around(self._texts[field], field, match, self._style)
        self._read.append(_positions(stretch))
        return stretch

    def _score(self, stretch: Stretch) -> float:
        score = self._scorer.of_sentence(*_positions(stretch))
        if stretch.is_in_margin:
            return score * MARGIN_FACTOR
        if stretch.straddles:
            return score * _STRADDLING_FACTOR
        return score * _HEADING_FACTOR if stretch.is_headed else score

    def _quote(self, whole: Stretch) -> Fragment | None:
        base = whole.field << FIELD_BITS
        at = base + whole.match[0]
        if _is_in(at, self._taken):
            return None
        hits = sorted(hit for leaf_hits in self._hits for hit in _between(leaf_hits, *_positions(whole)))
        free_from = max((last + 1 for _, last in self._taken if last < at), default=base)
        free_to = min((first - 1 for first, _ in self._taken if first > at), default=base + TOKEN_MASK)
        shown = stretches.clipped(whole, free_from - base, free_to - base)
        shown = stretches.shortened(shown, self._style, [hit[0] - base for hit in hits])
        self._taken.append(_positions(shown))
        matches = [(start - base, end - base) for start, end, _ in _between(hits, *_positions(shown))]
        return self._with_shown_row(quotes.fragment(whole, shown, matches, self._style), shown)

    def _with_shown_row(self, quote: Fragment, shown: Stretch) -> Fragment:
        """A cell's stored value, 0.2 where the sheet shows 20%, is kept apart from the row that says whose it is."""
        segment = shown.excerpt.segment_at(shown.match[0])
        if segment.line is None or not (segment.aside and segment.place.endswith(_STORED_VALUE)):
            return quote
        number = segment.line + segment.text.count("\n", 0, max(0, quote.offset - segment.offset))
        rows = texts.holding_row(self._snapshot, self._document, segment.place.removesuffix(_STORED_VALUE), number)
        row = quotes.numbered_row(rows, number) if rows else ""
        if not row or self._style.share_of(row) < 1:
            return quote
        lead = f"{row} (stored: "
        marks = tuple((start + len(lead), end + len(lead)) for start, end in quote.marks)
        return quote._replace(text=f"{lead}{quote.text})", marks=marks)


def _between(hits: list[Hit], first: int, last: int) -> list[Hit]:
    """The hits that start from position `first` to `last`."""
    return hits[bisect_left(hits, (first,)) : bisect_left(hits, (last + 1,))]


def _positions(stretch: Stretch) -> tuple[int, int]:
    base = stretch.field << FIELD_BITS
    return base + stretch.first, base + stretch.last


def _is_in(position: int, ranges: Sequence[tuple[int, int]]) -> bool:
    return any(first <= position <= last for first, last in ranges)
