"""A page of passages for `find_passages`."""

from collections.abc import Iterator, Sequence, Set
from itertools import islice

from searchmcp.errors import QueryError
from searchmcp.query.forms import other_forms
from searchmcp.query.tree import Node
from searchmcp.requests import PassagesRequest
from searchmcp.results import FoundPassage, PassagesResult
from searchmcp.search.matcher import Matcher
from searchmcp.search.passages.ranker import Ranked, Ranker
from searchmcp.search.passages.terms import units
from searchmcp.store import census, inventory, mails, match
from searchmcp.store.postings import IndexVocabulary, Postings
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.tokens import tokens

_MOST_WORDS_NOT_FOUND = 20
_AROUND_WORDS = "\"'“”‘’«»()[]{}.,;:!?؟،؛。，？！"


def find_passages(
    matcher: Matcher, request: PassagesRequest, narrowing: Node | None, *, with_marks: bool
) -> PassagesResult:
    if not tokens(request.text):
        raise QueryError("text has no letters or digits. Give a question, some keywords or a clause.")
    snapshot, hint = matcher.snapshot, matcher.advice()
    within: Set[int] | None = matcher.within
    if narrowing:
        matches = matcher.match(narrowing)
        within = matches.documents
        matcher.coverage["documentsSearched"] = len(within - census.unsearched(snapshot))
        if not within and not hint:
            hint = f"No document matches within. {matches.hint()}".strip()
    ranker, end = Ranker(snapshot, request.text), request.offset + request.max_results
    ranked = list(islice(ranker.best(within, request.per_document), end + 1))
    not_found = _words_not_found(snapshot, request.text, ranked, within) if not hint else iter(())
    return PassagesResult(
        index_name=request.index_name,
        passages=list(_describe(snapshot, ranker, ranked[request.offset : end], ranked, with_marks)),
        words_not_found=list(islice(not_found, _MOST_WORDS_NOT_FOUND)),
        offset=request.offset,
        has_more=len(ranked) > end,
        hint=hint,
        coverage=matcher.coverage,
    )


def _describe(
    snapshot: Snapshot, ranker: Ranker, page: Sequence[Ranked], ranked: Sequence[Ranked], with_marks: bool
) -> Iterator[FoundPassage]:
    documents = {passage.document for passage in page}
    listed, mail = inventory.describe(snapshot, documents), mails.describe(snapshot, documents)
    for passage in page:
        row, quote = listed[passage.document], ranker.quote(passage, with_marks=with_marks)
        score = round(passage.score / ranked[0].score, 3) if ranked[0].score else 1.0
        yield FoundPassage(row.path, row.inner_path, score, quote, mail.get(passage.document))


def _words_not_found(snapshot: Snapshot, text: str, ranked: Sequence[Ranked], within: Set[int] | None) -> Iterator[str]:
    """The typed words of which the documents have no form, nor any part."""
    seen = {token for passage in ranked for token in passage.read.tokens}
    postings, vocabulary = Postings(snapshot), IndexVocabulary(snapshot)

    def occurs(unit: tuple[str, ...]) -> bool:
        if len(unit) == 1 and unit[0] in seen:
            return True
        slots = [(unit[0], *other_forms(unit[0], vocabulary))] if len(unit) == 1 else [(token,) for token in unit]
        if within is None:
            return vocabulary.occur_together(slots) if len(unit) == 1 else vocabulary.has_phrase(unit)
        return not within.isdisjoint(postings.documents(match.phrase(slots)))

    for word in dict.fromkeys(typed.strip(_AROUND_WORDS) for typed in text.split()):
        parts = [unit for _, unit in units(word)]
        if parts and not any(map(occurs, parts)):
            yield word
