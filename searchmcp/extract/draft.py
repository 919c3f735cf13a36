"""A document while it is being read: gathers a reader's items and settles its status."""

import errno
from datetime import datetime

from searchmcp.errors import DamagedError, ReadError, TooLargeError, UnsupportedError
from searchmcp.extract import limits, table
from searchmcp.extract.items import Dates, Property
from searchmcp.model import Block, Part, Status

# Damage makes libraries seek to impossible offsets. Any other errno is the disk's doing.
_ERRNOS_OF_DAMAGE = (None, errno.EINVAL, errno.EOVERFLOW, errno.ESPIPE)
_REASONS_SHOWN = 3
_DETAIL_CHARACTERS = 120


class Draft:
    __slots__ = ("_characters", "_failure", "_problems", "_values", "gaps", "members", "part", "reader")

    def __init__(self, part: Part) -> None:
        self.part = part
        self.reader: table.Reader | None = None
        self.members = 0
        # Why pages are without text.
        self.gaps: list[str] = []
        self._characters = 0
        self._problems: list[str] = []
        self._failure: ReadError | None = None
        self._values: dict[str, dict[str, None]] = {}

    def add_block(self, block: Block) -> None:
        room = limits.TEXT_CHARACTERS - self._characters
        self._characters += len(block.text)
        if len(block.text) > room:
            self.part.blocks.append(block._replace(text=block.text[:room]))
            raise TooLargeError(f"only the first {limits.TEXT_CHARACTERS:,} characters were read")
        if block.text and not block.text.isspace():
            self.part.blocks.append(block)

    def add_property(self, item: Property) -> None:
        if value := item.value.replace("\0", " ").strip():
            self._values.setdefault(item.field, {})[value] = None

    def add_dates(self, dates: Dates) -> None:
        self.part.created = timestamp(dates.created) or self.part.created
        self.part.modified = timestamp(dates.modified) or self.part.modified

    def add_problem(self, reason: str) -> None:
        self._problems.append(reason)

    def add_gap(self, reason: str) -> None:
        self.part.pages_without_text += 1
        self.gaps.append(reason)

    def fail(self, error: BaseException) -> None:
        """Records why reading stopped. A fault of the disk is raised again, since it may pass."""
        # A panic in a library written in Rust is no `Exception`, and has no class that can be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise error
        if isinstance(error, OSError) and error.errno not in _ERRNOS_OF_DAMAGE:
            raise error
        if isinstance(error, ImportError) and self.reader:
            self.part.readers += (table.lacking_library(self.reader),)
        elif isinstance(error, UnsupportedError | ImportError):
            self.part.readers += (table.UNSUPPORTED,)
        self._failure = self._failure or explained(error)

    def finish(self) -> Part:
        part = self.part
        if self._values:
            part.properties = {field: "\n".join(values) for field, values in self._values.items()}
        if self._failure or self._problems or self.gaps:
            stopped = [str(self._failure)] if self._failure else []
            reasons = list(dict.fromkeys(stopped + self._problems + self.gaps))
            more = len(reasons) - _REASONS_SHOWN
            part.reason = "; ".join(reasons[:_REASONS_SHOWN]) + (f"; and {more} more" if more > 0 else "")
            part.status = self._shortfall()
        elif self.members and self.reader and self.reader.container:
            part.status = Status.CONTAINER
        return part

    def _shortfall(self) -> Status:
        if self._failure and not (self.part.blocks or self.members or self.gaps):
            return Status.UNSUPPORTED if isinstance(self._failure, UnsupportedError) else Status.UNREADABLE
        return Status.PARTLY_READ if self._failure or self._problems else Status.PAGES_WITHOUT_TEXT


def explained(error: BaseException) -> ReadError:
    """Any failure of a reader, in words for the user."""
    if isinstance(error, ReadError):
        return error
    if isinstance(error, MemoryError):
        return TooLargeError("not enough memory to read it")
    if isinstance(error, ImportError):
        return UnsupportedError(f"needs the Python library {error.name or error}, which is not installed")
    detail = " ".join(str(error).split()).encode(errors="replace").decode()
    return DamagedError(detail[:_DETAIL_CHARACTERS] or type(error).__name__)


def timestamp(moment: datetime | None) -> float | None:
    try:
        return moment.timestamp() if moment else None
    except (OverflowError, OSError, ValueError):
        return None
