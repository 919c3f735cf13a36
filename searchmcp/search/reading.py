"""A document's stored text, by page or from an offset."""

from searchmcp.errors import ArgumentError, ReadError
from searchmcp.model import Status
from searchmcp.requests import ReadRequest
from searchmcp.results import DocumentText, ListedDocument, Piece
from searchmcp.search.snippets.quotes import cite
from searchmcp.store import texts
from searchmcp.store.inventory import Listed
from searchmcp.store.snapshot import Snapshot


def page_at(snapshot: Snapshot, row: Listed, offset: int) -> int:
    segments = texts.content_from(snapshot, row.part_id, offset) if row.part_id and offset else ()
    return next((segment.page for segment in segments), None) or 1


def read(snapshot: Snapshot, row: Listed, document: ListedDocument, request: ReadRequest) -> DocumentText:
    if row.status == Status.CONTAINER:
        raise ArgumentError(f"'{row.path}' holds other documents. Give the innerPath that list_documents shows.")
    part = row.part_id or 0
    characters, last_page = texts.extent(snapshot, part)
    if not characters and row.status != Status.INDEXED:
        raise ReadError(
            f"the index has no text of '{row.path}', which is {row.status}: {row.reason or 'not read yet'}."
        )
    if request.page and last_page is None and request.page > 1:
        raise ArgumentError("this document has no pages. Read it by offset.")
    if request.page and last_page and request.page > last_page:
        raise ArgumentError(f"there is no text on page {request.page}: the last page with text is {last_page}.")
    if request.offset and request.offset >= characters:
        raise ArgumentError(f"offset {request.offset} is past the end: the text has {characters} characters.")
    page, room = request.page if last_page else None, request.max_characters
    pieces: list[Piece] = []
    next_offset, place = None, None
    for segment in texts.content_from(snapshot, part, request.offset or 0, page):
        start = max(0, (request.offset or 0) - segment.offset)
        text = segment.text[start : start + room]
        if text and place == (segment.place, segment.aside, segment.ocr) and not segment.is_rows:
            pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + text)
        elif text:
            pieces.append(Piece(cite(segment, start), segment.offset + start, text))
        room, place = room - len(text), (segment.place, segment.aside, segment.ocr)
        if start + len(text) < len(segment.text):
            next_offset = segment.offset + start + len(text)
            break
    return DocumentText(document, pieces, next_offset, characters, page, last_page)
