"""Shares the pages of a very large PDF among several processes, since MuPDF cannot use threads.

The processes take batches in turn, so the pages arrive in order and none runs far ahead. A process
that loses its parent ends at its next write, and one that hangs is ended by its own timer.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import pymupdf

from searchmcp.extract.formats.pdf.pdf_file import opened
from searchmcp.extract.formats.pdf.pdf_page import Page, read_page
from searchmcp.extract.source import Source

# Starting a process takes as long as reading a few hundred pages.
PAGES_FOR_EACH_PROCESS = 300
_MOST_PROCESSES = 8
_BATCH_PAGES = 25
_BATCH_SECONDS = 60


def pages(source: Source, document: pymupdf.Document) -> Iterator[Page]:
    """Every page, in order."""
    count = document.page_count
    shares = max(1, min(source.cores, count // PAGES_FOR_EACH_PROCESS, _MOST_PROCESSES))
    with ExitStack() as stack:
        path = stack.enter_context(source.path()) if shares > 1 else ""
        others = [stack.enter_context(_started(path, share, shares)) for share in range(1, shares)]
        for turn, batch in enumerate(_batches(count)):
            received = _received(others[turn % shares - 1]) if turn % shares else None
            yield from received or (read_page(document, number) for number in batch)


def _batches(count: int) -> list[range]:
    numbers = range(1, count + 1)
    return [numbers[start : start + _BATCH_PAGES] for start in range(0, count, _BATCH_PAGES)]


@contextmanager
def _started(path: str, share: int, shares: int) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as m; m.serve()", path, str(share), str(shares)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _received(process: "subprocess.Popen[bytes]") -> list[Page] | None:
    """The next batch, or None if the process has failed and the caller must read the batch itself."""
    if process.stdout is None or process.stdout.closed:
        return None
    try:
        batch: list[Page] = pickle.load(process.stdout)
    except (EOFError, pickle.UnpicklingError):
        process.stdout.close()
        return None
    return batch


def serve() -> None:
    """The main function of a started process."""
    path, share, shares = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    with os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)
        with opened(Source("", path, os.path.getsize(path))) as document:
            for batch in _batches(document.page_count)[share::shares]:
                faulthandler.dump_traceback_later(_BATCH_SECONDS, exit=True)
                found = [read_page(document, number) for number in batch]
                faulthandler.cancel_dump_traceback_later()
                pickle.dump(found, pipe)
                pipe.flush()
