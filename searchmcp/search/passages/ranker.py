"""Gives out passages, best first.

Only the most promising places are read. More are read for each passage that is given out, by a rule that does
not depend on how many are wanted, so pages of results never overlap.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from searchmcp.model import CONTENT, Filter
from searchmcp.results import Fragment
from searchmcp.search.matching.field_text import FieldText
from searchmcp.search.passages.cutting import PASSAGE, cut_around
from searchmcp.search.passages.scoring import Lent, PassageScorer, Read, with_lent_words
from searchmcp.search.passages.seeds import find_seeds
from searchmcp.search.passages.terms import terms_of
from searchmcp.search.snippets import quotes
from searchmcp.store import inventory, selection
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.tokens import TOKEN_MASK, Span, tokens

# Passages that are read before the first is given out, and for each one after that.
_FIRST_READS, _MOST_FIRST_READS, _FURTHER_READS = 30, 90, 1
# Of one document, this many are read for each that it may give.
_READS_PER_PASSAGE = 4
_EFFORT_FOR_EVERY_DOCUMENT = 40


class Ranked(NamedTuple):
    document: int
    score: float
    read: Read


class Ranker:
    """One text on one snapshot."""

    def __init__(self, snapshot: Snapshot, text: str) -> None:
        self.terms = terms_of(snapshot, text)
        self._snapshot = snapshot
        self._scorer = PassageScorer(self.terms, tokens(text))
        self._visible = selection.select(snapshot, Filter()).ids

    def best(self, within: Set[int] | None, per_document: int) -> Iterator[Ranked]:
        """Scores never rise from one passage to the next."""
        reader = _Reader(self._snapshot, self._scorer, per_document * _READS_PER_PASSAGE)
        reads = reader.read_each(find_seeds(self._snapshot, self.terms, within).best_first())
        first = _first_reads(reads)
        lent = self._lent(first) if within == self._visible else self._lent_by_all
        given: Counter[int] = Counter()
        pool, ceiling = _Pool(self._snapshot, lambda read: with_lent_words(read, lent)), float("inf")
        pool.add(first)
        while ranked := pool.take():
            if given[ranked.document] < per_document:
                given[ranked.document] += 1
                ceiling = min(ceiling, ranked.score)
                yield ranked._replace(score=ceiling)
            if given[ranked.document] == per_document:
                reader.close(ranked.document)
            pool.add(list(islice(reads, _FURTHER_READS)))

    def places_by_document(self, within: Collection[int] | None) -> Mapping[int, Iterable[int]]:
        """For each document that has any of the terms, what `best_in` needs."""
        return find_seeds(self._snapshot, self.terms, within, _EFFORT_FOR_EVERY_DOCUMENT).by_document()

    def best_in(self, document: int, places: Iterable[int]) -> Ranked:
        reader = _Reader(self._snapshot, self._scorer, 2 * _READS_PER_PASSAGE)
        reads = reader.read_each((document, int(token)) for token in places)
        scored = (Ranked(document, with_lent_words(read, self._lent_by_all), read) for _, read in reads)
        return max(scored, key=lambda ranked: ranked.score)

    def quote(self, ranked: Ranked, *, with_marks: bool) -> Fragment:
        whole, shown, _ = ranked.read.cut
        # A passage is cited by where it starts.
        shown = shown._replace(match=(shown.first, shown.first))
        matches = list(self._scorer.matches(ranked.read))
        return quotes.fragment(whole, shown, matches, PASSAGE._replace(with_marks=with_marks))

    @cached_property
    def _lent_by_all(self) -> Lent:
        """One document alone cannot show how the thing that was asked for is usually worded."""
        reader = _Reader(self._snapshot, self._scorer, _READS_PER_PASSAGE)
        reads = reader.read_each(find_seeds(self._snapshot, self.terms, self._visible).best_first())
        return self._lent(_first_reads(reads))

    def _lent(self, reads: list[tuple[int, Read]]) -> Lent:
        best = sorted((read for _, read in reads), key=lambda read: -read.score)
        return self._scorer.lent_words(self._snapshot, best)


def _first_reads(reads: Iterator[tuple[int, Read]]) -> list[tuple[int, Read]]:
    """Copies of a passage count once, so that a template does not crowd out everything else."""
    first, distinct = [], set()
    for document, read in islice(reads, _MOST_FIRST_READS):
        first.append((document, read))
        distinct.add(tuple(read.tokens))
        if len(distinct) == _FIRST_READS:
            break
    return first


class _Reader:
    """Reads the passage around each place that no earlier passage holds."""

    def __init__(self, snapshot: Snapshot, scorer: PassageScorer, per_document: int) -> None:
        self._snapshot = snapshot
        self._scorer = scorer
        self._per_document = per_document
        self._taken: dict[int, list[Span]] = {}
        self._texts: dict[int, FieldText] = {}
        self._closed: set[int] = set()

    def close(self, document: int) -> None:
        """Read no more of it."""
        self._closed.add(document)
        self._texts.pop(document, None)

    def read_each(self, places: Iterator[tuple[int, int]]) -> Iterator[tuple[int, Read]]:
        for document, token in places:
            if document in self._closed:
                continue
            taken = self._taken.setdefault(document, [])
            if not any(first <= token <= last for first, last in taken):
                read = self._read(document, token, taken)
                if len(taken) >= self._per_document:
                    self.close(document)
                yield document, read

    def _read(self, document: int, token: int, taken: list[Span]) -> Read:
        self._snapshot.check_time()
        if document not in self._texts:
            self._texts[document] = FieldText(self._snapshot, document, CONTENT)
        free_from = max((last + 1 for _, last in taken if last < token), default=0)
        free_to = min((first - 1 for first, _ in taken if first > token), default=TOKEN_MASK)
        cut = cut_around(self._texts[document], token, (free_from, free_to))
        taken.append((cut.shown.first, cut.shown.last))
        return self._scorer.read(cut)


class _Pool:
    """Passages that are read and not yet given out. Equal scores go by path."""

    def __init__(self, snapshot: Snapshot, score: Callable[[Read], float]) -> None:
        self._snapshot = snapshot
        self._score = score
        self._heap: list[tuple[float, str, str, int, Ranked]] = []

    def add(self, reads: list[tuple[int, Read]]) -> None:
        listed = inventory.describe(self._snapshot, {document for document, _ in reads}) if reads else {}
        for document, read in reads:
            ranked, row = Ranked(document, self._score(read), read), listed[document]
            heapq.heappush(self._heap, (-ranked.score, row.path, row.inner_path, read.cut.shown.first, ranked))

    def take(self) -> Ranked | None:
        return heapq.heappop(self._heap)[-1] if self._heap else None
