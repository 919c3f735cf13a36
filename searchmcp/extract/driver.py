"""Reads one file into documents. Nesting, limits and OCR live here, so readers know nothing of them."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cache
from importlib import import_module

from searchmcp.errors import TooLargeError
from searchmcp.extract import limits, table
from searchmcp.extract.decompress import decompressed
from searchmcp.extract.detect import detect, supported_type
from searchmcp.extract.draft import Draft, timestamp
from searchmcp.extract.items import Dates, Item, Member, Problem, Property
from searchmcp.extract.scans import Scans
from searchmcp.extract.source import Source
from searchmcp.extract.unpack import declared_size, unpacked
from searchmcp.model import Block, Part


def extract(
    source: Source, ocr_languages: str | None = None, heartbeat: Callable[[], None] = lambda: None
) -> Iterator[Part]:
    """One part for each document in the file: members as they finish, the file's own last.

    Bad content never raises: a part's status and reason say what happened. A fault of the disk does.
    Without `ocr_languages`, scanned pages are only counted.
    """
    draft = Draft(Part(size=source.size))
    try:
        yield from _Walk(limits.Budget(source.size, heartbeat), ocr_languages).read(source, draft, 0)
    except BaseException as error:
        draft.fail(error)
    yield draft.finish()


def items_of(source: Source, kind: str) -> Iterator[Item]:
    """What the reader of that type finds. The name that it sees ends in the true type."""
    if kind != "txt" and table.extension_of(source.name) != kind:
        source = copy(source)
        source.name += f".{kind}"
    return _read_function(table.READER_OF[kind].module)(source)


@cache
def _read_function(module: str) -> Callable[[Source], Iterator[Item]]:
    read: Callable[[Source], Iterator[Item]] = import_module(f"searchmcp.extract.formats.{module}").read
    return read


class InnerPaths:
    """Gives each member of a file a path that no other has, the same on every reading."""

    __slots__ = ("_uses",)

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def claim(self, parent: str, name: str) -> str:
        name = name.encode(errors="replace").decode().replace("\\", "/").replace("\0", "")
        name = "/".join(step for step in name.split("/") if step not in ("", ".")) or "unnamed"
        wanted = path = f"{parent}/{name}" if parent else name
        while path in self._uses:
            self._uses[wanted] += 1
            end = len(wanted) - len(extension) - 1 if (extension := table.extension_of(name)) else len(wanted)
            path = f"{wanted[:end]} ({self._uses[wanted]}){wanted[end:]}"
        self._uses[path] = 1
        return path


class _Walk:
    """One pass over a file and all that is inside it."""

    __slots__ = ("_budget", "_languages", "_paths")

    def __init__(self, budget: limits.Budget, languages: str | None) -> None:
        self._budget = budget
        self._languages = languages
        self._paths = InnerPaths()

    def read(self, source: Source, draft: Draft, depth: int) -> Iterator[Part]:
        """Fills the draft, and yields the parts of the members."""
        if depth > limits.NESTING:
            raise TooLargeError(f"nested more than {limits.NESTING} deep")
        draft.part.type = table.named_type(source.name)
        kind = draft.part.type = detect(source)
        reader = draft.reader = table.READER_OF[kind]
        draft.part.readers += (reader.name,)
        if reader.name == "compressed":
            return self._read_through(source, kind, draft, depth)
        if reader.container or not reader.streams:
            self._check_size(source, reader, draft)
        return self._gather(items_of(source, kind), source.cores, draft, depth)

    def _check_size(self, source: Source, reader: table.Reader, draft: Draft) -> None:
        if not reader.streams and source.size > limits.DOCUMENT_BYTES:
            raise TooLargeError(f"over {limits.in_words(limits.DOCUMENT_BYTES)}")
        if not self._budget.admits(declared_size(source)):
            refusal = TooLargeError(limits.expansion_reason())
            if not reader.container:
                raise refusal
            draft.add_problem(str(refusal))
            self._budget.tighten()

    def _read_through(self, source: Source, kind: str, draft: Draft, depth: int) -> Iterator[Part]:
        """Reads what a gzip, bzip2 or xz stream holds as the document itself."""
        for item in items_of(source, kind):
            if isinstance(item, Member):
                with decompressed(item, source, self._budget, draft.fail) as inner:
                    yield from self.read(inner, draft, depth + 1)

    def _gather(self, items: Iterator[Item], cores: int, draft: Draft, depth: int) -> Iterator[Part]:
        scans = None
        try:
            for item in items:
                if isinstance(item, Block):
                    draft.add_block(item)
                elif isinstance(item, Member):
                    yield from self._read_member(item, cores, draft, depth + 1)
                elif isinstance(item, Property):
                    draft.add_property(item)
                elif isinstance(item, Dates):
                    draft.add_dates(item)
                elif isinstance(item, Problem):
                    draft.add_problem(item.reason)
                else:
                    scans = scans or Scans(draft, self._languages, cores, self._budget)
                    scans.add(item)
                self._budget.tick()
        finally:
            if scans:
                scans.finish()

    def _read_member(self, member: Member, cores: int, parent: Draft, depth: int) -> Iterator[Part]:
        self._budget.count_member()
        parent.members += 1
        path = self._paths.claim(parent.part.inner_path, member.name)
        name = member.name.encode(errors="replace").decode().replace("\\", "/").rpartition("/")[2]
        draft = Draft(Part(path, parent.part.inner_path, name, size=member.size or 0, modified=timestamp(member.modified)))
        spent = None
        try:
            supported_type(name)
            if not self._budget.admits(member.size or 0):
                raise TooLargeError(limits.expansion_reason())
            with unpacked(member, name, cores, self._budget) as source:
                draft.part.size = source.size
                yield from self.read(source, draft, depth)
        except BaseException as error:
            draft.fail(error)
            spent = error if isinstance(error, limits.SpentError) else None
        draft.part.type = _member_type(name, draft.part.type)
        yield draft.finish()
        if spent:
            raise spent


def _member_type(name: str, detected: str) -> str:
    """The member's own extension, unless its bytes showed that to be wrong."""
    name = table.unpacked_name(name) if detected else name
    return table.extension_of(name) if detected in ("", table.named_type(name)) else detected
