"""Runs a tool and fits its result into a reply. A reply stops at a whole item and says how to go on."""

import json
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, NamedTuple

from searchmcp import requests, results
from searchmcp.index.handle import Watcher
from searchmcp.service import Service
from searchmcp.tools import payloads, wording

DEFAULT_BYTES, MAX_BYTES = 8_000, 45_000
# More than any reply has room for, so that no work is spent on what would be cut.
_MOST_ITEMS, _MOST_QUOTED_DOCUMENTS, _MOST_CONTEXT = 600, 250, 1000
_ECHO_BYTES = 900
_SIZE_ARGUMENTS = frozenset(
    {
        "max_results",
        "max_documents",
        "max_fragments_per_document",
        "terms_before",
        "terms_after",
        "max_characters",
    }
)


class Reply(NamedTuple):
    text: str
    image: results.PageImage | None = None


def reply_to(service: Service, request: requests.Request | None, watcher: Watcher) -> Reply:
    match request:
        case requests.SearchRequest():
            return Reply(_search(service, request))
        case requests.FragmentsRequest():
            return Reply(_fragments(service, request))
        case requests.ReadRequest():
            return _read(service, request)
        case requests.ListRequest():
            return Reply(_list(service, request))
        case requests.InfoRequest():
            return Reply(_info(service, request))
    return Reply(_change(service, request, watcher) if request else _json(payloads.license_status()))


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


def _search(service: Service, request: requests.SearchRequest) -> str:
    most = _MOST_QUOTED_DOCUMENTS if request.include_snippets else _MOST_ITEMS
    result = _short_echo(service.search(replace(request, max_results=most) if request.max_results > most else request))

    def render(count: int) -> str:
        return _json(payloads.search(result._replace(documents=result.documents[:count])))

    return _fitted(render, len(result.documents), _budget(request))


def _fragments(service: Service, request: requests.FragmentsRequest) -> str:
    bounded = replace(
        request,
        max_documents=min(request.max_documents, _MOST_QUOTED_DOCUMENTS),
        max_fragments_per_document=min(request.max_fragments_per_document, _MOST_ITEMS),
        terms_before=request.terms_before and min(request.terms_before, _MOST_CONTEXT),
        terms_after=request.terms_after and min(request.terms_after, _MOST_CONTEXT),
    )
    result, budget = _short_echo(service.get_text_fragments(bounded)), _budget(request)

    def with_documents(count: int) -> str:
        return wording.fragments(result._replace(documents=result.documents[:count]))

    text = _fitted(with_documents, len(result.documents), budget)
    if _size(text) < budget:
        return text
    first = result.documents[0]

    def with_fragments(count: int) -> str:
        text = wording.fragments(result._replace(documents=[first._replace(fragments=first.fragments[:count])]))
        return text.replace("Raise maxFragmentsPerDocument.", "The reply is full: narrow the query, or read_document.")

    return _fitted(with_fragments, len(first.fragments), budget)


def _read(service: Service, request: requests.ReadRequest) -> Reply:
    result = service.read_document(replace(request, max_characters=min(request.max_characters, MAX_BYTES)))
    if isinstance(result, results.PageImage):
        return Reply(f"{wording.title(*result.document[:2])}, page {result.page}", result)
    length = sum(len(piece.text) for piece in result.pieces)
    return Reply(_fitted(lambda count: wording.document_text(_first(result, count)), length, _budget(request)))


def _first(result: results.DocumentText, characters: int) -> results.DocumentText:
    for number, piece in enumerate(result.pieces):
        if characters < len(piece.text):
            kept = [
                *result.pieces[:number],
                *[piece._replace(text=piece.text[:characters])] * bool(characters),
            ]
            return result._replace(pieces=kept, next_offset=piece.offset + characters)
        characters -= len(piece.text)
    return result


def _list(service: Service, request: requests.ListRequest) -> str:
    result = service.list_documents(replace(request, max_results=min(request.max_results, _MOST_ITEMS)))

    def render(count: int) -> str:
        return _json(payloads.listing(result._replace(documents=result.documents[:count])))

    return _fitted(render, len(result.documents), _budget(request))


def _info(service: Service, request: requests.InfoRequest) -> str:
    payload = payloads.info(service.get_index_info(request))
    lists = ("indexedPaths", "documentsWithErrors", "availableIndexes", "excludedPaths")

    def render(count: int) -> str:
        left_out = {key: len(payload[key]) - count for key in lists if len(payload[key]) > count}
        return _json(
            payload | {key: payload[key][:count] for key in lists} | ({"leftOut": left_out} if left_out else {})
        )

    return _fitted(render, max(len(payload[key]) for key in lists), DEFAULT_BYTES)


def _fitted(render: Callable[[int], str], items: int, budget: int) -> str:
    """The text with as many items as fit, and at least one, so that paging always advances."""
    text = render(items)
    if _size(text) < budget or items <= 1:
        return text
    too_many = bisect_left(range(items), True, 1, key=lambda count: _size(render(count)) >= budget)
    return render(max(1, too_many - 1))


def _budget(request: requests.Request) -> int:
    asks_for_size = (getattr(request, f.name) != f.default for f in fields(request) if f.name in _SIZE_ARGUMENTS)
    return MAX_BYTES if any(asks_for_size) else DEFAULT_BYTES


def _short_echo(result: results.SearchResult) -> results.SearchResult:
    echoes = {name: cut(getattr(result, name), _ECHO_BYTES) for name in ("query", "interpreted_as", "hint")}
    return result._replace(query=echoes["query"], interpreted_as=echoes["interpreted_as"], hint=echoes["hint"])


def cut(text: str, size: int) -> str:
    """At most `size` bytes. It also drops any lone surrogate, which would end the server when sent."""
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= size else data[: size - 3].decode(errors="ignore") + "…"


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _json(payload: Any) -> str:
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
