"""Creating an index and bringing an older one up to date, by the numbered files in `schema/`."""

import glob
import os
from contextlib import closing, suppress
from functools import cache
from itertools import groupby

from searchmcp.errors import UnknownIndexError
from searchmcp.store.connection import (
    APPLICATION_ID,
    Database,
    newer_format,
    not_writable,
    translating_errors,
)

PRIVATE = 0o600
# A few segments fit a page this large with little left over.
_PAGE_SIZE = 16384


@cache
def migrations() -> tuple[tuple[str, ...], ...]:
    """For each format, the files that make it from the one before: those whose name starts with its number."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    # A wheel carries the folder inside the package; a checkout has it beside the package.
    inside, beside = (os.path.join(parent, "schema") for parent in (package, os.path.dirname(package)))
    files = sorted(glob.glob(os.path.join(glob.escape(inside if os.path.isdir(inside) else beside), "*.sql")))
    return tuple(tuple(group) for _, group in groupby(files, lambda file: os.path.basename(file).partition("_")[0]))


def open_current(path: str) -> Database:
    """Open an existing index in this release's format."""
    database = Database(path)
    try:
        version = database.format_version()
        if version == 0:
            raise UnknownIndexError(f"'{path}' is empty.")
        if version != len(migrations()):
            _upgrade(database, version)
    except BaseException:
        database.close()
        raise
    return database


def create(path: str) -> bool:
    """Make the index unless it exists. Safe when several processes try at once."""
    with translating_errors(path), closing(Database(path, create=True)) as database:
        if database.format_version():
            return False
        # Some mounts have no modes to set.
        with suppress(OSError):
            os.chmod(path, PRIVATE)
        database.run(f"PRAGMA page_size = {_PAGE_SIZE}; PRAGMA auto_vacuum = INCREMENTAL")
        return _migrate(database) == 0


def new_revision() -> str:
    return os.urandom(8).hex()


def migration_backups(path: str) -> list[str]:
    return glob.glob(glob.escape(path) + ".format*.bak*")


def copy_to(database: Database, target: str, partial: str | None = None) -> None:
    """Write a private copy of one committed state. `target` appears whole or not at all."""
    partial = partial or f"{target}.{new_revision()}"
    os.close(os.open(partial, os.O_CREAT | os.O_EXCL | os.O_WRONLY, PRIVATE))
    try:
        database.run("VACUUM INTO ?", partial)
        os.replace(partial, target)
    finally:
        with suppress(FileNotFoundError):
            os.remove(partial)


def upgraded_copy(path: str, target: str) -> None:
    with translating_errors(path), closing(Database(path)) as older:
        copy_to(older, target)
    with translating_errors(target), closing(Database(target)) as copy:
        _migrate(copy)


def _upgrade(database: Database, version: int) -> None:
    if version > len(migrations()):
        raise newer_format(database.path, version)
    try:
        with translating_errors(database.path):
            # Unused space may still hold deleted text, which from here on is overwritten as it goes.
            database.run("VACUUM")
            _migrate(database, keep_backup=True)
    except OSError as error:
        raise not_writable(os.path.dirname(database.path)) from error


def _back_up(path: str, version: int) -> None:
    """The caller holds the write lock, so no other process is upgrading the file or writing this backup."""
    target = f"{path}.format{version}.bak"
    with suppress(FileNotFoundError):
        os.remove(partial := f"{target}.partial")
    with closing(Database(path)) as committed:
        copy_to(committed, target, partial)


def _migrate(database: Database, *, keep_backup: bool = False) -> int:
    """Run what is outstanding in one transaction, and return the version that was found."""
    database.run("PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
    try:
        version = database.format_version()
        if keep_backup and version < len(migrations()):
            _back_up(database.path, version)
        for number, scripts in enumerate(migrations()[version:], version + 1):
            for script in scripts:
                with open(script, encoding="utf-8") as sql:
                    database.run(sql.read())
            database.run(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number}")
            database.run("INSERT OR REPLACE INTO meta VALUES ('revision', ?)", new_revision())
        database.run("COMMIT")
    finally:
        database.end_transaction()
    return version
