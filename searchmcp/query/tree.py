"""A query as it was typed. It knows nothing of any index."""

import math
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple, Union


class Wildcard(NamedTuple):
    """From `least` to `most` characters of a word; None is any number."""

    least: int
    most: int | None


class Gap(NamedTuple):
    """From `least` to `most` words inside a phrase."""

    least: int
    most: int


class Word(NamedTuple):
    """Typed text without white space. It may hold several tokens, as PO-4471 does."""

    typed: str
    pieces: tuple[str | Wildcard, ...]


@dataclass(frozen=True)
class Phrase:
    """One bare word, or the words, gaps and ranges between quotes."""

    items: tuple["Word | Gap | NumberRange | DateRange", ...]
    quoted: bool = False


@dataclass(frozen=True)
class Pattern:
    source: str


@dataclass(frozen=True)
class NumberRange:
    """One limit is infinite in `>1000` and the like."""

    low: float
    high: float
    unit: str | None = None
    # The limit itself is left out, as with `>` and unlike `>=`.
    is_strict: bool = False


@dataclass(frozen=True)
class DateRange:
    low: date
    high: date


@dataclass(frozen=True)
class Near:
    left: "Node"
    right: "Node"
    distance: int
    # NOT NEAR: the left with none of the right that close.
    negated: bool = False


@dataclass(frozen=True)
class Field:
    name: str
    operand: "Node"


@dataclass(frozen=True)
class Not:
    operand: "Node"


@dataclass(frozen=True)
class And:
    operands: tuple["Node", ...]
    # No operator was typed between them.
    implied: bool = False


@dataclass(frozen=True)
class Or:
    operands: tuple["Node", ...]


Node = Union[Phrase, Pattern, NumberRange, DateRange, Near, Field, Not, And, Or]  # noqa: UP007
NOTHING = Or(())
EVERYTHING = Not(NOTHING)

DATE_FIELDS = ("modified", "created", "date")
# Fields that hold a fact about the document rather than text.
FACT_FIELDS = (*DATE_FIELDS, "has")

_BINDING = {Or: 1, And: 2, Near: 3}


def show(node: Node) -> str:
    """The query in its plainest spelling, which parses to the same meaning."""
    match node:
        case Or(operands):
            return " OR ".join(_show_operand(operand, 1) for operand in operands)
        case And(operands):
            return " AND ".join(_show_operand(operand, 2) for operand in operands)
        case Near(left, right, distance, negated):
            operator = "NOT NEAR" if negated else "NEAR"
            return f"{_show_operand(left, 2)} {operator}/{distance} {_show_operand(right, 3)}"
        case Not(operand):
            return "*" if node == EVERYTHING else f"NOT {_show_operand(operand, 3)}"
        case Field("has", operand):
            return f"has:{show(operand)}"
        case Field(name, operand):
            return f"{name}: {_show_operand(operand, 3)}"
    return _show_leaf(node)


def _show_operand(node: Node, binding: int) -> str:
    return f"({show(node)})" if _BINDING.get(type(node), 4) <= binding else show(node)


def _show_leaf(node: Phrase | Pattern | NumberRange | DateRange) -> str:
    match node:
        case Phrase(items, quoted):
            text = " ".join(map(show_item, items))
            return f'"{text}"' if quoted else text
        case Pattern(source):
            return source
        case NumberRange(low, high, unit, is_strict):
            if math.isfinite(low) and math.isfinite(high):
                return f"{_show_amount(low, unit)} ~~ {_show_amount(high, unit)}"
            sign, limit = (">", low) if math.isfinite(low) else ("<", high)
            return f"{sign}{'' if is_strict else '='}{_show_amount(limit, unit)}"
        case DateRange(low, high):
            return f"daterange({low} ~~ {high})"


def show_item(item: Word | Gap | NumberRange | DateRange) -> str:
    if isinstance(item, Gap):
        return f"*{item.least}" if item.least == item.most else f"*{item.least}~~{item.most}"
    return item.typed if isinstance(item, Word) else _show_leaf(item)


def _show_amount(value: float, unit: str | None) -> str:
    figure = f"{value:.0f}" if value == int(value) else f"{Decimal(repr(value)):f}"
    if unit is None or unit == "%":
        return figure + (unit or "")
    return f"{unit}{figure}" if unit == "$" else f"{figure} {unit}"


def plain_word(node: Node) -> Word | None:
    """The word, if the node is one bare word."""
    if isinstance(node, Phrase) and not node.quoted and isinstance(node.items[0], Word):
        return node.items[0]
    return None


def as_phrase(node: Node) -> Phrase | None:
    """For bare words with no operator between them, the phrase that was perhaps meant."""
    if not (isinstance(node, And) and node.implied):
        return None
    words = [word for word in map(plain_word, node.operands) if word]
    return Phrase(tuple(words), quoted=True) if len(words) == len(node.operands) else None
