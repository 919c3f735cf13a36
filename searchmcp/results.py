"""What the service answers with."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from searchmcp.model import Progress

# `documentsSearched`, and beside it each kind of gap that is not zero.
Coverage = dict[str, int]
_NO_COVERAGE: Mapping[str, int] = MappingProxyType({})


class Fragment(NamedTuple):
    field: str
    location: str
    # Of its first character in the field's text.
    offset: int
    text: str
    # Where the matches are in `text`, if they were asked for.
    marks: tuple[tuple[int, int], ...] = ()
    matches: int = 1
    page: int | None = None

    @property
    def cited_at(self) -> str:
        """Its location in the content, or else its field."""
        return self.location if self.field == "content" else self.field


class Mail(NamedTuple):
    """The mail that a document is, or is attached to."""

    sender: str
    subject: str
    # When it was sent, in seconds since the epoch.
    date: float | None


class FieldMatches(NamedTuple):
    field: str
    occurrences: int
    terms: list[str]


class FoundDocument(NamedTuple):
    file_path: str
    inner_path: str
    relevance: float
    occurrences: int
    fields: list[FieldMatches]
    fragments: list[Fragment]
    status: str
    modified: float | None
    mail: Mail | None = None
    # The file path and inner path of an earlier result with the same text.
    same_as: tuple[str, str] | None = None


class SearchResult(NamedTuple):
    query: str
    index_name: str
    interpreted_as: str
    documents_found: int
    total_occurrences: int
    offset: int
    documents: list[FoundDocument]
    hint: str
    coverage: Coverage
    # Seconds since the folders were last compared with the index, where that is worth saying.
    checked_seconds_ago: float | None = None


class FoundPassage(NamedTuple):
    file_path: str
    inner_path: str
    # As a share of the best passage's.
    score: float
    quote: Fragment
    mail: Mail | None


class PassagesResult(NamedTuple):
    index_name: str
    passages: list[FoundPassage]
    words_not_found: list[str]
    offset: int
    has_more: bool
    hint: str
    coverage: Coverage
    checked_seconds_ago: float | None = None


class QueryCount(NamedTuple):
    query: str
    # None where the query failed, and `error` says why.
    documents_found: int | None = None
    total_occurrences: int | None = None
    # The file paths and inner paths of the documents with the most occurrences.
    examples: tuple[tuple[str, str], ...] = ()
    groups: dict[str, int] | None = None
    hint: str = ""
    error: str = ""


class CountResult(NamedTuple):
    index_name: str
    counts: list[QueryCount]
    documents_with_any: int
    offset: int
    hint: str
    coverage: Coverage
    checked_seconds_ago: float | None = None


class Difference(NamedTuple):
    """Words of a quotation, and the document's in their place. Either may be empty."""

    quote: str
    document: str


class CheckedQuote(NamedTuple):
    quote: str
    # "exact", "close" or "notFound". The last has none of what follows.
    verdict: str
    file_path: str = ""
    inner_path: str = ""
    passage: Fragment | None = None
    differences: tuple[Difference, ...] = ()
    # What its ellipses and brackets stand for.
    edits: tuple[Difference, ...] = ()
    # How many other documents it is exact in.
    also_in: int = 0
    mail: Mail | None = None


class QuotesResult(NamedTuple):
    index_name: str
    quotes: list[CheckedQuote]
    offset: int
    # Time ran out before the last quotation.
    has_more: bool
    hint: str
    coverage: Coverage
    checked_seconds_ago: float | None = None


# The results that end alike: with a hint, coverage, and how fresh they are.
Answered = SearchResult | PassagesResult | CountResult | QuotesResult


class ExportedQuery(NamedTuple):
    label: str
    query: str
    documents_found: int
    total_occurrences: int
    hint: str = ""


class ExportResult(NamedTuple):
    index_name: str
    file: str
    rows: int
    queries: list[ExportedQuery]
    # The documents of a ranked query only have some of its words.
    is_ranked: bool
    quotes_left_out: int
    hint: str
    coverage: Coverage


class ListedDocument(NamedTuple):
    file_path: str
    inner_path: str
    status: str
    reason: str
    type: str | None
    size: int | None
    modified: float | None
    mail: Mail | None = None


class Listing(NamedTuple):
    index_name: str
    documents_found: int
    offset: int
    documents: list[ListedDocument]
    coverage: Mapping[str, int] = _NO_COVERAGE


class Gaps(NamedTuple):
    """What an index lacks: the counts, the first few documents of each kind, and what would help."""

    coverage: Coverage
    examples: list[ListedDocument]
    advice: list[str]


class JobResult(NamedTuple):
    index_name: str
    # The path that was added. None for an update.
    path: str | None
    finished: bool
    added: int
    updated: int
    removed: int
    document_count: int
    progress: Progress | None
    gaps: Gaps


class RemoveResult(NamedTuple):
    index_name: str
    path: str
    removed: int
    document_count: int
    # Every path that was removed. `path` is the first of them.
    paths: tuple[str, ...] = ()


class CreateResult(NamedTuple):
    index_name: str
    # "created", "recreated" or "exists".
    outcome: str
    document_count: int


class KnownIndex(NamedTuple):
    """An index on this machine, whichever documents folder it belongs to."""

    name: str
    file: str
    folder: str
    folder_exists: bool
    size_bytes: int


class IndexInfo(NamedTuple):
    index_name: str
    exists: bool
    available_indexes: list[str]
    supported_formats: list[str] | None
    document_count: int = 0
    indexed_paths: tuple[str, ...] = ()
    excluded_paths: tuple[str, ...] = ()
    documents_with_errors: tuple[str, ...] = ()
    status: str | None = None
    version: str | None = None
    index_file: str | None = None
    size_bytes: int | None = None
    last_checked: float | None = None
    progress: Progress | None = None
    gaps: Gaps | None = None
    folders: tuple[str, ...] = ()
    export_folder: str | None = None
    # For the `info` command alone: an agent must not learn of folders that its server was not given.
    machine_indexes: tuple[KnownIndex, ...] = ()


class Piece(NamedTuple):
    """A stretch of a document's text with one location."""

    location: str
    offset: int
    text: str
    # For rows of a table: cells are parted by tabs, as the names in `header` are. `column` is the first cell's.
    is_rows: bool = False
    header: str = ""
    column: int = 0


class Envelope(NamedTuple):
    """What a mail has beside its text, its sender, its subject and its date."""

    to: str
    cc: str
    # Their inner paths.
    attachments: list[str]


class DocumentText(NamedTuple):
    document: ListedDocument
    pieces: list[Piece]
    # Where to go on, or None at the end of the page or the document.
    next_offset: int | None
    characters: int
    page: int | None
    last_page: int | None
    coverage: Mapping[str, int] = _NO_COVERAGE
    # Only for a mail that is read from its start.
    envelope: Envelope | None = None


class PageImage(NamedTuple):
    document: ListedDocument
    page: int
    data: bytes
    mime_type: str
