"""The text around a token position, read one segment at a time."""

from typing import NamedTuple

from searchmcp.model import FILENAME, Segment
from searchmcp.paths import readable_name
from searchmcp.store import inventory, texts
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.tokens import Passage, count_tokens

_KEPT = 16


class Excerpt(NamedTuple):
    """Neighbouring segments, and their text as one."""

    segments: list[Segment]
    passage: Passage

    @property
    def end_token(self) -> int:
        return self.segments[-1].first_token + self.segments[-1].tokens

    def segment_at(self, token: int) -> Segment:
        return next((s for s in self.segments if token < s.first_token + s.tokens), self.segments[-1])


class FieldText:
    """One field of one document."""

    def __init__(self, snapshot: Snapshot, document: int, field: int) -> None:
        self._snapshot = snapshot
        self._document = document
        self._field = field
        self._excerpts: list[Excerpt] = []

    def around(self, first: int, last: int) -> Excerpt:
        """The fewest segments that hold those of tokens `first` to `last` that exist."""
        first = max(0, first)
        for excerpt in self._excerpts:
            if _holds(excerpt.segments[0], first) and _holds(excerpt.segments[-1], last):
                return excerpt
        excerpt = self._read(first, last)
        self._excerpts = [excerpt, *self._excerpts[:_KEPT]]
        return excerpt

    def _read(self, first: int, last: int) -> Excerpt:
        where = (self._snapshot, self._document, self._field)
        opening = self._name() if self._field == FILENAME else texts.segment_holding(*where, first)
        assert opening, "a match lies in some segment"
        end = opening.first_token + opening.tokens
        rest = texts.segments_between(*where, end, last) if last >= end and opening.tokens else []
        if not rest:
            return Excerpt([opening], Passage(opening.text, opening.first_token, opening.folded))
        return Excerpt([opening, *rest], Passage("".join(s.text for s in (opening, *rest)), opening.first_token))

    def _name(self) -> Segment:
        """A name is not stored as a segment, since copies of a file share those."""
        listed = inventory.describe(self._snapshot, [self._document])[self._document]
        name = listed.name or readable_name(listed.path)
        return Segment(FILENAME, 0, count_tokens(name), 0, "", None, None, False, True, False, name, None)


def _holds(segment: Segment, token: int) -> bool:
    return 0 <= token - segment.first_token < segment.tokens
