"""Recording what the user asks an index to hold.

These are short transactions that need no job's lock: a running job sees the new revision and plans again.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from searchmcp.paths import Folders, is_under
from searchmcp.store import selection, state
from searchmcp.store.connection import Database, translating_errors
from searchmcp.store.snapshot import hidden_folders
from searchmcp.store.transactions import Transactions


def add_path(index_file: str, folders: Folders, path: str, patterns: Sequence[str], languages: str | None) -> None:
    """The path "" stands for all the documents folders."""
    further = {name: location for name, location in folders.more if not path or is_under(path, f"@{name}")}
    roots = [path] if path else ["", *(f"@{name}" for name in further)]
    with _transactions(index_file) as transactions:
        database = transactions.database
        scope = state.scope(database)
        # Adding everything is adding a removed folder's parent, and does not bring it back.
        roots = [root for root in roots if root == path or root not in scope.removed]
        has_patterns = scope.patterns[len(scope.patterns) - len(patterns) :] == tuple(patterns)
        has_folders = further.items() <= state.more_folders(database).items()
        has_languages = languages in (None, database.meta(state.OCR_LANGUAGES))
        # Asking again is how an agent waits for a job, so it must not make the job start over.
        if set(roots) <= set(scope.paths) and has_patterns and has_folders and has_languages:
            return

        def change() -> None:
            add_roots(database, roots, further)
            for pattern in patterns:
                _put(database, "pattern", pattern)
            if not has_patterns:
                _put(database, "erase", "")
            if languages:
                transactions.set_meta(state.OCR_LANGUAGES, languages)

        transactions.write(change, planned=False)


def add_roots(database: Database, roots: Sequence[str], further: Mapping[str, str]) -> None:
    """`further` are the documents folders, beside the first, that they lie in."""
    database.connection.executemany("INSERT OR REPLACE INTO more_folders VALUES (?, ?)", further.items())
    for root in roots:
        database.run("DELETE FROM scope WHERE kind = 'removed' AND value = ?", root)
        database.run("DELETE FROM removed_files WHERE removal = ?", root)
        database.run("INSERT OR IGNORE INTO scope (kind, value) VALUES ('path', ?)", root)


def remove_paths(
    index_file: str, more_folders: tuple[tuple[str, str], ...], choose: Callable[[Database, Sequence[str]], list[str]]
) -> tuple[list[str], int]:
    """Take out the paths that `choose` gives, and mark their text for erasing. Returns them and their documents."""
    with _transactions(index_file) as transactions:
        database = transactions.database

        def change() -> tuple[list[str], int]:
            hidden = hidden_folders(database, more_folders)
            paths = choose(database, hidden)
            for root in state.scope(database, hidden).paths:
                if any(is_under(root, path) for path in paths):
                    database.run("DELETE FROM scope WHERE kind = 'path' AND value = ?", root)
            for path in paths:
                add_removal(database, path)
                _put(database, "erase", path)
            return paths, selection.count_read_under(database, paths, hidden)

        return transactions.write(change, planned=False)


def add_removal(database: Database, path: str) -> None:
    _put(database, "removed", path)


@contextmanager
def _transactions(index_file: str) -> Iterator[Transactions]:
    with translating_errors(index_file), closing(Transactions(index_file)) as transactions:
        yield transactions


def _put(database: Database, kind: str, value: str) -> None:
    database.run("INSERT OR REPLACE INTO scope (kind, value) VALUES (?, ?)", kind, value)
