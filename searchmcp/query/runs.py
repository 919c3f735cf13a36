"""The runs of an index's tokens that typed terms stand for."""

from collections.abc import Iterator, Sequence
from itertools import islice

from searchmcp.errors import QueryError
from searchmcp.query import checks, expand, scripts
from searchmcp.query.forms import other_forms
from searchmcp.query.plan import Options, Run, Vocabulary
from searchmcp.query.terms import Term
from searchmcp.query.tree import Wildcard

# Up to here a prefix is expanded, which names the words it matched. Past it FTS5's own is quicker.
_EXPANDED_PREFIX = 200
_MAX_SPELLINGS = 256


class RunBinder:
    def __init__(self, vocabulary: Vocabulary, options: Options) -> None:
        self._vocabulary = vocabulary
        self._options = options

    def of_pattern(self, source: str) -> Run:
        tokens = expand.within_limit(expand.by_pattern(source, self._vocabulary), source)
        return Run((tokens,), cases=(checks.pattern_case_test(source),) if self._options.case_sensitive else ())

    def of_terms(self, terms: list[Term], label: str) -> Iterator[Run]:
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
        cases = checks.case_tests(terms) if self._options.case_sensitive else ()
        start, *rest = terms[0].pieces
        is_prefix = len(terms) == 1 and rest == [Wildcard(0, None)]
        if is_prefix and isinstance(start, str) and len(found[0]) > _EXPANDED_PREFIX:
            return Run(((start,),), needed, prefix=True, cases=cases)
        return Run(tuple(expand.within_limit(tokens, label) for tokens in found), needed, cases=cases)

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
            yield Run((opening,) if alone else (opening, *run.slots[1:-1], last + closing), needed, cases=run.cases)
        if closing:
            yield Run((*run.slots[:-1], closing), needed, cases=run.cases)
