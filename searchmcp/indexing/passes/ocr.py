"""The OCR pass: reads scanned pages and pictures, a page at a time, and puts their text in its place."""

import json
import time
from collections.abc import Iterator, Sequence
from functools import partial

from searchmcp.extract import ocr, table
from searchmcp.indexing.passes import analyse
from searchmcp.indexing.passes.analyse_text import Findings, examine
from searchmcp.indexing.passes.base import Meter
from searchmcp.indexing.passes.ocr_text import status_with
from searchmcp.indexing.passes.ocr_waiting import Capabilities, languages_of, waiting_pages
from searchmcp.indexing.passes.read_page import PageReader, PageTask, Unavailable
from searchmcp.indexing.segments import content_segments, with_ocr
from searchmcp.indexing.workers.executor import Crash, Delivery, HandlerFactory, Task
from searchmcp.indexing.workers.pool import LOT_COST
from searchmcp.model import CONTENT, Segment
from searchmcp.settings import Settings
from searchmcp.store import ocr_pages, stored_parts
from searchmcp.store.ocr_pages import OcrPageRow
from searchmcp.store.writer import Writer
from searchmcp.text import fold

# Putting a page into its document indexes all of that again. For a long one, pages are saved as they come
# and put in together, so that this takes no more than about a tenth of the time.
_REST_FACTOR = 10


class OcrPass:
    def __init__(self, writer: Writer, settings: Settings, hidden: Sequence[str], remote: Capabilities | None) -> None:
        """`remote` is given where a cluster reads the pages."""
        self._writer = writer
        self._settings = settings
        self._engines, self._waiting = waiting_pages(writer.database, settings, hidden, remote)
        self._inner_paths = {part.part: part.inner_path for part in self._waiting}
        # What is read and not yet in its document, by part and the page's number.
        self._held: dict[int, dict[int, ocr.Reading]] = {}
        for part, number, saved in ocr_pages.saved_readings(writer.database) if self._waiting else ():
            if part in self._inner_paths:
                self._held.setdefault(part, {})[number] = ocr.Reading(*json.loads(saved))
        self.pages = sum(len(part.numbers) for part in self._waiting)
        unread = self.pages - sum(map(len, self._held.values()))
        self._meter = Meter(unread, unread, is_ocr=True)
        # For a cluster, the local workers only draw the pages.
        languages = None if remote else languages_of(writer.database, settings)
        self.handler: HandlerFactory = partial(PageReader, settings.folders(), languages)
        self._next_write = 0.0
        self.saw_change = False

    def pending(self) -> Iterator[Task]:
        self._writer.announce(self._meter.progress())
        saved = {(part, number) for part, readings in self._held.items() for number in readings}
        for part in sorted(self._waiting, key=_reading_order):
            for number in (number for number in part.numbers if (part.part, number) not in saved):
                yield Task(PageTask(part.path, part.stamp, part.inner_path, part.part, number), LOT_COST)

    def store(self, deliveries: Sequence[Delivery], *, is_last: bool) -> None:
        started = time.monotonic()
        is_due = is_last or started >= self._next_write
        for task, result in deliveries:
            self._meter.count(1)
            if isinstance(result, Unavailable):
                self.saw_change |= result.has_changed
                continue
            reading = ocr.Reading("", "OCR crashed or hung") if isinstance(result, Crash) else result
            self._held.setdefault(task.part, {})[task.number] = reading
            if not is_due:
                self._writer.batch.add("save_reading", json.dumps(reading, ensure_ascii=False), task.part, task.number)
        is_writing = is_due and bool(self._held)
        while is_writing and self._held:
            self._write(*self._held.popitem())
        self._writer.progress = self._meter.progress()
        self._writer.commit()
        if is_writing:
            self._next_write = started + _REST_FACTOR * (time.monotonic() - started)

    def _write(self, part: int, readings: dict[int, ocr.Reading]) -> None:
        writer, database = self._writer, self._writer.database
        pages = {page.number: page for page in ocr_pages.of_part(database, part)}
        if not pages:
            # It was withheld for what an earlier page showed.
            return
        old, read = stored_parts.segments_of(database, part), {}
        for number, reading in readings.items():
            page = pages[number] = pages[number]._replace(engines=self._engines, gap=reading.gap)
            writer.batch.add("ocr_page", part, *page)
            # A failure must not cost the text of an earlier reading.
            if reading.text or not reading.gap:
                read[number] = _segments(reading, page, old)
        segments = with_ocr(old, read, {number: page.position for number, page in pages.items()})
        findings = Findings([], {}, {})
        if segments != old:
            # Here and now, or values could not be searched for as long as OCR goes on.
            subject = stored_parts.Unanalysed(part, 0, fold.VERSION, self._inner_paths[part])
            examine(subject, segments, findings, keeps_secrets=self._settings.index_secrets)
        if not findings.secrets:
            status, reason = status_with(list(pages.values()), *stored_parts.status_of(database, part))
            writer.set_status(part, status, reason, sum(bool(page.gap) for page in pages.values()))
            if segments != old:
                writer.replace_text(part, segments)
        analyse.store_findings(writer, findings)


def _reading_order(part: ocr_pages.Waiting) -> tuple[int, int, str, int]:
    """A file's parts stay together and in order, so that each worker goes through the file once."""
    return table.ocr_priority(part.path), part.size, part.path, part.part


def _segments(reading: ocr.Reading, page: OcrPageRow, stored: Sequence[Segment]) -> list[Segment]:
    typed = "".join(s.text for s in stored if s.field == CONTENT and not s.ocr and s.page == page.page)
    return content_segments(ocr.blocks_of(reading, typed, page.place, page.page))
