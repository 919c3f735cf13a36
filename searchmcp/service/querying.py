"""The use cases that answer from an index."""

import os

from searchmcp import requests, results
from searchmcp.errors import (
    PathError,
    ReadError,
)
from searchmcp.extract import table
from searchmcp.index.handle import listed_document
from searchmcp.model import Filter, Status
from searchmcp.paths import literal
from searchmcp.query.binder import Binder
from searchmcp.query.parser import parse
from searchmcp.query.plan import AnyOf, Options, Plan
from searchmcp.search import reading
from searchmcp.search.matching.highlight import spans_in
from searchmcp.search.run import Presentation, run
from searchmcp.search.snippets.quotes import Style
from searchmcp.service.base import ServiceBase
from searchmcp.store import inventory
from searchmcp.store.postings import IndexVocabulary
from searchmcp.store.snapshot import Snapshot

_SNIPPET = Style(words=60, size_in_bytes=420)
_DEFAULT_CONTEXT = 5
_LISTED_STATUSES = tuple(status for status in Status if status != Status.CONTAINER)


class Querying(ServiceBase):
    def search(self, request: requests.SearchRequest, *, with_marks: bool = False) -> results.SearchResult:
        style = _SNIPPET._replace(with_marks=with_marks)
        return self._query(request, Presentation(request.max_results, request.sort, request.include_snippets, style))

    def get_text_fragments(
        self, request: requests.FragmentsRequest, *, with_marks: bool = False
    ) -> results.SearchResult:
        before, after = (_DEFAULT_CONTEXT if n is None else n for n in (request.terms_before, request.terms_after))
        by_sentence = request.terms_before is None and request.terms_after is None
        style = Style(context=None if by_sentence else (before, after), with_marks=with_marks)
        shown = Presentation(request.max_documents, "relevance", request.max_fragments_per_document, style)
        return self._query(request, shown)

    def list_documents(self, request: requests.ListRequest) -> results.Listing:
        statuses = (request.status,) if request.status else _LISTED_STATUSES
        with self._answering(request.index_name) as answer:
            snapshot = answer.snapshot
            wanted = self._filter(snapshot, request.path, None)
            count, rows = inventory.listing(snapshot, wanted, statuses, request.max_results, request.offset)
        return results.Listing(request.index_name, count, request.offset, list(map(listed_document, rows)))

    def read_document(self, request: requests.ReadRequest) -> results.DocumentText | results.PageImage:
        with self._answering(request.index_name) as answer:
            snapshot = answer.snapshot
            row = self._document(snapshot, request)
            if not request.as_image:
                return reading.read(snapshot, row, listed_document(row), request)
            page = request.page or reading.page_at(snapshot, row, request.offset or 0)
            binder = Binder(IndexVocabulary(snapshot), Options())
            plan = binder.bind(parse(request.query)) if request.query else AnyOf(())
        return self._draw(row, page, plan)

    def _query(self, request: requests.QueryRequest, shown: Presentation) -> results.SearchResult:
        node = parse(request.query)
        with self._answering(request.index_name) as answer:
            snapshot = answer.snapshot
            wanted = self._filter(snapshot, request.path, request.file_type)
            result = run(snapshot, request, node, wanted, shown)
            coverage, advice = answer.coverage_and_advice(result.coverage)
        hint = " ".join(filter(None, (result.hint, advice)))
        return result._replace(coverage=coverage, hint=hint, checked_seconds_ago=answer.checked_seconds_ago)

    def _filter(self, snapshot: Snapshot, typed_path: str | None, file_type: str | None) -> Filter:
        spellings = self._catalog.spellings(typed_path) if typed_path else [""]
        held = (path for path in spellings if len(spellings) == 1 or inventory.holds(snapshot.database, path))
        path = next(held, spellings[0])
        return Filter((path,) if path else (), table.types_asked_for(file_type or ""))

    def _document(self, snapshot: Snapshot, request: requests.ReadRequest) -> inventory.Listed:
        for path in self._catalog.spellings(request.document_path):
            if row := inventory.find(snapshot, path, request.inner_path or ""):
                return row
            if inventory.holds(snapshot.database, path):
                what = f"has no member '{request.inner_path}'" if request.inner_path else "is a folder"
                raise PathError(f"'{path}' {what}. list_documents with that path shows what it holds.")
        raise self._not_indexed(request.document_path, request.index_name)

    def _draw(self, row: inventory.Listed, page: int, plan: Plan) -> results.PageImage:
        from searchmcp.indexing.page_image import draw

        location = self._catalog.location(row.path)
        if row.status == Status.OFFLINE or not os.path.isfile(literal(location)):
            raise ReadError(f"'{row.path}' is not on the disk now, so only its stored text can be read.")
        image = draw(self._settings, row.path, row.inner_path, page, lambda text: spans_in(text, plan))
        return results.PageImage(listed_document(row), page, *image)
