"""The passage around a place: whole sentences of one clause or section, as many as there is room for."""

from typing import NamedTuple

from searchmcp.search.matching.field_text import Excerpt, FieldText
from searchmcp.search.snippets.stretches import (
    Stretch,
    Style,
    clipped,
    for_splitting,
    section_bounds,
    shortened,
    stretch_of,
    widened,
)
from searchmcp.text.sections import headed_end, opens_section
from searchmcp.text.sentences import is_heading, is_table_of_contents, line_around, sentence_end, sentence_start
from searchmcp.text.tokens import Span

# The bytes bound a passage in a script without spaces, at about as many words.
PASSAGE = Style(words=120, size_in_bytes=1300)
# Sentences before a passage among which its section's heading is looked for.
_HEADING_REACH = 8


class Cut(NamedTuple):
    whole: Stretch
    # Less than `whole` only where one sentence is longer than a passage.
    shown: Stretch
    # Of the section that it lies in, where one is near or the file names it.
    heading: str

    @property
    def text(self) -> str:
        return self.shown.excerpt.passage.text[self.shown.start : self.shown.end]


def cut_around(text: FieldText, token: int, free: Span) -> Cut:
    """`free` is the first and last token that no other passage has taken."""
    excerpt = text.around(token, token)
    start, end, heading = _span(excerpt, token, free)
    if wider := widened(text, excerpt, start, end):
        excerpt = wider
        start, end, heading = _span(excerpt, token, free)
    segment = excerpt.segment_at(token)
    whole = stretch_of(excerpt, start, end, (token, token))
    if segment.aside or (not segment.is_rows and is_table_of_contents(excerpt.passage.text[start:end])):
        whole = whole._replace(is_in_margin=True)
    named = segment.header or ("" if segment.page else segment.place)
    return Cut(whole, shortened(clipped(whole, *free), PASSAGE, ()), f"{named} {heading}")


def _span(excerpt: Excerpt, token: int, free: Span) -> tuple[int, int, str]:
    passage = excerpt.passage
    low, high = section_bounds(excerpt, (token, token))
    segment, at = excerpt.segment_at(token), passage.span(token, token)[0] - low
    text = for_splitting(passage.text[low:high], segment)
    if segment.is_rows:
        start, end = line_around(text, at, at + 1)
        return low + start, low + end, ""
    first = passage.span(free[0], free[0])[0] - low if free[0] > passage.first_token else 0
    last = passage.span(free[1] + 1, free[1] + 1)[0] - low if free[1] + 1 < excerpt.end_token else len(text)
    start, end, heading = _Sentences(text, at, (first, last)).passage()
    return low + start, low + end, heading


class _Sentences:
    """Grows a passage from one sentence, a sentence at a time."""

    def __init__(self, text: str, at: int, free: Span) -> None:
        self._text = text
        self._free = free
        self._start, self._end = sentence_start(text, at), sentence_end(text, at + 1)

    def passage(self) -> tuple[int, int, str]:
        """Its start and end, and its section's heading."""
        text, first_end = self._text, self._end
        if is_heading(text[self._start : first_end]):
            self._end = headed_end(text, self._start, first_end)
        starts, heading = self._back_to_opening(first_end)
        # A clause reads best from its start, so what comes before is taken first if all of it fits.
        if heading is not None and self._fits(starts[-1], self._end):
            self._start = starts[-1]
        self._grow_forward()
        self._start = min((start for start in starts if self._fits(start, self._end)), default=self._start)
        return self._start, self._end, heading or ""

    def _back_to_opening(self, end: int) -> tuple[list[int], str | None]:
        """The starts of this sentence and of those before it, and the section's heading if its opening was reached."""
        text, starts = self._text, [self._start]
        while not opens_section(text, starts[-1], end):
            if not starts[-1] or len(starts) > _HEADING_REACH:
                return starts, None
            end = starts[-1]
            starts.append(sentence_start(text, end - 1))
        opening = text[starts[-1] : end]
        return starts, opening if is_heading(opening) else ""

    def _grow_forward(self) -> None:
        while self._end < len(self._text):
            following = sentence_end(self._text, self._end + 1)
            if not self._fits(self._start, following) or opens_section(self._text, self._end, following):
                break
            self._end = following

    def _fits(self, start: int, end: int) -> bool:
        # A sentence may open with a bracket or a quote before its first token.
        is_free = start + 3 >= min(self._free[0], self._start) and end <= max(self._free[1], self._end)
        return is_free and PASSAGE.share_of(self._text[start:end]) >= 1
