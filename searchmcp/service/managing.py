"""The use cases that make, change, describe and delete indexes."""

import os
from contextlib import suppress

from searchmcp import requests, results
from searchmcp.errors import (
    ArgumentError,
    DamagedIndexError,
    NewerFormatError,
    PathError,
    SearchMcpError,
    StorageError,
    UnknownIndexError,
)
from searchmcp.extract import table
from searchmcp.index.handle import OpenIndex, Watcher
from searchmcp.paths import pattern_matcher
from searchmcp.service.base import ServiceBase
from searchmcp.store import safekeeping, schema, scope_changes

_UNWATCHED = Watcher()


class Managing(ServiceBase):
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
            raise self._not_indexed(request.document_path, index.name)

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

    def get_index_info(self, request: requests.InfoRequest, *, whole_machine: bool = False) -> results.IndexInfo:
        index = self._open(request.index_name)
        formats = table.extensions() if request.include_supported_formats else None
        bare = results.IndexInfo(index.name, False, self._catalog.names(), formats)
        try:
            return index.describe(bare)
        except UnknownIndexError:
            return bare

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

    def _create(self, index: OpenIndex) -> bool:
        if not os.path.exists(index.file):
            self._catalog.prepare_folder(index.file)
        return schema.create(index.file)

    def _delete(self, index: OpenIndex) -> None:
        with index.keeper.alone():
            index.readers.close()
            self._catalog.delete_files(index.file)
        index.refresher.forget()
