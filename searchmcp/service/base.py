"""What every use case stands on: the settings, and the indexes that are open."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Self

from searchmcp.errors import PathError, UnknownIndexError
from searchmcp.index.answer import Answer
from searchmcp.index.catalog import Catalog
from searchmcp.index.handle import OpenIndex
from searchmcp.indexing.workers import scratch
from searchmcp.settings import Settings

QUERY_SECONDS = 20
_CLOSE_SECONDS = 1.2


class ServiceBase:
    def __init__(self, settings: Settings, *, short_lived: bool = False) -> None:
        """The `with` of a `short_lived` service, as a command has, ends by finishing the work under way."""
        self._short_lived = short_lived
        self._settings = settings
        self._catalog = Catalog(settings)
        self._lock = threading.Lock()
        self._indexes: dict[str, OpenIndex] = {}
        scratch.clear_abandoned()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        try:
            if self._short_lived and error is None:
                for index in self._indexes.values():
                    index.coordinator.wind_down()
        finally:
            self.close()

    def close(self) -> None:
        """Jobs stop at their last commit, from which the next call goes on."""
        indexes = list(self._indexes.values())
        for wait_seconds in (0.0, _CLOSE_SECONDS / max(1, len(indexes))):
            for index in indexes:
                index.coordinator.stop(wait_seconds)
        for index in indexes:
            index.close()

    def _not_indexed(self, typed: str, name: str) -> PathError:
        path = self._catalog.existing_path(typed)
        return PathError(f"'{path}' is not in index '{name}'. list_documents shows what is.")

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

    @contextmanager
    def _answering(self, name: str, seconds: float | None = QUERY_SECONDS) -> Iterator[Answer]:
        """One state of an index to answer from, after its folders have been checked, for at most that long."""
        with self._existing(name) as index, index.answering(seconds) as answer:
            yield answer
