"""Orders matching documents by BM25.

FTS5's own `bm25()` gives no weight to a word that over half the documents have, and in a folder of
contracts that is "termination". Here the weight only shrinks.
"""

import heapq
import math
from collections.abc import Collection, Mapping, Set
from functools import cached_property
from itertools import compress, repeat
from operator import ge

from searchmcp.query.plan import Leaf
from searchmcp.search.matching.evaluate import Evaluation
from searchmcp.store import census, inventory, lengths
from searchmcp.store.counts import ArrayCounts
from searchmcp.store.snapshot import Snapshot

_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
# With more matches than this, it pays to rule most of them out before scoring.
_MANY = 2000
# Of so many matches, the best give a first idea of the score to beat.
_SAMPLE = 256


def leaf_weights(evaluation: Evaluation) -> dict[Leaf, float]:
    leaves = [leaf for leaf, counts in evaluation.counts.items() if counts]
    if len(leaves) == 1:
        return {leaves[0]: 1.0}
    documents = census.totals(evaluation.snapshot).rows
    return {leaf: math.log((documents + 1) / (evaluation.frequency(leaf) + 0.5)) for leaf in leaves}


class Scores:
    """The scores of a query's documents, worked out for no more of them than need be."""

    def __init__(
        self, evaluation: Evaluation, documents: Set[int], weights: Mapping[Leaf, float], favoured: Set[int]
    ) -> None:
        """The `favoured` documents come before all others."""
        self._snapshot = evaluation.snapshot
        self._documents = documents
        self._leaves = [(weight, evaluation.counts[leaf]) for leaf, weight in weights.items()]
        self._favoured = favoured if len(favoured) < len(documents) else frozenset()
        self._base = _SATURATION * (1 - _LENGTH_EFFECT)
        self._per_token = _SATURATION * _LENGTH_EFFECT / census.totals(self._snapshot).average_tokens

    def leading(self, limit: int) -> dict[int, float]:
        """The best `limit` in order."""
        scores = self._of_contenders(limit) if self._is_one_common_leaf else self._all
        return {document: scores[document] for document in best(self._snapshot, scores, limit)}

    def of(self, documents: Collection[int]) -> dict[int, float]:
        scores = self._score(documents) if self._is_one_common_leaf else self._all
        return {document: scores[document] for document in documents}

    @property
    def _is_one_common_leaf(self) -> bool:
        return len(self._leaves) == 1 and not self._favoured and len(self._leaves[0][1]) == len(self._documents) > _MANY

    @cached_property
    def _all(self) -> dict[int, float]:
        length, base, per_token = lengths.of(self._snapshot, self._documents), self._base, self._per_token
        total: dict[int, float] = {}
        for weight, counts in self._leaves:
            earlier = total.get
            total.update(
                {d: earlier(d, 0.0) + weight * n / (n + base + per_token * length[d]) for d, n in counts.items()}
            )
        if len(total) < len(self._documents):
            # Those that only NOT or a date chose.
            total = dict.fromkeys(self._documents, 0.0) | total
        lead = max(total.values(), default=0.0) if self._favoured else 0.0
        total.update({document: total[document] + lead for document in self._favoured})
        return total

    def _score(self, documents: Collection[int]) -> dict[int, float]:
        [(weight, counts)], length = self._leaves, lengths.of(self._snapshot, documents)
        return {d: weight * counts[d] / (counts[d] + self._base + self._per_token * length[d]) for d in documents}

    def _of_contenders(self, limit: int) -> dict[int, float]:
        """The scores of the best `limit` and all that tie with them, and perhaps of others."""
        [(weight, counts)] = self._leaves
        if not isinstance(counts, ArrayCounts):
            return self._score(self._contenders(limit))
        import numpy as np

        length = np.asarray(lengths.of_all(self._snapshot))[counts.documents]
        scores = weight * counts.counts / (counts.counts + self._base + self._per_token * length)
        place = max(0, len(scores) - max(1, limit))
        is_leading = scores >= scores[scores.argpartition(place)[place]]
        return dict(zip(counts.documents[is_leading].tolist(), scores[is_leading].tolist(), strict=True))

    def _contenders(self, limit: int) -> Collection[int]:
        """Leaves out the documents with too few occurrences to reach the best, however short they are."""
        [(weight, counts)] = self._leaves
        if limit > _SAMPLE:
            return counts.keys()
        # A spread of the counts is enough to find a high one that `limit` documents reach.
        high = heapq.nlargest(limit, list(counts.values())[:: len(counts) // _MANY])[-1]
        sample = _with_at_least(counts, high)[:_SAMPLE]
        to_beat = heapq.nlargest(limit, self._score(sample).values())[-1] / weight
        shortest, least_length = lengths.shortest(self._snapshot)
        needed = to_beat / (1 - to_beat) * (self._base + self._per_token * least_length)
        return {*_with_at_least(counts, math.floor(needed)), *filter(counts.__contains__, shortest)}


def _with_at_least(counts: Mapping[int, int], least: int) -> list[int]:
    return list(compress(counts, map(ge, counts.values(), repeat(least))))


def best(snapshot: Snapshot, scored: Mapping[int, float], limit: int) -> list[int]:
    """Equal scores go by path, so that pages never overlap and an updated index answers as a fresh one."""
    if not scored or not limit:
        return []
    lowest = heapq.nlargest(limit, scored.values())[-1]
    leading = sorted(compress(scored, map(ge, scored.values(), repeat(lowest))), key=scored.__getitem__, reverse=True)
    ahead = [document for document in leading if scored[document] > lowest]
    last = leading[len(ahead) :]
    if len({scored[document] for document in ahead}) < len(ahead):
        by_path = inventory.first_in_order(snapshot, ahead, "path", len(ahead))
        ahead = sorted(by_path, key=scored.__getitem__, reverse=True)
    return ahead + (last if len(last) == 1 else inventory.first_in_order(snapshot, last, "path", limit - len(ahead)))
