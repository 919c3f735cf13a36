"""The replies of the tools that go through a whole folder: passages, counts, quotations and exports."""

from dataclasses import replace

from searchmcp import requests, results
from searchmcp.server.fitting import DEFAULT_BYTES, MAX_BYTES, as_json, cut, fitted, size_of
from searchmcp.service import Service
from searchmcp.tools import review_payloads as payloads

# More than any reply has room for, so that no work is spent on what would be cut.
_MOST_PASSAGES = 250
_ECHO_BYTES, _HINT_BYTES = 300, 900
_MOST_GROUPS, _MOST_EXAMPLES, _MOST_DIFFERENCES = 30, 100, 25
_QUOTED_BYTES = 3000
# With counting and writing the file, this keeps an export within the minute that clients wait.
_QUOTING_SECONDS = 20


def passages(service: Service, request: requests.PassagesRequest, budget: int) -> str:
    result = service.find_passages(replace(request, max_results=min(request.max_results, _MOST_PASSAGES)))
    result = result._replace(
        words_not_found=[cut(word, 60) for word in result.words_not_found], hint=cut(result.hint, _HINT_BYTES)
    )

    def render(count: int) -> str:
        has_more = result.has_more or count < len(result.passages)
        return as_json(payloads.passages(result._replace(passages=result.passages[:count], has_more=has_more)))

    return fitted(render, len(result.passages), budget)


def counts(service: Service, request: requests.CountRequest, budget: int) -> str:
    """Every count matters more than any example, so examples give way first, and rows last."""
    result = service.count_matches(replace(request, max_examples=min(request.max_examples, _MOST_EXAMPLES)))
    rows = list(map(_short_count, result.counts))

    def render(count: int, examples: int) -> str:
        shown = [row._replace(examples=row.examples[:examples]) for row in rows[:count]]
        payload = payloads.counts(result._replace(counts=shown), has_more=count < len(rows))
        if any(len(row.examples) > examples for row in rows):
            payload["examplesShown"] = examples
        return as_json(payload)

    most = max((len(row.examples) for row in rows), default=0)
    if size_of(render(len(rows), 0)) < budget:
        return fitted(lambda count: render(len(rows), count - 1), most + 1, budget)
    # So long a list itself asks for a long reply.
    return fitted(lambda count: render(count, min(1, most)), len(rows), MAX_BYTES)


def _short_count(row: results.QueryCount) -> results.QueryCount:
    groups = row.groups
    if groups and len(groups) > _MOST_GROUPS:
        largest = set(sorted(groups, key=groups.__getitem__, reverse=True)[:_MOST_GROUPS])
        others = sum(size for name, size in groups.items() if name not in largest)
        kept = {name: size for name, size in groups.items() if name in largest}
        groups = kept | {f"({len(groups) - _MOST_GROUPS} others)": others}
    return row._replace(
        query=cut(row.query, _ECHO_BYTES),
        hint=cut(row.hint, _HINT_BYTES),
        error=cut(row.error, _HINT_BYTES),
        groups=groups,
    )


def quotes(service: Service, request: requests.QuotesRequest) -> str:
    result = service.check_quotes(request)
    checked = list(map(_short_quote, result.quotes))

    def render(count: int) -> str:
        has_more = result.has_more or count < len(checked)
        return as_json(payloads.quotes(result._replace(quotes=checked[:count], has_more=has_more)))

    # The reply gives each quotation back in the document's words, so a long request asks for a long reply.
    is_long = sum(map(size_of, request.quotes)) > DEFAULT_BYTES // 4 or len(request.quotes) > 10
    return fitted(render, len(checked), MAX_BYTES if is_long else DEFAULT_BYTES)


def _short_quote(checked: results.CheckedQuote) -> results.CheckedQuote:
    def short(differences: tuple[results.Difference, ...]) -> tuple[results.Difference, ...]:
        kept = [results.Difference(cut(ours, _ECHO_BYTES), cut(theirs, _ECHO_BYTES)) for ours, theirs in differences]
        if len(kept) > _MOST_DIFFERENCES:
            kept[_MOST_DIFFERENCES:] = [results.Difference(f"({len(kept) - _MOST_DIFFERENCES} more)", "…")]
        return tuple(kept)

    passage = checked.passage and checked.passage._replace(text=cut(checked.passage.text, _QUOTED_BYTES))
    return checked._replace(passage=passage, differences=short(checked.differences), edits=short(checked.edits))


def export(service: Service, request: requests.ExportRequest) -> tuple[str, str]:
    """The reply, and the file."""
    result = service.export_results(request, quoting_seconds=_QUOTING_SECONDS)
    room = DEFAULT_BYTES // 2 // len(result.queries)
    queries = [query._replace(label=cut(query.label, 60), hint=cut(query.hint, room)) for query in result.queries]
    return as_json(payloads.export(result._replace(queries=queries))), result.file
