"""The stretch of a document's text that a quote takes: its sentence, its row, or the words around a match."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from searchmcp.model import CONTENT, Segment
from searchmcp.search.matching.field_text import Excerpt, FieldText
from searchmcp.text import sections
from searchmcp.text.sentences import (
    is_contents_row,
    is_heading,
    is_table_of_contents,
    line_around,
    sentence_around,
    sentence_end,
    with_thai_lines_ended,
)
from searchmcp.text.tokens import Span

# How far a cut may move to fall on a space, in a script whose tokens are less than words.
_SPACE_REACH = 60
_MAY_END_SENTENCE = re.compile(r"[^\w ]")


class Style(NamedTuple):
    """How long a quote may be."""

    words: int = 80
    size_in_bytes: int = 640
    # Tokens before and after the match, in place of its sentence.
    context: tuple[int, int] | None = None
    with_marks: bool = False

    def share_of(self, text: str) -> float:
        """How much of `text` fits in a quote. From 1 up, all of it does."""
        words = text.split()
        size = len(text) if len(text) <= self.size_in_bytes and text.isascii() else len(" ".join(words).encode())
        return min(self.words / (len(words) or 1), self.size_in_bytes / (size or 1))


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
    is_in_margin: bool = False
    # The match is in a heading, and the stretch has what that heads.
    is_headed: bool = False
    # The match runs from one section into the next.
    straddles: bool = False


def stretch_of(excerpt: Excerpt, start: int, end: int, match: Span, field: int = CONTENT) -> Stretch:
    passage = excerpt.passage
    return Stretch(field, excerpt, start, end, passage.tokens_before(start), passage.tokens_before(end) - 1, match)


def stretch_around(text: FieldText, field: int, match: Span, style: Style) -> Stretch:
    if style.context:
        return _context(text, field, match, style.context)
    stretch = _sentence(text.around(*match), field, match, style)
    wider = widened(text, stretch.excerpt, stretch.start, stretch.end)
    return _sentence(wider, field, match, style) if wider else stretch


def _context(text: FieldText, field: int, match: Span, context: tuple[int, int]) -> Stretch:
    first, last = match[0] - context[0], match[1] + context[1]
    excerpt = text.around(first, last)
    low, high = bounds(excerpt, match)
    start, end = excerpt.passage.span(max(0, first), min(last, excerpt.end_token - 1))
    stretch = stretch_of(excerpt, max(low, start), min(high, end), match, field)
    return stretch._replace(is_in_margin=field != CONTENT or bool(excerpt.segment_at(match[0]).aside))


def _sentence(excerpt: Excerpt, field: int, match: Span, style: Style) -> Stretch:
    """The match's row or sentence."""
    passage, segment = excerpt.passage, excerpt.segment_at(match[0])
    start, end = passage.span(*match)
    low, high = bounds(excerpt, match)
    text = for_splitting(passage.text[low:high], segment)
    is_in_margin, is_headed, straddles = field != CONTENT or bool(segment.aside), False, False
    if segment.is_rows:
        start, end = line_around(text, start - low, end - low)
        is_in_margin = is_in_margin or is_contents_row(text[start:end])
    else:
        if match[1] > match[0] and _MAY_END_SENTENCE.search(passage.text, start, end):
            straddles = sections.crosses_sections(text, start - low, end - low)
        start, end = sentence_around(text, start - low, end - low)
        is_in_margin = is_in_margin or is_table_of_contents(text[start:end])
        if not is_in_margin and is_heading(text[start:end]):
            with_body = _end_of_body(text, start, end, style)
            end, is_headed = with_body, with_body > end
            is_in_margin = is_table_of_contents(text[start:end])
    start, end = low + start, low + end
    first, last = passage.tokens_before(start), passage.tokens_before(end) - 1
    return Stretch(field, excerpt, start, end, first, last, match, is_in_margin, is_headed, straddles)


def for_splitting(text: str, segment: Segment) -> str:
    """Lines are wrapped only on pages."""
    return text if segment.page or segment.is_rows else with_thai_lines_ended(text)


def _end_of_body(text: str, start: int, end: int, style: Style) -> int:
    """A heading says little alone, so it is quoted with as much of its section as there is room for."""
    end = sections.headed_end(text, start, end)
    while end < len(text) and style.share_of(text[start:end]) > 1:
        following = sentence_end(text, end + 1)
        if sections.opens_section(text, end, following) or style.share_of(text[start:following]) < 1:
            break
        end = following
    return end


def bounds(excerpt: Excerpt, match: Span) -> Span:
    """The part of the excerpt that a quote may take. A table, a picture and text outside the flow stand alone."""
    return _as_far_as(excerpt, match, _runs_on)


def section_bounds(excerpt: Excerpt, match: Span) -> Span:
    """The same, ending also where the file itself says that a section or a slide does."""
    return _as_far_as(excerpt, match, _is_same_section)


def _as_far_as(excerpt: Excerpt, match: Span, are_joined: Callable[[Segment, Segment], bool]) -> Span:
    segments = excerpt.segments
    if len(segments) == 1:
        return 0, len(segments[0].text)
    first, last = (segments.index(excerpt.segment_at(token)) for token in match)
    while first > 0 and are_joined(segments[first - 1], segments[first]):
        first -= 1
    while last + 1 < len(segments) and are_joined(segments[last], segments[last + 1]):
        last += 1
    base = segments[0].offset
    return segments[first].offset - base, segments[last].offset + len(segments[last].text) - base


def _runs_on(one: Segment, following: Segment) -> bool:
    return _is_prose(one) and _is_prose(following) and (one.ocr == following.ocr or _is_page_break(one, following))


def _is_same_section(one: Segment, following: Segment) -> bool:
    return _runs_on(one, following) and (one.place == following.place or _is_page_break(one, following))


def _is_page_break(one: Segment, following: Segment) -> bool:
    return one.page != following.page and one.place.startswith("p. ")


def _is_prose(segment: Segment) -> bool:
    return not (segment.aside or segment.is_rows)


def widened(text: FieldText, excerpt: Excerpt, start: int, end: int) -> Excerpt | None:
    """The excerpt with its neighbours, if the sentence runs to its edge and may go on."""
    passage = excerpt.passage
    if not _is_prose(excerpt.segments[0]):
        return None
    before = start == 0 and passage.first_token > 0
    after = end == len(passage.text) and (
        not passage.text.rstrip().endswith((".", "。")) or is_heading(passage.text[start:end])
    )
    return text.around(passage.first_token - before, excerpt.end_token - 1 + after) if before or after else None


def shortened(stretch: Stretch, style: Style, positions: Sequence[int]) -> Stretch:
    """Cut a long sentence down to the part with the match and the most of `positions`."""
    passage = stretch.excerpt.passage
    share = 1.0 if style.context else style.share_of(passage.text[stretch.start : stretch.end])
    if share >= 1:
        return stretch
    room = max(1, int(share * (stretch.last - stretch.first + 1)))
    low, high = stretch.match[0], min(stretch.match[1], stretch.match[0] + room - 1)
    for position in sorted(positions, key=lambda position: abs(position - stretch.match[0])):
        if max(high, position) - min(low, position) < room:
            low, high = min(low, position), max(high, position)
    first = max(stretch.first, min(low - (room - (high - low + 1)) // 2, stretch.last - room + 1))
    return _between_words(clipped(stretch, first, min(stretch.last, first + room - 1)), stretch, (low, high))


def _between_words(cut: Stretch, whole: Stretch, kept: Span) -> Stretch:
    """With each cut moved in to a space nearby, so that it parts no Thai word and no "1,000,000"."""
    passage, start, end = cut.excerpt.passage, cut.start, cut.end
    text = passage.text
    parts_start = start > whole.start and not text[start - 1].isspace()
    parts_end = end < whole.end and len(text[end : end + 2].strip()) == 2
    if not (parts_start or parts_end):
        return cut
    low, high = passage.span(*kept)
    if parts_start:
        start = next((at for at in range(start, min(low, start + _SPACE_REACH)) if text[at].isspace()), start)
    if parts_end:
        end = next((at for at in range(end - 1, max(high, end - _SPACE_REACH) - 1, -1) if text[at].isspace()), end)
    return cut._replace(start=start, end=end, first=passage.tokens_before(start), last=passage.tokens_before(end) - 1)


def clipped(stretch: Stretch, first: int, last: int) -> Stretch:
    """Without what lies outside tokens `first` to `last`."""
    passage = stretch.excerpt.passage
    if first <= stretch.first and last >= stretch.last:
        return stretch
    first, last = max(first, stretch.first), min(last, stretch.last)
    start, end = passage.span(first, last)
    start, end = start if first > stretch.first else stretch.start, end if last < stretch.last else stretch.end
    return stretch._replace(start=start, end=end, first=first, last=last)
