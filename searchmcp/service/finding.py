"""The use cases that find things in an index.

Each imports what it needs of `query` and `search` when it is called. They would add a quarter to the time that
a command such as `update` takes to start, and numpy would double it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from searchmcp import requests, results
from searchmcp.extract import table
from searchmcp.index.answer import Answer
from searchmcp.model import Filter
from searchmcp.service.base import QUERY_SECONDS, ServiceBase
from searchmcp.store import selection
from searchmcp.store.snapshot import Snapshot

if TYPE_CHECKING:
    from searchmcp.search.matcher import Matcher
    from searchmcp.search.run import Presentation

_DEFAULT_CONTEXT = 5
# For a call with many queries or quotations: less than the minute that clients wait.
_BATCH_SECONDS = 45

R = TypeVar("R", results.SearchResult, results.PassagesResult, results.CountResult, results.QuotesResult)


class Finding(ServiceBase):
    def search(self, request: requests.SearchRequest, *, with_marks: bool = False) -> results.SearchResult:
        from searchmcp.search.run import Presentation
        from searchmcp.search.snippets.stretches import Style

        style = Style(words=60, size_in_bytes=420, with_marks=with_marks)
        return self._query(request, Presentation(request.max_results, request.sort, request.include_snippets, style))

    def get_text_fragments(
        self, request: requests.FragmentsRequest, *, with_marks: bool = False
    ) -> results.SearchResult:
        from searchmcp.search.run import Presentation
        from searchmcp.search.snippets.stretches import Style

        before, after = (_DEFAULT_CONTEXT if n is None else n for n in (request.terms_before, request.terms_after))
        by_sentence = request.terms_before is None and request.terms_after is None
        style = Style(context=None if by_sentence else (before, after), with_marks=with_marks)
        shown = Presentation(request.max_documents, "relevance", request.max_fragments_per_document, style)
        return self._query(request, shown)

    def find_passages(self, request: requests.PassagesRequest, *, with_marks: bool = False) -> results.PassagesResult:
        from searchmcp.query.parser import parse
        from searchmcp.search.passages.finding import find_passages

        narrowing = parse(request.within) if request.within else None
        with self._matching(request) as (answer, matcher):
            return _with_freshness(answer, find_passages(matcher, request, narrowing, with_marks=with_marks))

    def count_matches(self, request: requests.CountRequest) -> results.CountResult:
        from searchmcp.search.counting import count_each

        with self._matching(request, _BATCH_SECONDS) as (answer, matcher):
            return _with_freshness(answer, count_each(matcher, request))

    def check_quotes(self, request: requests.QuotesRequest) -> results.QuotesResult:
        from searchmcp.search.quotations.checking import check_each

        with self._matching(request, _BATCH_SECONDS) as (answer, matcher):
            checked = check_each(answer.snapshot, request.quotes[request.offset :], matcher.within)
            result = results.QuotesResult(
                index_name=request.index_name,
                quotes=checked,
                offset=request.offset,
                has_more=request.offset + len(checked) < len(request.quotes),
                hint=matcher.advice(),
                coverage=matcher.coverage,
            )
            return _with_freshness(answer, result)

    def _query(self, request: requests.QueryRequest, shown: "Presentation") -> results.SearchResult:
        from searchmcp.query.parser import parse
        from searchmcp.search.run import run

        node = parse(request.query)
        with self._matching(request) as (answer, matcher):
            return _with_freshness(answer, run(matcher, request, node, shown))

    @contextmanager
    def _matching(
        self, request: requests.FilteredRequest, seconds: float | None = QUERY_SECONDS
    ) -> Iterator[tuple[Answer, "Matcher"]]:
        from searchmcp.query.plan import Options
        from searchmcp.search.matcher import Matcher

        options = Options()
        if isinstance(request, requests.MatchingRequest):
            options = Options(request.fuzzy, request.case_sensitive, request.word_forms)
        with self._answering(request.index_name, seconds=seconds) as answer:
            yield answer, Matcher(answer.snapshot, self._filter(answer.snapshot, request), options)

    def _filter(self, snapshot: Snapshot, request: requests.FilteredRequest) -> Filter:
        paths = tuple(dict.fromkeys(self._stored_path(snapshot, typed) for typed in request.all_paths))
        return Filter(() if "" in paths else paths, table.types_asked_for(request.file_type or ""))

    def _stored_path(self, snapshot: Snapshot, typed: str) -> str:
        spellings = self._catalog.spellings(typed)
        held = (path for path in spellings if len(spellings) == 1 or selection.shows(snapshot, path))
        return next(held, spellings[0])


def _with_freshness(answer: Answer, result: R) -> R:
    coverage, advice = answer.coverage_and_advice(result.coverage)
    hint = " ".join(filter(None, (result.hint, advice)))
    return result._replace(coverage=coverage, hint=hint, checked_seconds_ago=answer.checked_seconds_ago)
