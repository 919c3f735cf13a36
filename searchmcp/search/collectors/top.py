"""The first documents in some order."""

from typing import NamedTuple

from searchmcp.search.matcher import Matches
from searchmcp.search.ranking import Scores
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

    def collect(self, matches: Matches, scores: Scores | None) -> dict[int, float]:
        """In order, each with its score as a share of the best."""
        if scores is None or not matches.documents:
            return {}
        if self.sort == "relevance":
            found = scores.leading(self.limit)
            top = max(found.values())
        else:
            found = scores.of(inventory.first_in_order(matches.snapshot, matches.documents, self.sort, self.limit))
            top = max(scores.leading(1).values())
        return {d: max(_LEAST_RELEVANCE, round(score / top, 3)) if top else 1.0 for d, score in found.items()}
