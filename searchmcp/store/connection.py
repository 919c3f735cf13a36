"""Opening an index file, and saying what is wrong with one.

The file uses a rollback journal, not WAL: at rest it is whole in one file, so a plain copy is a
backup, and it works on read-only and network mounts.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import apsw

from searchmcp.errors import (
    BusyError,
    DamagedIndexError,
    ForeignFileError,
    NewerFormatError,
    NotWritableError,
    StorageError,
    UnknownIndexError,
)

APPLICATION_ID = int.from_bytes(b"SMCP")
BUSY_SECONDS = 60
_POLL_SECONDS = 0.004
_REBUILD = "Restore a backup, or rebuild it: create_index with recreate=true, then add_to_index."

Row = tuple[Any, ...]


class Database:
    """A connection with the few shapes of query that the store uses."""

    def __init__(self, path: str, *, create: bool = False) -> None:
        self.path = path
        # Readers too ask for write access, which rolls back what a killed writer left half done.
        # SQLite falls back to reading where it is refused.
        flags = apsw.SQLITE_OPEN_READWRITE | (apsw.SQLITE_OPEN_CREATE if create else 0)
        self.connection = apsw.Connection(path, flags=flags)
        self.connection.set_busy_handler(_wait_for_lock)

    def rows(self, sql: str, *values: Any) -> Iterator[Row]:
        return self.connection.execute(sql, values)

    def row(self, sql: str, *values: Any) -> Row | None:
        found = self.connection.execute(sql, values).fetchall()
        return found[0] if found else None

    def value(self, sql: str, *values: Any) -> Any:
        row = self.row(sql, *values)
        return row and row[0]

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def mapping(self, sql: str, *values: Any) -> dict[Any, Any]:
        return dict(self.connection.execute(sql, values))

    def run(self, sql: str, *values: Any) -> None:
        self.connection.execute(sql, values).fetchall()

    def meta(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def format_version(self) -> int:
        """0 for a database with nothing in it yet."""
        application, version, tables = next(
            self.rows("SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version")
        )
        if application != APPLICATION_ID and (application or version or tables):
            raise ForeignFileError(
                f"'{self.path}' is another program's database, not a searchmcp index. It was left as it is. "
                "Use another indexName, or move the file away."
            )
        return int(version)

    def end_transaction(self) -> None:
        if self.connection.in_transaction:
            self.run("ROLLBACK")

    def close(self) -> None:
        self.connection.close(force=True)


def _wait_for_lock(tries: int) -> bool:
    """SQLite's own waits grow to 100 ms each, which a search would sleep on past the end of a commit."""
    time.sleep(_POLL_SECONDS)
    return tries * _POLL_SECONDS < BUSY_SECONDS


def newer_format(path: str, version: int) -> NewerFormatError:
    return NewerFormatError(
        f"'{path}' has format {version}, written by a newer searchmcp. It was left as it is. "
        "Upgrade searchmcp, or use another indexName."
    )


def not_writable(path: str) -> NotWritableError:
    return NotWritableError(
        f"'{path}' is not writable. Set SEARCHMCP_INDEX_PATH (--index-path) to a folder that is. "
        'In Docker, run with --user "$(id -u):$(id -g)" or mount a volume on /index.'
    )


@contextmanager
def translating_errors(path: str) -> Iterator[None]:
    try:
        yield
    except apsw.Error as error:
        raise _translated(error, path) from error


def _translated(error: apsw.Error, path: str) -> StorageError:
    if isinstance(error, apsw.BusyError | apsw.LockedError):
        return BusyError(f"another program keeps '{path}' locked. Close it, or try again shortly.")
    if isinstance(error, apsw.FullError):
        return StorageError(f"the disk that holds '{path}' is full. What was indexed is kept: free some space.")
    if isinstance(error, apsw.CorruptError | apsw.NotADBError) or "no such " in str(error):
        return DamagedIndexError(f"'{path}' is damaged ({error}). It was left as it is. {_REBUILD}")
    if isinstance(error, apsw.CantOpenError) and not os.path.exists(path) and os.access(os.path.dirname(path), os.W_OK):
        return UnknownIndexError(f"'{path}' was deleted.")
    if isinstance(error, apsw.CantOpenError) and os.path.exists(path) and not os.access(path, os.R_OK):
        return StorageError(f"'{path}' cannot be opened: an index is private to the user who made it.")
    if isinstance(error, apsw.ReadOnlyError | apsw.CantOpenError | apsw.PermissionsError):
        return not_writable(path)
    if isinstance(error, apsw.IOError):
        return StorageError(f"'{path}' met an I/O error. What was indexed is kept. Is its disk full or gone?")
    return StorageError(f"SQLite failed on '{path}': {error}.")
