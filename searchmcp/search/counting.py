"""Many queries on one snapshot, each counted and none quoted."""

from collections.abc import Mapping

from apsw import InterruptError

from searchmcp.errors import QueryError
from searchmcp.query.parser import parse
from searchmcp.requests import CountRequest
from searchmcp.results import CountResult, QueryCount
from searchmcp.search.collectors.count import Count, Occurrences
from searchmcp.search.collectors.groups import Groups
from searchmcp.search.matcher import Matcher
from searchmcp.search.ranking import best
from searchmcp.store import inventory

_OUT_OF_TIME = "not counted, since this call ran out of time. Send it again with fewer queries beside it."


def count_each(matcher: Matcher, request: CountRequest) -> CountResult:
    counter = _Counter(matcher, request)
    rows = [counter.count(query) for query in request.queries][request.offset :]
    return CountResult(
        index_name=request.index_name,
        counts=rows,
        documents_with_any=len(counter.with_any),
        offset=request.offset,
        hint=matcher.advice(),
        coverage=matcher.coverage,
    )


class _Counter:
    def __init__(self, matcher: Matcher, request: CountRequest) -> None:
        self.with_any: set[int] = set()
        self._matcher = matcher
        self._snapshot = matcher.snapshot
        self._examples = request.max_examples
        self._groups = Groups(request.group_by) if request.group_by else None

    def count(self, query: str) -> QueryCount:
        """A query that fails has its error in its row, and no count."""
        try:
            self._snapshot.check_time()
            return self._count(query)
        except (QueryError, TimeoutError, InterruptError) as error:
            return QueryCount(query, error=_OUT_OF_TIME if self._snapshot.is_late() else str(error))

    def _count(self, query: str) -> QueryCount:
        matches = self._matcher.match(parse(query))
        totals = matches.collect(Count())
        row = QueryCount(
            query=query,
            documents_found=totals.documents,
            total_occurrences=totals.occurrences,
            examples=self._most_often(matches.collect(Occurrences())),
            groups=matches.collect(self._groups) if self._groups else None,
            hint=matches.hint() if not totals.documents else "",
        )
        self.with_any.update(matches.documents)
        return row

    def _most_often(self, occurrences: Mapping[int, int]) -> tuple[tuple[str, str], ...]:
        documents = best(self._snapshot, occurrences, self._examples)
        listed = inventory.describe(self._snapshot, documents) if documents else {}
        return tuple((listed[document].path, listed[document].inner_path) for document in documents)
