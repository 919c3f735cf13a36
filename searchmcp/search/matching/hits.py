"""Where a leaf of a plan matches: FTS5's positions, checked against the text and joined."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence, Set
from itertools import repeat
from operator import itemgetter

from searchmcp.query.plan import Check, Gapped, Leaf, Nearby, Run, Words
from searchmcp.search.matching.candidates import candidates
from searchmcp.search.matching.field_text import FieldText
from searchmcp.store import match
from searchmcp.store.postings import Postings
from searchmcp.store.snapshot import Snapshot

# A position is a field's number above these bits and a token's number in them, so that positions
# sort by field and those of different fields are never near each other.
FIELD_BITS = 32
TOKEN_MASK = (1 << FIELD_BITS) - 1

# The first and last position, and the words that matched. A plain tuple: there can be millions.
Hit = tuple[int, int, tuple[str, ...]]
Hits = dict[int, list[Hit]]


def phrases_of(words: Words, run: Run) -> tuple[list[str], list[match.Expression]]:
    """What to ask FTS5 for a run, and the name of each. One word's alternatives are asked for in turn."""
    if len(run.slots) == 1 and not run.prefix:
        names = [words.label] * len(run.slots[0]) if run.is_value else list(run.slots[0])
        return names, [match.phrase([[token]], words.field) for token in run.slots[0]]
    return [words.label], [match.phrase(run.slots, words.field, run.prefix)]


class HitFinder:
    def __init__(self, snapshot: Snapshot, postings: Postings) -> None:
        self._snapshot = snapshot
        self._postings = postings
        self._found: dict[Leaf, tuple[Set[int] | None, Hits]] = {}

    def hits(self, leaf: Leaf, within: Set[int] | None) -> Hits:
        """Each matching document's hits, in order. `within` narrows the documents."""
        searched, found = self._found.get(leaf, (frozenset(), {}))
        if searched is None or (within is not None and within <= searched):
            return found if within is None else {document: found[document] for document in found.keys() & within}
        if isinstance(leaf, Words):
            found = self._words(leaf, within)
        else:
            rough = candidates(leaf)
            likely = within if rough is None else narrowed(self._postings.documents(rough.expression), within)
            found = self._gapped(leaf, likely) if isinstance(leaf, Gapped) else self._nearby(leaf, likely)
        self._found[leaf] = within, found
        return found

    def _words(self, words: Words, within: Collection[int] | None) -> Hits:
        found: Hits = {}
        for run in words.runs:
            hits = self._run(words, run, within)
            _merge(found, self._checked(hits, run.checks) if run.checks else hits)
        return found

    def _run(self, words: Words, run: Run, within: Collection[int] | None) -> Hits:
        names, phrases = phrases_of(words, run)
        extra, found = len(run.slots) - 1, Hits()
        for name, rows in zip(names, self._postings.positions(phrases, within), strict=False):
            terms = repeat((name,))
            for document, fields in rows:
                starts = fields[0]
                if any(fields[1:]):
                    starts = [field << FIELD_BITS | token for field, tokens in enumerate(fields) for token in tokens]
                ends = [start + extra for start in starts] if extra else starts
                found.setdefault(document, []).extend(zip(starts, ends, terms, strict=False))
        if len(names) > 1:
            for hits in found.values():
                hits.sort()
        return found

    def _checked(self, found: Hits, checks: Sequence[Check]) -> Hits:
        passed: Hits = {}
        for document, hits in found.items():
            self._snapshot.check_time()
            kept = sorted(self._passing(document, hits, checks))
            if kept:
                passed[document] = kept
        return passed

    def _passing(self, document: int, hits: list[Hit], checks: Sequence[Check]) -> Iterator[Hit]:
        base, text = -1, None
        for number, (start, end, terms) in enumerate(hits):
            if number % 1024 == 1023:
                self._snapshot.check_time()
            if text is None or start & ~TOKEN_MASK != base:
                base, text = start & ~TOKEN_MASK, FieldText(self._snapshot, document, start >> FIELD_BITS)
            span: tuple[int, int] | None = (start - base, end - base)
            for check in checks:
                if span:
                    passage = text.around(span[0] - check.reach, span[1] + check.reach).passage
                    span = check.test(passage, *span)
            if span:
                yield base + span[0], base + span[1], terms

    def _gapped(self, leaf: Gapped, within: Set[int] | None) -> Hits:
        """Built from the last part back, so that each start is given its nearest end."""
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
        return found

    def _nearby(self, leaf: Nearby, within: Set[int] | None) -> Hits:
        lefts = self._either(leaf.left, within)
        found: Hits = {}
        for document, rights in self._either(leaf.right, lefts.keys()).items():
            self._snapshot.check_time()
            pairs = {
                *_pairs(lefts[document], rights, leaf.distance),
                *_pairs(rights, lefts[document], leaf.distance),
            }
            if pairs:
                found[document] = _one_per_span(sorted(pairs))
        return found

    def _either(self, leaves: Sequence[Leaf], within: Set[int] | None) -> Hits:
        found: Hits = {}
        for leaf in leaves:
            _merge(found, self.hits(leaf, within))
        return found


def narrowed(documents: Set[int], within: Set[int] | None) -> Set[int]:
    return documents if within is None else documents & within


def _merge(found: Hits, more: Hits) -> None:
    for document, hits in more.items():
        found[document] = _one_per_span(sorted(found[document] + hits)) if document in found else hits


def _one_per_span(hits: list[Hit]) -> list[Hit]:
    return list({hit[:2]: hit for hit in hits}.values())


def _pairs(hits: list[Hit], others: list[Hit], distance: int) -> Iterator[Hit]:
    """Each hit joined with its partner: one of the others inside it, else the nearest within `distance`."""
    by_end = sorted(others, key=itemgetter(1))
    for start, end, terms in hits:
        after = bisect_left(others, (end + 1,))
        before = bisect_right(by_end, start - 1, key=itemgetter(1))
        gap_after = others[after][0] - end - 1 if after < len(others) else distance + 1
        gap_before = start - by_end[before - 1][1] - 1 if before else distance + 1
        inside = others[bisect_left(others, (start + 1,)) : after] if end - start > 1 else ()
        if partner := next((other for other in inside if other[1] < end), None) if inside else None:
            yield start, end, terms + partner[2]
        elif gap_after <= min(gap_before, distance):
            yield start, others[after][1], terms + others[after][2]
        elif gap_before <= distance:
            yield by_end[before - 1][0], end, by_end[before - 1][2] + terms
