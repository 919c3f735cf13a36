"""Cuts one quote out of a document's text, and says where it stands."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from searchmcp.model import CONTENT, FIELDS, Segment
from searchmcp.results import Fragment
from searchmcp.search.matching.field_text import Excerpt, FieldText
from searchmcp.search.matching.hits import TOKEN_MASK, Hit
from searchmcp.text.clauses import clause_at
from searchmcp.text.sentences import is_heading, is_table_of_contents, line_around, sentence_around
from searchmcp.text.tokens import Span

# A heading is quoted with the sentence that it heads.
_HEADING_CHARACTERS = 48


class Style(NamedTuple):
    """How long a quote may be."""

    words: int = 80
    size_in_bytes: int = 640
    # Tokens before and after the match, in place of its sentence.
    context: tuple[int, int] | None = None
    with_marks: bool = False


class Stretch(NamedTuple):
    """A sentence, or the context that was asked for, around one match."""

    field: int
    excerpt: Excerpt
    # In the excerpt's text.
    start: int
    end: int
    # Its tokens, and the match's.
    first: int
    last: int
    match: Span
    # In a name, a property, a running header, a footnote or a table of contents.
    is_in_margin: bool


def stretch_around(text: FieldText, field: int, match: Span, context: tuple[int, int] | None) -> Stretch:
    first, last = match
    if context:
        excerpt = text.around(first - context[0], last + context[1])
        low, high = _bounds(excerpt, match)
        start, end = excerpt.passage.span(max(0, first - context[0]), min(last + context[1], excerpt.end_token - 1))
        start, end = max(low, start), min(high, end)
    else:
        excerpt = text.around(first, last)
        start, end = _sentence(excerpt, match)
        if wider := _widened(text, excerpt, start, end):
            excerpt = wider
            start, end = _sentence(excerpt, match)
    passage, segment = excerpt.passage, excerpt.segment_at(match[0])
    is_aside = field != CONTENT or segment.aside
    is_in_margin = is_aside or (not (context or segment.is_rows) and is_table_of_contents(passage.text[start:end]))
    tokens = passage.tokens_before(start), passage.tokens_before(end) - 1
    return Stretch(field, excerpt, start, end, *tokens, match, is_in_margin)


def _sentence(excerpt: Excerpt, match: Span) -> Span:
    start, end = excerpt.passage.span(*match)
    low, high = _bounds(excerpt, match)
    text = excerpt.passage.text[low:high]
    if excerpt.segment_at(match[0]).is_rows:
        start, end = line_around(text, start - low, end - low)
    else:
        start, end = sentence_around(text, start - low, end - low)
        if end - start < _HEADING_CHARACTERS and is_heading(text[start:end]) and end < len(text):
            end = sentence_around(text, end, end + 1)[1]
    return low + start, low + end


def _bounds(excerpt: Excerpt, match: Span) -> Span:
    """The part of the excerpt that a quote may take: text outside the flow stands alone."""
    segments = excerpt.segments
    if len(segments) == 1:
        return 0, len(segments[0].text)
    opening, closing = excerpt.segment_at(match[0]), excerpt.segment_at(match[1])
    flow = [segment for segment in segments if not segment.aside]
    opening, closing = opening if opening.aside else flow[0], closing if closing.aside else flow[-1]
    return opening.offset - segments[0].offset, closing.offset + len(closing.text) - segments[0].offset


def _widened(text: FieldText, excerpt: Excerpt, start: int, end: int) -> Excerpt | None:
    """The excerpt with its neighbours, if the sentence runs to its edge and may go on."""
    passage = excerpt.passage
    if excerpt.segments[0].aside or excerpt.segments[0].is_rows:
        return None
    before = start == 0 and passage.first_token > 0
    after = end == len(passage.text) and not passage.text.rstrip().endswith((".", "。"))
    return text.around(passage.first_token - before, excerpt.end_token - 1 + after) if before or after else None


def shortened(stretch: Stretch, style: Style, positions: Sequence[int]) -> Stretch:
    """Cut a long sentence down to the part with the match and the most of `positions`."""
    passage = stretch.excerpt.passage
    text = passage.text[stretch.start : stretch.end]
    words = text.split()
    share = min(style.words / len(words), style.size_in_bytes / len(" ".join(words).encode()))
    if share >= 1 or style.context:
        return stretch
    room = max(1, int(share * (stretch.last - stretch.first + 1)))
    low, high = stretch.match[0], min(stretch.match[1], stretch.match[0] + room - 1)
    for position in sorted(positions, key=lambda position: abs(position - stretch.match[0])):
        if max(high, position) - min(low, position) < room:
            low, high = min(low, position), max(high, position)
    first = max(stretch.first, min(low - (room - (high - low + 1)) // 2, stretch.last - room + 1))
    last = min(stretch.last, first + room - 1)
    start, end = passage.span(first, last)
    start, end = (
        stretch.start if first == stretch.first else start,
        stretch.end if last == stretch.last else end,
    )
    return stretch._replace(start=start, end=end, first=first, last=last)


def clipped(stretch: Stretch, first: int, last: int) -> Stretch:
    """Without what lies outside tokens `first` to `last`, which other quotes have."""
    passage = stretch.excerpt.passage
    if first > stretch.first:
        stretch = stretch._replace(first=first, start=passage.span(first, first)[0])
    if last < stretch.last:
        stretch = stretch._replace(last=last, end=passage.span(last, last)[1])
    return stretch


def fragment(whole: Stretch, shown: Stretch, hits: Sequence[Hit], style: Style) -> Fragment:
    """`shown` is what is left of the sentence `whole`, and `hits` are the matches that start in it."""
    excerpt = shown.excerpt
    text = excerpt.passage.text
    original = text[shown.start : shown.end]
    is_cut = style.context is not None
    opening = "…" if shown.first > whole.first or (is_cut and shown.first > 0) else ""
    closing = "…" if shown.last < whole.last or (is_cut and any(map(str.isalnum, text[shown.end :]))) else ""
    marks = []
    for start, end, _ in hits if style.with_marks else ():
        span = excerpt.passage.span(start & TOKEN_MASK, min(end & TOKEN_MASK, shown.last))
        # A full stop keeps the space before the match from being collapsed away.
        before = len(opening + _collapsed(text[shown.start : span[0]] + ".")) - 1
        marks.append((before, before + len(_collapsed(text[slice(*span)]))))
    offset = excerpt.segments[0].offset + shown.start + len(original) - len(original.lstrip())
    quote = opening + _collapsed(original) + closing
    return Fragment(FIELDS[shown.field], _location(shown), offset, quote, tuple(marks), len(hits))


def _collapsed(text: str) -> str:
    return " ".join(text.split())


def _location(stretch: Stretch) -> str:
    excerpt = stretch.excerpt
    segment = excerpt.segment_at(stretch.match[0])
    start, end = excerpt.passage.span(*stretch.match)
    clause = ""
    if not (stretch.is_in_margin or segment.is_rows or "§" in segment.place):
        clause = clause_at(excerpt.passage.text, start, end)
    return cite(segment, start - (segment.offset - excerpt.segments[0].offset), clause)


def cite(segment: Segment, offset: int, clause: str = "") -> str:
    """The location of the character at `offset` in a segment."""
    parts = [segment.place]
    if segment.line is not None:
        number = segment.line + segment.text.count("\n", 0, offset)
        parts.append(f"{'row' if segment.is_rows else 'line'} {number}")
    return ", ".join(filter(None, (*parts, clause and f"§{clause}", "OCR" * segment.ocr)))


def between(hits: list[Hit], first: int, last: int) -> list[Hit]:
    """The hits that start from position `first` to `last`."""
    return hits[bisect_left(hits, (first,)) : bisect_left(hits, (last + 1,))]
