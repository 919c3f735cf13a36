"""The use cases that list documents and read one."""

import os
from collections.abc import Callable

from searchmcp import requests, results
from searchmcp.errors import PathError, ReadError
from searchmcp.index.reports import listed_document
from searchmcp.model import Filter, Status
from searchmcp.paths import literal
from searchmcp.service.finding import Finding
from searchmcp.store import inventory, mails, selection
from searchmcp.store.snapshot import Snapshot

# Gives the spans to highlight in a text.
_Find = Callable[[str], list[tuple[int, int]]]

_LISTED_STATUSES = tuple(status for status in Status if status != Status.CONTAINER)


class Browsing(Finding):
    def list_documents(self, request: requests.ListRequest) -> results.Listing:
        with self._answering(request.index_name) as answer:
            snapshot = answer.snapshot
            path = self._stored_path(snapshot, request.path or "")
            wanted = Filter((path,) if path else ())
            coverage, _ = answer.coverage_and_advice(selection.select(snapshot, wanted).coverage)
            statuses = _statuses(request.status, coverage)
            count, rows = inventory.listing(snapshot, wanted, statuses, request.max_results, request.offset)
            mail = mails.describe(snapshot, [row.id for row in rows if row.id])
        documents = [listed_document(row)._replace(mail=mail.get(row.id or 0)) for row in rows]
        return results.Listing(request.index_name, count, request.offset, documents, coverage)

    def read_document(self, request: requests.ReadRequest) -> results.DocumentText | results.PageImage:
        from searchmcp.search import reading

        with self._answering(request.index_name) as answer:
            snapshot = answer.snapshot
            row = self._document(snapshot, request)
            if not request.as_image:
                # The document's own status is in the reply. This adds whether its folder could be checked.
                coverage, _ = answer.coverage_and_advice({"documentsSearched": 1})
                return reading.read(snapshot, row, listed_document(row), request)._replace(coverage=coverage)
            page = request.page or reading.page_at(snapshot, row, request.offset or 0)
            find = _highlighter(snapshot, request.query)
        return self._draw(row, page, find)

    def _document(self, snapshot: Snapshot, request: requests.ReadRequest) -> inventory.Listed:
        for path in self._catalog.spellings(request.document_path):
            if row := inventory.find(snapshot, path, request.inner_path or ""):
                return row
            if selection.shows(snapshot, path):
                what = f"has no member '{request.inner_path}'" if request.inner_path else "is a folder"
                raise PathError(f"'{path}' {what}. list_documents with that path shows what it holds.")
        raise self._not_indexed(request.document_path, request.index_name)

    def _draw(self, row: inventory.Listed, page: int, find: _Find) -> results.PageImage:
        from searchmcp.indexing.page_image import draw

        location = self._catalog.location(row.path)
        if row.status == Status.OFFLINE or not os.path.isfile(literal(location)):
            raise ReadError(f"'{row.path}' is not on the disk now, so only its stored text can be read.")
        image = draw(self._settings, row.path, row.inner_path, page, find)
        return results.PageImage(listed_document(row), page, *image)


def _highlighter(snapshot: Snapshot, query: str | None) -> _Find:
    from searchmcp.query.binder import Binder
    from searchmcp.query.parser import parse
    from searchmcp.query.plan import AnyOf, Options
    from searchmcp.search.matching.highlight import spans_in
    from searchmcp.store.postings import IndexVocabulary

    plan = Binder(IndexVocabulary(snapshot), Options()).bind(parse(query)) if query else AnyOf(())
    return lambda text: spans_in(text, plan)


def _statuses(asked: str | None, coverage: results.Coverage) -> tuple[str, ...]:
    # Where the folders could not be checked, any document may be one that changed.
    if not asked or (asked == "unchecked" and asked in coverage):
        return _LISTED_STATUSES
    return (asked,)
