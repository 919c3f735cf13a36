"""Matches a query once. What is made of the matches is up to collectors, and every tool comes through here."""

from collections.abc import Set
from functools import cached_property
from typing import Protocol, TypeVar

from searchmcp.model import Filter
from searchmcp.query.binder import Binder
from searchmcp.query.plan import Leaf, Options, needs_analysis
from searchmcp.query.tree import Node, as_phrase
from searchmcp.search import closest, ranking
from searchmcp.search.hints import Hints, about_phrase
from searchmcp.search.matching.evaluate import Evaluation
from searchmcp.search.matching.positions import narrowed
from searchmcp.store import census, selection
from searchmcp.store.postings import IndexVocabulary
from searchmcp.store.snapshot import Snapshot

T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")

_EMPTY_FILTER = "No indexed document fits that path and fileType: see list_documents."


class Collector(Protocol[T_co]):
    @property
    def needs_scores(self) -> bool:
        """Scoring costs as much as matching, so it is done only for a collector that says so."""

    def collect(self, matches: "Matches", scores: ranking.Scores | None) -> T_co: ...


class Matcher:
    """One snapshot, filter and set of options, for any number of queries."""

    def __init__(self, snapshot: Snapshot, wanted: Filter, options: Options) -> None:
        self.snapshot = snapshot
        self.options = options
        # The documents that pass the filter, or None for all.
        self.within, coverage = selection.select(snapshot, wanted)
        self.coverage = dict(coverage)
        self.binder = Binder(IndexVocabulary(snapshot), options)

    def match(self, node: Node) -> "Matches":
        plan = self.binder.bind(node)
        if needs_analysis(plan) and (pending := narrowed(census.unanalysed(self.snapshot), self.within)):
            self.coverage["valuesPending"] = len(pending)
        evaluation = Evaluation(self.snapshot)
        return Matches(self, node, evaluation, evaluation.tally(plan, self.within))

    def advice(self) -> str:
        return _EMPTY_FILTER if self.within is not None and not self.within else ""


class Matches:
    """The documents that one query matches."""

    def __init__(self, matcher: Matcher, node: Node, evaluation: Evaluation, documents: Set[int]) -> None:
        self.snapshot = matcher.snapshot
        self.evaluation = evaluation
        self.documents = documents
        self._matcher = matcher
        self._node = node

    def collect(self, collector: Collector[T]) -> T:
        return collector.collect(self, self._scores if collector.needs_scores else None)

    def hint(self) -> str:
        hints = Hints(self.evaluation, self._node, self._matcher.options, self._matcher.within)
        if not self.documents:
            return closest.instead_of(self.snapshot, self._node, self._matcher.within, hints.after_no_match)
        phrase = as_phrase(self._node)
        as_typed = about_phrase(phrase, len(self._with_phrase)) if phrase else ""
        return " ".join(filter(None, (as_typed, hints.after_match(self.documents), closest.after_match(self._node))))

    @cached_property
    def weights(self) -> dict[Leaf, float]:
        """How rare each leaf is that matched."""
        return ranking.leaf_weights(self.evaluation)

    @cached_property
    def _scores(self) -> ranking.Scores:
        return ranking.Scores(self.evaluation, self.documents, self.weights, favoured=self._with_phrase)

    @cached_property
    def _with_phrase(self) -> Set[int]:
        """Where the query is bare words, the documents that have them as a phrase."""
        phrase = as_phrase(self._node)
        return self.evaluation.select(self._matcher.binder.bind(phrase), self.documents) if phrase else frozenset()
