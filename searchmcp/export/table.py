"""What every format of export holds, and the words that they share."""

import os
import pickle
import re
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import quote_from_bytes

from searchmcp.model import Status
from searchmcp.paths import Folders, usual
from searchmcp.results import ExportedQuery, Fragment, Mail

# What each key of `coverage` means, for a reader who has never seen the program.
MEANINGS = {
    Status.PARTLY_READ.value: "Read in part",
    Status.PAGES_WITHOUT_TEXT.value: "Scanned pages not read",
    Status.UNREADABLE.value: "Could not be read",
    Status.UNSUPPORTED.value: "Type cannot be read",
    Status.PENDING.value: "Not read yet, or not since it changed",
    Status.OFFLINE.value: "Not on the disk; any earlier text was searched",
    Status.WITHHELD.value: "Holds keys or passwords, and was not read",
    "unchecked": "May have changed since it was read",
    "valuesPending": "Numbers and dates not worked out yet",
}
# Control codes, which XML cannot hold, and the overrides that make text read backwards.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Finding(NamedTuple):
    """What one query found in one document."""

    # None where the document's text was not searched, since 0 would say that it lacks the words.
    occurrences: int | None
    is_match: bool = False
    quote: Fragment | None = None
    # Of a ranked passage.
    score: float | None = None

    @property
    def location(self) -> str:
        if self.quote is None:
            return ""
        return self.quote.cited_at


class Row(NamedTuple):
    path: str
    inner_path: str
    status: str
    reason: str
    modified: float | None
    mail: Mail | None
    findings: tuple[Finding, ...]

    @property
    def name(self) -> str:
        return f"{self.path} → {self.inner_path}" if self.inner_path else self.path

    @property
    def note(self) -> str:
        meaning = MEANINGS.get(self.status, "")
        return f"{meaning}: {self.reason}" if meaning and self.reason else meaning or self.reason


class Spool:
    """Rows kept in a temporary file, so that neither memory nor the index is held while they are laid out."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._batches = 0
        self.count = self.matches = 0
        self.has_mail = False

    def add(self, rows: list[Row]) -> None:
        pickle.dump(rows, self._file)
        self._batches += 1
        self.count += len(rows)
        self.matches += sum(finding.is_match for row in rows for finding in row.findings)
        self.has_mail = self.has_mail or any(row.mail for row in rows)

    def __iter__(self) -> Iterator[Row]:
        self._file.seek(0)
        for _ in range(self._batches):
            yield from pickle.load(self._file)


class Table(NamedTuple):
    title: str
    queries: list[ExportedQuery]
    rows: Spool
    is_ranked: bool
    coverage: Mapping[str, int]
    # What was searched, how and when, as names and values.
    facts: list[tuple[str, str]]
    folders: Folders

    @property
    def gaps(self) -> list[tuple[str, int]]:
        return [(f"{MEANINGS[key]} ({key})", count) for key, count in self.coverage.items() if key in MEANINGS]

    def headers(self) -> list[str]:
        """The columns that the workbook and the CSV file share. Each follows them with its links."""
        names = ["Document", "Status"]
        if self.rows.has_mail:
            names += ["From", "Subject", "Sent"]
        parts = (
            ["occurrences", "score", "quote", "location"] if self.is_ranked else ["occurrences", "quote", "location"]
        )
        names += [f"{query.label}: {part}" for query in self.queries for part in parts]
        return [*names, "Modified", "Note"]

    def url(self, row: Row) -> str:
        folder, name = os.path.split(usual(self.folders.on_disk(row.path)))
        return f"{_folder_url(folder)}/{quote_from_bytes(os.fsencode(name))}"

    def link(self, row: Row, finding: Finding) -> str:
        """To the quote's page, where the file is a PDF: no other kind of link can name a page."""
        if not finding.is_match:
            return ""
        page = finding.quote.page if finding.quote else None
        is_pdf = not row.inner_path and row.path.lower().endswith(".pdf")
        return f"{self.url(row)}#page={page}" if page and is_pdf else self.url(row)


@lru_cache(maxsize=64)
def _folder_url(folder: str) -> str:
    """Rows come in the order of their paths, and pathlib would take longer than all the rest of a row."""
    return Path(folder).as_uri().removesuffix("/")


def printable(text: str) -> str:
    """The same length, so that marks still fit."""
    return text if text.isprintable() else _UNPRINTABLE.sub(" ", text)


def marked_pieces(quote: Fragment) -> Iterator[tuple[str, bool]]:
    """The quote's text in order, each piece with whether it is a match."""
    text, position = printable(quote.text), 0
    for start, end in (*quote.marks, (len(text), len(text))):
        if start > position:
            yield text[position:start], False
        if end > start:
            yield text[start:end], True
        position = end


def is_right_to_left(text: str) -> bool:
    """By most of its letters. Going by the first, as browsers do, turns a Persian line that opens with "ACME"."""
    if text.isascii():
        return False
    directions = list(map(unicodedata.bidirectional, text))
    return directions.count("R") + directions.count("AL") > directions.count("L")


def local_time(seconds: float | None) -> datetime | None:
    try:
        return None if seconds is None else datetime.fromtimestamp(seconds)
    except (OverflowError, OSError, ValueError):
        # A file can claim any time at all.
        return None


def day(seconds: float | None) -> str:
    moment = local_time(seconds)
    return moment.date().isoformat() if moment else ""
