"""One query from typed text to a page of documents. `search`, fragments and the commands all come here."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from searchmcp.model import FIELDS, Filter
from searchmcp.query.binder import Binder
from searchmcp.query.plan import Leaf, Options
from searchmcp.query.tree import Node, as_phrase, show
from searchmcp.requests import QueryRequest
from searchmcp.results import FieldMatches, FoundDocument, SearchResult
from searchmcp.search.collectors import rank
from searchmcp.search.hints import Hints, about_phrase
from searchmcp.search.matching.evaluate import Evaluation
from searchmcp.search.matching.hits import FIELD_BITS
from searchmcp.search.snippets.fragments import Quoter
from searchmcp.search.snippets.quotes import Style
from searchmcp.search.snippets.scorer import Weighted
from searchmcp.store import inventory
from searchmcp.store.postings import IndexVocabulary
from searchmcp.store.snapshot import Snapshot

_MAX_TERMS = 12


class Presentation(NamedTuple):
    """Which of the matching documents to show, and with what."""

    documents: int
    sort: str
    fragments: int
    style: Style


def run(snapshot: Snapshot, request: QueryRequest, node: Node, wanted: Filter, shown: Presentation) -> SearchResult:
    options = Options(request.fuzzy, request.case_sensitive, request.word_forms)
    within, coverage = inventory.select(snapshot, wanted)
    binder, evaluation = Binder(IndexVocabulary(snapshot), options), Evaluation(snapshot)
    documents = evaluation.tally(binder.bind(node), within)
    weights = rank.leaf_weights(evaluation)
    scores = rank.scores(evaluation, documents, weights) if shown.documents else {}
    hints = Hints(evaluation, node, options, within)
    advice = [hints.other_forms(len(documents)) if documents else hints.after_no_match()]
    if documents and (phrase := as_phrase(node)):
        with_phrase = evaluation.select(binder.bind(phrase), documents)
        rank.put_first(scores, with_phrase)
        advice.insert(0, about_phrase(phrase, len(with_phrase)))
    if within is not None and not within:
        advice.insert(0, "No indexed document fits that path and fileType: see list_documents.")
    page = _page(snapshot, scores, shown, request.offset)
    return SearchResult(
        query=request.query,
        index_name=request.index_name,
        interpreted_as=show(node),
        documents_found=len(documents),
        total_occurrences=sum(sum(counts.values()) for counts in evaluation.counts.values()),
        offset=request.offset,
        documents=list(_describe(evaluation, page, scores, weights, shown)),
        hint=" ".join(filter(None, advice)),
        coverage=dict(coverage),
    )


def _page(snapshot: Snapshot, scores: Mapping[int, float], shown: Presentation, offset: int) -> list[int]:
    if shown.sort == "relevance":
        return rank.best(snapshot, scores, offset + shown.documents)[offset:]
    return inventory.first_in_order(snapshot, scores.keys(), shown.sort, offset + shown.documents)[offset:]


def _describe(
    evaluation: Evaluation,
    page: list[int],
    scores: Mapping[int, float],
    weights: Mapping[Leaf, float],
    shown: Presentation,
) -> Iterator[FoundDocument]:
    if not page:
        return
    snapshot, top = evaluation.snapshot, max(scores.values())
    listed = inventory.describe(snapshot, page)
    hits = {leaf: evaluation.finder.hits(leaf, _credited(evaluation, leaf, page)) for leaf in weights}
    for document in page:
        leaves = [Weighted(leaf, weights[leaf], found[document]) for leaf, found in hits.items() if document in found]
        fields = _by_field(leaves)
        quotes = Quoter(snapshot, document, leaves, shown.style).fragments() if shown.fragments else ()
        yield FoundDocument(
            file_path=listed[document].path,
            inner_path=listed[document].inner_path,
            relevance=max(0.001, round(scores[document] / top, 3)) if top else 1.0,
            occurrences=sum(field.occurrences for field in fields),
            fields=fields,
            fragments=list(islice(quotes, shown.fragments)),
            status=listed[document].status,
            modified=listed[document].modified,
        )


def _credited(evaluation: Evaluation, leaf: Leaf, page: list[int]) -> Set[int]:
    return {document for document in page if document in evaluation.counts[leaf]}


def _by_field(leaves: Sequence[Weighted]) -> list[FieldMatches]:
    counts: dict[int, int] = {}
    terms: dict[int, dict[str, None]] = {}
    for _, _, hits in leaves:
        start = 0
        while start < len(hits):
            field = hits[start][0] >> FIELD_BITS
            end = bisect_left(hits, ((field + 1) << FIELD_BITS,), start)
            counts[field] = counts.get(field, 0) + end - start
            matched = dict.fromkeys(map(itemgetter(2), hits[start:end]))
            terms.setdefault(field, {}).update(dict.fromkeys(chain.from_iterable(matched)))
            start = end
    return [FieldMatches(FIELDS[field], counts[field], list(terms[field])[:_MAX_TERMS]) for field in sorted(counts)]
