"""The first documents in some order."""

from collections.abc import Mapping
from typing import NamedTuple

from searchmcp.search import ranking
from searchmcp.search.matcher import Matches
from searchmcp.store import inventory

_LEAST_RELEVANCE = 0.001


class TopDocuments(NamedTuple):
    limit: int
    # "relevance", "path" or "modified".
    sort: str

    @property
    def needs_scores(self) -> bool:
        # Each document is given with its relevance, in whichever order.
        return self.limit > 0

    def collect(self, matches: Matches, scores: Mapping[int, float]) -> dict[int, float]:
        """In order, each with its score as a share of the best."""
        if not scores:
            return {}
        if self.sort == "relevance":
            documents = ranking.best(matches.snapshot, scores, self.limit)
            top = scores[documents[0]]
        else:
            documents = inventory.first_in_order(matches.snapshot, scores.keys(), self.sort, self.limit)
            top = max(scores.values())
        return {d: max(_LEAST_RELEVANCE, round(scores[d] / top, 3)) if top else 1.0 for d in documents}
