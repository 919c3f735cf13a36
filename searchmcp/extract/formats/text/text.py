"""Plain text: notes, logs and source code, cited by line."""

import codecs
import re
from collections.abc import Iterator
from functools import partial

from searchmcp.errors import UnsupportedError
from searchmcp.extract.decode import Decoded, decoded, wide_encoding
from searchmcp.extract.detect import HEAD_BYTES, is_binary
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source
from searchmcp.model import Block

_CHUNK = 1 << 20
# In a log, these would become part of the word that they colour.
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")
_DOUBTFUL = Problem("its encoding is unclear, so words beyond ASCII may be misread: save it as UTF-8")


def read(source: Source) -> Iterator[Item]:
    problems: list[Problem] = []
    yield from blocks(source, problems)
    yield from problems


def blocks(source: Source, problems: list[Problem]) -> Iterator[Block]:
    """The text in blocks of whole lines, for the readers of Markdown, CSV and JSON too. Adds to `problems`."""
    line = 1
    previous = ""
    for text, is_doubtful in (decoded(source.read()),) if source.size <= _CHUNK else _chunks(source):
        if is_doubtful:
            problems.append(_DOUBTFUL)
        if "\0" in text or "\x01" in text:
            if not previous and is_binary(text):
                raise UnsupportedError("binary data, not text")
            text = text.replace("\0", " ")
        if "\x1b" in text:
            text = _COLOUR_CODE.sub("", text)
        line += previous.count("\n")
        previous = text
        yield Block(text, "", None, line)


def _chunks(source: Source) -> Iterator[Decoded]:
    # Each chunk is decoded by itself: a log may be ASCII for megabytes before its first accent.
    rest = b""
    for more in _narrow_bytes(source):
        data = rest + more
        cut = _last_break(data)
        rest = data[cut:]
        yield decoded(data[:cut])
    yield decoded(rest)


def _narrow_bytes(source: Source) -> Iterator[bytes]:
    """The bytes in pieces. UTF-16 and UTF-32 become UTF-8, in which a line feed is one byte."""
    encoding = wide_encoding(source.read(HEAD_BYTES))
    with source.open() as stream:
        pieces = iter(partial(stream.read, _CHUNK), b"")
        if encoding:
            pieces = map(str.encode, codecs.iterdecode(pieces, encoding, "replace"))
        yield from pieces


def _last_break(data: bytes) -> int:
    """Where to cut so that no line, or failing that no word or character, is parted."""
    for separator in (b"\n", b"\r", b" ", b","):
        # Short of the end, where a carriage return may have its line feed still to come.
        if cut := data.rfind(separator, 0, -1) + 1:
            return cut
    starts = (at for at in range(len(data) - 1, max(len(data) - 5, 0), -1) if data[at] & 0xC0 != 0x80)
    return next(starts, len(data))
