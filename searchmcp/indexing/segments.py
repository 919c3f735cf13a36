"""Cuts a document's text into the segments that are stored.

No cut falls inside a token, so the segments joined together have the same tokens as they have apart.
"""

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter

from searchmcp.model import CONTENT, FIELDS, Block, Part, Segment
from searchmcp.store.tokenizer import needs_folded_copy
from searchmcp.text.fold import ATTACH, FOLDINGS, fold
from searchmcp.text.tokens import TOKEN, count_folded, count_tokens

# Large enough for a page or a short letter, small enough that a quote reads little else.
SEGMENT_CHARACTERS = 4000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def segments_of(part: Part) -> list[Segment]:
    segments = list(_field(CONTENT, sorted(part.blocks, key=attrgetter("aside"))))
    for name, value in part.properties.items():
        segments += _field(FIELDS.index(name), [Block(value)])
    return segments


def storable(text: str) -> str:
    """Without the NULs and lone surrogates that SQLite's text and JSON cannot carry."""
    if "\0" not in text:
        try:
            text.isascii() or text.encode()
        except UnicodeEncodeError:
            pass
        else:
            return text
    return _UNSTORABLE.sub(" ", text)


def _field(field: int, blocks: Iterable[Block]) -> Iterator[Segment]:
    first_token = offset = 0
    for block in blocks:
        line, place = block.line, storable(block.place)
        for text in _pieces(storable(block.text)):
            folded = fold(text) if needs_folded_copy(text) else None
            tokens = count_tokens(text) if folded is None else count_folded(folded)
            location = (place, block.page, line, block.unit == "row", block.aside, block.ocr)
            yield Segment(field, first_token, tokens, offset, *location, text, folded, storable(block.header))
            first_token += tokens
            offset += len(text)
            line = line and line + text.count("\n")


def _pieces(text: str) -> Iterator[str]:
    if not text or text.isspace():
        return
    start = 0
    while len(text) - start > SEGMENT_CHARACTERS:
        end = _cut(text, start + SEGMENT_CHARACTERS // 2, start + SEGMENT_CHARACTERS)
        # Thousands of letters with no break are no word, and may be given one.
        yield text[start:end] if end else text[start : start + SEGMENT_CHARACTERS] + "\n"
        start = end or start + SEGMENT_CHARACTERS
    if start < len(text):
        yield text[start:] if text.endswith("\n") else text[start:] + "\n"


def _cut(text: str, low: int, high: int) -> int | None:
    for boundary in ("\n\n", ".\n", ". ", "\n", " "):
        found = text.rfind(boundary, low, high)
        if found >= 0:
            return found + len(boundary)
    for end in range(high, low, -1):
        following = FOLDINGS[ord(text[end])]
        if following and following[0] != ATTACH and not TOKEN.match(following) and text[end] != "\u200c":
            return end
    return None
