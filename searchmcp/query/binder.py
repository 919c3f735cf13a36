"""Binds a typed query to one index's vocabulary."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from searchmcp.errors import QueryError
from searchmcp.model import FIELDS
from searchmcp.query import values
from searchmcp.query.plan import (
    AllOf,
    AnyOf,
    Fields,
    Figure,
    Gapped,
    HasAttachment,
    Leaf,
    Nearby,
    Numbered,
    Options,
    Plan,
    Run,
    Vocabulary,
    WithAttachments,
    Without,
    Words,
)
from searchmcp.query.runs import RunBinder
from searchmcp.query.terms import Item, Term, split_at_gaps
from searchmcp.query.tree import (
    DATE_FIELDS,
    FACT_FIELDS,
    And,
    DateRange,
    Field,
    Gap,
    Near,
    Node,
    Not,
    NumberRange,
    Or,
    Pattern,
    Phrase,
    show,
)

_MAIL_FIELDS = ("from", "to", "cc", "subject")


class Binder:
    def __init__(self, vocabulary: Vocabulary, options: Options, variation: values.Variation = values.AS_TYPED) -> None:
        self._runs = RunBinder(vocabulary, options)
        self._variation = variation
        self._leaves: dict[tuple[Node, str | None], Plan] = {}

    def bind(self, node: Node, field: str | None = None) -> Plan:
        match node:
            case And(operands):
                return self._conjunction(operands, field)
            case Or(operands):
                return AnyOf(tuple(self.bind(operand, field) for operand in operands))
            case Not(operand):
                inner = self.bind(operand, field)
                return inner.operand if isinstance(inner, Without) else Without(inner)
            case Field(name, operand):
                return self.bind(operand, name)
        if field in DATE_FIELDS:
            return values.file_dates(field, node)
        if field == "has":
            if show(node).lower() not in ("attachment", "attachments"):
                raise QueryError("has: takes only attachment, as in has:attachment.")
            return HasAttachment()
        if (node, field) not in self._leaves:
            self._leaves[node, field] = self._leaf(node, field)
        return self._leaves[node, field]

    def _conjunction(self, operands: Sequence[Node], field: str | None) -> AllOf:
        """In `from:ann invoice`, an attachment with the word has its mail's sender. `from:ann` alone is her mails."""
        plans = [self.bind(operand, field) for operand in operands]
        if field is None and any(map(_asks_for_text, operands)):
            for number, (operand, plan) in enumerate(zip(operands, plans, strict=True)):
                if _is_about_mail(operand):
                    is_negated = isinstance(plan, Without)
                    inherited = WithAttachments(plan.operand if isinstance(plan, Without) else plan)
                    plans[number] = Without(inherited) if is_negated else inherited
        return AllOf(tuple(plans))

    def _leaf(self, node: Phrase | Pattern | NumberRange | DateRange | Near, field: str | None) -> Leaf:
        # One who is in copy is a recipient too.
        fields = None if field is None else tuple(map(FIELDS.index, ("to", "cc") if field == "to" else (field,)))
        match node:
            case Near(left, right, distance, negated):
                return Nearby(_side(self.bind(left, field)), _side(self.bind(right, field)), distance, negated)
            case Phrase():
                return self._phrase(node, fields)
            case Pattern(source):
                return _words(show(node), [self._runs.of_pattern(source)], fields)
        return values.in_range(node, fields, self._variation)

    def _phrase(self, phrase: Phrase, fields: Fields) -> Leaf:
        label = show(phrase).strip('"').lower()
        parts, gaps = split_at_gaps(phrase)
        leaves = [self._adjacent(part, label, fields) for part in parts]
        if len(leaves) > 1:
            return Gapped(label, tuple(leaves), tuple(gaps))
        return leaves[0] if leaves else Words(label, (), fields)

    def _adjacent(self, items: Sequence[Item], label: str, fields: Fields) -> Leaf:
        """Words, numbers and ranges that follow one another."""
        leaves: list[Leaf] = []
        for are_terms, group in groupby(items, lambda item: isinstance(item, Term)):
            own = list(group)
            if are_terms:
                leaves.append(self._terms([item for item in own if isinstance(item, Term)], label, fields))
            else:
                leaves += [values.in_range(item, fields, self._variation) for item in own if not isinstance(item, Term)]
        return leaves[0] if len(leaves) == 1 else _in_a_row(label, leaves)

    def _terms(self, terms: list[Term], label: str, fields: Fields) -> Leaf:
        parts: list[Leaf] = []
        figures: list[Figure] = []
        as_typed, at = list(terms), 0
        for first, number in ((first, term.number) for first, term in enumerate(terms) if term.number):
            end = first + number.tokens
            leaf = values.of_number(terms[first:end], label, fields, number.tokens == len(terms), self._variation)
            if first > at:
                parts.append(self._text(terms[at:first], label, fields))
            parts.append(leaf)
            # Between other words, plain digits that are no number of their own are found as they were typed.
            if number.readings == 1 and (number.tokens > 1 or number.unit or first == 0 or end == len(terms)):
                figures.append(Figure(first, end - 1, leaf))
                as_typed[first:end] = [term._replace(followed_by="") for term in terms[first:end]]
            at = end
        if at < len(terms):
            parts.append(self._text(terms[at:], label, fields))
        if len(parts) == 1:
            return parts[0]
        runs = [run._replace(figures=tuple(figures)) for run in self._runs.of_terms(as_typed, label)]
        return Numbered(label, _in_a_row(label, parts), _words(label, runs, fields))

    def _text(self, terms: list[Term], label: str, fields: Fields) -> Words:
        return _words(label, self._runs.of_terms(terms, label), fields, terms[0].literal if len(terms) == 1 else None)


def _words(label: str, runs: Iterable[Run], fields: Fields, typed: str | None = None) -> Words:
    return Words(label, tuple(run for run in runs if all(run.slots)), fields, typed)


def _in_a_row(label: str, leaves: Sequence[Leaf]) -> Gapped:
    return Gapped(label, tuple(leaves), (Gap(0, 0),) * (len(leaves) - 1))


def _side(plan: Plan) -> tuple[Leaf, ...]:
    if isinstance(plan, AnyOf):
        return tuple(dict.fromkeys(leaf for operand in plan.operands for leaf in _side(operand)))
    if isinstance(plan, Leaf):
        return (plan,)
    raise QueryError(
        "each side of NEAR must be a word, a phrase, a range, or several of them joined by OR. "
        "For a word with another not near it, write audit NOT NEAR/5 financial."
    )


def _is_about_mail(node: Node) -> bool:
    match node:
        case Not(operand):
            return _is_about_mail(operand)
        case Or(operands) | And(operands):
            return bool(operands) and all(isinstance(each, Field) and _is_about_mail(each) for each in operands)
    return isinstance(node, Field) and node.name in _MAIL_FIELDS


def _asks_for_text(node: Node) -> bool:
    """Whether a document must have something in its own text or name to match."""
    match node:
        case Or(operands):
            return bool(operands) and all(map(_asks_for_text, operands))
        case And(operands):
            return any(map(_asks_for_text, operands))
        case Field(name, operand):
            return name not in (*_MAIL_FIELDS, *FACT_FIELDS) and _asks_for_text(operand)
    return not isinstance(node, Not)
