"""A bound on how short a document can be, which lets ranking pass over most matches of a common word."""

from searchmcp.store.cache import fact
from searchmcp.store.snapshot import Snapshot

_SHORTEST = 1000


@fact
def shortest(snapshot: Snapshot) -> tuple[list[int], int]:
    """The shortest documents, and a number of tokens that every other has at least."""
    rows = list(snapshot.database.rows("SELECT id, tokens FROM documents ORDER BY tokens LIMIT ?", _SHORTEST))
    return [document for document, _ in rows], rows[-1][1] if rows else 0
