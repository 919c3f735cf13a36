"""Splitting text into the tokens that FTS5 counts, and finding a token's place in the original.

Work is done on a *shape*: the text as bytes, with `a` for a token's character and a space for any
other. Counting and skipping tokens are then single calls into C.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, repeat
from operator import attrgetter
from typing import NamedTuple

from searchmcp.text.fold import ATTACH, EDGE, FOLDINGS, beyond_ascii, fold, in_context

# All of ASCII but digits and small letters. Spelt as what a token may hold, it takes `re` 5 ms to compile.
SEPARATORS = r"\x00-/:-`{-\x7f"
TOKEN = re.compile(f"[^{SEPARATORS}]+")
_SHAPES = bytes(ord("a") if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256))
_PIECE = re.compile(f"{TOKEN.pattern}(?:{EDGE}{ATTACH}{TOKEN.pattern})*")

# A position is a field's number above these bits and a token's number in them, so that positions
# sort by field and those of different fields are never near each other.
FIELD_BITS = 32
TOKEN_MASK = (1 << FIELD_BITS) - 1

Span = tuple[int, int]


class _Shift(NamedTuple):
    """A character's offset, and where what it folds to starts and ends."""

    offset: int
    start: int
    end: int


def tokens(text: str) -> list[str]:
    return TOKEN.findall(fold(text))


def count_folded(folded: str) -> int:
    """The number of tokens in folded text."""
    return _count(folded.encode().translate(_SHAPES))


def count_tokens(text: str) -> int:
    if all(map(_is_separator, beyond_ascii(text))):
        return _count(text.encode("ascii", "replace").translate(_SHAPES))
    return count_folded(fold(text))


def _count(shape: bytes) -> int:
    return shape.count(b" a") + shape.startswith(b"a")


def token_starts(shape: bytes) -> bytes:
    """In this, each " a" is the start of a token, at the offset that the token has in the shape."""
    return b" " + shape.translate(_SHAPES) + b" "


def count_between(shape: bytes, edges: Sequence[int]) -> list[int]:
    """The number of tokens from each offset to the next. A separator stands before each."""
    return list(map(token_starts(shape).count, repeat(b" a"), edges, edges[1:]))


def _is_separator(character: str) -> bool:
    folded = FOLDINGS[ord(character)]
    return len(folded) == 1 and not TOKEN.match(folded) and character != "\u200c"


def _in_ascii(text: str) -> tuple[str, list[_Shift]] | None:
    """The text with curly quotes, accented letters and the like folded, if that leaves only ASCII.

    With it come the few characters, such as ™, that did not fold to exactly one.
    """
    foldings = {character: FOLDINGS[ord(character)] for character in beyond_ascii(text)}
    if "\u200c" in foldings or not all(map(str.isascii, foldings.values())):
        return None
    shifts, gained = [], 0
    if uneven := "".join(character for character, folded in foldings.items() if len(folded) != 1):
        for found in re.finditer(f"[{uneven}]", text):
            start, length = found.start() + gained, len(foldings[found[0]])
            shifts.append(_Shift(found.start(), start, start + length))
            gained += length - 1
    for character, folded in foldings.items():
        text = text.replace(character, folded)
    return text, shifts


def _span_in_shape(shape: bytes, first: int, last: int) -> Span:
    """Where tokens `first` to `last` lie. Numbers past the last token give the text's end."""
    start = _skip_tokens(shape, first)
    last_start = start + (_skip_tokens(shape[start:], last - first) if last > first else 0)
    end = shape.find(b" ", last_start)
    return start, len(shape) if end < 0 else end


def _skip_tokens(shape: bytes, count: int) -> int:
    # The starts of the tokens to skip are blanked, so the first start that is left is the one wanted.
    start = (b" " + shape).replace(b" a", b" -", count).find(b" a")
    return len(shape) if start < 0 else start


class Passage:
    """A stretch of text whose tokens, numbered from `first_token`, can be found by number."""

    def __init__(self, text: str, first_token: int = 0, folded: str | None = None) -> None:
        self.text = text
        self.first_token = first_token
        self._folded = folded
        plain = _in_ascii(text)
        self._in_ascii = plain[0] if plain else None
        self._shifts = plain[1] if plain else []
        self._is_plain = self._in_ascii is not None
        self._shape = (self._in_ascii or "").encode().translate(_SHAPES)

    @property
    def folded(self) -> str:
        if self._folded is None:
            self._folded = fold(self.text) if self._in_ascii is None else self._in_ascii.lower()
        return self._folded

    def span(self, first: int, last: int) -> Span:
        """The characters of the original text that hold tokens `first` to `last`."""
        first, last = first - self.first_token, last - self.first_token
        if self._is_plain:
            start, end = _span_in_shape(self._shape, first, last)
            # The end takes in the marks that folded to nothing after the last letter.
            return (
                (self._unfolded(start), max(self._unfolded(end - 1) + 1, self._unfolded(end)))
                if self._shifts
                else (start, end)
            )
        ends, starts_of_tokens, ends_of_tokens = self._alignment
        if first >= len(starts_of_tokens):
            return len(self.text), len(self.text)
        folded_end = ends_of_tokens[min(last, len(ends_of_tokens) - 1)]
        # The second bisection takes in the marks that folded to nothing after the last letter.
        end = bisect_right(ends, ends[bisect_right(ends, folded_end - 1)])
        return bisect_right(ends, starts_of_tokens[first]), end

    def folded_span(self, first: int, last: int) -> Span:
        """The same in the folded text."""
        if self._is_plain:
            return _span_in_shape(self._shape, first - self.first_token, last - self.first_token)
        data, shape = self._folded_bytes
        start, end = _span_in_shape(shape, first - self.first_token, last - self.first_token)
        before = len(data[:start].decode())
        return before, before + len(data[start:end].decode())

    def tokens_before(self, offset: int) -> int:
        """The number of the first token that starts at or after character `offset`."""
        if self._is_plain:
            if before := bisect_left(self._shifts, offset, key=attrgetter("offset")):
                offset += self._shifts[before - 1].end - self._shifts[before - 1].offset - 1
            return self.first_token + _count(self._shape[:offset])
        ends, starts_of_tokens, _ = self._alignment
        return self.first_token + (bisect_right(starts_of_tokens, ends[offset - 1] - 1) if offset else 0)

    def _unfolded(self, at: int) -> int:
        """The offset of the character whose folding holds offset `at`."""
        before = bisect_right(self._shifts, at, key=attrgetter("start"))
        if not before:
            return at
        offset, _, end = self._shifts[before - 1]
        return offset if at < end else offset + 1 + at - end

    @cached_property
    def _folded_bytes(self) -> tuple[bytes, bytes]:
        data = self.folded.encode()
        return data, data.translate(_SHAPES)

    @cached_property
    def _alignment(self) -> tuple[list[int], list[int], list[int]]:
        """In the text folded one character at a time: where each character ends, and each token lies."""
        pieces = list(map(FOLDINGS.__getitem__, map(ord, in_context(self.text))))
        found = list(_PIECE.finditer("".join(pieces)))
        ends = list(accumulate(map(len, pieces)))
        return ends, list(map(re.Match.start, found)), list(map(re.Match.end, found))
