"""Recording what the user asks an index to hold.

These are short transactions that need no job's lock: a running job sees the new revision and plans again.
"""

from collections.abc import Sequence
from contextlib import closing

from searchmcp.paths import is_under
from searchmcp.store import inventory, state
from searchmcp.store.connection import Database, translating_errors
from searchmcp.store.transactions import Transactions


def add_path(index_file: str, path: str, patterns: Sequence[str]) -> None:
    with translating_errors(index_file), closing(Transactions(index_file)) as transactions:
        database = transactions.database
        scope = state.scope(database)
        # Asking again is how an agent waits for a job, so it must not make the job start over.
        if path in scope.paths and scope.patterns[len(scope.patterns) - len(patterns) :] == tuple(patterns):
            return

        def change() -> None:
            database.run("DELETE FROM scope WHERE kind = 'removed' AND value = ?", path)
            database.run("INSERT OR IGNORE INTO scope (kind, value) VALUES ('path', ?)", path)
            for pattern in patterns:
                _put(database, "pattern", pattern)

        transactions.write(change, planned=False)


def remove_path(index_file: str, path: str) -> int | None:
    """Take `path` out and mark its text for erasing. Returns its documents, or None if it is not held."""
    with translating_errors(index_file), closing(Transactions(index_file)) as transactions:
        database = transactions.database

        def change() -> int | None:
            scope = state.scope(database)
            roots = [root for root in scope.paths if is_under(root, path)]
            if not roots and not inventory.holds(database, path):
                return 0 if path in scope.removed else None
            for root in roots:
                database.run("DELETE FROM scope WHERE kind = 'path' AND value = ?", root)
            _put(database, "removed", path)
            _put(database, "erase", path)
            return inventory.count_read_under(database, path)

        return transactions.write(change, planned=False)


def _put(database: Database, kind: str, value: str) -> None:
    database.run("INSERT OR REPLACE INTO scope (kind, value) VALUES (?, ?)", kind, value)
