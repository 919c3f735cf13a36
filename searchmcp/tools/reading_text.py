"""The reply of `read_document`. All that comes from the document stands inside fences that it cannot close."""

import re
from collections.abc import Iterator

from searchmcp import results
from searchmcp.model import Status
from searchmcp.tools.wording import gap_counts, moment, one_line, title

_MOST_ATTACHMENTS = 30
_HEADER_CHARACTERS = 400


def document_text(result: results.DocumentText) -> str:
    document = result.document
    pages = f", {result.last_page} page(s)" if result.last_page else ""
    lines = [f"=== {title(document.file_path, document.inner_path)} ({result.characters} characters{pages}) ==="]
    if document.mail and result.envelope:
        lines += _fenced("\n".join(_headers(document.mail, result.envelope)))
    following = [piece.header for piece in result.pieces[1:]]
    for piece, next_header in zip(result.pieces, [*following, ""], strict=False):
        # The table that follows shows this row as its header.
        if not (piece.is_rows and piece.text.rstrip() == next_header.rstrip() != ""):
            lines.append(f"[{', '.join(filter(None, (one_line(piece.location), f'@{piece.offset}')))}]")
            lines += _fenced("\n".join(_table(piece)) if piece.is_rows else piece.text.rstrip())
    lines.append(_ending(result))
    if document.status != Status.INDEXED:
        lines.append(f"[This document is {document.status}: {one_line(document.reason) or 'it has changed since'}]")
    if counts := gap_counts(result.coverage):
        lines.append(f"[Coverage: {counts}]")
    return "\n".join(lines)


def _fenced(text: str) -> list[str]:
    """As in Markdown: only a run of as many backticks closes it, and the text has none so long."""
    fence = "`" * (1 + max(map(len, re.findall("``+", text)), default=2))
    return [fence, text, fence]


def _headers(mail: results.Mail, envelope: results.Envelope) -> Iterator[str]:
    values = {
        "From": mail.sender,
        "To": envelope.to,
        "Cc": envelope.cc,
        "Date": moment(mail.date),
        "Subject": mail.subject,
    }
    for name, value in values.items():
        if value:
            shown = value if len(value) <= _HEADER_CHARACTERS else f"{value[:_HEADER_CHARACTERS]}…"
            yield f"{name}: {one_line(shown)}"
    yield from (f"Attachment (innerPath): {one_line(path)}" for path in envelope.attachments[:_MOST_ATTACHMENTS])
    if len(envelope.attachments) > _MOST_ATTACHMENTS:
        yield f"… and {len(envelope.attachments) - _MOST_ATTACHMENTS} more, which list_documents names"


def _table(piece: results.Piece) -> Iterator[str]:
    """As a Markdown table. Where the piece starts inside a row, … holds the place of each earlier cell."""
    names = piece.header.split("\t") if piece.header else []
    if names:
        yield from (_row(names), _row(["---"] * len(names)))
    *whole, last = ("…\t" * piece.column + piece.text).split("\n")
    while whole and not whole[-1]:
        whole.pop()
    for line in whole:
        cells = line.split("\t")
        yield _row(cells + [""] * (len(names) - len(cells)))
    if last:
        # The reply ends inside this row, whose other cells must not look empty.
        yield _row(f"{last}…".split("\t"))


def _row(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _ending(result: results.DocumentText) -> str:
    if result.next_offset is not None:
        page = f"page={result.page}, " if result.page else ""
        return f"[Next: {page}offset={result.next_offset}]"
    if result.page and result.last_page and result.page < result.last_page:
        return f"[{'End of' if result.pieces else 'No text on'} page {result.page}. Next: page={result.page + 1}]"
    return "[End of document]"
