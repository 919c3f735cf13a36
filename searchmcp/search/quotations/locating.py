"""Where a piece of a quotation may stand: the places at which most of its runs of tokens agree."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from searchmcp.model import CONTENT
from searchmcp.store import match
from searchmcp.store.postings import Postings
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.fold import is_unspaced

_RUN_TOKENS, _UNSPACED_RUN_TOKENS = 4, 8
_MOST_RUNS = 12
# Longer phrases are no more telling, and take longer to search.
_LONGEST_PHRASE = 40
# Runs vote for the same place if they put its start within this many tokens of each other.
_DRIFT = 16
# A run that is in more places than this says nothing of where the quotation is.
_MOST_PLACES = 20_000


class Place(NamedTuple):
    document: int
    # Where the piece's first and last token would be.
    first: int
    last: int


def with_same_tokens(snapshot: Snapshot, tokens: Sequence[str], within: Collection[int] | None) -> list[Place]:
    """Every place that has all the tokens in order. Of a long piece, its start and its end are asked for."""
    head = tokens if len(tokens) <= _LONGEST_PHRASE else tokens[: _LONGEST_PHRASE // 2]
    starts = list(_starts(snapshot, head, within))
    if starts and len(head) < len(tokens):
        skipped = len(tokens) - len(head)
        ends = set(_starts(snapshot, tokens[skipped:], {document for document, _ in starts}))
        starts = [(document, start) for document, start in starts if (document, start + skipped) in ends]
    return [Place(document, start, start + len(tokens) - 1) for document, start in starts]


def with_like_tokens(snapshot: Snapshot, tokens: Sequence[str], within: Collection[int] | None) -> list[Place]:
    """The likeliest first."""
    size = min(_UNSPACED_RUN_TOKENS if any(map(is_unspaced, tokens)) else _RUN_TOKENS, max(1, len(tokens) // 3))
    last = len(tokens) - size
    steps = min(_MOST_RUNS - 1, -(-last // size))
    # For each document: where the piece would start by each run that is found, and which run that is.
    votes: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for offset in sorted({last * step // max(1, steps) for step in range(steps + 1)}):
        for number, (document, start) in enumerate(_starts(snapshot, tokens[offset : offset + size], within)):
            if number == _MOST_PLACES:
                break
            votes[document].append((start - offset, offset))
    drift = _DRIFT + len(tokens) // 8
    found = [
        (-len({run for _, run in group}), document, group)
        for document in votes
        for group in _groups(votes[document], drift)
    ]
    found.sort(key=lambda place: place[:2])
    return [Place(document, group[0][0], group[-1][0] + len(tokens) - 1) for _, document, group in found]


def _groups(votes: list[tuple[int, int]], drift: int) -> Iterator[list[tuple[int, int]]]:
    group: list[tuple[int, int]] = []
    for vote in sorted(votes):
        if group and vote[0] - group[0][0] > drift:
            yield group
            group = []
        group.append(vote)
    yield group


def _starts(snapshot: Snapshot, tokens: Sequence[str], within: Collection[int] | None) -> Iterator[tuple[int, int]]:
    for rows in Postings(snapshot).positions([match.phrase([[token] for token in tokens])], within):
        for document, fields in rows:
            for start in fields[CONTENT]:
                yield document, start
