"""How a part's OCR pages decide its status, and how their text outlives a new reading of the same bytes."""

from collections.abc import Sequence

from searchmcp.extract.draft import joined_reasons
from searchmcp.indexing.segments import refolded, with_ocr
from searchmcp.model import AWAITING_OCR, Part, Segment, Status
from searchmcp.store import ocr_pages, stored_parts
from searchmcp.store.connection import Database
from searchmcp.store.ocr_pages import OcrPageRow

# For text that was carried to a page which may not be the one that it was read from. Any OCR is later than this.
_EARLIER_ENGINES = "0:"


def status_with(pages: Sequence[OcrPageRow], status: str, reason: str) -> tuple[Status, str]:
    """A part's status and reason, given those that it had. Damage says more than unread pages do."""
    if status not in (Status.INDEXED, Status.PAGES_WITHOUT_TEXT):
        return Status(status), reason
    gaps = [page.gap for page in pages if page.gap]
    return (Status.PAGES_WITHOUT_TEXT, joined_reasons(gaps)) if gaps else (Status.INDEXED, "")


def carried_over(
    database: Database, old_part: int | None, part: Part, segments: list[Segment]
) -> tuple[list[Segment], list[OcrPageRow]]:
    """The segments and OCR pages to store for `part`, whose status is set to suit them.

    `old_part` is what an earlier version of the reader made of the same bytes.
    """
    pages = [OcrPageRow(number, *place, "", AWAITING_OCR) for number, place in enumerate(part.ocr_pages, 1)]
    if old_part is None:
        return segments, pages
    old_pages = ocr_pages.of_part(database, old_part)
    old_text = refolded(segment for segment in stored_parts.segments_of(database, old_part) if segment.ocr)
    read: dict[int, list[Segment]] = {}
    if [page[:3] for page in old_pages] == [page[:3] for page in pages]:
        pages = [page._replace(engines=old.engines, gap=old.gap) for page, old in zip(pages, old_pages, strict=True)]
        for segment in old_text:
            read.setdefault(segment.ocr, []).append(segment)
    else:
        first_on_page = {page.page: page.number for page in reversed(pages)}
        for segment in (segment for segment in old_text if segment.page in first_on_page):
            read.setdefault(first_on_page[segment.page], []).append(segment)
        if stored_parts.status_of(database, old_part)[0] == Status.INDEXED:
            pages = [page._replace(engines=_EARLIER_ENGINES, gap="") if page.number in read else page for page in pages]
    part.status, part.reason = status_with(pages, part.status, part.reason)
    return with_ocr(segments, read, {page.number: page.position for page in pages}), pages
