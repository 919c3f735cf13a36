"""Which documents a plan matches, and how often each of its leaves matches in them.

FTS5 does as much as it can in one MATCH. What it cannot judge is settled by set operations on
documents, each operand looking only at those that the others left.
"""

from collections.abc import Set

from searchmcp.query.plan import AllOf, AnyOf, Dated, Gapped, Leaf, Nearby, Plan, Without, Words
from searchmcp.search.matching.candidates import candidates
from searchmcp.search.matching.hits import HitFinder, narrowed, phrases_of
from searchmcp.store import inventory, match
from searchmcp.store.postings import Postings
from searchmcp.store.snapshot import Snapshot


class Evaluation:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._postings = Postings(snapshot)
        self.finder = HitFinder(snapshot, self._postings)
        # After `tally`: for each leaf, its occurrences in the documents that it helped to match.
        self.counts: dict[Leaf, dict[int, int]] = {}
        self._frequencies: dict[Leaf, int] = {}

    def tally(self, plan: Plan, within: Set[int] | None) -> Set[int]:
        """The matching documents, with `counts` filled in."""
        if isinstance(plan, Words | Gapped | Nearby):
            found = self._occurrences(plan, within)
            self.counts[plan] = self.counts[plan] | found if plan in self.counts else found
            return found.keys()
        if isinstance(plan, AnyOf):
            return set().union(*(self.tally(operand, within) for operand in plan.operands))
        documents = self.select(plan, within)
        for operand in plan.operands if isinstance(plan, AllOf) else ():
            if not isinstance(operand, Without | Dated):
                self.tally(operand, documents)
        return documents

    def select(self, plan: Plan, within: Set[int] | None) -> Set[int]:
        """The matching documents alone."""
        if within is not None and not within:
            return within
        rough = candidates(plan)
        if rough and (rough.exact or isinstance(plan, AllOf)):
            within = narrowed(self._postings.documents(rough.expression), within)
            if rough.exact:
                return within
        match plan:
            case AllOf(operands):
                return self._all(operands, within, narrowed_by_match=rough is not None)
            case AnyOf(operands):
                return set().union(*(self.select(operand, within) for operand in operands))
            case Without(operand):
                # What was not read may well hold the word.
                return narrowed(inventory.searched(self.snapshot), within) - self.select(operand, within)
            case Dated(field, start, end):
                return narrowed(inventory.dated(self.snapshot, field, start, end), within)
        return self._occurrences(plan, within).keys()

    def count(self, plan: Plan, within: Set[int] | None) -> int:
        rough = candidates(plan) if within is None else None
        return self._postings.count(rough.expression) if rough and rough.exact else len(self.select(plan, within))

    def frequency(self, leaf: Leaf) -> int:
        """About how many documents of the whole index have the leaf."""
        if leaf in self._frequencies:
            return self._frequencies[leaf]
        rough = candidates(leaf)
        if rough is None:
            return len(self.counts[leaf])
        key = ("frequency", match.render(rough.expression))
        return self.snapshot.fact(key, lambda: self._postings.count(rough.expression))

    def _all(self, operands: tuple[Plan, ...], within: Set[int] | None, *, narrowed_by_match: bool) -> Set[int]:
        for operand in sorted(operands, key=lambda operand: isinstance(operand, Without)):
            is_negated = isinstance(operand, Without)
            rough = candidates(operand.operand if isinstance(operand, Without) else operand)
            if narrowed_by_match and rough and rough.exact:
                continue
            if is_negated and within is not None:
                assert isinstance(operand, Without)
                within = within - self.select(operand.operand, within)
            else:
                within = self.select(operand, within)
        assert within is not None
        return within

    def _occurrences(self, leaf: Leaf, within: Set[int] | None) -> dict[int, int]:
        if isinstance(leaf, Words) and not any(run.checks for run in leaf.runs):
            phrases = [phrase for run in leaf.runs for phrase in phrases_of(leaf, run)[1]]
            found = self._postings.occurrences(phrases, within)
        else:
            found = {document: len(hits) for document, hits in self.finder.hits(leaf, within).items()}
        if within is None:
            self._frequencies[leaf] = len(found)
        return found
