"""Building MATCH expressions. They are made of tokens, never of typed text."""

from collections.abc import Sequence

from apsw import fts5query

from searchmcp.model import FIELD_COLUMNS

Expression = fts5query.QUERY

_COLUMNS = tuple(FIELD_COLUMNS.values())


def phrase(slots: Sequence[Sequence[str]], fields: Sequence[int] | None = None, prefix: bool = False) -> Expression:
    """Consecutive tokens, each any of its slot's alternatives."""
    found = fts5query.PHRASE(fts5query.QueryTokens(list(slots)), prefix=prefix)
    return found if fields is None else fts5query.COLUMNFILTER([_COLUMNS[field] for field in fields], "include", found)


def all_of(operands: Sequence[Expression]) -> Expression:
    return operands[0] if len(operands) == 1 else fts5query.AND(operands)


def any_of(operands: Sequence[Expression]) -> Expression:
    return operands[0] if len(operands) == 1 else fts5query.OR(operands)


def but_not(wanted: Expression, unwanted: Expression) -> Expression:
    return fts5query.NOT(wanted, unwanted)


def near(left: Expression, right: Expression, distance: int) -> Expression:
    """The two within `distance` tokens where FTS5 can ask that, and else anywhere in a document."""
    if isinstance(left, fts5query.PHRASE) and isinstance(right, fts5query.PHRASE):
        return fts5query.NEAR([left, right], distance)
    return all_of([left, right])


def render(expression: Expression) -> str:
    """Every group is bracketed, so nothing rests on precedence."""
    match expression:
        case fts5query.AND(operands):
            return f"({' AND '.join(map(render, operands))})"
        case fts5query.OR(operands):
            return f"({' OR '.join(map(render, operands))})"
        case fts5query.NOT(wanted, unwanted):
            return f"({render(wanted)} NOT {render(unwanted)})"
    return fts5query.to_query_string(expression)


def lone_token(expression: Expression) -> str | None:
    """The token, if the expression asks for just one, whole and in any field."""
    if not isinstance(expression, fts5query.PHRASE) or isinstance(expression.phrase, str) or expression.prefix:
        return None
    tokens = [token for slot in expression.phrase.tokens for token in slot]
    return tokens[0] if len(tokens) == 1 else None


def is_costly_to_start(expression: Expression) -> bool:
    """Whether FTS5 must gather many tokens' lists before it can give this phrase's first match."""
    if isinstance(expression, fts5query.COLUMNFILTER):
        return is_costly_to_start(expression.query)
    if not isinstance(expression, fts5query.PHRASE) or isinstance(expression.phrase, str):
        return False
    return expression.prefix or any(len(slot) > 16 for slot in expression.phrase.tokens)
