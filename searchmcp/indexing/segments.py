"""Cuts a document's text into the segments that are stored.

No cut falls inside a token, so the segments joined together have the same tokens as they have apart.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter, itemgetter

from searchmcp.model import CONTENT, FIELDS, Block, Part, Segment
from searchmcp.store.tokenizer import needs_folded_copy
from searchmcp.text.fold import ATTACH, FOLDINGS, fold
from searchmcp.text.tokens import TOKEN, count_folded, count_tokens

# Large enough for a page or a short letter, small enough that a quote reads little else.
SEGMENT_CHARACTERS = 4000
# A row of a table is cut only past this, since its cells go by their place in it.
_LONGEST_ROW = 100_000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def segments_of(part: Part) -> list[Segment]:
    segments = content_segments(part.blocks)
    for name, value in part.properties.items():
        segments += _field(FIELDS.index(name), [Block(value)])
    return segments


def content_segments(blocks: Iterable[Block]) -> list[Segment]:
    return list(_field(CONTENT, sorted(blocks, key=attrgetter("aside"))))


def with_ocr(
    segments: Sequence[Segment], read: Mapping[int, Sequence[Segment]], positions: Mapping[int, int]
) -> list[Segment]:
    """A part's segments with the text of some of its OCR pages put in, or replaced.

    Both mappings go by the OCR page's number, and `positions` has every page.
    """
    ocr = [segment for segment in segments if segment.ocr and segment.ocr not in read]
    ocr += [segment._replace(ocr=number) for number, texts in read.items() for segment in texts]
    # An OCR page goes before the typed text that starts at its position, and after all typed asides.
    placed = [((CONTENT, s.aside, float("inf") if s.aside else positions[s.ocr], 0, s.ocr), s) for s in ocr]
    typed = 0
    for segment in (segment for segment in segments if not segment.ocr):
        placed.append(((segment.field, segment.aside, typed, 1, 0), segment))
        typed += len(segment.text)
    return renumbered(segment for _, segment in sorted(placed, key=itemgetter(0)))


def renumbered(segments: Iterable[Segment], after: Segment | None = None) -> list[Segment]:
    """With first tokens and offsets that follow on from each other within a field."""
    result = []
    for segment in segments:
        if after is None or after.field != segment.field:
            after = segment._replace(first_token=0, offset=0)
        else:
            after = segment._replace(
                first_token=after.first_token + after.tokens, offset=after.offset + len(after.text)
            )
        result.append(after)
    return result


def refolded(segments: Iterable[Segment]) -> list[Segment]:
    """As this release folds and counts their text."""
    foldings = ((segment, *_folded_and_counted(segment.text)) for segment in segments)
    return renumbered(segment._replace(folded=folded, tokens=tokens) for segment, folded, tokens in foldings)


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
        line, place, is_rows = block.line, storable(block.place), block.unit == "row"
        header = names = storable(block.header)
        for text in (_row_pieces if is_rows else _pieces)(storable(block.text)):
            folded, tokens = _folded_and_counted(text)
            location = (place, block.page, line, is_rows, block.aside, block.ocr)
            yield Segment(field, first_token, tokens, offset, *location, text, folded, header)
            first_token += tokens
            offset += len(text)
            line = line and line + text.count("\n")
            # The rest of a row that was cut does not start at the first column.
            header = names if text.endswith("\n") else ""


def _folded_and_counted(text: str) -> tuple[str | None, int]:
    if needs_folded_copy(text):
        folded = fold(text)
        return folded, count_folded(folded)
    return None, count_tokens(text)


def _row_pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = len(text)
        if end - start > SEGMENT_CHARACTERS:
            end = text.rfind("\n", start, start + SEGMENT_CHARACTERS) + 1 or text.find("\n", start) + 1 or end
        rows = text[start:end]
        if len(rows) > _LONGEST_ROW:
            yield from _pieces(rows)
        else:
            yield rows if rows.endswith("\n") else rows + "\n"
        start = end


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
