"""A document while it is being read: gathers a reader's items and settles its status."""

from datetime import datetime

from searchmcp.errors import OwnFaultError, PasswordError, ReadError, SecretError, TooLargeError, UnsupportedError
from searchmcp.extract import limits, table
from searchmcp.extract.failures import explained, is_about_content
from searchmcp.extract.items import Dates, OcrPage, Property
from searchmcp.model import AWAITING_OCR, Block, OcrPlace, Part, Status

# Names in `Part.readers` that say when a document is worth another try, in place of what read it: when
# the passwords file changes, after an upgrade, and after an upgrade or at any update.
PASSWORDS, UNEXPECTED, OWN_FAULT = "passwords", "unexpected", "fault"
# A member with one of these is never taken for read.
RETRIED = frozenset({UNEXPECTED, OWN_FAULT})
_REASONS_SHOWN = 3


class Draft:
    __slots__ = (
        "_characters",
        "_failure",
        "_last_lines",
        "_problems",
        "_typed",
        "_values",
        "members",
        "part",
        "reader",
    )

    def __init__(self, part: Part) -> None:
        self.part = part
        self.reader: table.Reader | None = None
        self.members = 0
        self._characters = 0
        # Those of the main text, without asides. It says where the text of an OCR page belongs.
        self._typed = 0
        self._last_lines: Block | None = None
        self._problems: list[str] = []
        self._failure: ReadError | None = None
        self._values: dict[str, dict[str, None]] = {}

    def add_block(self, block: Block) -> None:
        room = limits.TEXT_CHARACTERS - self._characters
        self._characters += len(block.text)
        if len(block.text) > room:
            self.part.blocks.append(block._replace(text=block.text[:room]))
            raise TooLargeError(f"only the first {limits.TEXT_CHARACTERS:,} characters were read")
        if block.line is not None:
            self._last_lines = block
        if block.text and not block.text.isspace():
            self.part.blocks.append(block)
            if not block.aside:
                # Each block is stored with a line feed at its end.
                self._typed += len(block.text) + (not block.text.endswith("\n"))

    def add_property(self, item: Property) -> None:
        if value := item.value.replace("\0", " ").strip():
            self._values.setdefault(item.field, {})[value] = None

    def add_dates(self, dates: Dates) -> None:
        self.part.created = timestamp(dates.created) or self.part.created
        if modified := timestamp(dates.modified):
            self.part.modified, self.part.has_own_date = modified, True

    def add_problem(self, reason: str) -> None:
        self._problems.append(reason)

    def add_ocr_page(self, item: OcrPage) -> None:
        self.part.ocr_pages.append(OcrPlace(item.place, item.page, self._typed))

    def fail(self, error: BaseException) -> None:
        """Records why reading stopped. A fault of the disk is raised again, since it may pass."""
        if not is_about_content(error):
            raise error
        failure = explained(error)
        self._failure = failure if isinstance(failure, SecretError) else self._failure or failure
        if isinstance(error, ModuleNotFoundError) and self.reader:
            self.part.readers += (table.lacking_library(self.reader),)
        elif isinstance(failure, UnsupportedError):
            self.part.readers += (table.UNSUPPORTED,)
        elif isinstance(failure, PasswordError):
            self.part.readers += (PASSWORDS,)
        elif isinstance(failure, OwnFaultError):
            self.part.readers += (OWN_FAULT,)
        elif failure is not error or error.__cause__:
            # Taken for damage, but on a library's word.
            self.part.readers += (UNEXPECTED,)

    def finish(self) -> Part:
        part = self.part
        if isinstance(self._failure, SecretError):
            part.status, part.reason, part.blocks, part.ocr_pages = Status.WITHHELD, str(self._failure), [], []
            return part
        if self._values:
            part.properties = {field: "\n".join(values) for field, values in self._values.items()}
        if self._last_lines and part.type == "txt":
            part.next_line = (self._last_lines.line or 0) + self._last_lines.text.count("\n")
        if self._failure or self._problems:
            stopped = [str(self._failure)] if self._failure else []
            part.status, part.reason = self._shortfall(), joined_reasons(stopped + self._problems)
        elif part.ocr_pages:
            part.status, part.reason = Status.PAGES_WITHOUT_TEXT, AWAITING_OCR
        elif self.members and self.reader and self.reader.container:
            part.status = Status.CONTAINER
        return part

    def _shortfall(self) -> Status:
        if self._failure and not (self.part.blocks or self.members or self.part.ocr_pages):
            return Status.UNSUPPORTED if isinstance(self._failure, UnsupportedError) else Status.UNREADABLE
        return Status.PARTLY_READ


def joined_reasons(reasons: list[str]) -> str:
    distinct = list(dict.fromkeys(reasons))
    more = len(distinct) - _REASONS_SHOWN
    return "; ".join(distinct[:_REASONS_SHOWN]) + (f"; and {more} more" if more > 0 else "")


def timestamp(moment: datetime | None) -> float | None:
    try:
        return moment.timestamp() if moment else None
    except (OverflowError, OSError, ValueError):
        return None
