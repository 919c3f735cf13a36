"""Where words and phrases stand: FTS5's positions, sifted by the filters."""

from collections.abc import Iterator, Mapping, Set
from itertools import islice, repeat

from searchmcp.query.plan import Run, Words
from searchmcp.search.matching import filters
from searchmcp.search.matching.positions import Hits, merge, one_per_span
from searchmcp.store import census, layout, match
from searchmcp.store.postings import Postings
from searchmcp.store.snapshot import Snapshot

# Documents whose positions are held at once. Counting a word of every document then takes little memory.
_BATCH = 512


class WordFinder:
    def __init__(self, snapshot: Snapshot, postings: Postings) -> None:
        self._snapshot = snapshot
        self._postings = postings

    def hits(self, words: Words, within: Set[int] | None) -> Hits:
        found: Hits = {}
        for run in words.runs:
            merge(found, self.checked(self.unchecked(words, run, within), run))
        return found

    def counts(self, words: Words, within: Set[int] | None) -> Mapping[int, int]:
        """How many hits each document has, without making them. The runs must have no checks."""
        has_phrase, with_tables = any(len(run.slots) > 1 for run in words.runs), layout.with_tables(self._snapshot)
        # Where many documents have tables, counting first and then sifting those would go through most twice.
        has_many_tables = has_phrase and len(with_tables) * 4 > census.totals(self._snapshot).rows
        if has_many_tables or any(run.cases for run in words.runs):
            return self._sifted_counts(words, within)
        found = self._postings.occurrences([p for run in words.runs for p in _phrases(words, run).values()], within)
        if has_phrase and (tables := found.keys() & with_tables):
            return {d: count for d, count in found.items() if d not in tables} | self._sifted_counts(words, tables)
        return found

    def unchecked(self, words: Words, run: Run, within: Set[int] | None) -> Hits:
        """The run's hits before the checks that read text."""
        found: Hits = {}
        extra = len(run.slots) - 1
        for name, starts_by_document in self._starts(words, run, within):
            terms = repeat((name,))
            for document, starts in starts_by_document.items():
                ends = [start + extra for start in starts] if extra else starts
                found.setdefault(document, []).extend(zip(starts, ends, terms, strict=False))
        if not extra and len(run.slots[0]) > 1:
            for hits in found.values():
                hits.sort()
        return found

    def checked(self, found: Hits, run: Run) -> Hits:
        if not run.checks:
            return found
        passed = ((d, sorted(filters.checked(self._snapshot, d, hits, run.checks))) for d, hits in found.items())
        return {document: one_per_span(hits) for document, hits in passed if hits}

    def _sifted_counts(self, words: Words, within: Set[int] | None) -> dict[int, int]:
        found: dict[int, int] = {}
        for run in words.runs:
            for _, starts_by_document in self._starts(words, run, within):
                found.update({d: found.get(d, 0) + len(starts) for d, starts in starts_by_document.items()})
        return found

    def _starts(self, words: Words, run: Run, within: Set[int] | None) -> Iterator[tuple[str, dict[int, list[int]]]]:
        """For each of the run's phrases, its name and where it starts, for some documents at a time."""
        phrases = _phrases(words, run)
        is_one_word = len(run.slots) == 1 and not run.prefix
        for name, rows in zip(phrases, self._postings.starts(list(phrases.values()), within), strict=False):
            cases = [
                filters.CaseFilter(self._snapshot, test, [name] if is_one_word else run.slots[test.slot])
                for test in run.cases
            ]
            while found := dict[int, list[int]](islice(rows, _BATCH)):
                for case in cases:
                    found = case.passing(found)
                yield name, self._in_one_row(found, len(run.slots) - 1) if len(run.slots) > 1 else found

    def _in_one_row(self, found: dict[int, list[int]], extra: int) -> dict[int, list[int]]:
        for document in found.keys() & layout.with_tables(self._snapshot):
            self._snapshot.check_time()
            in_one_row = filters.row_test(self._snapshot, document)
            found[document] = [start for start in found[document] if in_one_row(start, start + extra)]
            if not found[document]:
                del found[document]
        return found


def _phrases(words: Words, run: Run) -> dict[str, match.Expression]:
    """What to ask FTS5 for a run, by the name to report. One word's alternatives are asked for in turn."""
    if len(run.slots) == 1 and not run.prefix:
        return {token: match.phrase([[token]], words.fields) for token in run.slots[0]}
    return {words.label: match.phrase(run.slots, words.fields, run.prefix)}
