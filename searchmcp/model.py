"""The types that pass between reading, storing and searching."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

# Each field as queries and replies name it, with its column in the FTS5 table, in that table's order.
# `properties` holds those without a field of their own.
FIELD_COLUMNS = {
    "content": "content",
    "filename": "filename",
    "title": "title",
    "author": "author",
    "subject": "subject",
    "from": "sender",
    "to": "recipients",
    "properties": "properties",
    "cc": "cc",
}
FIELDS = tuple(FIELD_COLUMNS)
CONTENT, FILENAME = 0, 1


class Status(StrEnum):
    """How much of a document the index holds. The values are the keys of `coverage`."""

    INDEXED = "indexed"
    PARTLY_READ = "partlyRead"
    PAGES_WITHOUT_TEXT = "pagesWithoutText"
    UNREADABLE = "unreadable"
    UNSUPPORTED = "unsupported"
    PENDING = "pending"
    OFFLINE = "offline"
    # It holds keys or passwords: findable by name, while its text is never stored.
    WITHHELD = "withheld"
    # An archive or mailbox that was read whole: findable by name, while its members are what counts.
    CONTAINER = "container"


# The statuses of documents whose text the index holds.
READ = (Status.INDEXED, Status.PARTLY_READ, Status.PAGES_WITHOUT_TEXT)
# Ends the place of the rows that hold a sheet's values as they are stored, where it shows them otherwise.
STORED_VALUE = "stored value"
AWAITING_OCR = "scanned pages or pictures have not been read by OCR"


class Block(NamedTuple):
    """A run of a document's text that has one location.

    Blocks are stored in order, and a phrase or a sentence may run on from one into the next. A blank
    line ends a sentence, so readers that know their paragraphs end each with one.
    """

    text: str
    # The citation, as shown: "p. 4", "slide 3, notes", "sheet Costs", "§2.1", or a heading.
    place: str = ""
    # The page or slide, from 1, by which `read_document` finds this block.
    page: int | None = None
    # The number of the first line of `text`. If set, a citation adds "line 12" or "row 12".
    line: int | None = None
    unit: Literal["line", "row"] = "line"
    # Outside the flow (a running header, a footnote, a comment): stored after the rest, so that it
    # never parts a phrase.
    aside: bool = False
    ocr: bool = False
    # For rows: the names of their columns, parted by tabs as the cells of each line of `text` are.
    header: str = ""


class OcrPlace(NamedTuple):
    """Where a page or picture that only OCR can read stands in its document."""

    place: str
    page: int | None
    # Characters of typed text before it.
    position: int


@dataclass(slots=True)
class Part:
    """One document read from a file: the file itself, or a member at any depth."""

    # "" for the file itself; else the way in, "inner.zip/lease.pdf". Unique within the file.
    inner_path: str = ""
    # The inner path of the part that holds this one. None for the file itself.
    parent_path: str | None = None
    # A member's own name and its type, the lower-case extension that `fileType` filters on.
    name: str = ""
    type: str = ""
    size: int = 0
    status: Status = Status.INDEXED
    reason: str = ""
    blocks: list[Block] = field(default_factory=list)
    # Keyed by the names in FIELDS from `title` on.
    properties: dict[str, str] = field(default_factory=dict)
    # Seconds since the epoch, where the document or its container records them.
    created: float | None = None
    modified: float | None = None
    # `modified` is what the document says, and not its container.
    has_own_date: bool = False
    ocr_pages: list[OcrPlace] = field(default_factory=list)
    # A hash of the file's member that is, or holds, this part. None where its text is not to be reused.
    member: int | None = None
    # Names, in the reader table, of the readers that made this part.
    readers: tuple[str, ...] = ()
    # For a member of a mailbox, the byte at which it starts and the number of members before it.
    resume: tuple[int, int] | None = None
    # For plain text, the number of the line after its last.
    next_line: int | None = None
    # The index has this member already, so it was not read: only its names and time are given.
    is_kept: bool = False

    @property
    def pages_without_text(self) -> int:
        return len(self.ocr_pages)


class Segment(NamedTuple):
    """A row of the `segments` table: a page or a few KB of one field."""

    field: int
    first_token: int
    tokens: int
    offset: int
    place: str
    page: int | None
    line: int | None
    is_rows: bool
    aside: bool
    # The number of the OCR page that the text was read from. 0 for typed text.
    ocr: int
    text: str
    folded: str | None
    header: str = ""


class Scope(NamedTuple):
    """What the user asked an index to hold."""

    paths: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    # Removed paths whose text is yet to be wiped from the file.
    erase: tuple[str, ...] = ()


# A file's path, size and stamp. A plain tuple, since there can be a million.
Seen = tuple[str, int, int]


class FileFacts(NamedTuple):
    path: str
    size: int
    stamp: int
    modified: float | None = None
    created: float | None = None
    xxhash: str | None = None


class Progress(NamedTuple):
    """How far a job is, in files, or in pages during OCR."""

    done: int
    total: int
    seconds_left: float | None = None
    ocr: bool = False


class Filter(NamedTuple):
    """Narrows a search to any of some files, folders or globs, and to file types."""

    paths: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
