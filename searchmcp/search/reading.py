"""A document's stored text, by page or from an offset."""

from collections.abc import Iterable

from searchmcp.errors import ArgumentError, ReadError
from searchmcp.model import Segment, Status
from searchmcp.requests import ReadRequest
from searchmcp.results import DocumentText, Envelope, ListedDocument, Piece
from searchmcp.search.snippets.quotes import cite
from searchmcp.store import mails, texts
from searchmcp.store.inventory import Listed
from searchmcp.store.snapshot import Snapshot


def page_at(snapshot: Snapshot, row: Listed, offset: int) -> int:
    segments = texts.content_from(snapshot, row.part_id, offset) if row.part_id and offset else ()
    return next((segment.page for segment in segments), None) or 1


def read(snapshot: Snapshot, row: Listed, document: ListedDocument, request: ReadRequest) -> DocumentText:
    part = row.part_id or 0
    characters, last_page = texts.extent(snapshot, part)
    mail = mails.describe(snapshot, [row.id]).get(row.id) if row.id else None
    recipients = mails.recipients(snapshot, part) if mail else None
    if not (characters or recipients):
        _check_has_text(row)
    _check_start(request, characters, last_page)
    page, offset = request.page if last_page else None, request.offset or 0
    pieces, next_offset = _pieces(texts.content_from(snapshot, part, offset, page), offset, request.max_characters)
    envelope = Envelope(*recipients, mails.attachments(snapshot, part)) if recipients and not offset else None
    return DocumentText(
        document._replace(mail=mail), pieces, next_offset, characters, page, last_page, envelope=envelope
    )


def _check_has_text(row: Listed) -> None:
    if row.status == Status.CONTAINER:
        raise ArgumentError(f"'{row.path}' holds other documents. Give the innerPath that list_documents shows.")
    if row.status != Status.INDEXED:
        raise ReadError(
            f"the index has no text of '{row.path}', which is {row.status}: {row.reason or 'not read yet'}."
        )


def _check_start(request: ReadRequest, characters: int, last_page: int | None) -> None:
    if request.page and last_page is None and request.page > 1:
        raise ArgumentError("this document has no pages. Read it by offset.")
    if request.page and last_page and request.page > last_page:
        raise ArgumentError(f"there is no text on page {request.page}: the last page with text is {last_page}.")
    if request.offset and request.offset >= characters:
        raise ArgumentError(f"offset {request.offset} is past the end: the text has {characters} characters.")


def _pieces(segments: Iterable[Segment], offset: int, room: int) -> tuple[list[Piece], int | None]:
    """At most `room` characters from `offset` on, and where to go on."""
    pieces: list[Piece] = []
    previous = None
    for segment in segments:
        start = max(0, offset - segment.offset)
        text = segment.text[start : start + room]
        if text and previous and _continues(previous, segment):
            pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + text)
        elif text:
            column = segment.text.count("\t", segment.text.rfind("\n", 0, start) + 1, start) if segment.is_rows else 0
            location = cite(segment, start)
            pieces.append(Piece(location, segment.offset + start, text, bool(segment.is_rows), segment.header, column))
        if start + len(text) < len(segment.text):
            return pieces, segment.offset + start + len(text)
        room, previous = room - len(text), segment
    return pieces, None


def _continues(previous: Segment, segment: Segment) -> bool:
    """Each segment of rows is cited by itself, since the numbers of rows may jump."""
    is_same_place = (previous.place, previous.aside, previous.ocr) == (segment.place, segment.aside, segment.ocr)
    return is_same_place and not (previous.is_rows or segment.is_rows)
