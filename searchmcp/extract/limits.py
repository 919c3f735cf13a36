"""What one file may cost. Each limit is set above what people really have."""

import time
from collections.abc import Callable

from searchmcp.errors import TooLargeError

MB = 1 << 20
GB = 1 << 30

# A document that its reader loads whole. Archives, mailboxes, text and media are streamed.
DOCUMENT_BYTES = 2 * GB
# A member, since it is unpacked into the temporary folder.
MEMBER_BYTES = 4 * GB
MEMBER_BYTES_IN_MEMORY = 16 * MB
TEXT_CHARACTERS = 50_000_000
NESTING = 12
MEMBERS = 2_000_000
# All members at all depths may come to this many times the file's size, or to the floor if that is more.
EXPANSION_RATIO = 100
EXPANSION_FLOOR = 1 * GB
# What is still unpacked from an archive that declares more than that.
EXPANSION_AFTER_REFUSAL = 32 * MB
REFUSED_MEMBERS = 20
SECONDS = 30 * 60
SECONDS_PER_MB = 2
OCR_SECONDS_PER_PAGE = 300
PICTURE_PIXELS = 150_000_000


class SpentError(TooLargeError):
    """A limit on the whole file was passed, so reading stops at every depth."""


class Budget:
    """What is left of the limits that a file shares with all its members."""

    __slots__ = ("_allowed", "_deadline", "_heartbeat", "_members", "_refused", "_unpacked")

    def __init__(self, size: int, heartbeat: Callable[[], None]) -> None:
        self._heartbeat = heartbeat
        self._deadline = time.monotonic() + SECONDS + SECONDS_PER_MB * size / MB
        self._allowed = max(EXPANSION_FLOOR, EXPANSION_RATIO * size)
        self._unpacked = self._members = self._refused = 0

    def tick(self) -> None:
        """Shows that the work goes on, and ends it when its time is up."""
        self._heartbeat()
        if time.monotonic() > self._deadline:
            raise SpentError("reading it passed the time limit")

    def count_member(self) -> None:
        self._members += 1
        if self._members > MEMBERS:
            raise SpentError(f"more than {MEMBERS:,} members")
        if self._refused >= REFUSED_MEMBERS:
            raise SpentError(expansion_reason())

    def count_unpacked(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > self._allowed:
            raise SpentError(expansion_reason())
        self.tick()

    def admits(self, declared: int) -> bool:
        """Whether that many more bytes may be unpacked. Too many refusals end the file."""
        fits = self._unpacked + declared <= self._allowed
        self._refused += not fits
        return fits

    def tighten(self) -> None:
        """Leaves room for small members only, so that a bomb is refused without being unpacked."""
        self._allowed = min(self._allowed, self._unpacked + EXPANSION_AFTER_REFUSAL)


def expansion_reason() -> str:
    return f"it expands to over {in_words(EXPANSION_FLOOR)} and {EXPANSION_RATIO} times its size"


def in_words(size: int) -> str:
    return f"{size / GB:g} GB" if size >= GB else f"{size / MB:g} MB"
