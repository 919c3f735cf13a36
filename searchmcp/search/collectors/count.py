"""How many documents match, and how often."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from searchmcp.search.matcher import Matches
from searchmcp.search.ranking import Scores
from searchmcp.store.counts import total


class Totals(NamedTuple):
    documents: int
    occurrences: int


class Count:
    needs_scores = False

    def collect(self, matches: Matches, scores: Scores | None) -> Totals:
        occurrences = sum(map(total, matches.evaluation.counts.values()))
        return Totals(len(matches.documents), occurrences)


class Occurrences:
    """Each matching document's occurrences. One that only NOT or a date chose has 0."""

    needs_scores = False

    def collect(self, matches: Matches, scores: Scores | None) -> Mapping[int, int]:
        by_leaf = list(matches.evaluation.counts.values())
        if len(by_leaf) == 1 and len(by_leaf[0]) == len(matches.documents):
            return by_leaf[0]
        summed = Counter(dict.fromkeys(matches.documents, 0))
        for counts in by_leaf:
            summed.update(counts)
        return summed
