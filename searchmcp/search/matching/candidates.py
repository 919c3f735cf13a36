"""A plan as one MATCH expression, which may find too many documents but never too few."""

from collections.abc import Sequence
from typing import NamedTuple

from searchmcp.query.plan import AllOf, AnyOf, Gapped, Nearby, Numbered, Plan, Values, Without, Words
from searchmcp.query.tree import Gap
from searchmcp.store import match
from searchmcp.store.match import Expression

# FTS5 looks at every alternative for every row. Past this many, asking for each in turn is quicker.
_WIDE = 48
# FTS5's parser has a stack of 100.
_MAX_HEIGHT = 16
# The most tokens that a number or date is taken to have, when narrowing by the words around it.
_VALUE_TOKENS = 40


class Candidates(NamedTuple):
    expression: Expression
    # It finds no document too many.
    exact: bool
    # Levels of AND and OR in it.
    height: int = 0
    # Its matches are as long as the plan's, so a distance from one is a distance from the other.
    same_span: bool = False


def candidates(plan: Plan, has_tables: bool = False) -> Candidates | None:
    """None where FTS5 cannot narrow the plan, or not cheaply. It lets a phrase run from one table row into the next."""
    match plan:
        case Words():
            return _words(plan, has_tables)
        case Gapped():
            return _gapped(plan)
        case Numbered(_, by_value):
            return _gapped(by_value)
        case Nearby(left, right, distance, negated):
            return _near(_any(left, has_tables), None if negated else _any(right, has_tables), distance)
        case AnyOf(operands):
            return _any(operands, has_tables)
        case AllOf(operands):
            return _all(operands, has_tables)
    return None


def _words(words: Words, has_tables: bool) -> Candidates | None:
    if not words.runs or any(len(run.slots) == 1 and len(run.slots[0]) > _WIDE for run in words.runs):
        return None
    phrases = [match.phrase(run.slots, words.fields, run.prefix) for run in words.runs]
    is_sifted = any(run.checks or run.cases or (has_tables and len(run.slots) > 1) for run in words.runs)
    return Candidates(match.any_of(phrases), exact=not is_sifted, same_span=True)


def _gapped(leaf: Gapped) -> Candidates | None:
    """Each part that FTS5 can find, near the one before."""
    parts: list[Candidates | None] = []
    distances = [0]
    for part, gap in zip(leaf.parts, (*leaf.gaps, Gap(0, 0)), strict=True):
        if isinstance(part, Values):
            distances[-1] += _VALUE_TOKENS + gap.most
        else:
            parts.append(candidates(part))
            distances.append(gap.most)
    pairs = list(map(_near, parts, parts[1:], distances[1:])) or parts
    return _inexact([pair for pair in pairs if pair])


def _near(left: Candidates | None, right: Candidates | None, distance: int) -> Candidates | None:
    if left and right and left.same_span and right.same_span:
        return _above([left, right], match.near(left.expression, right.expression, distance), False)
    return _inexact([side for side in (left, right) if side])


def _inexact(operands: Sequence[Candidates]) -> Candidates | None:
    return _above(operands, match.all_of([one.expression for one in operands]), False) if operands else None


def _any(operands: Sequence[Plan], has_tables: bool) -> Candidates | None:
    possible = [operand for operand in operands if not (isinstance(operand, Words) and not operand.runs)]
    found = [one for operand in possible if (one := candidates(operand, has_tables))]
    if not found or len(found) < len(possible):
        return None
    if len(found) == 1:
        return found[0]
    return _above(found, match.any_of([one.expression for one in found]), all(one.exact for one in found))


def _all(operands: Sequence[Plan], has_tables: bool) -> Candidates | None:
    wanted = [one for operand in operands if (one := candidates(operand, has_tables))]
    if not wanted:
        return None
    # Taking away too many would leave too few, so only exact ones are taken away.
    negated = (candidates(operand.operand, has_tables) for operand in operands if isinstance(operand, Without))
    unwanted = [one for one in negated if one and one.exact]
    expression = match.all_of([one.expression for one in wanted])
    exact = len(wanted) + len(unwanted) == len(operands) and all(one.exact for one in wanted)
    if unwanted:
        expression = match.but_not(expression, match.any_of([one.expression for one in unwanted]))
    return _above(wanted + unwanted, expression, exact)


def _above(operands: Sequence[Candidates], expression: Expression, exact: bool) -> Candidates | None:
    height = 1 + max(operand.height for operand in operands)
    return Candidates(expression, exact, height) if height <= _MAX_HEIGHT else None
