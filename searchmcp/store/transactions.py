"""Write transactions that never hold readers up for long, and never build on a state that is gone."""

import os
import threading
import time
from collections.abc import Callable
from typing import TypeVar

import apsw

from searchmcp.errors import UnknownIndexError
from searchmcp.store.connection import BUSY_SECONDS, Database
from searchmcp.store.schema import new_revision, open_current

T = TypeVar("T")

# New readers queue behind a waiting commit. So if a slow query is in the way, the commit gives up
# after this long and the transaction is run again later.
_COMMIT_WAIT_MS = 200
# Pages stay in memory until the commit, which is all that readers then wait for, up to 128 MB.
_SPILL_PAGES = 8192


class Superseded(Exception):
    """Someone else changed or replaced the index: what was planned from it must be planned again."""


class Transactions:
    def __init__(self, path: str, stop: threading.Event | None = None) -> None:
        self._stop = stop or threading.Event()
        self._inode = _inode(path)
        self.database: Database = open_current(path)
        self.database.run(f"PRAGMA cache_size = -16384; PRAGMA cache_spill = {_SPILL_PAGES}")
        # Deleted text is overwritten at once, so that none is left in the file's unused space.
        self.database.run("PRAGMA secure_delete = ON")
        self.revision = self.database.meta("revision")

    def check_current(self) -> None:
        if _inode(self.database.path) != self._inode or self.database.meta("revision") != self.revision:
            raise Superseded

    def write(self, work: Callable[[], T], *, planned: bool = True, visible: bool = True) -> T:
        """Run `work`, perhaps more than once, and commit it.

        `planned` work was worked out from an earlier read. Work that is not `visible` changes no
        answer, so what readers have at hand stays good.
        """
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                return self._attempt(work, planned, new_revision() if visible else None)
            except apsw.BusyError:
                self._wait_for_readers(deadline)

    def set_meta(self, key: str, value: object) -> None:
        self.database.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def close(self) -> None:
        self.database.close()

    def _attempt(self, work: Callable[[], T], planned: bool, revision: str | None) -> T:
        database = self.database
        database.connection.set_busy_timeout(_COMMIT_WAIT_MS if planned else BUSY_SECONDS * 1000)
        try:
            database.run("BEGIN IMMEDIATE")
            database.connection.set_busy_timeout(_COMMIT_WAIT_MS)
            if planned:
                self.check_current()
            result = work()
            if revision:
                self.set_meta("revision", revision)
            database.run("COMMIT")
        finally:
            database.end_transaction()
            database.connection.set_busy_timeout(BUSY_SECONDS * 1000)
        self.revision = revision or self.revision
        return result

    def _wait_for_readers(self, deadline: float) -> None:
        connection = self.database.connection
        connection.set_busy_timeout(_COMMIT_WAIT_MS // 4)
        try:
            while True:
                try:
                    return self.database.run("BEGIN EXCLUSIVE; ROLLBACK")
                except apsw.BusyError:
                    if time.monotonic() > deadline or self._stop.wait(0.2):
                        raise
        finally:
            connection.set_busy_timeout(BUSY_SECONDS * 1000)


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        raise UnknownIndexError(f"'{path}' was deleted.") from None
