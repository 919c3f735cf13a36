"""The interface between the driver and the readers.

A reader is a generator, `read(source: Source) -> Iterator[Item]`. It raises a `ReadError` when it
cannot go on, and the driver keeps what it had yielded. It must give the same items each time, since the
OCR pass finds a page again by its place among them.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from typing import IO, NamedTuple

from searchmcp.model import Block


class Property(NamedTuple):
    """A value for `title`, `author`, `subject`, `from`, `to` or `properties`. Repeats add up."""

    field: str
    value: str


class Dates(NamedTuple):
    """When the document says that it was made and last changed. A naive time is local."""

    created: datetime | None = None
    modified: datetime | None = None


class Member(NamedTuple):
    """A document inside this one. The driver reads it to the end before it asks for the next item.

    `name` is its path in the container, with an extension where the type is known. A `ReadError`
    or any other failure from `open`, or from reading the stream, costs this member alone.
    """

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    # As the container declares it, if it does: lets the driver refuse before unpacking.
    size: int | None = None
    modified: datetime | None = None
    # In a mailbox, the byte at which reading could start again to get this member first.
    resume_at: int | None = None


def member_path(name: str) -> str:
    """A member's name with forward slashes, and without a leading "/" or "./"."""
    return "/".join(step for step in name.replace("\\", "/").split("/") if step not in ("", "."))


class OcrPage(NamedTuple):
    """A page or picture whose text only OCR can read. `render` gives the bytes of an image file."""

    render: Callable[[], bytes]
    place: str = ""
    page: int | None = None


class Problem(NamedTuple):
    """Something was left unread and the reader went on: the document is `partlyRead`."""

    reason: str


Item = Block | Property | Dates | Member | OcrPage | Problem
