"""What a place in a document is worth as a quote: more of the query's words, rarer ones, close together."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple

from searchmcp.query.plan import Leaf, Words
from searchmcp.search.matching.positions import Hit
from searchmcp.text.tokens import TOKEN_MASK

MARGIN_FACTOR = 0.4
# Tokens on either side of a match that are likely to be in its sentence.
_WINDOW = 25
# Matches that are given a rough score, those of the document's rarest words first.
_SEEDS = 40
# A word this close before a sentence is most often in its heading.
_HEADING_TOKENS = 6
# The weight of a word that every document has. In a folder of contracts, that is most words of a query.
_LEAST_WEIGHT = 1.0
# "Assigned" says less of a clause on assignment than "assign" does, if that is what was typed.
_OTHER_FORM = 0.35
_SATURATION = 2.0
_CLOSENESS = 0.25


class Weighted(NamedTuple):
    leaf: Leaf
    # How rare it is among the documents.
    weight: float
    # Of a range in a long table, only the first hits are given, so they may be fewer than the occurrences.
    hits: list[Hit]
    occurrences: int


class _Track(NamedTuple):
    """One leaf's matches in the document."""

    weight: float
    hits: list[Hit]
    starts: list[int]
    # What the matches before each one add up to.
    sums: Sequence[float]


class SnippetScorer:
    def __init__(self, leaves: Sequence[Weighted]) -> None:
        self._tracks = sorted(map(_track, leaves), key=lambda track: len(track.starts))

    def promising(self) -> Iterator[tuple[float, Hit]]:
        """Matches with a guess at their sentence's worth, best first."""
        hits: list[Hit] = []
        for track in self._tracks:
            hits += track.hits[: _SEEDS - len(hits)]
        totals = [0.0] * len(hits)
        for weight, _, starts, sums in self._tracks:
            near = [
                sums[bisect_left(starts, at + _WINDOW)] - sums[bisect_left(starts, at - _WINDOW)] for at, _, _ in hits
            ]
            totals = [total + weight * n / (n + _SATURATION) for total, n in zip(totals, near, strict=True)]
        scored = [
            (total * MARGIN_FACTOR if hit[0] > TOKEN_MASK else total, hit)
            for total, hit in zip(totals, hits, strict=True)
        ]
        return iter(sorted(scored, key=itemgetter(0), reverse=True))

    def of_sentence(self, first: int, last: int) -> float:
        score, inside = 0.0, []
        for weight, _, starts, sums in self._tracks:
            low, high = bisect_left(starts, first), bisect_left(starts, last + 1)
            strength = sums[high] - sums[low] + (low > 0 and starts[low - 1] >= first - _HEADING_TOKENS)
            score += weight * strength / (strength + _SATURATION)
            if high > low:
                inside.append(starts[low:high])
        return score * (1 + _CLOSENESS / _nearest(inside)) if len(inside) > 1 else score


def _track(weighted: Weighted) -> _Track:
    leaf, weight, hits, _ = weighted
    sums: Sequence[float] = range(len(hits) + 1)
    if isinstance(leaf, Words) and leaf.typed and leaf.runs[0].slots != ((leaf.typed,),):
        sums = list(accumulate((1 if hit[2][0] == leaf.typed else _OTHER_FORM for hit in hits), initial=0))
    return _Track(_LEAST_WEIGHT + weight, hits, list(map(itemgetter(0), hits)), sums)


def _nearest(groups: Sequence[list[int]]) -> int:
    """The least distance between positions of two groups."""
    merged = sorted((position, number) for number, group in enumerate(groups) for position in group)
    return max(1, min(b[0] - a[0] for a, b in pairwise(merged) if a[1] != b[1]))
