"""A mailbox file: messages end to end, each after a line that starts with "From ".

It is read in one pass to its end, from its start or from any message, and never held whole.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from searchmcp.extract.formats.archives.archives import stream_of
from searchmcp.extract.items import Item, Member
from searchmcp.extract.source import Resume, Source

# Not every mailer escapes "From " in a body, where "From 9:00 on" may well have "Room: 4" under it.
# So the line is a separator only if it has the usual form, a sender and a C date, with a header after it,
_USUAL_LINE = rb"[^\n]{0,300} [A-Z][a-z]{2} +[A-Z][a-z]{2} +\d\d? +\d\d?:\d\d(?::\d\d)?[^\n]{0,12} \d{4}[^\n]{0,60}"
_BARE_LINE = rb"(?:-|MAILER-DAEMON)?[ \r]{0,4}"
_HEADER = rb"[!-9;-~]{1,100}:"
# or if it has a time or a single word, with headers after it that only a mail program writes.
_UNUSUAL_LINE = rb"[^\n]{0,300}\d:\d\d[^\n]{0,100}|\S{0,300}[ \r]{0,4}"
_MAIL_HEADERS = (
    rb"(?:(?:%s|[ \t])[^\n]{0,1000}\n){0,12}?" % _HEADER
    + rb"(?i:received:|return-path:|delivered-to:|message-id:|mime-version:|content-type:|from:[^\n]{0,200}@)"
)
_ENVELOPE = rb"\n(?:>From [^\n]{0,300}\n)?"
_SEPARATOR = re.compile(
    rb"\nFrom (?:(?:%s|%s)%s(?=%s)|(?:%s)%s(?=%s))"
    % (_USUAL_LINE, _BARE_LINE, _ENVELOPE, _HEADER, _UNUSUAL_LINE, _ENVELOPE, _MAIL_HEADERS)
)
# How far the pattern can look.
_SEPARATOR_REACH = 1 << 14
_WINDOW = 1 << 20


class _Messages:
    """Hands out one message at a time, in pieces, so that none has to fit in memory here."""

    def __init__(self, stream: IO[bytes], offset: int) -> None:
        self._stream = stream
        stream.seek(offset)
        opening = stream.read(max(_WINDOW, _SEPARATOR_REACH))
        self._window = b"\n" + opening.removeprefix(b"\xef\xbb\xbf").lstrip()
        self._window_offset = offset + len(opening) - len(self._window)
        # The separator is left out: with it, a message would pass for a mailbox.
        first = _SEPARATOR.match(self._window)
        self._position = first.end() if first else 1
        # Where in the file the next message's separator starts. None after the last message.
        self.next_offset = offset if self._position < len(self._window) else None

    def next_message(self) -> Iterator[bytes]:
        while not (separator := _SEPARATOR.search(self._window, self._position)):
            following = self._stream.read(_WINDOW)
            if not following:
                self.next_offset = None
                yield self._window[self._position :]
                return
            cut = self._safe_cut()
            yield self._window[self._position : cut]
            self._window, self._position = self._window[cut:] + following, 0
            self._window_offset += cut
        start, self._position = self._position, separator.end()
        self.next_offset = self._window_offset + separator.start() + 1
        yield self._window[start : separator.start() + 1]

    def _safe_cut(self) -> int:
        """Before any separator that may lie across the window's end, and not inside an escaped "From"."""
        latest = max(self._position, len(self._window) - _SEPARATOR_REACH)
        line_end = self._window.rfind(b"\n", max(self._position, latest - len(b"\n>From ")), latest)
        return latest if line_end < 0 else line_end


def read(source: Source) -> Iterator[Item]:
    offset, number = source.resume or Resume(offset=0, members_before=0)
    with source.open() as stream:
        messages = _Messages(stream, offset)
        while (start := messages.next_offset) is not None:
            number += 1
            pieces = messages.next_message()
            yield Member(f"message {number}.eml", partial(stream_of, map(_unescaped, pieces)), resume_at=start)
            # Whatever the driver left unread.
            for _ in pieces:
                pass


def _unescaped(piece: bytes) -> bytes:
    return piece.replace(b"\n>From ", b"\nFrom ") if b">" in piece else piece
