"""Typed text to a tree. NOT binds tightest, then NEAR, AND and OR.

An AND, OR or NOT with nothing to work on is passed over and an open bracket is closed; the reply's
`interpretedAs` shows the outcome.
"""

from collections import deque
from collections.abc import Callable

from searchmcp.errors import QueryError
from searchmcp.query.lexer import Kind, Lexeme, lex, phrase
from searchmcp.query.tree import NOTHING, And, Field, Near, Node, Not, Or, Pattern

DEFAULT_DISTANCE = 10
MAX_LENGTH = 10_000
MAX_DEPTH = 20


def parse(query: str) -> Node:
    query = query.strip()
    if not query:
        raise QueryError('query must not be empty. Give a word or a "quoted phrase".')
    if len(query) > MAX_LENGTH:
        raise QueryError(f"the query is too long: {len(query):,} characters, where the limit is {MAX_LENGTH:,}.")
    if query.startswith("^") and len(query) > 1:
        return Pattern(query)
    # A query of nothing but operators, such as OR for Oregon, is text.
    return _Parser(query).whole() or phrase(query.strip('"')) or NOTHING


class _Parser:
    def __init__(self, query: str) -> None:
        self._lexemes = deque(_without_stray_brackets(query))
        self._depth = 0

    def whole(self) -> Node | None:
        operands = [self._conjunction()]
        while self._take("or"):
            operands.append(self._conjunction())
        return _combine(operands, Or)

    def _conjunction(self) -> Node | None:
        operands, implied = [], True
        while self._lexemes and self._lexemes[0].kind not in ("or", "close"):
            if self._take("and"):
                implied = False
            else:
                operands.append(self._proximity())
        return _combine(operands, lambda found: And(found, implied))

    def _proximity(self) -> Node | None:
        left, depth = self._unary(), self._depth
        while near := self._take("near") or self._take("not_near"):
            self._descend()
            left = _near(left, self._unary(), near)
        self._depth = depth
        return left

    def _unary(self) -> Node | None:
        if operand := self._take("operand"):
            assert not isinstance(operand.value, str | int)
            return operand.value
        prefix = self._take("not") or self._take("field") or self._take("open")
        if prefix is None:
            return None
        self._descend()
        inner = self.whole() if prefix.kind == "open" else self._unary()
        self._depth -= 1
        if prefix.kind == "open":
            self._take("close")
            return inner
        return inner and (Field(prefix.value, inner) if isinstance(prefix.value, str) else Not(inner))

    def _take(self, kind: Kind) -> Lexeme | None:
        return self._lexemes.popleft() if self._lexemes and self._lexemes[0].kind == kind else None

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise QueryError(f"the query is nested too deeply: the limit is {MAX_DEPTH} levels.")


def _near(left: Node | None, right: Node | None, operator: Lexeme) -> Node | None:
    distance, negated = operator.value, operator.kind == "not_near"
    if left and right:
        return Near(left, right, distance if isinstance(distance, int) else DEFAULT_DISTANCE, negated)
    # A bare NEAR may be a word of text in capitals.
    if (left or right) and (negated or distance is not None):
        example = "audit NOT NEAR/5 financial" if negated else "audit NEAR/5 financial"
        raise QueryError(f"NEAR needs a word, a phrase or a range directly on each side, as in {example}.")
    return left or right


def _without_stray_brackets(query: str) -> list[Lexeme]:
    kept, opened = [], 0
    for lexeme in lex(query):
        if lexeme.kind != "close" or opened:
            opened += (lexeme.kind == "open") - (lexeme.kind == "close")
            kept.append(lexeme)
    return kept


def _combine(operands: list[Node | None], join: Callable[[tuple[Node, ...]], Node]) -> Node | None:
    found = tuple(operand for operand in operands if operand)
    return join(found) if len(found) > 1 else found[0] if found else None
