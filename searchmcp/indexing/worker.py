"""A worker process: takes lists of tasks on stdin and sends reports on stdout. It never opens the index."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from searchmcp.errors import ReadError
from searchmcp.extract.source import Source
from searchmcp.indexing.messages import PictureTask, Refusal, Report
from searchmcp.indexing.reading import FileReader

_MEMORY_BYTES = 4 << 30
_HEARTBEAT_SECONDS = 0.25
_PR_SET_PDEATHSIG = 1


def main() -> None:
    # Importing and parsing make many objects, and few cycles.
    gc.set_threshold(50_000)
    requests, reports = _take_pipes()
    _limit_process()
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    lock, last_sent = threading.Lock(), 0.0

    def send(report: object) -> None:
        nonlocal last_sent
        with lock:
            pickle.dump(report, reports, pickle.HIGHEST_PROTOCOL)
            reports.flush()
        last_sent = time.monotonic()

    def heartbeat() -> None:
        if time.monotonic() - last_sent > _HEARTBEAT_SECONDS:
            send(Report([]))

    briefing = inbox.get()
    if isinstance(briefing, PictureTask):
        return _draw(briefing, send, inbox)
    reader = FileReader(briefing, send, heartbeat)
    send(Report([]))
    while True:
        for task in inbox.get():
            reader.read(task)


def _draw(task: PictureTask, send: Callable[[object], None], inbox: SimpleQueue[Any]) -> None:
    from searchmcp.extract.render import page_image

    def find(text: str) -> Any:
        send(text)
        return inbox.get()

    try:
        source = Source(task.name, task.location, os.path.getsize(task.location))
        send(page_image(source, task.inner_path, task.page, find))
    except (ReadError, OSError) as error:
        send(Refusal(str(error)))


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off descriptors 0 and 1, where a library could read or print into them."""
    requests, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    return requests, reports


def _listen(requests: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """The pipe closes when the job ends or its process dies, and then so does the worker."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        if sys.platform != "win32" and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(0)


def _limit_process() -> None:
    if sys.platform == "linux":
        import ctypes

        # A reader that hangs in C holds the interpreter's lock, and `_listen` would never run.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if sys.platform != "win32":
        import resource

        # Searches and the writer come first.
        os.nice(5)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
