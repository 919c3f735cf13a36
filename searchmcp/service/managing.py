"""The use cases that make, change, describe and delete indexes."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from searchmcp import requests, results
from searchmcp.errors import (
    ArgumentError,
    DamagedIndexError,
    ForeignFileError,
    NewerFormatError,
    PathError,
    SearchMcpError,
    StorageError,
    UnknownIndexError,
)
from searchmcp.extract import table
from searchmcp.index import registry, reports
from searchmcp.index.catalog import index_files
from searchmcp.index.handle import OpenIndex, Watcher
from searchmcp.indexing.discover import survey
from searchmcp.indexing.discover.rules import ScopeRules
from searchmcp.paths import literal, pattern_matcher
from searchmcp.service.base import ServiceBase
from searchmcp.settings import language_list
from searchmcp.store import backup, schema, scope_changes, selection, state
from searchmcp.store.connection import Database

_UNWATCHED = Watcher()


class Managing(ServiceBase):
    def add_to_index(self, request: requests.AddRequest, watcher: Watcher = _UNWATCHED) -> results.JobResult:
        index = self._open(request.index_name)
        path = self._catalog.existing_path(request.documents_path)
        if request.exclude:
            pattern_matcher(request.exclude)
        languages = _checked_languages(request.ocr_languages)
        is_new = self._create(index)
        try:
            with index.connections.snapshot() as snapshot:
                survey.check_names(self._settings, state.more_folders(snapshot.database), may_move=True)
            scope_changes.add_path(index.file, self._settings.folders(), path, request.exclude, languages)
            registry.note(self._settings.folders())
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
        """All the paths are removed, or with an error none."""
        if not request.paths or not all(path.strip() for path in request.paths):
            raise ArgumentError("documentPath must not be empty. To remove everything, give '.'.")
        with self._existing(request.index_name) as index:
            choose = partial(self._removable, request)
            paths, removed = scope_changes.remove_paths(index.file, self._settings.more_folders, choose)
            index.finish_removals()
            return results.RemoveResult(index.name, paths[0], removed, index.document_count(), tuple(paths))

    def _removable(self, request: requests.RemoveRequest, database: Database, hidden: Sequence[str]) -> list[str]:
        scope = state.scope(database, hidden)
        rules, named = ScopeRules(scope), {*scope.paths, *scope.removed}

        def is_known(path: str) -> bool:
            if state.is_hidden(path, hidden):
                return False
            if path in named or selection.holds(database, path, hidden) or state.has_departed(database, path):
                return True
            # Or it is kept out by a pattern, or is too new to have been read.
            is_in_scope = bool(self._settings.documents) and rules.includes(path, by_patterns=False)
            return is_in_scope and os.path.lexists(literal(self._catalog.location(path)))

        paths = []
        for typed in request.paths:
            path = next(filter(is_known, self._catalog.spellings(typed)), None)
            if path is None:
                raise self._not_indexed(typed, request.index_name)
            paths.append(path)
        return list(dict.fromkeys(paths))

    def create_index(self, request: requests.CreateRequest) -> results.CreateResult:
        index = self._open(request.index_name)
        replaces = request.recreate and os.path.exists(index.file)
        if replaces:
            with suppress(ForeignFileError):
                self._check_may_delete(index)
            self._delete(index)
        if self._create(index):
            return results.CreateResult(index.name, "recreated" if replaces else "created", 0)
        return results.CreateResult(index.name, "exists", index.document_count())

    def delete_index(self, request: requests.DeleteRequest) -> str:
        with self._existing(request.index_name) as index:
            if not os.path.exists(index.file):
                raise UnknownIndexError
            self._check_may_delete(index)
            self._delete(index)
            return index.name

    def _check_may_delete(self, index: OpenIndex) -> None:
        """An index may go even if it is damaged or newer. Another program's database raises `ForeignFileError`."""
        with suppress(DamagedIndexError, NewerFormatError, UnknownIndexError), index.connections.snapshot() as snapshot:
            if any(selection.holds(snapshot.database, folder) for folder in snapshot.hidden):
                raise ArgumentError(
                    "it also holds a folder that this server was not given. To take out the rest, call "
                    f"remove_from_index with '.'. To drop it all, delete the file '{index.file}'."
                )

    def get_index_info(self, request: requests.InfoRequest, *, whole_machine: bool = False) -> results.IndexInfo:
        """`whole_machine` adds the indexes of other documents folders, which an agent must not be shown."""
        index, settings = self._open(request.index_name), self._settings
        bare = results.IndexInfo(
            index_name=index.name,
            exists=False,
            available_indexes=self._catalog.names(),
            supported_formats=table.extensions() if request.include_supported_formats else None,
            folders=settings.folders().all if settings.documents else (),
            export_folder=settings.export_folder,
            machine_indexes=_machine_indexes() if whole_machine else (),
        )
        try:
            with index.answering(None, may_write=False) as answer:
                info = reports.described(bare, answer, settings, is_being_written=index.is_being_written())
        except UnknownIndexError:
            return bare
        return info._replace(index_file=index.file, size_bytes=os.path.getsize(index.file))

    def backup(self, index_name: str, target: str | os.PathLike[str]) -> str:
        """Copy one committed state to a new file. Safe while a job runs."""
        file = os.path.abspath(target)
        with self._existing(index_name) as index:
            if os.path.lexists(file):
                raise PathError(f"'{file}' exists. Give a new name, so that nothing is overwritten.")
            try:
                backup.backup(index.file, file)
            except OSError as error:
                raise StorageError(f"'{file}' cannot be written: {error.strerror}.") from error
        return file

    def check(self, index_name: str) -> list[str]:
        """What is wrong with the index's file; nothing, if it is sound."""
        with self._existing(index_name) as index:
            with index.connections.snapshot() as snapshot:
                file = snapshot.database.path
            return backup.problems(file)

    def _create(self, index: OpenIndex) -> bool:
        if not os.path.exists(index.file):
            self._catalog.prepare_folder(index.file)
        return schema.create(index.file)

    def _delete(self, index: OpenIndex) -> None:
        with index.alone():
            self._catalog.delete_files(index.file)


def _checked_languages(typed: str | None) -> str | None:
    if not typed:
        return None
    from searchmcp.extract import ocr

    if not ocr.is_valid(typed):
        raise ArgumentError("ocrLanguages must be 'auto', 'off', or a list of Tesseract's names such as 'tha+eng'.")
    return language_list(typed)


def _machine_indexes() -> tuple[results.KnownIndex, ...]:
    return tuple(
        results.KnownIndex(name, file, folders.documents, os.path.isdir(folders.documents), os.path.getsize(file))
        for folders in registry.noted()
        for name, file in index_files(folders.indexes, folders.documents).items()
    )
