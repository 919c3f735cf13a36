"""A plan as one MATCH expression, which may find too many documents but never too few."""

from collections.abc import Sequence
from typing import NamedTuple

from searchmcp.query.plan import AllOf, AnyOf, Gapped, Nearby, Plan, Without, Words
from searchmcp.store import match
from searchmcp.store.match import Expression

# FTS5 looks at every alternative for every row. Past this many, asking for each in turn is quicker.
_WIDE = 48
# FTS5's parser has a stack of 100.
_MAX_HEIGHT = 16


class Candidates(NamedTuple):
    expression: Expression
    # It finds no document too many.
    exact: bool
    # Levels of AND and OR in it.
    height: int = 0


def candidates(plan: Plan) -> Candidates | None:
    """None where FTS5 cannot narrow the plan, or not cheaply."""
    match plan:
        case Words():
            return _words(plan)
        case Gapped(_, parts, gaps):
            found = list(map(candidates, parts))
            pairs = [_near(a, b, gap.most) for a, b, gap in zip(found, found[1:], gaps, strict=False)]
            return _inexact([pair for pair in pairs if pair])
        case Nearby(left, right, distance):
            return _near(_any(left), _any(right), distance)
        case AnyOf(operands):
            return _any(operands)
        case AllOf(operands):
            return _all(operands)
    return None


def _words(words: Words) -> Candidates | None:
    if not words.runs or any(len(run.slots) == 1 and len(run.slots[0]) > _WIDE for run in words.runs):
        return None
    phrases = [match.phrase(run.slots, words.field, run.prefix) for run in words.runs]
    return Candidates(match.any_of(phrases), not any(run.checks for run in words.runs))


def _near(left: Candidates | None, right: Candidates | None, distance: int) -> Candidates | None:
    if left and right:
        return _above([left, right], match.near(left.expression, right.expression, distance), False)
    return _inexact([side for side in (left, right) if side])


def _inexact(operands: Sequence[Candidates]) -> Candidates | None:
    return _above(operands, match.all_of([one.expression for one in operands]), False) if operands else None


def _any(operands: Sequence[Plan]) -> Candidates | None:
    possible = [operand for operand in operands if not (isinstance(operand, Words) and not operand.runs)]
    found = [one for one in map(candidates, possible) if one]
    if not found or len(found) < len(possible):
        return None
    return _above(found, match.any_of([one.expression for one in found]), all(one.exact for one in found))


def _all(operands: Sequence[Plan]) -> Candidates | None:
    wanted = [one for one in map(candidates, operands) if one]
    if not wanted:
        return None
    # Taking away too many would leave too few, so only exact ones are taken away.
    negated = (candidates(operand.operand) for operand in operands if isinstance(operand, Without))
    unwanted = [one for one in negated if one and one.exact]
    expression = match.all_of([one.expression for one in wanted])
    exact = len(wanted) + len(unwanted) == len(operands) and all(one.exact for one in wanted)
    if unwanted:
        expression = match.but_not(expression, match.any_of([one.expression for one in unwanted]))
    return _above(wanted + unwanted, expression, exact)


def _above(operands: Sequence[Candidates], expression: Expression, exact: bool) -> Candidates | None:
    height = 1 + max(operand.height for operand in operands)
    return Candidates(expression, exact, height) if height <= _MAX_HEIGHT else None
