"""Shares the pages of a very large PDF among several processes, since MuPDF cannot use threads."""

import os
from collections.abc import Iterator
from contextlib import ExitStack

import pymupdf

from searchmcp.extract.formats.pdf.file import opened
from searchmcp.extract.formats.pdf.page import Page, read_page
from searchmcp.extract.source import Source

# Starting a process takes as long as reading a few hundred pages.
PAGES_FOR_EACH_PROCESS = 300
_MOST_PROCESSES = 8
_BATCH_PAGES = 25


def pages(source: Source, document: pymupdf.Document) -> Iterator[Page]:
    """Every page, in order. This process takes its turn too, and reads any batch that another fails on."""
    numbers = range(1, document.page_count + 1)
    shares = min(source.cores, len(numbers) // PAGES_FOR_EACH_PROCESS, _MOST_PROCESSES)
    if shares < 2 or source.share is None:
        yield from (read_page(document, number) for number in numbers)
        return
    batches = [numbers[start : start + _BATCH_PAGES] for start in range(0, len(numbers), _BATCH_PAGES)]
    others = [batch for turn, batch in enumerate(batches) if turn % shares]
    with source.path() as path, source.share(_BatchReader(path), others, shares - 1) as received:
        for turn, batch in enumerate(batches):
            found = next(received) if turn % shares else None
            yield from found or (read_page(document, number) for number in batch)


class _BatchReader:
    """Is sent to another process, and keeps the document open there until that process ends."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._held = ExitStack()
        self._document: pymupdf.Document | None = None

    def __call__(self, batch: range) -> list[Page]:
        if self._document is None:
            self._document = self._held.enter_context(opened(Source("", self._path, os.path.getsize(self._path))))
        return [read_page(self._document, number) for number in batch]
