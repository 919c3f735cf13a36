"""Makes an export's rows: one for each document in the filter, with what each query found in it."""

import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Protocol

from searchmcp.export.table import Finding, Row, Spool
from searchmcp.model import Filter, Status
from searchmcp.query.tree import Node
from searchmcp.results import ExportedQuery
from searchmcp.search.collectors.count import Count, Occurrences
from searchmcp.search.matcher import Matcher
from searchmcp.search.snippets.fragments import Quoter, leaves_of
from searchmcp.search.snippets.stretches import Style
from searchmcp.store import census, inventory, mails
from searchmcp.store.snapshot import Snapshot

_BATCH = 2000
_QUOTE = Style(words=120, size_in_bytes=1300, with_marks=True)
_NOTHING, _NOT_SEARCHED = Finding(0), Finding(None)


class Deadline:
    """When quoting stops. Counts go on, since they cost little."""

    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds
        self._start = time.monotonic()
        self.quotes_left_out = 0

    @property
    def has_passed(self) -> bool:
        return self.seconds is not None and time.monotonic() - self._start >= self.seconds

    def allows_a_quote(self) -> bool:
        if not self.has_passed:
            return True
        self.quotes_left_out += 1
        return False


class Column(Protocol):
    def findings(self, documents: Sequence[int], deadline: Deadline) -> dict[int, Finding]:
        """For those of the documents that match."""

    def summary(self) -> ExportedQuery:
        """Once every document has been asked about."""


class QueryColumn:
    def __init__(self, matcher: Matcher, label: str, query: str, node: Node) -> None:
        self._label, self._query = label, query
        self._matches = matcher.match(node)
        self._occurrences = self._matches.collect(Occurrences())

    def findings(self, documents: Sequence[int], deadline: Deadline) -> dict[int, Finding]:
        found = {}
        matching = [document for document in documents if document in self._occurrences]
        leaves = {} if deadline.has_passed else leaves_of(self._matches, matching)
        for document in matching:
            quote = None
            if deadline.allows_a_quote() and leaves[document]:
                quote = next(Quoter(self._matches.snapshot, document, leaves[document], _QUOTE).fragments(), None)
            found[document] = Finding(self._occurrences[document], True, quote)
        return found

    def summary(self) -> ExportedQuery:
        totals = self._matches.collect(Count())
        hint = "" if totals.documents else self._matches.hint()
        return ExportedQuery(self._label, self._query, totals.documents, totals.occurrences, hint)


class RankedColumn:
    def __init__(self, matcher: Matcher, label: str, text: str) -> None:
        # It loads numpy, which other exports do without.
        from searchmcp.search.passages.ranker import Ranker

        self._summary = ExportedQuery(label, text, 0, 0)
        self._ranker = Ranker(matcher.snapshot, text)
        self._places = self._ranker.places_by_document(matcher.within)
        top = next(self._ranker.best(matcher.within, 1), None)
        self._top_score = top.score if top else 0.0

    def findings(self, documents: Sequence[int], deadline: Deadline) -> dict[int, Finding]:
        found = {}
        for document in filter(self._places.__contains__, documents):
            if not deadline.allows_a_quote():
                found[document] = Finding(None, True)
                continue
            ranked = self._ranker.best_in(document, self._places[document])
            quote = self._ranker.quote(ranked, with_marks=True)
            score = round(min(1.0, ranked.score / self._top_score), 2) if self._top_score else 0.0
            found[document] = Finding(quote.matches, True, quote, score)
        self._summary = self._summary._replace(
            documents_found=self._summary.documents_found + len(found),
            total_occurrences=self._summary.total_occurrences + sum(one.occurrences or 0 for one in found.values()),
        )
        return found

    def summary(self) -> ExportedQuery:
        return self._summary


def gather(snapshot: Snapshot, wanted: Filter, columns: Sequence[Column], deadline: Deadline, spool: Spool) -> None:
    listed = inventory.each(snapshot, wanted)
    while batch := list(islice(listed, _BATCH)):
        snapshot.check_time()
        spool.add(list(_rows(snapshot, batch, columns, deadline)))


def _rows(
    snapshot: Snapshot, batch: Sequence[inventory.Listed], columns: Sequence[Column], deadline: Deadline
) -> Iterator[Row]:
    documents = [row.id for row in batch if row.id is not None]
    by_column = [column.findings(documents, deadline) for column in columns]
    mail, unsearched = mails.describe(snapshot, documents), census.unsearched(snapshot)
    for row in batch:
        document = row.id or 0
        otherwise = _NOT_SEARCHED if row.id is None or document in unsearched else _NOTHING
        findings = tuple(found.get(document, otherwise) for found in by_column)
        # An archive's members have the rows. It has one itself only if its name matched, so that the counts agree.
        if row.status != Status.CONTAINER or any(finding.is_match for finding in findings):
            yield Row(
                path=row.path,
                inner_path=row.inner_path,
                status=row.status,
                reason=row.reason,
                modified=row.modified,
                mail=mail.get(document),
                findings=findings,
            )
