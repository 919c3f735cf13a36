"""Where a leaf of a plan matches: the hits of its words and values, joined."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import accumulate
from operator import itemgetter

from searchmcp.query.plan import Figure, Gapped, Leaf, Nearby, Numbered, Values, Words
from searchmcp.search.matching import filters
from searchmcp.search.matching.candidates import candidates
from searchmcp.search.matching.positions import Hit, Hits, merge, narrowed, one_per_span
from searchmcp.search.matching.values import ValueFinder
from searchmcp.search.matching.words import WordFinder
from searchmcp.store import layout
from searchmcp.store.postings import Postings
from searchmcp.store.snapshot import Snapshot

_START, _END = itemgetter(0), itemgetter(1)


class HitFinder:
    def __init__(self, snapshot: Snapshot, postings: Postings) -> None:
        self._snapshot = snapshot
        self._postings = postings
        self._words = WordFinder(snapshot, postings)
        self.values = ValueFinder(snapshot, self._words)
        self._hits: dict[Leaf, tuple[Set[int] | None, Hits]] = {}
        self._counts: dict[Leaf, tuple[Set[int] | None, Mapping[int, int]]] = {}

    def counts(self, leaf: Leaf, within: Set[int] | None) -> Mapping[int, int]:
        """How many hits each matching document has. `within` narrows the documents."""
        searched, found = self._counts.get(leaf, (frozenset(), {}))
        if _covers(searched, within):
            return found if within is None else {document: found[document] for document in found.keys() & within}
        if isinstance(leaf, Values):
            found = self.values.counts(leaf, within)
        elif isinstance(leaf, Words) and not any(run.checks for run in leaf.runs):
            found = self._words.counts(leaf, within)
        else:
            found = {document: len(hits) for document, hits in self.hits(leaf, within).items()}
        self._counts[leaf] = within, found
        return found

    def hits(self, leaf: Leaf, within: Set[int] | None, limit: int | None = None) -> Hits:
        """Each matching document's hits, in order. With a `limit`, a document's past that many may be left out."""
        searched, found = self._hits.get(leaf, (frozenset(), {}))
        if _covers(searched, within):
            return found if within is None else {document: found[document] for document in found.keys() & within}
        if isinstance(leaf, Values) and limit and within is not None:
            return self.values.hits(leaf, within, limit)
        found = self._find(leaf, within)
        self._hits[leaf] = within, found
        return found

    def _find(self, leaf: Leaf, within: Set[int] | None) -> Hits:
        match leaf:
            case Words():
                return self._words.hits(leaf, within)
            case Values():
                return self.values.hits(leaf, within)
            case Numbered():
                return self._numbered(leaf, within)
        rough = candidates(leaf)
        likely = within if rough is None else narrowed(self._postings.documents(rough.expression), within)
        return self._gapped(leaf, likely) if isinstance(leaf, Gapped) else self._nearby(leaf, likely)

    def _gapped(self, leaf: Gapped, within: Set[int] | None) -> Hits:
        """Built from the last part back, so that each start is given its nearest end."""
        for part in leaf.parts:
            if isinstance(part, Values):
                within = self.hits(part, within).keys()
        found = self.hits(leaf.parts[-1], within)
        for part, gap in zip(leaf.parts[-2::-1], leaf.gaps[::-1], strict=True):
            tails, found = found, {}
            for document, heads in self.hits(part, tails.keys()).items():
                self._snapshot.check_time()
                following, joined = tails[document], list[Hit]()
                for start, end, _ in heads:
                    at = bisect_left(following, (end + 1 + gap.least,))
                    if at < len(following) and following[at][0] <= end + 1 + gap.most:
                        joined.append((start, following[at][1], (leaf.label,)))
                if joined:
                    found[document] = joined
        for document in found.keys() & layout.with_tables(self._snapshot):
            in_one_row = filters.row_test(self._snapshot, document)
            found[document] = [hit for hit in found[document] if in_one_row(hit[0], hit[1])]
        return {document: hits for document, hits in found.items() if hits}

    def _numbered(self, leaf: Numbered, within: Set[int] | None) -> Hits:
        by_value = self.hits(leaf.by_value, within)
        found = dict(by_value)
        for run in leaf.as_typed.runs:
            typed = self._words.unchecked(leaf.as_typed, run, within)
            for document in typed.keys() & by_value.keys():
                if typed[document] == by_value[document]:
                    del typed[document]
                else:
                    is_known = _overlap_test(by_value[document])
                    typed[document] = [hit for hit in typed[document] if not is_known(hit[0], hit[1])]
            for figure in run.figures:
                typed = self._with_figure(typed, figure)
            merge(found, self._words.checked({d: hits for d, hits in typed.items() if hits}, run))
        return found

    def _with_figure(self, found: Hits, figure: Figure) -> Hits:
        kept: Hits = {}
        for document, values in self.hits(figure.values, {d for d, hits in found.items() if hits}).items():
            overlaps = _overlap_test(values)
            kept[document] = [hit for hit in found[document] if overlaps(hit[0] + figure.first, hit[0] + figure.last)]
        return kept

    def _nearby(self, leaf: Nearby, within: Set[int] | None) -> Hits:
        lefts = self._either(leaf.left, within)
        found: Hits = dict(lefts) if leaf.negated else {}
        for document, rights in self._either(leaf.right, lefts.keys()).items():
            self._snapshot.check_time()
            if leaf.negated:
                found[document] = list(_alone(lefts[document], rights, leaf.distance))
                continue
            pairs = {*_pairs(lefts[document], rights, leaf.distance), *_pairs(rights, lefts[document], leaf.distance)}
            found[document] = one_per_span(sorted(pairs)) if len(pairs) > 1 else list(pairs)
        return {document: hits for document, hits in found.items() if hits}

    def _either(self, leaves: Sequence[Leaf], within: Set[int] | None) -> Hits:
        found: Hits = {}
        for leaf in leaves:
            merge(found, self.hits(leaf, within))
        return found


def _covers(searched: Set[int] | None, within: Set[int] | None) -> bool:
    return searched is None or (within is not None and within <= searched)


def _overlap_test(hits: list[Hit]) -> Callable[[int, int], bool]:
    """Whether any of the hits lies, in whole or part, from a first to a last position."""
    starts, furthest = [hit[0] for hit in hits], list(accumulate((hit[1] for hit in hits), max))
    return lambda first, last: (before := bisect_right(starts, last)) > 0 and furthest[before - 1] >= first


def _alone(hits: list[Hit], others: list[Hit], distance: int) -> Iterator[Hit]:
    """The hits with none of the others within `distance`. So `york NOT NEAR/0 "new york"` is York alone."""
    overlaps, spans = _overlap_test(others), {other[:2] for other in others}
    for hit in hits:
        start, end, _ = hit
        if hit[:2] not in spans:
            is_near = overlaps(start - distance - 1, end + distance + 1)
        else:
            # A word is not near itself.
            is_near = overlaps(start - distance - 1, start - 1) or overlaps(end + 1, end + distance + 1)
        if not is_near:
            yield hit


def _pairs(hits: list[Hit], others: list[Hit], distance: int) -> Iterator[Hit]:
    """Each hit joined with its partner: one of the others inside it, else the nearest within `distance`."""
    by_end = sorted(others, key=_END) if len(others) > 1 else others
    for start, end, terms in hits:
        after = bisect_right(others, end, key=_START)
        if end - start > 1:
            inside = others[bisect_right(others, start, key=_START) : after]
            if partner := next((other for other in inside if other[1] < end), None):
                yield start, end, terms + partner[2]
                continue
        before = bisect_left(by_end, start, key=_END)
        gap_after = others[after][0] - end - 1 if after < len(others) else distance + 1
        gap_before = start - by_end[before - 1][1] - 1 if before else distance + 1
        if gap_after <= distance and gap_after <= gap_before:
            yield start, others[after][1], terms + others[after][2]
        elif gap_before <= distance:
            yield by_end[before - 1][0], end, by_end[before - 1][2] + terms
