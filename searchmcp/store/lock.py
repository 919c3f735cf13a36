"""The lock that makes one job at a time an index's writer, across processes.

The system drops it when its holder dies. Its file exists only while it is held or after a crash.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from searchmcp.store.connection import not_writable
from searchmcp.store.schema import PRIVATE


@contextmanager
def writer_lock(index_file: str) -> Iterator[bool]:
    """Take the lock if it is free, and say whether it was."""
    from filelock import FileLock, Timeout

    lock = FileLock(_lock_file(index_file), mode=PRIVATE, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        yield False
        return
    except OSError as error:
        raise not_writable(os.path.dirname(index_file)) from error
    try:
        yield True
    finally:
        # filelock removes the file itself on Windows. Elsewhere it goes while still held, and a
        # process that had opened it sees that it is unlinked and tries again.
        if sys.platform != "win32":
            with suppress(OSError):
                os.remove(_lock_file(index_file))
        lock.release()


def is_locked(index_file: str) -> bool:
    if not os.path.exists(_lock_file(index_file)) or not os.access(os.path.dirname(index_file), os.W_OK):
        return False
    with writer_lock(index_file) as taken:
        return not taken


def _lock_file(index_file: str) -> str:
    return index_file + "-lock"
