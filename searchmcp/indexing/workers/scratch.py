"""Temporary folders for documents' text. Those that a killed process left are cleared by the next one."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_PREFIX = "searchmcp-scratch-"
# The system drops the lock when its holder dies. The inner folder is made only once the lock is held.
_LOCK, _INNER = "lock", "files"


@contextmanager
def scratch_folder() -> Iterator[str]:
    from filelock import FileLock

    top = tempfile.mkdtemp(prefix=_PREFIX)
    try:
        with FileLock(os.path.join(top, _LOCK), thread_local=False):
            os.mkdir(inner := os.path.join(top, _INNER))
            yield inner
    finally:
        shutil.rmtree(top, ignore_errors=True)


def clear_abandoned() -> None:
    with suppress(OSError), os.scandir(tempfile.gettempdir()) as entries:
        for entry in entries:
            if entry.name.startswith(_PREFIX) and _is_abandoned(entry):
                shutil.rmtree(entry.path, ignore_errors=True)


def _is_abandoned(entry: os.DirEntry[str]) -> bool:
    from filelock import FileLock

    # The temporary folder is shared, and what another user put there is not ours to open.
    with suppress(OSError):
        is_own = not hasattr(os, "getuid") or entry.stat(follow_symlinks=False).st_uid == os.getuid()
        if is_own and not entry.is_symlink() and os.path.isdir(os.path.join(entry.path, _INNER)):
            with FileLock(os.path.join(entry.path, _LOCK), blocking=False):
                return True
    return False
