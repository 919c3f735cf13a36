"""An index in an older format that cannot be written is searched in an upgraded temporary copy."""

import os
import threading
from collections import Counter
from contextlib import ExitStack, closing

from searchmcp.settings import Settings
from searchmcp.store import schema
from searchmcp.store.connection import translating_errors


class UpgradedCopy:
    def __init__(self, index_file: str, settings: Settings) -> None:
        self._index_file = index_file
        self._settings = settings
        self._lock = threading.Lock()
        self._held = ExitStack()
        self._made: tuple[object, str] | None = None

    def file_for(self, signature: object) -> str:
        """The copy is made again when the original's signature has changed."""
        with self._lock:
            if self._made is None or self._made[0] != signature:
                self.close()
                self._made = signature, self._make()
            return self._made[1]

    def close(self) -> None:
        self._made = None
        self._held.close()

    def _make(self) -> str:
        from searchmcp.indexing.indexer import Controls, Indexer
        from searchmcp.indexing.workers.scratch import scratch_folder

        copy = os.path.join(self._held.enter_context(scratch_folder()), "index.sqlite")
        schema.upgraded_copy(self._index_file, copy)
        # No job can write here later, so all that stored text gives is worked out now.
        controls = Controls(threading.Event(), lambda: None, Counter())
        with translating_errors(copy), closing(Indexer(copy, self._settings, controls)) as indexer:
            indexer.erase()
            indexer.analyse(lambda: False)
        return copy
