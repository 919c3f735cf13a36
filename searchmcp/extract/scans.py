"""The scanned pages of one document: counted, or read by OCR on several cores and put in their place."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from searchmcp.extract import limits, ocr, table
from searchmcp.extract.draft import Draft, explained
from searchmcp.extract.items import OcrPage
from searchmcp.model import Block

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

_NOT_A_LETTER = re.compile(r"[\W_]+")
_BROKEN_WORD = re.compile(r"([^\W\d_]{2,})-\n([^\W\d_]{2,})")


class _Job(NamedTuple):
    place: str
    page: int | None
    # Where its text belongs among the document's typed blocks.
    position: int
    reading: "Future[ocr.Reading]"


class Scans:
    def __init__(self, draft: Draft, languages: str | None, cores: int, budget: limits.Budget) -> None:
        self._draft = draft
        self._languages = languages
        self._cores = max(1, cores)
        self._budget = budget
        self._jobs: list[_Job] = []
        self._pool: ThreadPoolExecutor | None = None

    def add(self, scan: OcrPage) -> None:
        if not self._languages:
            self._draft.add_gap("scanned pages or pictures have not been read by OCR")
            return
        self._budget.allow_ocr_page()
        try:
            # Here and now: the libraries are not safe for threads, and the reader is about to move on.
            picture = scan.render()
        except Exception as error:
            self._draft.add_gap(f"a page could not be prepared for OCR: {explained(error)}")
            return
        self._wait(self._cores)
        reading = self._threads().submit(ocr.recognise, picture, self._languages, limits.OCR_SECONDS_PER_PAGE)
        self._jobs.append(_Job(scan.place, scan.page, len(self._draft.part.blocks), reading))

    def finish(self) -> None:
        if not self._pool:
            return
        # The pages under way have a time limit of their own, and are worth keeping.
        with suppress(limits.SpentError):
            self._wait(0)
        self._pool.shutdown()
        part = self._draft.part
        part.readers += (table.OCR,)
        typed: dict[int | None, list[str]] = {}
        for block in part.blocks:
            typed.setdefault(block.page, []).append(block.text)
        for job in reversed(self._jobs):
            part.blocks[job.position : job.position] = self._blocks(job, _letters("".join(typed.get(job.page, ()))))

    def _threads(self) -> "ThreadPoolExecutor":
        from concurrent.futures import ThreadPoolExecutor

        self._pool = self._pool or ThreadPoolExecutor(self._cores)
        return self._pool

    def _wait(self, most_left: int) -> None:
        from concurrent.futures import FIRST_COMPLETED, wait

        while len(left := [job.reading for job in self._jobs if not job.reading.done()]) > most_left:
            wait(left, timeout=5, return_when=FIRST_COMPLETED)
            self._budget.tick()

    def _blocks(self, job: _Job, typed: str) -> list[Block]:
        try:
            reading = job.reading.result()
        except ocr.OcrError as error:
            self._draft.add_gap(f"OCR failed ({error})")
            return []
        if not reading.sure:
            self._draft.add_gap(
                f"OCR in {self._languages} could not make out the text: it may be handwritten, blurred, "
                "or in a language to add to SEARCHMCP_OCR_LANGUAGES"
            )
        text = _without_typed_lines(reading.text, typed)
        # OCR cannot tell a broken word from a compound, so both readings are kept.
        joined = "\n\n".join(first + second for first, second in _BROKEN_WORD.findall(text))
        blocks = (
            Block(_BROKEN_WORD.sub(r"\1-\2", text), job.place, job.page, ocr=True),
            Block(joined, job.place, job.page, aside=True, ocr=True),
        )
        return [block for block in blocks if block.text]


def _without_typed_lines(text: str, typed: str) -> str:
    """Drops what the page also has as typed text, such as a stamp, which would be counted twice."""

    def is_typed(line: str) -> bool:
        letters = _letters(line)
        # A short line may be the end of a scanned sentence that the stamp holds by chance.
        return bool(letters) and (letters == typed or (len(letters) >= 8 and letters in typed))

    return "\n".join(line for line in text.split("\n") if not is_typed(line)).strip()


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).casefold()
