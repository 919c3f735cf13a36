"""A worker process: takes tasks on stdin and sends their results on stdout. It never opens the index."""

import gc
import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import IO

from searchmcp.extract.failures import log_fault
from searchmcp.indexing.workers import messages

_MEMORY_BYTES = 4 << 30
_HEARTBEAT_SECONDS = 0.25
# To send a small file's result by itself takes longer than to read the file.
_HOLD_SECONDS = 0.02
_PR_SET_PDEATHSIG = 1


def main(preload: str) -> None:
    # Importing and parsing make many objects, and few cycles.
    gc.set_threshold(50_000)
    requests, results = _take_pipes()
    _limit_process()
    inbox: SimpleQueue[messages.Lot] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    channel = _Channel(results)
    logging.getLogger("searchmcp").addHandler(channel)
    try:
        import_module(preload)
        channel.heartbeat()
        while True:
            lot = inbox.get()
            if lot.factory:
                handler = lot.factory(channel)
            channel.has_time_to_spare = lot.has_time_to_spare
            for argument in lot.arguments[:-1]:
                channel.hold(handler(argument), _HOLD_SECONDS if lot.may_hold_results else 0.0)
            channel.send(handler(lot.arguments[-1]))
    except Exception as error:
        log_fault(error)
        os._exit(1)


class _Channel(logging.Handler):
    """It carries our log too. Standard error is closed, since libraries print documents' text there."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__()
        self._pipe = pipe
        self.has_time_to_spare = False
        self._sending = threading.Lock()
        self._held: list[object] = []
        self._last_sent = float("-inf")

    def send(self, message: object) -> None:
        self.hold(message, 0.0)

    def hold(self, message: object, seconds: float) -> None:
        """Send it with those that follow, unless nothing has been sent for that long."""
        with self._sending:
            self._held.append(message)
            if time.monotonic() - self._last_sent >= seconds:
                messages.write(self._pipe, self._held)
                self._held, self._last_sent = [], time.monotonic()

    def heartbeat(self) -> None:
        if time.monotonic() - self._last_sent > _HEARTBEAT_SECONDS:
            self.send(messages.Notice())

    def emit(self, record: logging.LogRecord) -> None:
        self.send(messages.Notice(record.levelno, record.getMessage()))


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off descriptors 0 and 1, where a library could read or print into them."""
    requests, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    return requests, reports


def _listen(requests: IO[bytes], inbox: SimpleQueue[messages.Lot]) -> None:
    """The pipe closes when the job ends or its process dies, and then so does the worker."""
    try:
        while True:
            inbox.put(messages.read(requests)[0])
    except Exception as error:
        if not isinstance(error, EOFError):
            log_fault(error)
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
