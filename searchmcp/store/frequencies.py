"""How often a token or a phrase occurs in the whole index."""

from searchmcp.store import match
from searchmcp.store.cache import fact
from searchmcp.store.counts import total
from searchmcp.store.postings import Postings
from searchmcp.store.snapshot import Snapshot


@fact
def of_token(snapshot: Snapshot, token: str) -> int:
    return snapshot.database.value("SELECT cnt FROM vocabulary WHERE term = ?", token) or 0


@fact
def of_phrase(snapshot: Snapshot, tokens: tuple[str, ...]) -> int:
    return total(Postings(snapshot).occurrences([match.phrase([[token] for token in tokens])], None))
