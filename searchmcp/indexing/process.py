"""One child process of ours, as its parent sees it.

Children are plain subprocesses. `multiprocessing` would import the caller's main module again, and
cannot tell which task a dead worker had.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

# -P keeps the current folder, which may be the user's documents, off the import path.
_START = "import sys; sys.path[:] = sys.argv[1:]; from searchmcp.indexing.worker import main; main()"


class WorkerDied(Exception):
    pass


class WorkerProcess:
    def __init__(self, scratch: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=1 << 16,
            # What a killed worker unpacked is then removed with the job's folder.
            env=os.environ | {"TMPDIR": scratch, "OPENBLAS_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"},
            # Ctrl-C is the parent's to handle, and the worker's own children can be ended with it.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._waiting_since: float | None = None
        self.stalled = False

    def send(self, message: object) -> None:
        assert self._process.stdin
        try:
            pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
        except OSError as error:
            raise WorkerDied from error

    def receive(self) -> Any:
        assert self._process.stdout
        self._waiting_since = time.monotonic()
        try:
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise WorkerDied from error
        finally:
            self._waiting_since = None

    def kill_if_silent(self, seconds: float) -> None:
        since = self._waiting_since
        if since is not None and time.monotonic() - since > seconds:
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
