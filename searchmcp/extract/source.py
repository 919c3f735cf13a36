"""The bytes that a reader is given, wherever they are kept."""

import io
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import IO, Any, NamedTuple

# Has a function called on each of some arguments in that many other processes. It gives the results in
# order, with None for each call whose process failed.
Share = Callable[[Callable[[Any], Any], Sequence[Any], int], AbstractContextManager[Iterator[Any]]]


class Resume(NamedTuple):
    """Where a reader is to start: at a member's `resume_at`, with that many members before it."""

    offset: int
    members_before: int


class Source:
    """A file or a member: in memory when small, else the path of a file."""

    __slots__ = ("_content", "cores", "name", "resume", "share", "size")

    def __init__(self, name: str, content: bytes | str, size: int, cores: int = 1) -> None:
        self.name = name
        self.size = size
        # How many cores a reader may keep busy with this one document.
        self.cores = cores
        self.share: Share | None = None
        self.resume: Resume | None = None
        self._content = content

    def open(self) -> IO[bytes]:
        """A new seekable stream, for the caller to close."""
        content = self._content
        return io.BytesIO(content) if isinstance(content, bytes) else open(content, "rb")

    def read(self, limit: int = -1) -> bytes:
        """All the bytes, or the first `limit`."""
        if isinstance(self._content, bytes):
            return self._content if limit < 0 else self._content[:limit]
        with self.open() as stream:
            return stream.read(limit)

    @contextmanager
    def path(self) -> Iterator[str]:
        """A file on disk, for libraries that take nothing else. It may have any name."""
        if isinstance(self._content, str):
            yield self._content
            return
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "source")
            with open(path, "wb") as copy:
                copy.write(self._content)
            yield path
