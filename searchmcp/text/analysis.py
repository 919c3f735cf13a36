"""What the index records of a part beyond its words: values, capitals and table rows."""

import json
import struct
from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from searchmcp.model import CONTENT, Segment
from searchmcp.text import capitals
from searchmcp.text.fold import fold_for_analysis
from searchmcp.text.tokens import FIELD_BITS
from searchmcp.text.values.conventions import Conventions
from searchmcp.text.values.scan import Found, scan

# Raise this when the same text would be analysed differently: stored parts are then analysed again.
VERSION = 1

# Segments are read together, since a date may run on from one into the next, up to about this length.
_STRETCH_CHARACTERS = 1_000_000


class Analysis(NamedTuple):
    """One part's rows, in the shapes that schema/002_values.sql describes."""

    capitals: bytes
    spellings: str | None
    row_starts: bytes
    # As in `Found`, with the integers as 64-bit bytes.
    integers: bytes
    values: list[tuple[Any, ...]]


def analyse(segments: Sequence[Segment]) -> Analysis:
    """`segments` are all those of one part, field by field and in order."""
    conventions = Conventions([segment.text for segment in segments])
    styles: list[bytes] = []
    spellings: dict[int, str] = {}
    row_starts: list[int] = []
    integers = array("q")
    found = Found(integers, [])
    for stretch in _stretches(segments):
        texts = [fold_for_analysis(segment.text) for segment in stretch]
        shapes = list(map(capitals.shape_of, texts))
        field, is_rows = stretch[0].field, stretch[0].is_rows
        for segment, text, shape in zip(stretch, texts, shapes, strict=True):
            own = capitals.styles_of(shape)
            # Fields but the content are short, so there every token with a capital is spelt out.
            if field != CONTENT or b"3" in own:
                spelt = capitals.spellings_of(text, shape, own, capitals.MIXED if field == CONTENT else 1)
                spellings.update((_position(segment) + token, spelling) for token, spelling in spelt)
            if field == CONTENT:
                styles.append(own)
                row_starts += rows_of(segment, text, shape)
        scan("".join(texts), b"".join(shapes), _position(stretch[0]), is_rows, conventions, found)
    starts = sorted(set(row_starts))
    return Analysis(
        capitals=capitals.pack(b"".join(styles)),
        spellings=json.dumps(spellings, ensure_ascii=False, separators=(",", ":")) if spellings else None,
        row_starts=struct.pack(f"<{len(starts)}I", *starts),
        integers=integers.tobytes(),
        values=found.values,
    )


def rows_of(segment: Segment, text: str, shape: bytes) -> list[int]:
    """The first token of each table row in a segment, and the token after the last row."""
    if not segment.is_rows:
        return []
    edges = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    counts = (len(shape[start:end].split()) for start, end in pairwise(edges))
    return list(accumulate(counts, initial=segment.first_token))


def _position(segment: Segment) -> int:
    return segment.field << FIELD_BITS | segment.first_token


def _stretches(segments: Sequence[Segment]) -> Iterator[Sequence[Segment]]:
    """Runs of segments that read as one text."""
    start = 0
    for end in range(1, len(segments)):
        first, last, following = segments[start], segments[end - 1], segments[end]
        is_full = following.offset - first.offset > _STRETCH_CHARACTERS and (last.is_rows or last.text.endswith(".\n"))
        if is_full or (last.field, last.is_rows, last.aside) != (following.field, following.is_rows, following.aside):
            yield segments[start:end]
            start = end
    if segments:
        yield segments[start:]
