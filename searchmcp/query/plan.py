"""A query bound to one index: every wildcard, spelling and form is now a list of its tokens.

Leaves compare by identity. The binder makes one object of a leaf that was typed twice, so its
matches count once.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from searchmcp.query.tree import Gap
from searchmcp.text.tokens import Passage, Span
from searchmcp.text.values.model import Wanted

T = TypeVar("T")


class Vocabulary(Protocol):
    def starting_with(self, prefix: str) -> Sequence[str]:
        """The index's tokens that start so, in order."""

    def has_phrase(self, tokens: Sequence[str]) -> bool: ...

    def phrases_among(self, phrases: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
        """Those that some document has. It is quickest where there are none."""

    def occur_together(self, groups: Iterable[Sequence[str]]) -> bool:
        """Whether some document has a token from each group."""

    def derived(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(self, *arguments)`, kept until the tokens change."""


class Options(NamedTuple):
    fuzzy: bool = False
    case_sensitive: bool = False
    word_forms: bool = False


class Check(NamedTuple):
    # Given the text and a candidate's first and last token: the tokens that really match, or None.
    test: Callable[[Passage, int, int], Span | None]
    # How many tokens on either side it may need to see.
    reach: int = 0


class CaseTest(NamedTuple):
    """Whether the token in one of a run's slots, as the document spells it, has the capitals asked for."""

    slot: int
    fits: Callable[[str], object]


class Figure(NamedTuple):
    """The slots of a run that spell a number, which the document must read as that value too."""

    first: int
    last: int
    values: "Values"


class Run(NamedTuple):
    """Consecutive tokens, each one of its slot's alternatives."""

    slots: tuple[tuple[str, ...], ...]
    # What only the text can tell, such as punctuation.
    checks: tuple[Check, ...] = ()
    # The last token need only start so.
    prefix: bool = False
    cases: tuple[CaseTest, ...] = ()
    figures: tuple[Figure, ...] = ()


# The numbers of the fields to look in. None is all.
Fields = tuple[int, ...] | None


@dataclass(frozen=True, eq=False)
class Words:
    """Any one of `runs`."""

    label: str
    runs: tuple[Run, ...]
    fields: Fields
    # For a single word, its token as typed, which the runs may give other forms or spellings.
    typed: str | None = None


@dataclass(frozen=True, eq=False)
class Values:
    """Numbers or dates that any of `wanted` accepts."""

    label: str
    wanted: tuple[Wanted, ...]
    fields: Fields
    # For one number, its usual spellings as words. These find it in text that is not yet analysed, and in names.
    in_text: Words | None = None
    in_names: Words | None = None
    # Leave out those that the document lets be read in another way, which is not wanted.
    only_certain: bool = False


@dataclass(frozen=True, eq=False)
class Gapped:
    """The parts in order, with a gap between each and the next."""

    label: str
    parts: tuple["Leaf", ...]
    gaps: tuple[Gap, ...]


@dataclass(frozen=True, eq=False)
class Numbered:
    """A phrase with numbers in it: with each written in any way, or token for token as typed."""

    label: str
    by_value: Gapped
    as_typed: Words


@dataclass(frozen=True, eq=False)
class Nearby:
    """A match of any leaf on the left within `distance` words of any on the right or, if negated, of none."""

    left: tuple["Leaf", ...]
    right: tuple["Leaf", ...]
    distance: int
    negated: bool = False


class Dated(NamedTuple):
    """Documents whose `field`, one of DATE_FIELDS, lies from `start` to `end`, in epoch seconds."""

    field: str
    start: float
    end: float


@dataclass(frozen=True)
class HasAttachment:
    pass


@dataclass(frozen=True)
class WithAttachments:
    """The mails that the operand matches, and all that is attached to them."""

    operand: "Plan"


@dataclass(frozen=True)
class AllOf:
    operands: tuple["Plan", ...]


@dataclass(frozen=True)
class AnyOf:
    operands: tuple["Plan", ...]


@dataclass(frozen=True)
class Without:
    operand: "Plan"


Leaf = Words | Values | Gapped | Numbered | Nearby
Plan = Leaf | Dated | HasAttachment | WithAttachments | AllOf | AnyOf | Without


def operands_of(plan: Plan) -> tuple[Plan, ...]:
    match plan:
        case AllOf(operands) | AnyOf(operands) | Gapped(_, operands):
            return operands
        case Nearby(left, right):
            return left + right
        case Without(operand) | WithAttachments(operand) | Numbered(_, operand):
            return (operand,)
    return ()


def value_leaves(plan: Plan) -> list[Values]:
    return [plan] if isinstance(plan, Values) else [leaf for each in operands_of(plan) for leaf in value_leaves(each)]


def needs_analysis(plan: Plan) -> bool:
    """Whether the plan can miss a match in a document that the analyse pass has yet to reach."""
    return bool(value_leaves(plan))
