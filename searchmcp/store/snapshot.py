"""One read transaction a request, on connections that are kept between requests."""

import os
import sys
import threading
import time
from array import array
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, TypeVar

import apsw

from searchmcp.errors import NotWritableError, QueryError, UnknownIndexError
from searchmcp.store.cache import Cache
from searchmcp.store.connection import Database, translating_errors
from searchmcp.store.schema import open_current
from searchmcp.store.tokenizer import accept_query_tokens

T = TypeVar("T")

# Windows cannot delete or replace a file that any process holds open.
_MAX_IDLE = 0 if sys.platform == "win32" else 4


class Snapshot:
    """One committed state of an index."""

    def __init__(self, database: Database, cache: Cache, hidden: tuple[str, ...], seconds: float | None) -> None:
        self.database = database
        self.cache = cache
        # Folders of the index that this process was not given. Nothing of them may reach a reply.
        self.hidden = hidden
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds if seconds else float("inf")

    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def check_time(self) -> None:
        if self.is_late():
            raise self.too_slow()

    def too_slow(self) -> QueryError:
        return QueryError(
            f"the query took more than {self._seconds:g} seconds and was stopped. "
            "Narrow it, or add a rarer word or a path."
        )


class ConnectionPool:
    """Hands out snapshots of one index file, and notices when another file has taken its place."""

    def __init__(
        self,
        path: str,
        more_folders: tuple[tuple[str, str], ...] = (),
        upgraded_copy: Callable[[object], str] | None = None,
    ) -> None:
        """`upgraded_copy` gives a file to read in place of an older one that cannot be written.

        It is told the older file's signature, which changes when that file does.
        """
        self.path = path
        self._more_folders = more_folders
        self._upgraded_copy = upgraded_copy
        self._lock, self._opening = threading.Lock(), threading.Lock()
        self._idle: list[tuple[object, Database]] = []
        self._facts: tuple[str, Cache] = ("", Cache())

    @contextmanager
    def snapshot(self, seconds: float | None = None) -> Iterator[Snapshot]:
        with translating_errors(self.path):
            signature, database = self._borrow()
            try:
                database.run("BEGIN")
                cache = self._facts_of(database.meta("revision"))
                hidden = cache.get(hidden_folders, lambda: hidden_folders(database, self._more_folders))
                snapshot = Snapshot(database, cache, hidden, seconds)
                database.connection.set_progress_handler(snapshot.is_late, 50_000)
                try:
                    yield snapshot
                except (apsw.InterruptError, TimeoutError):
                    raise snapshot.too_slow() from None
                database.connection.set_progress_handler(None)
                database.end_transaction()
            except BaseException:
                database.close()
                raise
            self._give_back(signature, database)

    def close(self) -> None:
        with self._lock:
            idle, self._idle, self._facts = self._idle, [], ("", Cache())
        for _, database in idle:
            database.close()

    def _facts_of(self, revision: str) -> Cache:
        with self._lock:
            if self._facts[0] != revision:
                self._facts = (revision, Cache())
            return self._facts[1]

    def _borrow(self) -> tuple[object, Database]:
        try:
            status = os.stat(self.path)
        except OSError:
            self.close()
            raise UnknownIndexError(f"'{self.path}' does not exist.") from None
        # A backup copied over the file can carry the very change counter that SQLite has cached.
        signature = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        with self._lock:
            while self._idle:
                known, database = self._idle.pop()
                if known == signature:
                    return signature, database
                database.close()
        try:
            # Opening may upgrade the file, and other threads then wait for that however long it takes.
            with self._opening:
                return signature, _connect(self.path)
        except NotWritableError:
            if self._upgraded_copy is None:
                raise
        return signature, _connect(self._upgraded_copy(signature))

    def _give_back(self, signature: object, database: Database) -> None:
        with self._lock:
            if len(self._idle) < _MAX_IDLE:
                self._idle.append((signature, database))
                return
        database.close()


def hidden_folders(database: Database, given: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    """The paths of an index's further documents folders that are not among those `given`, by name and place."""
    return tuple(f"@{row[0]}" for row in database.rows("SELECT name, location FROM more_folders") if row not in given)


def _connect(path: str) -> Database:
    database = open_current(path)
    # The system caches the file too, and filling fresh memory costs more than reading a page again.
    database.run("PRAGMA cache_size = -4096; PRAGMA temp_store = MEMORY")
    accept_query_tokens(database.connection)
    # `attrgetter` makes no Python frame, which matters when it runs for 100,000 rows.
    functions: dict[str, Any] = {"occurrences": attrgetter("inst_count"), "positions": _positions}
    for name, function in functions.items():
        database.connection.register_fts5_function(name, function)
    return database


def _positions(match: apsw.FTS5ExtensionApi) -> Any:
    return apsw.pyobject(match.phrase_locations(0))


def id_list(ids: Collection[int]) -> Any:
    """Ids to bind to `IN carray(?)`. In order, since SQLite sorts them into a table of its own."""
    return apsw.carray(array("q", sorted(ids) or [-1]), flags=apsw.SQLITE_CARRAY_INT64)
