"""How a server's process starts and ends."""

import gc
import os
import signal
import sys
from typing import NoReturn

from searchmcp.service import Service

# A search takes the interpreter's lock back for each row, and would wait this long behind a job.
_SWITCH_SECONDS = 0.0005


def prepare_process(service: Service) -> None:
    if sys.platform == "win32":
        # Loading its DLLs while other threads start or read a pipe can hang the process for good.
        import numpy  # noqa: F401
    sys.setswitchinterval(_SWITCH_SECONDS)
    # The SDK's many objects live as long as the process, and the collector need not walk them.
    gc.freeze()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: end_process(service))


def end_process(service: Service) -> NoReturn:
    """Stop the jobs and go. A normal exit would wait for every thread, also one blocked on stdin."""
    try:
        service.close()
    finally:
        os._exit(0)
