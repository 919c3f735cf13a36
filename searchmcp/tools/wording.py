"""Results as sentences. The opening lines are those that automations for GroupDocs.Search.Mcp expect."""

import re
from collections.abc import Iterator, Mapping

from searchmcp import results
from searchmcp.model import Progress

_LINE_BREAKING = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def one_line(text: str) -> str:
    """A file's name may hold a line break, and must not be able to forge a line of the reply."""
    return _LINE_BREAKING.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def title(file_path: str, inner_path: str) -> str:
    return one_line(f"{file_path} → {inner_path}" if inner_path else file_path)


def failure(action: str, subject: str, cause: object) -> str:
    return f"{action} failed for '{one_line(subject[:300])}': {cause}"


def job(result: results.JobResult) -> str:
    path = one_line(result.path or ".")
    if not result.finished:
        what = f"index '{result.index_name}'" if result.path is None else f"'{path}' into index '{result.index_name}'"
        lines = [f"Indexing {what}: {progress(result.progress)}. {result.document_count} document(s) can be searched."]
        lines.append("The work goes on in the background. Search now, or call update_index to wait for it.")
    elif result.path is None:
        counts = f"{result.added} added, {result.updated} updated, {result.removed} removed"
        lines = [f"Index '{result.index_name}' updated: {counts}; {result.document_count} document(s) in the index."]
    else:
        counts = f"{result.added} document(s) added, {result.document_count} in the index"
        lines = [f"Indexed '{path}' into index '{result.index_name}': {counts}."]
        if result.updated or result.removed:
            lines.append(f"Also {result.updated} updated and {result.removed} removed.")
    return "\n".join([*lines, *gaps(result.gaps)])


def progress(state: Progress | None) -> str:
    if state is None or not state.total:
        return "0 of 0 file(s) done so far, still looking for files or finishing; time left unknown"
    left = "time left unknown" if state.seconds_left is None else f"about {duration(state.seconds_left)} left"
    what = "page(s) done by OCR (typed text is ready)" if state.ocr else "file(s) done"
    return f"{state.done} of {state.total} {what}, {left}"


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{round(seconds / length)} {unit}"
    return f"{max(1, round(seconds))} second(s)"


def gaps(found: results.Gaps) -> Iterator[str]:
    if counts := gap_counts(found.coverage):
        yield f"Not fully read: {counts}. list_documents with that status names them all."
    for document in found.examples:
        yield f"- {title(document.file_path, document.inner_path)[-300:]}: {one_line(document.reason)[:200]}"
    yield from found.advice


def gap_counts(coverage: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {key}" for key, count in coverage.items() if key != "documentsSearched")


def removal(result: results.RemoveResult) -> str:
    counts = f"{result.removed} document(s) removed, {result.document_count} left"
    what = f"{len(result.paths)} paths" if len(result.paths) > 1 else f"'{one_line(result.path or '.')}'"
    return f"Removed {what} from index '{result.index_name}': {counts}."


def creation(result: results.CreateResult) -> str:
    name = result.index_name
    if result.outcome == "exists":
        held = f"{result.document_count} document(s)"
        return f"Index '{name}' already exists, with {held}. Set recreate to start it afresh."
    return f"Index '{name}' {result.outcome}. Add documents with add_to_index (indexName: '{name}')."


def deletion(name: str) -> str:
    return f"Index '{name}' deleted. The documents are untouched."


def fragments(result: results.SearchResult) -> str:
    lines = [
        f"Query '{one_line(result.query)}' in index '{result.index_name}': {result.documents_found} document(s) match."
    ]
    for document in result.documents:
        name = title(document.file_path, document.inner_path)
        lines += ["", f"=== {name} ({document.occurrences} occurrence(s)) ==="]
        lines += [f"  [{citation(fragment)}] {fragment.text}" for fragment in document.fragments]
    closing = [*left_out(result), *notes(result)]
    return "\n".join([*lines, *[""] * bool(closing), *closing])


def citation(fragment: results.Fragment) -> str:
    offset = f"@{fragment.offset}" * (fragment.field == "content")
    return ", ".join(filter(None, (fragment.field, one_line(fragment.location), offset)))


def left_out(result: results.SearchResult) -> Iterator[str]:
    quoted = sum(fragment.matches for document in result.documents for fragment in document.fragments)
    if (unquoted := sum(document.occurrences for document in result.documents) - quoted) > 0:
        yield f"Not quoted: {unquoted} more occurrence(s) in these documents. Raise maxFragmentsPerDocument."
    shown_to = result.offset + len(result.documents)
    if shown_to < result.documents_found:
        yield f"Not shown: {result.documents_found - shown_to} more document(s). Go on with offset={shown_to}."


def notes(result: results.SearchResult) -> Iterator[str]:
    if result.hint:
        yield f"Hint: {one_line(result.hint)}"
    if counts := gap_counts(result.coverage):
        yield f"Coverage: {result.coverage['documentsSearched']} document(s) searched; not fully read: {counts}."
    if result.checked_seconds_ago is not None:
        yield f"The folders were last checked for changes {duration(result.checked_seconds_ago)} ago."


def document_text(result: results.DocumentText) -> str:
    document = result.document
    pages = f", {result.last_page} page(s)" if result.last_page else ""
    lines = [f"=== {title(document.file_path, document.inner_path)} ({result.characters} characters{pages}) ==="]
    for piece in result.pieces:
        lines += [
            f"[{', '.join(filter(None, (one_line(piece.location), f'@{piece.offset}')))}]",
            piece.text.rstrip(),
        ]
    if result.next_offset is not None:
        lines.append(f"[Next: {f'page={result.page}, ' * bool(result.page)}offset={result.next_offset}]")
    elif result.page and result.last_page and result.page < result.last_page:
        lines.append(
            f"[{'End of' if result.pieces else 'No text on'} page {result.page}. Next: page={result.page + 1}]"
        )
    else:
        lines.append("[End of document]")
    if document.status != "indexed":
        lines.append(f"[This document is {document.status}: {one_line(document.reason) or 'it has changed since'}]")
    if counts := gap_counts(result.coverage):
        lines.append(f"[Coverage: {counts}]")
    return "\n".join(lines)
