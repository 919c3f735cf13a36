"""Tests of a candidate match for what its tokens do not tell: punctuation and capitals."""

import re
from collections.abc import Callable, Sequence

from searchmcp.query.expand import PATTERN_SECONDS, wildcard_source
from searchmcp.query.plan import CaseTest, Check
from searchmcp.query.terms import Term
from searchmcp.text.fold import fold_keeping_case
from searchmcp.text.tokens import SEPARATORS, TOKEN, Passage, Span

_BETWEEN = f"[{SEPARATORS}]+"


def punctuation_check(terms: Sequence[Term]) -> tuple[Check, ...]:
    """Tells 3.2.10 from 3, 2, 10 and C++ from C."""
    if not any(term.followed_by for term in terms):
        return ()
    tokens = (f"{TOKEN.pattern}+" + (f"(?={term.followed_by})" if term.followed_by else "") for term in terms)
    match = re.compile(_BETWEEN.join(tokens)).match

    def check(passage: Passage, first: int, last: int) -> Span | None:
        return (first, last) if match(passage.folded, passage.folded_span(first, first)[0]) else None

    return (Check(check, reach=1),)


def case_tests(terms: Sequence[Term]) -> tuple[CaseTest, ...]:
    return tuple(CaseTest(slot, _case_test(term)) for slot, term in enumerate(terms) if _has_case(term))


def pattern_case_test(source: str) -> CaseTest:
    return CaseTest(0, _timed(fold_keeping_case(source)))


def _has_case(term: Term) -> bool:
    return any(isinstance(piece, str) and piece.lower() != piece.upper() for piece in term.cased)


def _case_test(term: Term) -> Callable[[str], object]:
    typed = term.cased[0]
    if term.literal is None or not isinstance(typed, str):
        return _timed(wildcard_source(term.cased) + "$")

    def test(found: str) -> bool:
        if found.lower() == typed.lower():
            return found == typed
        # Another form or spelling of the word must be capitalised in the same way.
        return (found[:1].isupper(), found.isupper()) == (typed[:1].isupper(), typed.isupper())

    return test


def _timed(source: str) -> Callable[[str], object]:
    import regex

    match = regex.compile(source).match
    return lambda token: match(token, timeout=PATTERN_SECONDS)
