"""Binds a typed query to one index's vocabulary."""

from collections.abc import Iterator, Sequence
from itertools import islice

from searchmcp.errors import QueryError
from searchmcp.model import FIELDS
from searchmcp.query import checks, expand, scripts, values
from searchmcp.query.forms import other_forms
from searchmcp.query.plan import (
    AllOf,
    AnyOf,
    Gapped,
    Leaf,
    Nearby,
    Options,
    Plan,
    Run,
    Vocabulary,
    Without,
    Words,
)
from searchmcp.query.terms import Term, split_at_gaps
from searchmcp.query.tree import (
    And,
    DateRange,
    Field,
    Near,
    Node,
    Not,
    NumberRange,
    Or,
    Pattern,
    Phrase,
    Wildcard,
    show,
)

# Up to here a prefix is expanded, which names the words it matched. Past it FTS5's own is quicker.
_EXPANDED_PREFIX = 200
_MAX_SPELLINGS = 256
_DATE_FIELDS = ("modified", "created")


class Binder:
    def __init__(self, vocabulary: Vocabulary, options: Options) -> None:
        self._vocabulary = vocabulary
        self._options = options
        self._leaves: dict[tuple[Node, str | None], Plan] = {}

    def bind(self, node: Node, field: str | None = None) -> Plan:
        match node:
            case And(operands):
                return AllOf(tuple(self.bind(operand, field) for operand in operands))
            case Or(operands):
                return AnyOf(tuple(self.bind(operand, field) for operand in operands))
            case Not(operand):
                inner = self.bind(operand, field)
                return inner.operand if isinstance(inner, Without) else Without(inner)
            case Field(name, operand):
                return self.bind(operand, name)
        if field in _DATE_FIELDS:
            return values.file_dates(field, node)
        if (node, field) not in self._leaves:
            self._leaves[node, field] = self._leaf(node, field)
        return self._leaves[node, field]

    def _leaf(self, node: Phrase | Pattern | NumberRange | DateRange | Near, field: str | None) -> Leaf:
        column = None if field is None else FIELDS.index(field)
        match node:
            case Near(left, right, distance):
                return Nearby(_side(self.bind(left, field)), _side(self.bind(right, field)), distance)
            case Phrase():
                return self._phrase(node, column)
            case NumberRange():
                runs = values.number_runs(node, self._vocabulary)
            case DateRange():
                runs = values.date_runs(node)
            case Pattern(source):
                tokens = expand.within_limit(expand.by_pattern(source, self._vocabulary), source)
                runs = (Run((tokens,), checks.pattern_case_check(source) if self._options.case_sensitive else ()),)
        return _words(show(node), runs, column)

    def _phrase(self, phrase: Phrase, column: int | None) -> Leaf:
        label = show(phrase).strip('"').lower()
        parts, gaps = split_at_gaps(phrase)
        if len(parts) > 1:
            return Gapped(label, tuple(_words(label, self._runs(part, label), column) for part in parts), tuple(gaps))
        typed = parts[0][0].literal if parts and len(parts[0]) == 1 else None
        return _words(label, self._runs(parts[0], label) if parts else (), column, typed)

    def _runs(self, terms: list[Term], label: str) -> Iterator[Run]:
        spellings = list(islice(self._spellings(terms), _MAX_SPELLINGS + 1))
        if len(spellings) > _MAX_SPELLINGS:
            raise QueryError(f"the phrase can be spaced in more than {_MAX_SPELLINGS} ways. Shorten it.")
        for spelling in spellings:
            run = self._run(spelling, label)
            yield run
            yield from self._with_particles(run)
        if len(terms) == 1 and terms[0].literal and scripts.is_arabic(terms[0].literal):
            yield from scripts.particle_runs(terms[0].literal, self._vocabulary)

    def _spellings(self, terms: list[Term]) -> Iterator[list[Term]]:
        """The terms as typed, then with Persian words joined or parted as the index has them."""
        yield terms
        for at, term in enumerate(terms):
            following = terms[at + 1].literal if at + 1 < len(terms) else None
            for tokens, replaced in scripts.respellings(term.literal or "", following, self._vocabulary):
                start = terms[:at] + [Term((token,), (token,)) for token in tokens]
                yield from (start + rest for rest in self._spellings(terms[at + replaced :]))

    def _run(self, terms: list[Term], label: str) -> Run:
        found = [self._alternatives(term) for term in terms]
        needed = checks.punctuation_check(terms)
        if self._options.case_sensitive:
            needed += checks.case_check(terms)
        start, *rest = terms[0].pieces
        is_prefix = len(terms) == 1 and rest == [Wildcard(0, None)]
        if is_prefix and isinstance(start, str) and len(found[0]) > _EXPANDED_PREFIX:
            return Run(((start,),), needed, prefix=True)
        return Run(tuple(expand.within_limit(tokens, label) for tokens in found), needed)

    def _alternatives(self, term: Term) -> Sequence[str]:
        token = term.literal
        if token is None:
            return expand.by_wildcard(term.pieces, self._vocabulary)
        found = [token]
        if self._options.word_forms:
            found += other_forms(token, self._vocabulary)
        if self._options.fuzzy and (edits := expand.allowed_edits(token)):
            found += expand.by_spelling(token, self._vocabulary.starting_with(""), edits)
        return list(dict.fromkeys(found))

    def _with_particles(self, run: Run) -> Iterator[Run]:
        """Runs like `run` whose first word has particles before it, or whose last has them after."""
        first, last = run.slots[0], run.slots[-1]
        if run.prefix or max(len(first), len(last)) > _EXPANDED_PREFIX:
            return
        alone = len(run.slots) == 1
        opening = tuple(scripts.with_particles(first, self._vocabulary, before=True, after=alone))
        closing = () if alone else tuple(scripts.with_particles(last, self._vocabulary, before=False, after=True))
        needed = (*run.checks, scripts.NOT_PERSIAN)
        if opening:
            yield Run((opening,) if alone else (opening, *run.slots[1:-1], last + closing), needed)
        if closing:
            yield Run((*run.slots[:-1], closing), needed)


def _words(label: str, runs: Iterator[Run] | Sequence[Run], column: int | None, typed: str | None = None) -> Words:
    return Words(label, tuple(run for run in runs if all(run.slots)), column, typed)


def _side(plan: Plan) -> tuple[Leaf, ...]:
    if isinstance(plan, AnyOf):
        return tuple(dict.fromkeys(leaf for operand in plan.operands for leaf in _side(operand)))
    if isinstance(plan, Words | Gapped | Nearby):
        return (plan,)
    raise QueryError("each side of NEAR must be a word, a phrase, a range, or several of them joined by OR.")
