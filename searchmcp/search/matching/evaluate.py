"""Which documents a plan matches, and how often each of its leaves matches in them.

FTS5 does as much as it can in one MATCH. What it cannot judge is settled by set operations on
documents, each operand looking only at those that the others left.
"""

from collections.abc import Mapping, Set

from searchmcp.model import CONTENT
from searchmcp.query.plan import (
    AllOf,
    AnyOf,
    Dated,
    HasAttachment,
    Leaf,
    Plan,
    Values,
    WithAttachments,
    Without,
    Words,
    operands_of,
    value_leaves,
)
from searchmcp.search.matching.candidates import candidates
from searchmcp.search.matching.hits import HitFinder
from searchmcp.search.matching.positions import narrowed
from searchmcp.store import census, layout
from searchmcp.store.attachments import attachments
from searchmcp.store.counts import documents_of
from searchmcp.store.postings import Postings
from searchmcp.store.snapshot import Snapshot


class Evaluation:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._postings = Postings(snapshot)
        self._has_tables = bool(layout.with_tables(snapshot))
        self.finder = HitFinder(snapshot, self._postings)
        # After `tally`: for each leaf, its occurrences in the documents that it helped to match.
        self.counts: dict[Leaf, Mapping[int, int]] = {}
        self._frequencies: dict[Leaf, int] = {}

    def tally(self, plan: Plan, within: Set[int] | None) -> Set[int]:
        """The matching documents, with `counts` filled in."""
        if isinstance(plan, Leaf):
            found = self._occurrences(plan, within)
            self.counts[plan] = {**self.counts[plan], **found} if plan in self.counts else found
            return documents_of(found)
        if isinstance(plan, AnyOf):
            return set().union(*(self.tally(operand, within) for operand in plan.operands))
        documents = self.select(plan, within)
        for operand in plan.operands if isinstance(plan, AllOf) else ():
            if not isinstance(operand, Without | Dated | HasAttachment):
                self.tally(operand.operand if isinstance(operand, WithAttachments) else operand, documents)
        return documents

    def select(self, plan: Plan, within: Set[int] | None) -> Set[int]:
        """The matching documents alone."""
        if within is not None and not within:
            return within
        rough = candidates(plan, self._has_tables)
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
                read = narrowed(census.searched(self.snapshot), within)
                if _looks_in_content(operand):
                    read -= layout.unread_scans(self.snapshot)
                return self._lacking(operand, read, within)
            case Dated() | HasAttachment() | WithAttachments():
                return narrowed(self._by_facts(plan), within)
        return self._occurrences(plan, within).keys()

    def count(self, plan: Plan, within: Set[int] | None) -> int:
        rough = candidates(plan, self._has_tables) if within is None else None
        return self._postings.count(rough.expression) if rough and rough.exact else len(self.select(plan, within))

    def frequency(self, leaf: Leaf) -> int:
        """About how many documents of the whole index have the leaf."""
        if leaf in self._frequencies:
            return self._frequencies[leaf]
        rough = candidates(leaf)
        if rough is None:
            return len(self.counts[leaf])
        return self._postings.count(rough.expression)

    def _lacking(self, unwanted: Plan, documents: Set[int], within: Set[int] | None) -> Set[int]:
        found = documents - self.select(unwanted, within)
        # A range is not looked for in text that is yet to be analysed.
        has_range = any(leaf.in_text is None for leaf in value_leaves(unwanted))
        return found - census.unanalysed(self.snapshot) if has_range else found

    def _by_facts(self, plan: Dated | HasAttachment | WithAttachments) -> Set[int]:
        """The documents chosen by their dates or by the mails that they belong to."""
        if isinstance(plan, HasAttachment):
            return attachments(self.snapshot).mails_with_any
        if isinstance(plan, WithAttachments):
            return self._with_attachments(self.select(plan.operand, None))
        if plan.field != "date":
            return census.dated(self.snapshot, *plan)
        created = census.dated(self.snapshot, "created", plan.start, plan.end)
        return self._with_attachments(created - attachments(self.snapshot).mail_of.keys())

    def _with_attachments(self, mails: Set[int]) -> Set[int]:
        return mails | {document for document, mail in attachments(self.snapshot).mail_of.items() if mail in mails}

    def _all(self, operands: tuple[Plan, ...], within: Set[int] | None, *, narrowed_by_match: bool) -> Set[int]:
        for operand in sorted(operands, key=lambda operand: isinstance(operand, Without)):
            is_negated = isinstance(operand, Without)
            rough = candidates(operand.operand if isinstance(operand, Without) else operand, self._has_tables)
            if narrowed_by_match and rough and rough.exact:
                continue
            if is_negated and within is not None:
                assert isinstance(operand, Without)
                within = self._lacking(operand.operand, within, within)
            else:
                within = self.select(operand, within)
        assert within is not None
        return within

    def _occurrences(self, leaf: Leaf, within: Set[int] | None) -> Mapping[int, int]:
        found = self.finder.counts(leaf, within)
        if within is None:
            self._frequencies[leaf] = len(found)
        return found


def _looks_in_content(plan: Plan) -> bool:
    if isinstance(plan, Words | Values):
        return plan.fields is None or CONTENT in plan.fields
    return any(map(_looks_in_content, operands_of(plan)))
