"""The OCR pass in a worker: find a page in its file, draw it, and read it."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from searchmcp.extract import limits, ocr
from searchmcp.extract.failures import explained, is_about_content
from searchmcp.extract.locate import Cursor
from searchmcp.extract.source import Source
from searchmcp.indexing.discover.stamps import stamp
from searchmcp.indexing.segments import storable
from searchmcp.indexing.workers.executor import Channel
from searchmcp.paths import Folders, readable_name

_HEARTBEAT_SECONDS = 0.5


class PageTask(NamedTuple):
    path: str
    stamp: int
    inner_path: str
    part: int
    number: int


class Unavailable(NamedTuple):
    """The page stays as it is for now: its file has changed, or could not be opened."""

    has_changed: bool


class PageReader:
    def __init__(self, folders: Folders, languages: str | None, channel: Channel) -> None:
        """Without `languages`, the result is the page's picture, for something else to read."""
        self._folders = folders
        self._languages = languages
        self._channel = channel
        self._open: tuple[str, Cursor] | None = None

    def __call__(self, task: PageTask) -> ocr.Reading | bytes | Unavailable:
        location = self._folders.on_disk(task.path)
        try:
            picture = self._picture(task, location)
        except BaseException as error:
            self._close()
            if isinstance(error, OSError) and not is_about_content(error):
                return Unavailable(isinstance(error, FileNotFoundError))
            if not is_about_content(error):
                raise
            return ocr.Reading("", storable(f"a page could not be prepared for OCR: {explained(error)}"))
        if picture is None:
            return Unavailable(True)
        if self._languages is None:
            return picture
        with self._showing_life():
            return ocr.read_picture(picture, self._languages)

    def _picture(self, task: PageTask, location: str) -> bytes | None:
        """None unless the file is, before and after, the one whose pages were numbered."""
        status = os.stat(location)
        if stamp(status) != task.stamp:
            return None
        if self._open is None or self._open[0] != task.path:
            self._close()
            source = Source(storable(readable_name(task.path)), location, status.st_size)
            self._open = task.path, Cursor(source, self._channel.heartbeat)
        picture = self._open[1].ocr_page(task.inner_path, task.number).render()
        if self._languages is None:
            from searchmcp.extract.formats.media import image

            picture = image.compressed(picture)
        return picture if stamp(os.stat(location)) == task.stamp else None

    def _close(self) -> None:
        if self._open:
            self._open[1].close()
        self._open = None

    @contextmanager
    def _showing_life(self) -> Iterator[None]:
        """An engine is silent while it works, and has a time limit of its own."""
        done, deadline = threading.Event(), time.monotonic() + limits.OCR_SECONDS_PER_PAGE

        def beat() -> None:
            while not done.wait(_HEARTBEAT_SECONDS) and time.monotonic() < deadline:
                self._channel.heartbeat()

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            done.set()
