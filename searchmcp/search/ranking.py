"""Orders matching documents by BM25.

FTS5's own `bm25()` gives no weight to a word that over half the documents have, and in a folder of
contracts that is "termination". Here the weight only shrinks.
"""

import heapq
import math
from collections.abc import Mapping, Set
from itertools import groupby

from searchmcp.query.plan import Leaf
from searchmcp.search.matching.evaluate import Evaluation
from searchmcp.store import inventory
from searchmcp.store.snapshot import Snapshot

_SATURATION, _LENGTH_EFFECT = 1.2, 0.75


def leaf_weights(evaluation: Evaluation) -> dict[Leaf, float]:
    leaves = [leaf for leaf, counts in evaluation.counts.items() if counts]
    if len(leaves) == 1:
        return {leaves[0]: 1.0}
    documents = inventory.totals(evaluation.snapshot).rows
    return {leaf: math.log((documents + 1) / (evaluation.frequency(leaf) + 0.5)) for leaf in leaves}


def scores(evaluation: Evaluation, documents: Set[int], weights: Mapping[Leaf, float]) -> dict[int, float]:
    snapshot = evaluation.snapshot
    length = inventory.lengths(snapshot, documents) if weights else {}
    base = _SATURATION * (1 - _LENGTH_EFFECT)
    per_token = _SATURATION * _LENGTH_EFFECT / inventory.totals(snapshot).average_tokens
    total: dict[int, float] = {}
    for leaf, weight in weights.items():
        counts, earlier = evaluation.counts[leaf].items(), total.get
        if total:
            total.update({d: earlier(d, 0.0) + weight * n / (n + base + per_token * length[d]) for d, n in counts})
        else:
            total = {d: weight * n / (n + base + per_token * length[d]) for d, n in counts}
    # Those that only NOT or a date chose.
    return total if len(total) == len(documents) else dict.fromkeys(documents, 0.0) | total


def put_first(scored: dict[int, float], documents: Set[int]) -> None:
    if 0 < len(documents) < len(scored):
        lead = max(scored.values())
        scored.update({document: scored[document] + lead for document in documents})


def best(snapshot: Snapshot, scored: Mapping[int, float], limit: int) -> list[int]:
    """Equal scores go by path, so that pages never overlap and an updated index answers as a fresh one."""
    if not scored or not limit:
        return []
    lowest = heapq.nlargest(limit, scored.values())[-1]
    leading = sorted((d for d, score in scored.items() if score >= lowest), key=scored.__getitem__, reverse=True)
    ranked: list[int] = []
    for _, group in groupby(leading, scored.__getitem__):
        tied = list(group)
        ranked += tied if len(tied) == 1 else inventory.first_in_order(snapshot, tied, "path", limit - len(ranked))
    return ranked
