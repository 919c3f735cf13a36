"""A mailbox file: messages end to end, each after a line that starts with "From ".

It is read in one pass from start to end, so that it can be read while being decompressed.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import IO

from searchmcp.extract.formats.archives.archives import stream_of
from searchmcp.extract.items import Item, Member
from searchmcp.extract.source import Source

# Not every mailer escapes "From " in a body, so the line must hold a time (or at most one word)
# and have a header after it. The line is left out: with it, a message would pass for a mailbox.
_SEPARATOR = re.compile(
    rb"\nFrom (?:[^\n]{0,300}\d:\d\d[^\n]{0,100}|\S{0,300}[ \r]{0,4})\n"
    rb"(?:>From [^\n]{0,300}\n)?(?=[!-9;-~]{1,100}:)"
)
_LONGEST_SEPARATOR = 1024
_WINDOW = 1 << 20


class _Messages:
    """Hands out one message at a time, in pieces, so that none has to fit in memory here."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._window = b"\n" + stream.read(_WINDOW).removeprefix(b"\xef\xbb\xbf").lstrip()
        first = _SEPARATOR.match(self._window)
        self._position = first.end() if first else 1
        self.has_more = self._position < len(self._window)

    def next_message(self) -> Iterator[bytes]:
        while not (separator := _SEPARATOR.search(self._window, self._position)):
            following = self._stream.read(_WINDOW)
            if not following:
                self.has_more = False
                yield self._window[self._position :]
                return
            # A separator may lie across the end of the window.
            kept = max(self._position, len(self._window) - _LONGEST_SEPARATOR)
            yield self._window[self._position : kept]
            self._window, self._position = self._window[kept:] + following, 0
        start, self._position = self._position, separator.end()
        yield self._window[start : separator.start() + 1]


def read(source: Source) -> Iterator[Item]:
    with source.open() as stream:
        messages, numbers = _Messages(stream), count(1)
        while messages.has_more:
            pieces = messages.next_message()
            yield Member(f"message {next(numbers)}.eml", partial(stream_of, map(_unescaped, pieces)))
            # Whatever the driver left unread.
            for _ in pieces:
                pass


def _unescaped(piece: bytes) -> bytes:
    return piece.replace(b"\n>From ", b"\nFrom ") if b">" in piece else piece
