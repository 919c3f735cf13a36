"""Taking text out of an index for good: what was removed, excluded, or found to be a secret."""

from searchmcp.extract import secrets
from searchmcp.indexing.discover import renamed
from searchmcp.indexing.discover.rules import ScopeRules
from searchmcp.settings import Settings
from searchmcp.store import compaction, state
from searchmcp.store.connection import Database
from searchmcp.store.snapshot import hidden_folders
from searchmcp.store.transactions import Transactions
from searchmcp.store.writer import Writer

# The version of the check for secrets that all stored text has passed.
_SCREENED = "screened"


def erase(transactions: Transactions, writer: Writer, settings: Settings) -> None:
    """Finish the removals that were asked for, and wipe. The caller holds the writer's lock."""
    database = transactions.database
    scope = state.scope(database)
    rules, hidden = ScopeRules(scope), hidden_folders(database, settings.more_folders)
    for path in scope.erase:
        # A path may have been added again since. A folder that we were not given meets the patterns later.
        files = state.files_under(database, path)
        files = [row for row in files if not rules.includes(row[0], by_patterns=not state.is_hidden(row[0], hidden))]
        if path in scope.removed and path and settings.documents:
            _remember(writer, settings, path, files)
        writer.remove(row[0] for row in files)
        writer.commit()
    compaction.wipe(transactions)


def _remember(
    writer: Writer, settings: Settings, removal: str, files: list[tuple[str, int | None, str | None]]
) -> None:
    folders = settings.folders()
    identity = renamed.identity_of(folders, removal) or ""
    writer.add_each("removed_file", ((removal, identity, size, digest) for _, size, digest in files if digest))
    writer.add_each("removed_from", renamed.folders_above(folders, [removal]).items())


def needs_screening(database: Database, settings: Settings) -> bool:
    return not settings.index_secrets and database.meta(_SCREENED) != secrets.VERSION


def screen(transactions: Transactions, writer: Writer) -> None:
    """Where text was stored without today's check for secrets, put it through that check.

    Files that their names give away lose their text here. The analyse pass looks into the rest.
    """
    database = transactions.database
    named = [path for path, _, _ in state.files_under(database, "") if secrets.by_name(path)]
    for file in writer.files(named).values():
        writer.mark_pending([file.path])
        writer.drop_text(file, wipe=True)
    writer.commit()

    def note() -> None:
        database.run("UPDATE parts SET analysis = 0 WHERE analysis")
        database.run("DELETE FROM meta WHERE key = ?", state.SECRETS_ARE_KEPT)
        transactions.set_meta(_SCREENED, secrets.VERSION)

    transactions.write(note)


def note_unscreened(transactions: Transactions) -> None:
    """Before text is stored with the user's leave to keep secrets."""
    if transactions.database.meta(_SCREENED):
        transactions.write(lambda: transactions.set_meta(_SCREENED, 0), visible=False)
