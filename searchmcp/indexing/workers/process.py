"""One worker process, as its parent sees it.

Workers are plain subprocesses. `multiprocessing` would import the caller's main module again, and
cannot tell which task a dead worker had.
"""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any, NamedTuple

from searchmcp.indexing.workers import messages
from searchmcp.indexing.workers.executor import HandlerFactory
from searchmcp.settings import Settings

# -P keeps the current folder, which may be the user's documents, off the import path.
_START = "import sys; sys.path[:] = sys.argv[2:]; from searchmcp.indexing.workers.worker import main; main(sys.argv[1])"
_WINDOWS_FLAGS = getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
# A busy machine or a virus scanner can make starting slow, which is no fault of the first task.
_START_SECONDS = 60
_PIPE_BYTES = 1 << 20
_log = logging.getLogger(__name__)


class WorkerConfig(NamedTuple):
    # A worker that is silent for this long is killed.
    stall_seconds: float
    # Set in its environment.
    variables: Mapping[str, str]
    # A module that it imports while it waits for its first task.
    preload: str = "searchmcp"

    @classmethod
    def of(cls, settings: Settings, scratch: str) -> "WorkerConfig":
        variables = {
            # What a killed worker unpacked is then removed with the job's folder.
            "TMPDIR": scratch,
            "OPENBLAS_NUM_THREADS": "1",
            "ORT_DISABLE_TELEMETRY": "1",
            "SEARCHMCP_PASSWORDS_FILE": settings.passwords_file or "",
        }
        return cls(settings.stall_seconds, variables)


class WorkerDied(Exception):
    pass


class WorkerProcess:
    def __init__(self, config: WorkerConfig) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, config.preload, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=_PIPE_BYTES,
            env={**os.environ, **config.variables},
            # Ctrl-C is the parent's to handle, and the worker's own children can be ended with it. A session of
            # its own would do that too, but Linux then ignores the worker's low priority.
            process_group=None if sys.platform == "win32" else 0,
            creationflags=_WINDOWS_FLAGS,
        )
        _widen(self._process.stdout)
        self._stall_seconds = config.stall_seconds
        self._factory: HandlerFactory | None = None
        self._waiting_since: float | None = None
        self.has_started = self.stalled = False

    def submit(self, lot: messages.Lot) -> None:
        assert self._process.stdin
        is_known, self._factory = lot.factory is self._factory, lot.factory
        try:
            messages.write(self._process.stdin, lot._replace(factory=None) if is_known else lot)
        except OSError as error:
            raise WorkerDied from error

    def receive(self) -> tuple[list[Any], int]:
        """The next results, or pieces of them, and their size in bytes."""
        assert self._process.stdout
        try:
            while True:
                self._waiting_since = time.monotonic()
                received, size = messages.read(self._process.stdout)
                self.has_started = True
                # A notice is sent at once, so nothing follows it.
                if isinstance(received[-1], messages.Notice) and (notice := received.pop()).text:
                    _log.log(notice.level, "%s", notice.text)
                if received:
                    return received, size
        except (OSError, EOFError) as error:
            raise WorkerDied from error
        finally:
            self._waiting_since = None

    def kill_if_silent(self) -> None:
        since = self._waiting_since
        limit = self._stall_seconds if self.has_started else max(self._stall_seconds, _START_SECONDS)
        if since is not None and time.monotonic() - since > limit:
            self.stalled = True
            self.kill()

    def kill(self) -> None:
        if self._process.returncode is None:
            with suppress(OSError):
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()
        # One that is stuck on a dead network drive cannot be waited for.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)


def _widen(pipe: IO[bytes] | None) -> None:
    """With room for a whole lot's results, a worker need not wait while our other threads have the interpreter."""
    if sys.platform == "linux" and pipe:
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
