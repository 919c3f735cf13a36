"""One query from typed text to a page of documents, for `search` and `get_text_fragments`."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from searchmcp.model import CONTENT, FIELDS
from searchmcp.query.tree import Node, show
from searchmcp.requests import QueryRequest
from searchmcp.results import FieldMatches, FoundDocument, SearchResult
from searchmcp.search import copies
from searchmcp.search.collectors.count import Count
from searchmcp.search.collectors.top import TopDocuments
from searchmcp.search.matcher import Matcher, Matches
from searchmcp.search.snippets.fragments import Quoter, leaves_of
from searchmcp.search.snippets.scorer import Weighted
from searchmcp.search.snippets.stretches import Style
from searchmcp.store import inventory, mails
from searchmcp.text.tokens import FIELD_BITS

_MAX_TERMS = 12
# How many results of earlier pages a document is compared with, for `sameAs`.
_EARLIER_RESULTS = 1000


class Presentation(NamedTuple):
    """Which of the matching documents to show, and with what."""

    documents: int
    sort: str
    fragments: int
    style: Style


def run(matcher: Matcher, request: QueryRequest, node: Node, shown: Presentation) -> SearchResult:
    matches = matcher.match(node)
    totals = matches.collect(Count())
    ranked = matches.collect(TopDocuments(request.offset + shown.documents if shown.documents else 0, shown.sort))
    return SearchResult(
        query=request.query,
        index_name=request.index_name,
        interpreted_as=show(node),
        documents_found=totals.documents,
        total_occurrences=totals.occurrences,
        offset=request.offset,
        documents=list(_describe(matches, ranked, request.offset, shown)),
        hint=" ".join(filter(None, (matcher.advice(), matches.hint()))),
        coverage=matcher.coverage,
    )


def _describe(
    matches: Matches, ranked: Mapping[int, float], offset: int, shown: Presentation
) -> Iterator[FoundDocument]:
    snapshot, order = matches.snapshot, list(ranked)
    page = order[offset:]
    if not page:
        return
    originals = copies.originals(snapshot, order[max(0, offset - _EARLIER_RESULTS) :])
    listed = inventory.describe(snapshot, {*page, *(originals.get(document, document) for document in page)})
    mail = mails.describe(snapshot, page)
    for document, leaves in leaves_of(matches, page).items():
        row, original = listed[document], listed[originals[document]] if document in originals else None
        fields = _by_field(leaves)
        quotes = Quoter(snapshot, document, leaves, shown.style).fragments() if shown.fragments else ()
        yield FoundDocument(
            file_path=row.path,
            inner_path=row.inner_path,
            relevance=ranked[document],
            occurrences=sum(field.occurrences for field in fields),
            fields=fields,
            fragments=list(islice(quotes, shown.fragments)),
            status=row.status,
            modified=row.modified,
            mail=mail.get(document),
            same_as=(original.path, original.inner_path) if original else None,
        )


def _by_field(leaves: Sequence[Weighted]) -> list[FieldMatches]:
    counts: dict[int, int] = {}
    terms: dict[int, dict[str, None]] = {}
    for leaf in leaves:
        hits, start = leaf.hits, 0
        if leaf.occurrences > len(hits):
            counts[CONTENT] = counts.get(CONTENT, 0) + leaf.occurrences - len(hits)
        while start < len(hits):
            field = hits[start][0] >> FIELD_BITS
            end = bisect_left(hits, ((field + 1) << FIELD_BITS,), start)
            counts[field] = counts.get(field, 0) + end - start
            matched = dict.fromkeys(map(itemgetter(2), hits[start:end]))
            terms.setdefault(field, {}).update(dict.fromkeys(chain.from_iterable(matched)))
            start = end
    return [
        FieldMatches(FIELDS[field], counts[field], list(terms.get(field, ()))[:_MAX_TERMS]) for field in sorted(counts)
    ]
