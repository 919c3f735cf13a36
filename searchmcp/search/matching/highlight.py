"""Finds a query's words in text that is not in the index, such as the words of a page being drawn."""

from collections.abc import Iterator

from searchmcp.query.plan import Nearby, Plan, Run, Values, Without, Words, operands_of
from searchmcp.text.tokens import TOKEN, Passage, Span
from searchmcp.text.values.scan import values_in


def spans_in(text: str, plan: Plan) -> list[Span]:
    passage = Passage(text)
    return sorted({passage.span(*found) for found in _spans(plan, passage, TOKEN.findall(passage.folded))})


def _spans(plan: Plan, passage: Passage, tokens: list[str]) -> Iterator[Span]:
    if isinstance(plan, Words):
        for run in plan.runs:
            yield from _matches(run, passage, tokens)
    elif isinstance(plan, Values):
        for value in values_in(passage.text):
            if any(wanted.accepts(value) for wanted in plan.wanted):
                yield value.position, value.position + value.tokens - 1
    elif not isinstance(plan, Without):
        for operand in plan.left if isinstance(plan, Nearby) and plan.negated else operands_of(plan):
            yield from _spans(operand, passage, tokens)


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
