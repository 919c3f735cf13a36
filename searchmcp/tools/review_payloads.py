"""Passages, counts, checked quotations and exports as JSON data."""

from searchmcp import results
from searchmcp.tools import wording
from searchmcp.tools.payloads import Payload, closing, mail, present

# Enough to tell which quotation a verdict is for.
_ECHOED_CHARACTERS = 40


def passages(result: results.PassagesResult) -> Payload:
    return present(
        passages=list(map(_passage, result.passages)),
        wordsNotFound=result.words_not_found,
        nextOffset=result.offset + len(result.passages) if result.has_more else None,
        **closing(result),
    )


def _passage(passage: results.FoundPassage) -> Payload:
    return present(
        filePath=passage.file_path,
        innerPath=passage.inner_path or None,
        **mail(passage.mail),
        location=passage.quote.location,
        offset=passage.quote.offset,
        score=passage.score,
        text=passage.quote.text,
    )


def counts(result: results.CountResult, *, has_more: bool = False) -> Payload:
    return present(
        counts=list(map(_count, result.counts)),
        documentsWithAny=result.documents_with_any,
        nextOffset=result.offset + len(result.counts) if has_more else None,
        **closing(result),
    )


def _count(row: results.QueryCount) -> Payload:
    if row.error:
        return {"query": row.query, "error": row.error}
    return present(
        query=row.query,
        documentsFound=row.documents_found,
        totalOccurrences=row.total_occurrences,
        examples=[wording.full_name(*example) for example in row.examples],
        groups=row.groups,
        hint=row.hint or None,
    )


def quotes(result: results.QuotesResult) -> Payload:
    return present(
        quotes=list(map(_checked, result.quotes)),
        nextOffset=result.offset + len(result.quotes) if result.has_more else None,
        **closing(result),
    )


def _checked(checked: results.CheckedQuote) -> Payload:
    echo = checked.quote if len(checked.quote) <= _ECHOED_CHARACTERS else f"{checked.quote[:_ECHOED_CHARACTERS]}…"
    if checked.passage is None:
        return {"quote": echo, "verdict": checked.verdict}
    return present(
        quote=echo,
        verdict=checked.verdict,
        filePath=checked.file_path,
        innerPath=checked.inner_path or None,
        **mail(checked.mail),
        location=checked.passage.location,
        offset=checked.passage.offset,
        text=checked.passage.text,
        differences=[difference._asdict() for difference in checked.differences] or None,
        edits=[edit._asdict() for edit in checked.edits] or None,
        alsoIn=checked.also_in or None,
    )


def export(result: results.ExportResult) -> Payload:
    return present(
        file=result.file,
        rows=result.rows,
        counts=[_exported(query, result.is_ranked) for query in result.queries],
        quotesLeftOut=result.quotes_left_out or None,
        hint=result.hint or None,
        coverage=result.coverage,
    )


def _exported(query: results.ExportedQuery, is_ranked: bool) -> Payload:
    if is_ranked:
        return {"label": query.label, "documentsWithSomeOfTheWords": query.documents_found}
    return present(
        label=query.label,
        documentsFound=query.documents_found,
        totalOccurrences=query.total_occurrences,
        hint=query.hint or None,
    )
