"""One method a use case: a typed request in, a typed result out. This is the Python API."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import Self

from searchmcp import requests, results
from searchmcp.errors import (
    ArgumentError,
    DamagedIndexError,
    NewerFormatError,
    PathError,
    ReadError,
    SearchMcpError,
    StorageError,
    UnknownIndexError,
)
from searchmcp.extract import table
from searchmcp.index.catalog import Catalog
from searchmcp.index.handle import OpenIndex, Watcher, listed_document
from searchmcp.model import Filter, Status
from searchmcp.paths import pattern_matcher, readable_name
from searchmcp.query.binder import Binder
from searchmcp.query.parser import parse
from searchmcp.query.plan import AnyOf, Options, Plan
from searchmcp.search import reading
from searchmcp.search.matching.highlight import spans_in
from searchmcp.search.run import Presentation, run
from searchmcp.search.snippets.quotes import Style
from searchmcp.settings import Settings
from searchmcp.store import inventory, safekeeping, schema, scope_changes
from searchmcp.store.postings import IndexVocabulary
from searchmcp.store.snapshot import Snapshot

_SNIPPET = Style(words=60, size_in_bytes=420)
_DEFAULT_CONTEXT = 5
_CLOSE_SECONDS = 1.2
_LISTED_STATUSES = tuple(status for status in Status if status != Status.CONTAINER)
_UNWATCHED = Watcher()


class Service:
    """Safe to share among threads. Close it, or use it in a `with`, to stop its background jobs."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._catalog = Catalog(settings)
        self._lock = threading.Lock()
        self._indexes: dict[str, OpenIndex] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        """Jobs stop at their last commit, from which the next call goes on."""
        indexes = list(self._indexes.values())
        for wait_seconds in (0.0, _CLOSE_SECONDS / max(1, len(indexes))):
            for index in indexes:
                index.keeper.stop(wait_seconds)
        for index in indexes:
            index.readers.close()

    def add_to_index(self, request: requests.AddRequest, watcher: Watcher = _UNWATCHED) -> results.JobResult:
        index = self._open(request.index_name)
        path = self._catalog.existing_path(request.documents_path)
        if request.exclude:
            pattern_matcher(request.exclude)
        is_new = self._create(index)
        try:
            scope_changes.add_path(index.file, path, request.exclude)
            return index.run_job(path, request.wait_seconds, watcher)
        except SearchMcpError:
            with suppress(SearchMcpError):
                if is_new and not index.document_count():
                    self._delete(index)
            raise

    def update_index(self, request: requests.UpdateRequest, watcher: Watcher = _UNWATCHED) -> results.JobResult:
        self._settings.folders()
        with self._existing(request.index_name) as index:
            index.document_count()
            return index.run_job(None, request.wait_seconds, watcher)

    def remove_from_index(self, request: requests.RemoveRequest) -> results.RemoveResult:
        if not request.document_path.strip():
            raise ArgumentError("documentPath must not be empty. To remove everything, give '.'.")
        with self._existing(request.index_name) as index:
            for path in self._catalog.spellings(request.document_path):
                if (removed := scope_changes.remove_path(index.file, path)) is not None:
                    index.keeper.finish_removals()
                    index.refresher.forget()
                    return results.RemoveResult(index.name, path, removed, index.document_count())
            raise self._not_indexed(request.document_path, index)

    def create_index(self, request: requests.CreateRequest) -> results.CreateResult:
        index = self._open(request.index_name)
        replaces = request.recreate and os.path.exists(index.file)
        if replaces:
            self._delete(index)
        if self._create(index):
            return results.CreateResult(index.name, "recreated" if replaces else "created", 0)
        return results.CreateResult(index.name, "exists", index.document_count())

    def delete_index(self, request: requests.DeleteRequest) -> str:
        with self._existing(request.index_name) as index:
            if not os.path.exists(index.file):
                raise UnknownIndexError
            # Ours may go in any state. Another program's database raises here, and stays.
            with suppress(DamagedIndexError, NewerFormatError, UnknownIndexError):
                index.document_count()
            self._delete(index)
            return index.name

    def get_index_info(self, request: requests.InfoRequest) -> results.IndexInfo:
        index = self._open(request.index_name)
        formats = table.extensions() if request.include_supported_formats else None
        bare = results.IndexInfo(index.name, False, self._catalog.names(), formats)
        try:
            return index.describe(bare)
        except UnknownIndexError:
            return bare

    def search(self, request: requests.SearchRequest, *, with_marks: bool = False) -> results.SearchResult:
        style = _SNIPPET._replace(with_marks=with_marks)
        return self._query(request, Presentation(request.max_results, request.sort, request.include_snippets, style))

    def get_text_fragments(
        self, request: requests.FragmentsRequest, *, with_marks: bool = False
    ) -> results.SearchResult:
        before, after = (_DEFAULT_CONTEXT if n is None else n for n in (request.terms_before, request.terms_after))
        by_sentence = request.terms_before is None and request.terms_after is None
        style = Style(context=None if by_sentence else (before, after), with_marks=with_marks)
        shown = Presentation(request.max_documents, "relevance", request.max_fragments_per_document, style)
        return self._query(request, shown)

    def list_documents(self, request: requests.ListRequest) -> results.Listing:
        statuses = (request.status,) if request.status else _LISTED_STATUSES
        with self._existing(request.index_name) as index, index.fresh_snapshot() as snapshot:
            wanted = self._filter(snapshot, request.path, None)
            count, rows = inventory.listing(snapshot, wanted, statuses, request.max_results, request.offset)
        return results.Listing(index.name, count, request.offset, list(map(listed_document, rows)))

    def read_document(self, request: requests.ReadRequest) -> results.DocumentText | results.PageImage:
        with self._existing(request.index_name) as index, index.fresh_snapshot() as snapshot:
            row = self._document(snapshot, index, request)
            if not request.as_image:
                return reading.read(snapshot, row, listed_document(row), request)
            page = request.page or reading.page_at(snapshot, row, request.offset or 0)
            binder = Binder(IndexVocabulary(snapshot), Options())
            plan = binder.bind(parse(request.query)) if request.query else AnyOf(())
        return self._draw(row, page, plan)

    def backup(self, index_name: str, target: str | os.PathLike[str]) -> str:
        """Copy one committed state to a new file. Safe while a job runs."""
        file = os.path.abspath(target)
        with self._existing(index_name) as index:
            if os.path.lexists(file):
                raise PathError(f"'{file}' exists. Give a new name, so that nothing is overwritten.")
            try:
                safekeeping.backup(index.file, file)
            except OSError as error:
                raise StorageError(f"'{file}' cannot be written: {error.strerror}.") from error
        return file

    def check(self, index_name: str) -> list[str]:
        """What is wrong with the index's file; nothing, if it is sound."""
        with self._existing(index_name) as index:
            return safekeeping.problems(index.file)

    def _query(self, request: requests.QueryRequest, shown: Presentation) -> results.SearchResult:
        node = parse(request.query)
        with self._existing(request.index_name) as index, index.fresh_snapshot() as snapshot:
            wanted = self._filter(snapshot, request.path, request.file_type)
            return index.with_freshness(snapshot, run(snapshot, request, node, wanted, shown))

    def _filter(self, snapshot: Snapshot, typed_path: str | None, file_type: str | None) -> Filter:
        spellings = self._catalog.spellings(typed_path) if typed_path else [""]
        held = (path for path in spellings if len(spellings) == 1 or inventory.holds(snapshot.database, path))
        return Filter(next(held, spellings[0]), table.types_asked_for(file_type or ""))

    def _document(self, snapshot: Snapshot, index: OpenIndex, request: requests.ReadRequest) -> inventory.Listed:
        for path in self._catalog.spellings(request.document_path):
            if row := inventory.find(snapshot, path, request.inner_path or ""):
                return row
            if inventory.holds(snapshot.database, path):
                what = f"has no member '{request.inner_path}'" if request.inner_path else "is a folder"
                raise PathError(f"'{path}' {what}. list_documents with that path shows what it holds.")
        raise self._not_indexed(request.document_path, index)

    def _draw(self, row: inventory.Listed, page: int, plan: Plan) -> results.PageImage:
        from searchmcp.indexing.messages import PictureTask
        from searchmcp.indexing.picture import draw

        location = self._catalog.location(row.path)
        if row.status == Status.OFFLINE or not os.path.isfile(location):
            raise ReadError(f"'{row.path}' is not on the disk now, so only its stored text can be read.")
        task = PictureTask(location, readable_name(row.path), row.inner_path, page)
        return results.PageImage(listed_document(row), page, *draw(task, lambda text: spans_in(text, plan)))

    def _not_indexed(self, typed: str, index: OpenIndex) -> PathError:
        path = self._catalog.existing_path(typed)
        return PathError(f"'{path}' is not in index '{index.name}'. list_documents shows what is.")

    def _open(self, name: str) -> OpenIndex:
        file = self._catalog.index_file(name)
        with self._lock:
            if name not in self._indexes:
                self._indexes[name] = OpenIndex(name, file, self._settings)
            return self._indexes[name]

    @contextmanager
    def _existing(self, name: str) -> Iterator[OpenIndex]:
        index = self._open(name)
        try:
            yield index
        except UnknownIndexError:
            raise self._catalog.unknown(name) from None

    def _create(self, index: OpenIndex) -> bool:
        if not os.path.exists(index.file):
            self._catalog.prepare_folder(index.file)
        return schema.create(index.file)

    def _delete(self, index: OpenIndex) -> None:
        with index.keeper.alone():
            index.readers.close()
            self._catalog.delete_files(index.file)
        index.refresher.forget()
