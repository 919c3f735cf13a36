"""Results laid out for a person."""

from collections.abc import Iterator

from searchmcp import results
from searchmcp.cli.terminal import as_commands, harmless, styled
from searchmcp.tools import wording


def found(result: results.SearchResult, *, with_offsets: bool) -> Iterator[str]:
    for document in result.documents:
        name = styled(wording.title(document.file_path, document.inner_path), "name")
        yield f"{name}  {styled(f'{document.occurrences} occurrence(s)', 'note')}"
        yield from _about(document.mail)
        if document.same_as:
            yield styled(f"  The same text as {wording.title(*document.same_as)}", "note")
        for fragment in document.fragments:
            place = fragment.cited_at
            citation = wording.citation(fragment) if with_offsets else wording.one_line(place)
            yield f"  {_cited(citation)}{_highlighted(fragment)}"
        if document.fragments:
            yield ""
    searched = result.coverage["documentsSearched"]
    yield harmless(
        f"{result.documents_found} of {searched} document(s) match {wording.one_line(result.interpreted_as)}"
    )
    not_quoted = wording.not_quoted(result) if with_offsets else ()
    yield from _notes(*not_quoted, *wording.not_shown(result), *wording.notes(result))


def passages(result: results.PassagesResult) -> Iterator[str]:
    for passage in result.passages:
        name = styled(wording.title(passage.file_path, passage.inner_path), "name")
        yield f"{name}  {styled(f'score {passage.score:g}', 'note')}"
        yield from _about(passage.mail)
        yield from (f"  {_cited(wording.one_line(passage.quote.location))}{_highlighted(passage.quote)}", "")
    more = f" Go on with --offset {result.offset + len(result.passages)}." if result.has_more else ""
    yield f"{len(result.passages)} passage(s) from {result.coverage['documentsSearched']} document(s).{more}"
    if result.words_not_found:
        yield styled(f"In no document: {', '.join(result.words_not_found)}", "note")
    yield from _notes(*wording.notes(result))


def counts(result: results.CountResult) -> Iterator[str]:
    yield styled("documents  occurrences  query", "note")
    for row in result.counts:
        figures = f"{'error':>9}{'':13}" if row.error else f"{row.documents_found:>9}  {row.total_occurrences:>11}"
        yield f"{figures}  {styled(wording.one_line(row.query), 'name')}"
        details = [
            as_commands(row.error or row.hint),
            ", ".join(f"{name}: {size}" for name, size in (row.groups or {}).items()),
            *(wording.full_name(*example) for example in row.examples),
        ]
        yield from (styled(f"{'':26}{wording.one_line(detail)}", "note") for detail in details if detail)
    yield f"{result.documents_with_any} of {result.coverage['documentsSearched']} document(s) match any."
    yield from _notes(*wording.notes(result))


def checked(result: results.QuotesResult) -> Iterator[str]:
    for quote in result.quotes:
        yield f"{styled(f'{quote.verdict:<9}', 'place' if quote.verdict == 'exact' else 'warning')}{_line(quote.quote)}"
        if quote.passage:
            others = f" (and {quote.also_in} more)" if quote.also_in else ""
            yield f"  {styled(wording.title(quote.file_path, quote.inner_path), 'name')}{others}"
            yield f"  {_cited(wording.one_line(quote.passage.location))}{harmless(quote.passage.text)}"
        for ours, theirs in (*quote.differences, *quote.edits):
            yield harmless(f'  The quotation has "{ours}" where the document has "{theirs}".')
        yield ""
    if result.has_more:
        yield f"Time ran out. Go on with --offset {result.offset + len(result.quotes)}."
    yield from _notes(*wording.notes(result))


def export(result: results.ExportResult) -> Iterator[str]:
    yield harmless(f"Wrote {result.rows} row(s) to {result.file}")
    what = "document(s) with some of the words" if result.is_ranked else "document(s)"
    for query in result.queries:
        yield f"  {_line(query.label)}: {query.documents_found} {what}"
        if query.hint:
            yield from _notes(f"    {wording.one_line(query.hint)}")
    if gaps := wording.gap_counts(result.coverage):
        yield styled(f"Not fully read: {gaps}.", "warning")
    yield from _notes(*filter(None, [result.hint]))


def _notes(*lines: str) -> Iterator[str]:
    return (styled(as_commands(line), "note") for line in lines)


def _about(mail: results.Mail | None) -> Iterator[str]:
    if mail:
        yield styled(f"  {wording.about_mail(mail)}", "note")


def _cited(citation: str) -> str:
    return styled(f"[{citation}] ", "place") if citation else ""


def _line(text: str) -> str:
    return harmless(" ".join(text.split()))


def _highlighted(fragment: results.Fragment) -> str:
    pieces, position = [], 0
    for start, end in fragment.marks:
        pieces += [harmless(fragment.text[position:start]), styled(fragment.text[start:end], "match")]
        position = end
    return "".join(pieces) + harmless(fragment.text[position:])


def listing(result: results.Listing) -> Iterator[str]:
    for document in result.documents:
        day = (wording.moment(document.modified) or "")[:10]
        reason = styled(f"  {wording.one_line(document.reason)}", "warning") if document.reason else ""
        name = harmless(wording.title(document.file_path, document.inner_path))
        yield f"{document.status:<16} {_size(document.size):>8}  {day:<10}  {name}{reason}"
        yield from _about(document.mail)
    shown_to = result.offset + len(result.documents)
    more = f" Go on with --offset {shown_to}." if shown_to < result.documents_found else ""
    yield styled(f"{len(result.documents)} of {result.documents_found} document(s).{more}", "note")
    if counts := wording.gap_counts(result.coverage):
        yield styled(f"Not fully read: {counts}.", "note")


def info(result: results.IndexInfo) -> Iterator[str]:
    if not result.exists:
        yield f"Index '{result.index_name}' does not exist. Create it with `searchmcp index`."
    rows = {
        "Index": result.exists and f"{result.index_name} ({result.status}, format {result.version})",
        "File": result.exists and f"{result.index_file} ({_size(result.size_bytes)})",
        "Folders": ", ".join(result.folders),
        "Exports": result.export_folder,
        "Documents": result.exists and str(result.document_count),
        "Indexed": ", ".join(result.indexed_paths),
        "Excluded": ", ".join(result.excluded_paths),
        "Last checked": wording.moment(result.last_checked),
        "Progress": result.progress and wording.progress(result.progress),
        "All indexes": ", ".join(result.available_indexes),
        "Formats": " ".join(result.supported_formats or ()),
    }
    yield from (f"{label:<13}{harmless(wording.one_line(str(value)))}" for label, value in rows.items() if value)
    if result.gaps:
        yield from (styled(as_commands(line), "warning") for line in wording.gaps(result.gaps))
    if result.machine_indexes:
        yield "\nIndexes on this machine:"
    for index in result.machine_indexes:
        folder = index.folder if index.folder_exists else f"{index.folder} (the folder is gone)"
        yield harmless(wording.one_line(f"  {index.name}  {_size(index.size_bytes)}  of {folder}  in {index.file}"))


def _size(size: int | None) -> str:
    for unit, length in (("GB", 10**9), ("MB", 10**6), ("KB", 10**3)):
        if size and size >= length:
            return f"{size / length:.1f} {unit}"
    return "" if size is None else f"{size} B"
