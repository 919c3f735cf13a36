"""Where numbers and dates stand: in the index of values, in text that is yet to be analysed, and in names."""

from collections.abc import Set
from functools import lru_cache

from searchmcp.model import FILENAME
from searchmcp.paths import readable_name
from searchmcp.query.plan import Values
from searchmcp.search.matching.positions import Hits, merge, narrowed
from searchmcp.search.matching.words import WordFinder
from searchmcp.store import census, inventory, values
from searchmcp.store.cache import fact
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.tokens import FIELD_BITS
from searchmcp.text.values.model import Value
from searchmcp.text.values.scan import values_in


class ValueFinder:
    def __init__(self, snapshot: Snapshot, words: WordFinder) -> None:
        self._snapshot = snapshot
        self._words = words
        # The documents that a leaf was found in only by a reading that they leave in doubt.
        self.doubtful: set[int] = set()

    def counts(self, leaf: Values, within: Set[int] | None) -> dict[int, int]:
        found, doubtful = values.count(self._snapshot, _query(leaf), within)
        self.doubtful |= doubtful
        if within is not None:
            found = {document: found[document] for document in found.keys() & within}
        for document in found.keys() & census.unanalysed(self._snapshot):
            del found[document]
        for document, hits in self._outside_the_index(leaf, within).items():
            found[document] = found.get(document, 0) + len(hits)
        return found

    def hits(self, leaf: Values, within: Set[int] | None, limit: int | None = None) -> Hits:
        spans, doubtful = values.spans(self._snapshot, _query(leaf), within, limit)
        self.doubtful |= doubtful
        terms = (leaf.label,)
        found: Hits = {
            document: [(first, last, terms) for first, last in spans[document]]
            for document in narrowed(spans.keys(), within) - census.unanalysed(self._snapshot)
        }
        for document, hits in self._outside_the_index(leaf, within).items():
            found[document] = sorted(found.get(document, []) + hits)
        return found

    def _outside_the_index(self, leaf: Values, within: Set[int] | None) -> Hits:
        """Names are not analysed, since copies of a file share one analysis."""
        if leaf.in_text is None:
            return self._in_names(leaf, within) if leaf.fields is None or FILENAME in leaf.fields else {}
        found = self._words.hits(leaf.in_names, within) if leaf.in_names else {}
        if pending := narrowed(census.unanalysed(self._snapshot), within):
            in_text = self._words.hits(leaf.in_text, pending)
            merge(found, {d: kept for d, hits in in_text.items() if (kept := [h for h in hits if not _in_name(h[0])])})
        terms = (leaf.label,)
        return {document: [(first, last, terms) for first, last, _ in hits] for document, hits in found.items()}

    def _in_names(self, leaf: Values, within: Set[int] | None) -> Hits:
        found: Hits = {}
        named = _values_in_names(self._snapshot)
        for document in narrowed(named.keys(), within):
            accepted = [value for value in named[document] if any(wanted.accepts(value) for wanted in leaf.wanted)]
            if accepted:
                ends = {value.position: value.position + value.tokens - 1 for value in accepted}
                found[document] = [(first, last, (leaf.label,)) for first, last in ends.items()]
        return found


def _query(leaf: Values) -> values.ValueQuery:
    return values.ValueQuery(leaf.wanted, leaf.fields, leaf.only_certain)


def _in_name(position: int) -> bool:
    return position >> FIELD_BITS == FILENAME


@fact
def _values_in_names(snapshot: Snapshot) -> dict[int, list[Value]]:
    listed = inventory.describe(snapshot, values.named_with_figures(snapshot))
    return {document: _values_in_name(row.name or readable_name(row.path)) for document, row in listed.items()}


@lru_cache(maxsize=200_000)
def _values_in_name(name: str) -> list[Value]:
    """Kept across changes to the index, as a folder of photos has a figure in every name."""
    return values_in(name.replace("_", " "), FILENAME << FIELD_BITS)
