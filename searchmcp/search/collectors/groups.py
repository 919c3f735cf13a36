"""How the matching documents divide by folder, type, year or sender."""

from collections import Counter
from collections.abc import Collection, Mapping
from email.utils import parseaddr

from searchmcp.search.matcher import Matches
from searchmcp.search.ranking import Scores
from searchmcp.store import grouping, mails
from searchmcp.store.snapshot import Snapshot

_NO_GROUP = "(none)"


class Groups:
    """It keeps each document's group, so one serves many queries on a snapshot."""

    needs_scores = False

    def __init__(self, by: str) -> None:
        self._by = by
        self._known: dict[int, str] = {}

    def collect(self, matches: Matches, scores: Scores | None) -> dict[str, int]:
        """Years in order, and other groups from the largest."""
        if unknown := matches.documents - self._known.keys():
            found = self._groups(matches.snapshot, unknown)
            self._known.update({document: found.get(document) or _NO_GROUP for document in unknown})
        sizes = sorted(Counter(map(self._known.__getitem__, matches.documents)).items())
        return dict(sizes if self._by == "year" else sorted(sizes, key=lambda group: -group[1]))

    def _groups(self, snapshot: Snapshot, documents: Collection[int]) -> Mapping[int, str]:
        if self._by == "folder":
            return grouping.folders(snapshot, documents)
        if self._by == "fileType":
            return grouping.types(snapshot, documents)
        if self._by == "year":
            return grouping.years(snapshot, documents) | mails.years(snapshot, documents)
        senders = mails.senders(snapshot, documents)
        addresses = {sender: _address(sender) for sender in set(senders.values())}
        return {document: addresses[sender] for document, sender in senders.items()}


def _address(sender: str) -> str:
    """One person signs with several names, and keeps the address."""
    # "Doe, Jane <jd@example.org>" is stored without the quotes that the parser wants around such a name.
    address = parseaddr(sender[sender.rfind("<") :] if "<" in sender else sender)[1]
    return address.lower() if "@" in address else sender
