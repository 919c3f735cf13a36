"""What OCR made of one picture, and the blocks that are stored for it."""

import re
from typing import NamedTuple

from searchmcp.model import Block

_NOT_A_LETTER = re.compile(r"[\W_]+")
_BROKEN_WORD = re.compile(r"([^\W\d_]{2,})-\n([^\W\d_]{2,})")
# A shorter line may be the end of a scanned sentence that the typed text holds by chance.
_SHORTEST_TYPED_LINE = 8


class Reading(NamedTuple):
    text: str
    # Why the page stays counted in `pagesWithoutText`, or "" if it was read in full.
    gap: str = ""


def blocks_of(reading: Reading, typed: str, place: str, page: int | None) -> list[Block]:
    """`typed` is the text that the same page has without OCR."""
    text = _without_typed_lines(reading.text, _letters(typed))
    # OCR cannot tell a broken word from a compound, so both readings are kept.
    joined = "\n\n".join(first + second for first, second in _BROKEN_WORD.findall(text))
    blocks = (
        Block(_BROKEN_WORD.sub(r"\1-\2", text), place, page, ocr=True),
        Block(joined, place, page, aside=True, ocr=True),
    )
    return [block for block in blocks if block.text]


def _without_typed_lines(text: str, typed: str) -> str:
    """Drops what the page also has as typed text, such as a stamp, which would be counted twice."""

    def is_typed(line: str) -> bool:
        letters = _letters(line)
        return bool(letters) and (letters == typed or (len(letters) >= _SHORTEST_TYPED_LINE and letters in typed))

    return "\n".join(line for line in text.split("\n") if not is_typed(line)).strip()


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).casefold()
