"""Reads one file into documents. Nesting, limits and secrets live here, so readers know nothing of them."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cache
from importlib import import_module

from searchmcp.errors import SecretError, TooLargeError
from searchmcp.extract import limits, secrets, table
from searchmcp.extract.decode import decode
from searchmcp.extract.decompress import decompressed
from searchmcp.extract.detect import detect, supported_type
from searchmcp.extract.draft import RETRIED, Draft, timestamp
from searchmcp.extract.items import Dates, Item, Member, Problem, Property, member_path
from searchmcp.extract.members import KnownMembers
from searchmcp.extract.source import Source
from searchmcp.extract.unpack import declared_size, unpacked
from searchmcp.model import Block, Part

_RAW_HEAD_BYTES = 1 << 16


def extract(
    source: Source,
    heartbeat: Callable[[], None] = lambda: None,
    *,
    known: KnownMembers | None = None,
    keeps_secrets: bool = False,
) -> Iterator[Part]:
    """One part for each document in the file: members as they finish, the file's own last.

    Bad content never raises: a part's status and reason say what happened. A fault of the disk does.
    Scanned pages are only noted, for the OCR pass.
    """
    draft = Draft(Part(size=source.size))
    draft.members = source.resume.members_before if source.resume else 0
    walk = _Walk(source, limits.Budget(source.size, heartbeat), known, keeps_secrets)
    try:
        yield from walk.read(source, draft, 0)
    except BaseException as error:
        draft.fail(error)
    yield walk.finish(draft, source.name)


def member_name(member: Member) -> str:
    return member.name.encode(errors="replace").decode().replace("\\", "/").rpartition("/")[2]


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
        name = member_path(name.encode(errors="replace").decode().replace("\0", "")) or "unnamed"
        wanted = path = f"{parent}/{name}" if parent else name
        while path in self._uses:
            self._uses[wanted] += 1
            end = len(wanted) - len(extension) - 1 if (extension := table.extension_of(name)) else len(wanted)
            path = f"{wanted[:end]} ({self._uses[wanted]}){wanted[end:]}"
        self._uses[path] = 1
        return path


class _Walk:
    """One pass over a file and all that is inside it."""

    __slots__ = ("_budget", "_keeps_secrets", "_known", "_paths", "_share")

    def __init__(self, file: Source, budget: limits.Budget, known: KnownMembers | None, keeps_secrets: bool) -> None:
        self._share = file.share
        self._budget = budget
        self._known = known
        self._keeps_secrets = keeps_secrets
        self._paths = InnerPaths()

    def read(self, source: Source, draft: Draft, depth: int) -> Iterator[Part]:
        """Fills the draft, and yields the parts of the members."""
        if depth > limits.NESTING:
            raise TooLargeError(f"nested more than {limits.NESTING} deep")
        source.share = self._share
        draft.part.type = table.named_type(source.name)
        kind = draft.part.type = detect(source)
        reader = draft.reader = table.READER_OF[kind]
        draft.part.readers += (reader.name,)
        if reader.name == "compressed":
            return self._read_through(source, kind, draft, depth)
        if reader.container or not reader.streams:
            self._check_size(source, reader, draft)
        if kind == "xml":
            # The tags tell a store of passwords, and the text has lost them.
            self._refuse(secrets.by_content(source.name, [decode(source.read(_RAW_HEAD_BYTES))]))
        return self._gather(items_of(source, kind), source.cores, draft, depth)

    def finish(self, draft: Draft, name: str) -> Part:
        blocks = draft.part.blocks
        if blocks and not self._keeps_secrets and (reason := secrets.by_content(name, [b.text for b in blocks])):
            draft.fail(SecretError(reason))
        return draft.finish()

    def _refuse(self, secret: str) -> None:
        if secret and not self._keeps_secrets:
            raise SecretError(secret)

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
                draft.add_ocr_page(item)
            self._budget.tick()

    def _read_member(self, member: Member, cores: int, parent: Draft, depth: int) -> Iterator[Part]:
        self._budget.count_member()
        path, name = self._paths.claim(parent.part.inner_path, member.name), member_name(member)
        part = Part(path, parent.part.inner_path, name, size=member.size or 0, modified=timestamp(member.modified))
        # An offset is of use only in the file itself, and not under compression.
        if member.resume_at is not None and depth == 1:
            part.resume = member.resume_at, parent.members
        parent.members += 1
        draft, spent = Draft(part), None
        try:
            self._refuse(secrets.by_name(table.unpacked_name(path)))
            supported_type(name)
            if not self._budget.admits(member.size or 0):
                raise TooLargeError(limits.expansion_reason())
            with unpacked(member, name, cores, self._budget) as source:
                part.size = source.size
                yield from self._read_unless_known(source, draft, depth)
        except BaseException as error:
            draft.fail(error)
            spent = error if isinstance(error, limits.SpentError) else None
        if spent or RETRIED.intersection(part.readers):
            part.member = None
        part.type = _member_type(name, part.type)
        yield self.finish(draft, name)
        if spent:
            raise spent

    def _read_unless_known(self, source: Source, draft: Draft, depth: int) -> Iterator[Part]:
        """Members are told apart at the first level only. What they hold is kept or read again with them."""
        own = draft.part
        if self._known is None or own.parent_path:
            yield from self.read(source, draft, depth)
            return
        own.member = number = self._known.identify(source)
        own.is_kept = number in self._known.stored
        for part in () if own.is_kept else self.read(source, draft, depth):
            part.member = number
            if RETRIED.intersection(part.readers):
                own.member = None
            yield part


def _member_type(name: str, detected: str) -> str:
    """The member's own extension, unless its bytes showed that to be wrong."""
    name = table.unpacked_name(name) if detected else name
    return table.extension_of(name) if detected in ("", table.named_type(name)) else detected
