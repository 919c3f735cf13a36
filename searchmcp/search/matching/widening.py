"""How many documents a query would gain if its words had more alternatives."""

from collections.abc import Set

from searchmcp.query.plan import Plan, Run, Words
from searchmcp.search.matching.evaluate import Evaluation
from searchmcp.search.matching.positions import narrowed
from searchmcp.store import layout, match
from searchmcp.store.postings import Postings

# A phrase is asked for once for each of its words, which stops paying past this many.
_MAX_WORDS = 3


def gain(evaluation: Evaluation, wider: Plan, within: Set[int] | None, found: Set[int]) -> int:
    """`evaluation` has tallied the query as typed, which matched `found`."""
    wide, narrow = _short_phrase(wider), _short_phrase(next(iter(evaluation.counts), None))
    if not (isinstance(wider, Words) and wide and narrow and len(wide.slots) == len(narrow.slots)):
        return evaluation.count(wider, within) - len(found)
    # FTS5 is quicker to find only the phrases that differ from the typed one, since one of their words is rarer.
    differing = [
        match.phrase([*narrow.slots[:at], added, *wide.slots[at + 1 :]], wider.fields)
        for at, (typed, tokens) in enumerate(zip(narrow.slots, wide.slots, strict=True))
        if (added := sorted(set(tokens).difference(typed)))
    ]
    if not differing:
        return 0
    more = narrowed(Postings(evaluation.snapshot).documents(match.any_of(differing)), within) - found
    # FTS5 lets a phrase run from one row of a table into the next.
    unsure = more & layout.with_tables(evaluation.snapshot)
    return len(more) - len(unsure) + len(evaluation.select(wider, unsure))


def _short_phrase(plan: Plan | None) -> Run | None:
    """The plan's one run, if it is a few words with nothing to check in the text."""
    if not isinstance(plan, Words) or len(plan.runs) != 1:
        return None
    [run] = plan.runs
    return run if 1 < len(run.slots) <= _MAX_WORDS and not (run.checks or run.cases or run.prefix) else None
