"""The words that a query asks for, and the query with some of them changed."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from searchmcp.query.tree import FACT_FIELDS, And, Field, Near, Node, Or, Phrase, Word, show
from searchmcp.text.fold import fold, is_unspaced
from searchmcp.text.tokens import tokens


def single_token(word: Word) -> str | None:
    text = word.pieces[0]
    found = tokens(text) if len(word.pieces) == 1 and isinstance(text, str) else []
    return found[0] if len(found) == 1 and not is_unspaced(found[0]) else None


def distinct_words(node: Node) -> list[Word]:
    """Without those that differ from an earlier one only in capitals or in the punctuation around them."""
    distinct: dict[str, Word] = {}
    for word in _wanted_words(node):
        distinct.setdefault(_key(word.typed), word)
    return list(distinct.values())


def distinct_operands(node: And) -> list[Node]:
    return list({_key(show(operand)): operand for operand in node.operands}.values())


def _key(typed: str) -> str:
    return fold(typed).strip(".,;:!?()[]'\"| ")


def _wanted_words(node: Node) -> Iterator[Word]:
    match node:
        case Phrase(items):
            yield from (item for item in items if isinstance(item, Word))
        case And(operands) | Or(operands):
            for operand in operands:
                yield from _wanted_words(operand)
        case Near(left, right, _, negated):
            yield from _wanted_words(left if negated else And((left, right)))
        case Field(name, operand) if name not in FACT_FIELDS:
            yield from _wanted_words(operand)


def with_words(node: Node, change: Callable[[Word], Word]) -> Node:
    match node:
        case Phrase(items):
            return replace(node, items=tuple(change(item) if isinstance(item, Word) else item for item in items))
        case And(operands) | Or(operands):
            return replace(node, operands=tuple(with_words(operand, change) for operand in operands))
        case Near(left, right):
            return replace(node, left=with_words(left, change), right=with_words(right, change))
        case Field(_, operand):
            return replace(node, operand=with_words(operand, change))
    return node
