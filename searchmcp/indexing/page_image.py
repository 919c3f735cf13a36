"""Draws a page in a worker, where a document that crashes its library cannot take the server with it."""

import os
from collections.abc import Callable
from contextlib import closing
from typing import Any, NamedTuple

from searchmcp.errors import ReadError
from searchmcp.extract import render
from searchmcp.extract.source import Source
from searchmcp.indexing.workers.executor import Channel, Crash
from searchmcp.indexing.workers.pool import ProcessPool
from searchmcp.indexing.workers.process import WorkerConfig
from searchmcp.indexing.workers.scratch import scratch_folder
from searchmcp.paths import readable_name
from searchmcp.settings import Settings
from searchmcp.text.tokens import Span

_SECONDS = 25


class _Request(NamedTuple):
    location: str
    name: str
    inner_path: str
    page: int
    # Each of the page's texts with the spans to highlight in it. None asks for those texts.
    highlights: tuple[tuple[str, tuple[Span, ...]], ...] | None = None


class _Refusal(NamedTuple):
    reason: str


def draw(
    settings: Settings, path: str, inner_path: str, page: int, find: Callable[[str], list[Span]]
) -> tuple[bytes, str]:
    """The image and its MIME type. `find` says what to highlight in the page's text."""
    request = _Request(settings.folders().on_disk(path), readable_name(path), inner_path, page)
    with scratch_folder() as scratch:
        config = WorkerConfig.of(settings, scratch)._replace(stall_seconds=_SECONDS)
        with closing(ProcessPool(1, config)) as pool:
            highlights = tuple((text, tuple(find(text))) for text in _ask(pool, request))
            data, mime_type = _ask(pool, request._replace(highlights=highlights))
    return data, mime_type


def _ask(pool: ProcessPool, request: _Request) -> Any:
    [answer] = pool.map(_painter, [request])
    if isinstance(answer, Crash):
        raise ReadError("the page could not be drawn: its reader crashed or hung.")
    if isinstance(answer, _Refusal):
        raise ReadError(f"{answer.reason}.")
    return answer


def _painter(channel: Channel) -> Callable[[_Request], object]:
    return _paint


def _paint(request: _Request) -> object:
    try:
        source = Source(request.name, request.location, os.path.getsize(request.location))
        if request.highlights is None:
            return render.page_texts(source, request.inner_path, request.page)
        spans = dict(request.highlights)
        return render.page_image(source, request.inner_path, request.page, lambda text: list(spans.get(text, ())))
    except (ReadError, OSError) as error:
        return _Refusal(str(error))
