"""What the index records of a part beyond its words: values, capitals and table rows."""

import json
import marshal
import struct
from collections.abc import Iterator, Sequence
from itertools import accumulate

from searchmcp.model import CONTENT, Segment
from searchmcp.text import capitals
from searchmcp.text.fold import fold_for_analysis
from searchmcp.text.record import Analysis
from searchmcp.text.tokens import FIELD_BITS, count_between
from searchmcp.text.values.cells import scan_cells
from searchmcp.text.values.conventions import Conventions
from searchmcp.text.values.scan import Fields, scan

# Segments are read together, since a date may run on from one into the next, up to about this length.
_STRETCH_CHARACTERS = 500_000


def analyse(segments: Sequence[Segment]) -> Analysis:
    """`segments` are all those of one part, field by field and in order."""
    conventions = Conventions([segment.text for segment in segments])
    layout, values, value_count = _Layout(), list[bytes](), 0
    for stretch in _stretches(segments):
        texts = [fold_for_analysis(segment.text) for segment in stretch]
        shapes = list(map(capitals.shape_of, texts))
        for segment, text, shape in zip(stretch, texts, shapes, strict=True):
            layout.add(segment, text, shape)
        found = _values(stretch[0], "".join(texts).lower(), b"".join(shapes), conventions)
        values.append(marshal.dumps(found))
        value_count += len(found)
    return Analysis(
        capitals=capitals.pack(b"".join(layout.styles)),
        spellings=json.dumps(layout.spellings, ensure_ascii=False, separators=(",", ":")) if layout.spellings else None,
        row_starts=struct.pack(f"<{len(layout.row_starts)}I", *layout.row_starts),
        values=values,
        value_count=value_count,
    )


def _values(first: Segment, text: str, shape: bytes, conventions: Conventions) -> list[Fields]:
    if first.is_rows:
        return scan_cells(text, _position(first), conventions) if b"0" in shape else []
    return scan(text, shape, _position(first), False, conventions)


class _Layout:
    """The capitals and table rows of the segments so far."""

    def __init__(self) -> None:
        self.styles: list[bytes] = []
        self.spellings: dict[int, str] = {}
        self.row_starts: list[int] = []

    def add(self, segment: Segment, text: str, shape: bytes) -> None:
        styles = capitals.styles_of(shape)
        # Fields but the content are short, so there every token with a capital is spelt out.
        least = capitals.MIXED if segment.field == CONTENT else capitals.INITIAL
        for token, spelling in capitals.spellings_of(text, shape, styles, least):
            self.spellings[_position(segment) + token] = spelling
        if segment.field == CONTENT:
            self.styles.append(styles)
            self.row_starts += dict.fromkeys(rows_of(segment, text, shape))


def rows_of(segment: Segment, text: str, shape: bytes) -> list[int]:
    """The first token of each table row in a segment, and the token after the last row."""
    if not segment.is_rows:
        return []
    edges = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    return list(accumulate(count_between(shape, edges), initial=segment.first_token))


def _position(segment: Segment) -> int:
    return segment.field << FIELD_BITS | segment.first_token


def _stretches(segments: Sequence[Segment]) -> Iterator[Sequence[Segment]]:
    """Runs of segments that read as one text."""
    start = 0
    for end in range(1, len(segments)):
        first, last, following = segments[start], segments[end - 1], segments[end]
        length = following.offset - first.offset
        may_part_a_value = not last.is_rows and not last.text.endswith((".\n", "\n\n", ". "))
        is_full = length > _STRETCH_CHARACTERS * (4 if may_part_a_value else 1)
        if is_full or (last.field, last.is_rows, last.aside) != (following.field, following.is_rows, following.aside):
            yield segments[start:end]
            start = end
    if segments:
        yield segments[start:]
