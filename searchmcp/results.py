"""What the service answers with."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from searchmcp.model import Progress

# `documentsSearched`, and beside it each kind of gap that is not zero.
Coverage = dict[str, int]
_NO_COVERAGE: Mapping[str, int] = MappingProxyType({})


class Freshness(NamedTuple):
    """How far an index may be behind the disk."""

    # Seconds since the folders were last compared with it. None if that was for this very reply.
    age: float | None = None
    # Differences that were seen and that the index itself does not count yet.
    pending: int = 0
    offline: int = 0
    problem: str = ""


class Fragment(NamedTuple):
    field: str
    location: str
    # Of its first character in the field's text.
    offset: int
    text: str
    # Where the matches are in `text`, if they were asked for.
    marks: tuple[tuple[int, int], ...] = ()
    matches: int = 1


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


class ListedDocument(NamedTuple):
    file_path: str
    inner_path: str
    status: str
    reason: str
    type: str | None
    size: int | None
    modified: float | None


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


class DocumentText(NamedTuple):
    document: ListedDocument
    pieces: list[Piece]
    # Where to go on, or None at the end of the page or the document.
    next_offset: int | None
    characters: int
    page: int | None
    last_page: int | None
    coverage: Mapping[str, int] = _NO_COVERAGE


class PageImage(NamedTuple):
    document: ListedDocument
    page: int
    data: bytes
    mime_type: str
