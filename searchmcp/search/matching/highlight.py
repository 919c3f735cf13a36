"""Finds a query's words in text that is not in the index, such as the words of a page being drawn."""

from collections.abc import Iterator

from searchmcp.query.plan import AllOf, AnyOf, Gapped, Nearby, Plan, Run, Words
from searchmcp.text.tokens import TOKEN, Passage, Span


def spans_in(text: str, plan: Plan) -> list[Span]:
    passage = Passage(text)
    tokens = TOKEN.findall(passage.folded)
    return sorted({passage.span(*found) for run in _runs(plan) for found in _matches(run, passage, tokens)})


def _matches(run: Run, passage: Passage, tokens: list[str]) -> Iterator[Span]:
    slots = list(map(frozenset, run.slots))
    for first in range(len(tokens) - len(slots) + 1):
        fits = tokens[first].startswith(run.slots[0]) if run.prefix else None
        if fits or all(tokens[first + number] in slot for number, slot in enumerate(slots)):
            span: Span | None = (first, first + len(slots) - 1)
            for check in run.checks:
                span = span and check.test(passage, *span)
            if span:
                yield span


def _runs(plan: Plan) -> Iterator[Run]:
    match plan:
        case Words(_, runs):
            yield from runs
        case AllOf(operands) | AnyOf(operands):
            for operand in operands:
                yield from _runs(operand)
        case Gapped(_, parts):
            yield from _runs(AllOf(parts))
        case Nearby(left, right):
            yield from _runs(AllOf(left + right))
