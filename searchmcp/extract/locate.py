"""Finding one document, or one of its OCR pages, in a file that was read before."""

from collections.abc import Callable, Generator
from contextlib import closing

from searchmcp.errors import ReadError
from searchmcp.extract import limits, table
from searchmcp.extract.detect import detect
from searchmcp.extract.driver import InnerPaths, items_of, member_name
from searchmcp.extract.items import Member, OcrPage
from searchmcp.extract.source import Source
from searchmcp.extract.unpack import unpacked

# A document's inner path, with its bytes and type or with one of its OCR pages and that page's number.
_Stop = tuple[str, int, OcrPage | tuple[Source, str]]


class Cursor:
    """Goes forward through a file, and unpacks only the members on the way to what is asked for.

    What it gives is good until the next call. Asking in the order of reading costs one pass in all.
    """

    def __init__(self, source: Source, heartbeat: Callable[[], None] = lambda: None) -> None:
        self._source = source
        self._heartbeat = heartbeat
        self._wanted = ""
        self._stops: Generator[_Stop, None, None] | None = None

    def document(self, inner_path: str) -> tuple[Source, str]:
        """Its bytes and its type."""
        found = self._seek(inner_path, 0)
        assert not isinstance(found, OcrPage)
        return found

    def ocr_page(self, inner_path: str, number: int) -> OcrPage:
        found = self._seek(inner_path, number)
        assert isinstance(found, OcrPage)
        return found

    def close(self) -> None:
        if self._stops:
            self._stops.close()
        self._stops = None

    def _seek(self, inner_path: str, number: int) -> OcrPage | tuple[Source, str]:
        self._wanted = inner_path
        # What lies behind the cursor is found by starting again.
        for _ in range(2 if self._stops else 1):
            self._stops = self._stops or self._walk(self._source, "", InnerPaths())
            for path, at, found in self._stops:
                if (path, at) == (inner_path, number):
                    return found
            self.close()
        raise ReadError(f"the file no longer holds '{inner_path}': update the index" if inner_path else "it has gone")

    def _walk(self, source: Source, path: str, paths: InnerPaths) -> Generator[_Stop, None, None]:
        kind = detect(source)
        is_compressed = table.READER_OF[kind].name == "compressed"
        if not is_compressed:
            yield path, 0, (source, kind)
        number = 0
        for item in items_of(source, kind):
            self._heartbeat()
            if isinstance(item, OcrPage):
                number += 1
                yield path, number, item
            elif isinstance(item, Member) and is_compressed:
                yield from self._enter(item, table.unpacked_name(source.name), path, paths)
            elif isinstance(item, Member):
                inner = paths.claim(path, item.name)
                if f"{self._wanted}/".startswith(f"{inner}/"):
                    yield from self._enter(item, member_name(item), inner, paths)

    def _enter(self, member: Member, name: str, path: str, paths: InnerPaths) -> Generator[_Stop, None, None]:
        budget = limits.Budget(self._source.size, self._heartbeat)
        with unpacked(member, name, 1, budget) as source, closing(self._walk(source, path, paths)) as stops:
            for stop in stops:
                yield stop
                # The rest of this member is of no use, and may be long or damaged.
                if path and not f"{self._wanted}/".startswith(f"{path}/"):
                    return
