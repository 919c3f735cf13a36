"""Results as sentences. The opening lines are those that automations for GroupDocs.Search.Mcp expect."""

import re
import time
from collections.abc import Iterator, Mapping

from searchmcp import results
from searchmcp.model import Progress

_LINE_BREAKING = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_BRIEF_CHARACTERS = 150


def one_line(text: str) -> str:
    """A file's name may hold a line break, and must not be able to forge a line of the reply."""
    return _LINE_BREAKING.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def brief(text: str) -> str:
    """A mail's sender or subject, which can have any length."""
    return text if len(text) <= _BRIEF_CHARACTERS else f"{text[:_BRIEF_CHARACTERS]}…"


def full_name(file_path: str, inner_path: str) -> str:
    return f"{file_path} → {inner_path}" if inner_path else file_path


def title(file_path: str, inner_path: str) -> str:
    return one_line(full_name(file_path, inner_path))


def about_mail(mail: results.Mail) -> str:
    values = {"from": brief(mail.sender), "date": (moment(mail.date) or "")[:10], "subject": brief(mail.subject)}
    return one_line("; ".join(f"{name}: {value}" for name, value in values.items() if value))


def moment(seconds: float | None) -> str | None:
    try:
        return None if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
    except (OverflowError, OSError, ValueError):
        # A file can claim any time at all.
        return None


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


def creation(result: results.CreateResult, *, for_terminal: bool = False) -> str:
    name = result.index_name
    if result.outcome == "exists":
        held = f"{result.document_count} document(s)"
        return f"Index '{name}' already exists, with {held}. Set recreate to start it afresh."
    how = f"`searchmcp index --index '{name}'`" if for_terminal else f"add_to_index (indexName: '{name}')"
    return f"Index '{name}' {result.outcome}. Add documents with {how}."


def deletion(name: str) -> str:
    return f"Index '{name}' deleted. The documents are untouched."


def fragments(result: results.SearchResult, *, is_full: bool = False) -> str:
    lines = [
        f"Query '{one_line(result.query)}' in index '{result.index_name}': {result.documents_found} document(s) match."
    ]
    for document in result.documents:
        name = title(document.file_path, document.inner_path)
        lines += ["", f"=== {name} ({document.occurrences} occurrence(s)) ==="]
        if document.mail:
            lines.append(f"  ({about_mail(document.mail)})")
        lines += [f"  [{citation(fragment)}] {fragment.text}" for fragment in document.fragments]
    if closing := [*not_quoted(result, is_full=is_full), *not_shown(result), *notes(result)]:
        lines += ["", *closing]
    return "\n".join(lines)


def citation(fragment: results.Fragment) -> str:
    offset = f"@{fragment.offset}" if fragment.field == "content" else ""
    return ", ".join(filter(None, (fragment.field, one_line(fragment.location), offset)))


def not_quoted(result: results.SearchResult, *, is_full: bool = False) -> Iterator[str]:
    quoted = sum(fragment.matches for document in result.documents for fragment in document.fragments)
    if (unquoted := sum(document.occurrences for document in result.documents) - quoted) > 0:
        remedy = (
            "The reply is full: narrow the query, or read_document." if is_full else "Raise maxFragmentsPerDocument."
        )
        yield f"Not quoted: {unquoted} more occurrence(s) in these documents. {remedy}"


def not_shown(result: results.SearchResult) -> Iterator[str]:
    shown_to = result.offset + len(result.documents)
    if shown_to < result.documents_found:
        yield f"Not shown: {result.documents_found - shown_to} more document(s). Go on with offset={shown_to}."


def notes(result: results.Answered) -> Iterator[str]:
    if result.hint:
        yield f"Hint: {one_line(result.hint)}"
    if counts := gap_counts(result.coverage):
        yield f"Coverage: {result.coverage['documentsSearched']} document(s) searched; not fully read: {counts}."
    if result.checked_seconds_ago is not None:
        yield f"The folders were last checked for changes {duration(result.checked_seconds_ago)} ago."
