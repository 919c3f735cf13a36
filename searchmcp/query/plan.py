"""A query bound to one index: every wildcard, spelling and form is now a list of its tokens.

Leaves compare by identity. The binder makes one object of a leaf that was typed twice, so its
matches count once.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar, Union

from searchmcp.query.tree import Gap
from searchmcp.text.tokens import Passage, Span

T = TypeVar("T")


class Vocabulary(Protocol):
    def starting_with(self, prefix: str) -> Sequence[str]:
        """The index's tokens that start so, in order."""

    def has_phrase(self, tokens: Sequence[str]) -> bool: ...

    def occur_together(self, groups: Iterable[Sequence[str]]) -> bool:
        """Whether some document has a token from each group."""

    def fact(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something worked out from the tokens, kept until they change."""


class Options(NamedTuple):
    fuzzy: bool = False
    case_sensitive: bool = False
    word_forms: bool = False


class Check(NamedTuple):
    # Given the text and a candidate's first and last token: the tokens that really match, or None.
    test: Callable[[Passage, int, int], Span | None]
    # How many tokens on either side it may need to see.
    reach: int = 0


class Run(NamedTuple):
    """Consecutive tokens, each one of its slot's alternatives."""

    slots: tuple[tuple[str, ...], ...]
    # What tokens alone cannot tell: letter case, punctuation, a number's value.
    checks: tuple[Check, ...] = ()
    # The last token need only start so.
    prefix: bool = False
    # Its tokens only start a number or a date, and would mislead as the words that matched.
    is_value: bool = False


@dataclass(frozen=True, eq=False)
class Words:
    """Any one of `runs`."""

    label: str
    runs: tuple[Run, ...]
    field: int | None
    # For a single word, its token as typed, which the runs may give other forms or spellings.
    typed: str | None = None


@dataclass(frozen=True, eq=False)
class Gapped:
    """The parts in order, with a gap between each and the next."""

    label: str
    parts: tuple[Words, ...]
    gaps: tuple[Gap, ...]


@dataclass(frozen=True, eq=False)
class Nearby:
    """A match of any leaf on the left within `distance` words of any on the right."""

    left: tuple["Leaf", ...]
    right: tuple["Leaf", ...]
    distance: int


class Dated(NamedTuple):
    """Documents `modified` or `created` from `start` until before `end`, in epoch seconds."""

    field: str
    start: float
    end: float


@dataclass(frozen=True)
class AllOf:
    operands: tuple["Plan", ...]


@dataclass(frozen=True)
class AnyOf:
    operands: tuple["Plan", ...]


@dataclass(frozen=True)
class Without:
    operand: "Plan"


Leaf = Union[Words, Gapped, Nearby]  # noqa: UP007
Plan = Union[Leaf, Dated, AllOf, AnyOf, Without]  # noqa: UP007


def needs_analysis(plan: Plan) -> bool:
    """Whether the plan can miss a match in a document that the analyse pass has yet to reach."""
    match plan:
        case Words(_, runs):
            return any(run.is_value for run in runs)
        case AllOf(operands) | AnyOf(operands):
            return any(map(needs_analysis, operands))
        case Gapped(_, parts):
            return any(map(needs_analysis, parts))
        case Nearby(left, right):
            return any(map(needs_analysis, left + right))
        case Without(operand):
            return needs_analysis(operand)
    return False
