"""Asking the FTS5 table which documents match, how often, and where."""

import json
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

from searchmcp.store import match
from searchmcp.store.cache import fact, is_known
from searchmcp.store.census import totals
from searchmcp.store.connection import Row
from searchmcp.store.match import Expression
from searchmcp.store.snapshot import Snapshot, id_list

T = TypeVar("T")

_FROM = "FROM documents_fts WHERE documents_fts MATCH ?"
_LAST_CHARACTER = "\U0010ffff"
# A word in this many documents.
_FREQUENT, _VERY_FREQUENT = 10_000, 30_000
_SAMPLE = 256
# Seeking one document costs about as much as stepping over this many.
_STEPS_PER_SEEK = 600
# `vocabulary` counts each token's documents as it goes. For the few tokens that share a long prefix,
# it is quicker to seek from one to the next. Among very many documents, so it is for a shorter prefix too.
_LONG_PREFIX, _VERY_MANY_DOCUMENTS = 4, 200_000
_SCAN_TOKENS = "SELECT group_concat(term, ' ') FROM vocabulary WHERE term >= ? AND term < ?"
_SEEK_TOKENS = """WITH RECURSIVE found (term) AS (
        SELECT (SELECT term FROM word_positions WHERE term >= ?1 LIMIT 1)
        UNION ALL
        SELECT (SELECT term FROM word_positions WHERE term >= found.term || char(1) LIMIT 1) FROM found WHERE term < ?2
    ) SELECT group_concat(term, ' ') FROM found WHERE term < ?2"""
_HELD_TOKENS = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM word_positions WHERE term = value)"


class Postings:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._database = snapshot.database
        self._documents = totals(snapshot).rows
        # For the single tokens that were counted here, how many documents have them.
        self._frequencies: dict[str | None, int] = {}

    def documents(self, expression: Expression) -> set[int]:
        # One JSON array crosses from SQLite several times faster than a row for each id.
        sql = f"SELECT json_group_array(rowid) {_FROM}"
        return set(json.loads(self._database.value(sql, match.render(expression))))

    def count(self, expression: Expression) -> int:
        return _count(self._snapshot, match.render(expression))

    def occurrences(self, phrases: Sequence[Expression], within: Collection[int] | None) -> Mapping[int, int]:
        """For each document that has any of the phrases, how many matches it has."""
        if within is None and len(phrases) == 1:
            counts = self._occurrences_in_all(phrases[0])
            if token := match.lone_token(phrases[0]):
                self._frequencies[token] = len(counts)
            return counts
        found: dict[int, int] = {}
        for rows in self._select("occurrences", phrases, within):
            if not found:
                found = dict(rows)
                continue
            for document, count in rows:
                found[document] = found.get(document, 0) + count
        return found

    def _occurrences_in_all(self, phrase: Expression) -> Mapping[int, int]:
        """Those of a frequent word are kept, since FTS5 counts them by going through each one."""
        cache, key = self._snapshot.cache, (Postings, match.render(phrase))
        if key in cache and (kept := cache.get(key, dict[int, int])):
            return kept
        rows = next(self._select("occurrences", [phrase], None))
        found: dict[int, int] = dict(islice(rows, _SAMPLE))
        if self._promises_very_many(found) and (token := match.lone_token(phrase)):
            # It loads numpy, which most searches do without.
            from searchmcp.store import doclists

            if doclists.can_read(self._database):
                return doclists.occurrences(self._snapshot, token)
        found.update(rows)
        if len(found) >= _FREQUENT:
            cache.get(key, lambda: found)
        return found

    def _promises_very_many(self, first: Collection[int]) -> bool:
        """Judged by how close together the first matching documents lie."""
        return len(first) == _SAMPLE and _SAMPLE / (max(first) - min(first) + 1) * self._documents >= _VERY_FREQUENT

    def positions(self, phrases: Sequence[Expression], within: Collection[int] | None) -> Iterator[Iterator[Row]]:
        """For each phrase in turn, rows of a document and its token offsets in each field."""
        return self._select("positions", phrases, within)

    def starts(self, phrases: Sequence[Expression], within: Collection[int] | None) -> Iterator[Iterator[Row]]:
        """For each phrase in turn, rows of a document and the positions at which the phrase starts."""
        return self._select("starts", phrases, within)

    def _select(
        self, function: str, phrases: Sequence[Expression], within: Collection[int] | None
    ) -> Iterator[Iterator[Row]]:
        sql = f"SELECT rowid, {function}(documents_fts) {_FROM}"
        values: list[Any] = []
        if within is not None and not within:
            return
        if within is not None and len(phrases) > 8 and len(within) > 64:
            # SQLite would build its table of the ids anew for each phrase.
            for rows in self._select(function, phrases, None):
                yield (row for row in rows if row[0] in within)
            return
        if within is not None and phrases:
            sql += f" AND {self._rowid(phrases, len(within))} IN carray(?)"
            values.append(id_list(within))
        for phrase in phrases:
            self._snapshot.check_time()
            yield self._database.rows(sql, match.render(phrase), *values)

    def _rowid(self, phrases: Sequence[Expression], wanted: int) -> str:
        """With a plus, SQLite steps through all matches; without, it starts the search again for each id."""
        is_cheap_to_start = len(phrases) <= 2 and not any(map(match.is_costly_to_start, phrases))
        steps = max(self._frequencies.get(match.lone_token(phrase), self._documents) for phrase in phrases)
        return "rowid" if is_cheap_to_start and wanted * _STEPS_PER_SEEK < steps else "+rowid"


class IndexVocabulary:
    """The tokens that an index holds. What was looked up is kept until the index changes."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def derived(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        return self._snapshot.cache.get((compute, *arguments), lambda: compute(self, *arguments))

    def starting_with(self, prefix: str) -> Sequence[str]:
        if prefix and self.is_at_hand():
            tokens = _tokens(self._snapshot, "")
            return tokens[bisect_left(tokens, prefix) : bisect_left(tokens, prefix + _LAST_CHARACTER)]
        return _tokens(self._snapshot, prefix)

    def is_at_hand(self) -> bool:
        """Whether all the tokens have been read."""
        return is_known(_tokens, self._snapshot, "")

    def has_phrase(self, tokens: Sequence[str]) -> bool:
        return _has(self._snapshot, match.render(match.phrase([[token] for token in tokens])))

    def phrases_among(self, phrases: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
        """Most are ruled out by their longest or shortest token, which is quicker to look up than a phrase."""
        possible = list(filter(None, phrases))
        for pick in (max, min):
            wanted = [pick(tokens, key=len) for tokens in possible]
            held = self._snapshot.database.column(_HELD_TOKENS, json.dumps(wanted)) if wanted else []
            possible = [tokens for tokens in possible if pick(tokens, key=len) in held]
        return [tokens for tokens in possible if len(tokens) == 1 or self.has_phrase(tokens)]

    def occur_together(self, groups: Iterable[Sequence[str]]) -> bool:
        return _has(self._snapshot, match.render(match.all_of([match.phrase([group]) for group in groups])))


@fact
def _tokens(snapshot: Snapshot, prefix: str) -> list[str]:
    least = _LONG_PREFIX - 1 if totals(snapshot).rows > _VERY_MANY_DOCUMENTS else _LONG_PREFIX
    sql = _SEEK_TOKENS if len(prefix) >= least and prefix.isalpha() else _SCAN_TOKENS
    return str(snapshot.database.value(sql, prefix, prefix + _LAST_CHARACTER) or "").split()


@fact
def _has(snapshot: Snapshot, expression: str) -> bool:
    return snapshot.database.row(f"SELECT 1 {_FROM} LIMIT 1", expression) is not None


@fact
def _count(snapshot: Snapshot, expression: str) -> int:
    return int(snapshot.database.value(f"SELECT count(*) {_FROM}", expression))
