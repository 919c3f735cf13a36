"""Where a text's terms stand thickest, from the index's positions and without reading any text."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from searchmcp.model import CONTENT
from searchmcp.search.passages.terms import Slots, Term
from searchmcp.store import census, match
from searchmcp.store.cache import fact
from searchmcp.store.postings import Postings
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.tokens import FIELD_BITS, TOKEN_MASK

# Positions that are read for one text. Commoner terms than these allow are left to the scoring of passages.
_POSITIONS, _POSITIONS_PER_DOCUMENT = 25_000, 0.5
_MOST_TERMS = 24
# In a large index a few commoner terms are looked up too, in the most promising documents.
_SHORTLIST, _SHORTLIST_TERMS = 1500, 4
# A term that weighs less than this share of the heaviest cannot change which places are read.
_SLIGHT = 0.2
# Tokens on either side of a place. What lies in the narrow windows counts in the wide ones too.
_WINDOWS = (6, 15, 35)
_REPEAT_TOKENS, _REPEAT_WORTH = 40, 0.3
_PAIR_WORTH = 0.5
# A term that occurs this often comes up in many questions, so its places are kept until the index changes.
_FREQUENT = 2000
_BATCH = 2048

Integers = NDArray[np.int64]


class Seeds(NamedTuple):
    # A document's id above FIELD_BITS and a token's number in them. A document's lie together.
    places: Integers
    scores: NDArray[np.float64]

    def best_first(self) -> Iterator[tuple[int, int]]:
        """Each place as a document and a token."""
        return _pairs(self.places[np.argsort(-self.scores, kind="stable")])

    def by_document(self) -> dict[int, Integers]:
        """Each document's tokens, best first."""
        places = self.places[np.lexsort((-self.scores, self.places >> FIELD_BITS))]
        documents, starts = np.unique(places >> FIELD_BITS, return_index=True)
        return dict(zip(documents.tolist(), np.split(places & TOKEN_MASK, starts[1:]), strict=False))

    def best_documents(self, count: int) -> list[int]:
        documents, starts = np.unique(self.places >> FIELD_BITS, return_index=True)
        best = np.maximum.reduceat(self.scores, starts)
        chosen: list[int] = documents[np.argsort(-best, kind="stable")[:count]].tolist()
        return chosen


def find_seeds(snapshot: Snapshot, terms: Sequence[Term], within: Collection[int] | None, effort: int = 1) -> Seeds:
    """`terms` come rarest first. `effort` multiplies the number of positions that may be read."""
    rows = max(1, census.totals(snapshot).rows)
    documents = rows if within is None else len(within)
    allowed = effort * max(_POSITIONS, _POSITIONS_PER_DOCUMENT * documents)
    found: list[tuple[Term, Integers]] = []
    left: list[Term] = []
    for term in terms:
        if found and (len(found) >= _MOST_TERMS or term.occurrences * documents / rows > allowed):
            left.append(term)
        elif len(places := _places(snapshot, term, within)):
            found.append((term, places))
            allowed -= len(places)
    seeds = _scored(found)
    if documents <= _SHORTLIST or not left:
        return seeds
    least = _SLIGHT * max(term.weight for term, _ in found)
    more = sorted((term for term in left if term.weight > least), key=lambda term: -term.weight)[:_SHORTLIST_TERMS]
    if not more:
        return seeds
    shortlist = seeds.best_documents(_SHORTLIST)
    shortlisted = [(term, places[np.isin(places >> FIELD_BITS, shortlist)]) for term, places in found]
    better = _scored(shortlisted + [(term, _places(snapshot, term, shortlist)) for term in more])
    others = np.isin(seeds.places >> FIELD_BITS, shortlist, invert=True)
    return Seeds(np.append(better.places, seeds.places[others]), np.append(better.scores, seeds.scores[others]))


def _places(snapshot: Snapshot, term: Term, within: Collection[int] | None) -> Integers:
    if within is None and term.occurrences >= _FREQUENT:
        return _kept_places(snapshot, term.slots)
    return _read_places(snapshot, term.slots, within)


@fact
def _kept_places(snapshot: Snapshot, slots: Slots) -> Integers:
    return _read_places(snapshot, slots, None)


def _read_places(snapshot: Snapshot, slots: Slots, within: Collection[int] | None) -> Integers:
    documents, counts, positions = [], [], []
    for rows in Postings(snapshot).positions([match.phrase(slots)], within):
        for document, fields in rows:
            documents.append(document)
            counts.append(len(fields[CONTENT]))
            positions += fields[CONTENT]
    return np.repeat(np.array(documents, np.int64) << FIELD_BITS, counts) + np.array(positions, np.int64)


def _scored(found: Sequence[tuple[Term, Integers]]) -> Seeds:
    if not found:
        return Seeds(np.zeros(0, np.int64), np.zeros(0))
    places = np.concatenate([places for _, places in found])
    sizes = [len(places) for _, places in found]
    worth = np.repeat([term.weight for term, _ in found], sizes)
    typed_at = np.repeat([term.places[0] for term, _ in found], sizes)
    is_repeat = (np.diff(places) < _REPEAT_TOKENS) & (np.diff(typed_at) == 0)
    worth[1:][is_repeat] *= _REPEAT_WORTH
    order = np.argsort(places, kind="stable")
    places, worth, typed_at = places[order], worth[order], typed_at[order]
    # Two terms that stand as far apart as they were typed are most often the typed phrase.
    steps = np.diff(places)
    is_pair = (steps == np.diff(typed_at)) & (steps <= 3)
    worth[1:] += _PAIR_WORTH * is_pair * np.minimum(worth[1:], worth[:-1])
    sums = np.concatenate(([0.0], np.cumsum(worth)))
    scores = np.zeros(len(places))
    for reach in _WINDOWS:
        scores += sums[np.searchsorted(places, places + reach + 1)] - sums[np.searchsorted(places, places - reach)]
    # Rounding keeps equal places equal, whatever was summed before them.
    return Seeds(places, scores.round(5))


def _pairs(places: Integers) -> Iterator[tuple[int, int]]:
    for start in range(0, len(places), _BATCH):
        batch = places[start : start + _BATCH]
        yield from zip((batch >> FIELD_BITS).tolist(), (batch & TOKEN_MASK).tolist(), strict=True)
