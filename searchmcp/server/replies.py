"""Runs a tool, and fits its result into a reply."""

from dataclasses import replace
from typing import NamedTuple

from searchmcp import requests, results
from searchmcp.index.handle import Watcher
from searchmcp.server import review_replies
from searchmcp.server.fitting import DEFAULT_BYTES, MAX_BYTES, as_json, cut, fitted, size_of
from searchmcp.service import Service
from searchmcp.tools import payloads, wording
from searchmcp.tools.reading_text import document_text

# More than any reply has room for, so that no work is spent on what would be cut.
_MOST_ITEMS, _MOST_QUOTED_DOCUMENTS, _MOST_CONTEXT = 600, 250, 1000
_ECHO_BYTES = 900


class Reply(NamedTuple):
    text: str
    image: results.PageImage | None = None
    # A file that the call wrote.
    file: str | None = None


def reply_to(service: Service, request: requests.Request | None, watcher: Watcher, budget: int) -> Reply:
    match request:
        case None:
            return Reply(as_json(payloads.license_status()))
        case requests.ReadRequest():
            return _read(service, request, budget)
        case requests.ExportRequest():
            text, file = review_replies.export(service, request)
            return Reply(text, file=file)
        case requests.FilteredRequest():
            return Reply(_find(service, request, budget))
        case requests.ListRequest():
            return Reply(_list(service, request, budget))
        case requests.InfoRequest():
            return Reply(_info(service, request))
    return Reply(_change(service, request, watcher))


def _find(service: Service, request: requests.FilteredRequest, budget: int) -> str:
    match request:
        case requests.SearchRequest():
            return _search(service, request, budget)
        case requests.FragmentsRequest():
            return _fragments(service, request, budget)
        case requests.PassagesRequest():
            return review_replies.passages(service, request, budget)
        case requests.CountRequest():
            return review_replies.counts(service, request, budget)
    assert isinstance(request, requests.QuotesRequest)
    return review_replies.quotes(service, request)


def _change(service: Service, request: requests.Request, watcher: Watcher) -> str:
    match request:
        case requests.AddRequest():
            return wording.job(service.add_to_index(request, watcher))
        case requests.UpdateRequest():
            return wording.job(service.update_index(request, watcher))
        case requests.RemoveRequest():
            return wording.removal(service.remove_from_index(request))
        case requests.CreateRequest():
            return wording.creation(service.create_index(request))
    assert isinstance(request, requests.DeleteRequest)
    return wording.deletion(service.delete_index(request))


def _search(service: Service, request: requests.SearchRequest, budget: int) -> str:
    most = _MOST_QUOTED_DOCUMENTS if request.include_snippets else _MOST_ITEMS
    result = _short_echo(service.search(replace(request, max_results=most) if request.max_results > most else request))

    def render(count: int) -> str:
        return as_json(payloads.search(result._replace(documents=result.documents[:count]), compact=request.compact))

    return fitted(render, len(result.documents), budget)


def _fragments(service: Service, request: requests.FragmentsRequest, budget: int) -> str:
    bounded = replace(
        request,
        max_documents=min(request.max_documents, _MOST_QUOTED_DOCUMENTS),
        max_fragments_per_document=min(request.max_fragments_per_document, _MOST_ITEMS),
        terms_before=request.terms_before and min(request.terms_before, _MOST_CONTEXT),
        terms_after=request.terms_after and min(request.terms_after, _MOST_CONTEXT),
    )
    result = _short_echo(service.get_text_fragments(bounded))

    def with_documents(count: int) -> str:
        return wording.fragments(result._replace(documents=result.documents[:count]))

    text = fitted(with_documents, len(result.documents), budget)
    if size_of(text) < budget:
        return text
    first = result.documents[0]

    def with_fragments(count: int) -> str:
        shown = first._replace(fragments=first.fragments[:count])
        return wording.fragments(result._replace(documents=[shown]), is_full=True)

    return fitted(with_fragments, len(first.fragments), budget)


def _read(service: Service, request: requests.ReadRequest, budget: int) -> Reply:
    result = service.read_document(replace(request, max_characters=min(request.max_characters, MAX_BYTES)))
    if isinstance(result, results.PageImage):
        name = wording.title(result.document.file_path, result.document.inner_path)
        return Reply(f"{name}, page {result.page}", result)
    length = sum(len(piece.text) for piece in result.pieces)
    return Reply(fitted(lambda count: document_text(_first(result, count)), length, budget))


def _first(result: results.DocumentText, characters: int) -> results.DocumentText:
    for number, piece in enumerate(result.pieces):
        if characters < len(piece.text):
            kept = result.pieces[:number]
            if characters:
                kept.append(piece._replace(text=piece.text[:characters]))
            return result._replace(pieces=kept, next_offset=piece.offset + characters)
        characters -= len(piece.text)
    return result


def _list(service: Service, request: requests.ListRequest, budget: int) -> str:
    result = service.list_documents(replace(request, max_results=min(request.max_results, _MOST_ITEMS)))

    def render(count: int) -> str:
        return as_json(payloads.listing(result._replace(documents=result.documents[:count])))

    return fitted(render, len(result.documents), budget)


def _info(service: Service, request: requests.InfoRequest) -> str:
    payload = payloads.info(service.get_index_info(request))
    lists = ("indexedPaths", "documentsWithErrors", "availableIndexes", "excludedPaths")

    def render(count: int) -> str:
        shown = payload | {key: payload[key][:count] for key in lists}
        if left_out := {key: len(payload[key]) - count for key in lists if len(payload[key]) > count}:
            shown["leftOut"] = left_out
        return as_json(shown)

    return fitted(render, max(len(payload[key]) for key in lists), DEFAULT_BYTES)


def _short_echo(result: results.SearchResult) -> results.SearchResult:
    return result._replace(
        query=cut(result.query, _ECHO_BYTES),
        interpreted_as=cut(result.interpreted_as, _ECHO_BYTES),
        hint=cut(result.hint, 2 * _ECHO_BYTES),
    )
