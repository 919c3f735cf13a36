"""The tokens of an index that a wildcard, a regular expression or a misspelling stands for."""

import math
import re
import time
from collections.abc import Sequence

from searchmcp.errors import QueryError
from searchmcp.query.plan import Vocabulary
from searchmcp.query.tree import Wildcard
from searchmcp.text.fold import fold

MAX_EXPANSION = 20_000
PATTERN_SECONDS = 2.0
_MAX_REPEATS = 100_000
# Letters at the start of a pattern that no quantifier follows.
_LITERAL_START = re.compile(r"\^+((?:[a-zA-Z0-9](?![*?{]))*)")

Pieces = Sequence[str | Wildcard]


def within_limit(tokens: Sequence[str], label: str) -> tuple[str, ...]:
    if len(tokens) > MAX_EXPANSION:
        raise QueryError(
            f"'{label}' is too broad: it stands for {len(tokens):,} different words, and the limit is "
            f"{MAX_EXPANSION:,}. Make it more specific."
        )
    return tuple(tokens)


def wildcard_source(pieces: Pieces) -> str:
    """The pieces as a regular expression for one whole token."""
    return "".join(
        re.escape(piece) if isinstance(piece, str) else f".{{{piece.least},{'' if piece.most is None else piece.most}}}"
        for piece in pieces
    )


def by_wildcard(pieces: Pieces, vocabulary: Vocabulary) -> Sequence[str]:
    tokens = vocabulary.starting_with(pieces[0] if isinstance(pieces[0], str) else "")
    if len(pieces) == 2 and pieces[1] == Wildcard(0, None):
        return tokens
    longest = max((piece for piece in pieces[1:] if isinstance(piece, str)), key=len, default="")
    tokens = [token for token in tokens if longest in token]
    if sum(isinstance(piece, Wildcard) and piece.least != piece.most for piece in pieces) > 2:
        # So many open wildcards can backtrack without end, and only `regex` can be timed.
        return _timed_matches(wildcard_source(pieces) + "$", tokens)
    return list(filter(re.compile(wildcard_source(pieces)).fullmatch, tokens))


def folded_pattern(source: str) -> str:
    """A regular expression with its accented letters folded, as the index's are."""
    return re.sub(r"[^\x00-\x7f]", lambda found: re.escape(fold(found[0]).strip()), source)


def by_pattern(source: str, vocabulary: Vocabulary) -> list[str]:
    if math.prod(int(count) or 1 for count in re.findall(r"\{(\d{1,9})", source)) > _MAX_REPEATS:
        raise QueryError("the regular expression repeats too much. Use smaller counts in its {n,m}.")
    start = None if "|" in source else _LITERAL_START.match(source)
    return _timed_matches(folded_pattern(source), vocabulary.starting_with(start[1].lower() if start else ""))


def _timed_matches(source: str, tokens: Sequence[str]) -> list[str]:
    import regex

    try:
        match = regex.compile(source, regex.IGNORECASE).match
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise QueryError(f"the regular expression is not valid: {error}.") from None
    deadline, found = time.monotonic() + PATTERN_SECONDS, []
    try:
        for token in tokens:
            if match(token, timeout=PATTERN_SECONDS, concurrent=len(token) > 16):
                found.append(token)
            if time.monotonic() > deadline:
                raise TimeoutError
    except (TimeoutError, MemoryError):
        raise QueryError(f"the pattern took more than {PATTERN_SECONDS:g} seconds. Simplify it.") from None
    return found


def allowed_edits(token: str) -> int:
    """Numbers and codes get none: 2025 is no misspelling of 2026."""
    if len(token) < 4 or any(map(str.isdigit, token)):
        return 0
    return 1 if len(token) < 8 else 2


def by_spelling(token: str, candidates: Sequence[str], edits: int) -> list[str]:
    """The candidates within `edits` of `token`, nearest first. Swapping two neighbours is one edit."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extract(token, candidates, scorer=OSA.distance, score_cutoff=edits, limit=None)
    return [candidate for candidate, _, _ in found]
