"""The document's own words for a quotation that was found."""

from collections.abc import Sequence
from itertools import pairwise

from searchmcp.model import CONTENT
from searchmcp.results import Difference, Fragment
from searchmcp.search.matching.field_text import FieldText
from searchmcp.search.snippets import quotes
from searchmcp.search.snippets.stretches import Stretch, Style, stretch_around

# What an ellipsis stands for is given in full up to this many tokens.
_SHOWN_OMISSION = 40


def own_text(text: FieldText, stretches: Sequence[Stretch]) -> tuple[Fragment, list[Difference]]:
    """The document's words for all the pieces, with what short ellipses stand for, and each such omission."""
    if row := _as_row(text, stretches[0], stretches[-1]):
        omitted = ((a, b) for a, b in pairwise(stretches) if b.first > a.last + 1)
        return row, [Difference("…", " ".join(_between(text, a, b).split())) for a, b in omitted]
    parts, omissions = [_written(stretches[0])], []
    for before, after in pairwise(stretches):
        length = after.first - before.last - 1
        if length > _SHOWN_OMISSION:
            omissions.append(Difference("…", f"({length} words)"))
            parts.append(" … ")
        else:
            parts.append(_between(text, before, after))
            if length > 0:
                omissions.append(Difference("…", " ".join(parts[-1].split())))
        parts.append(_written(after))
    opening = quotes.fragment(stretches[0], stretches[0], (), Style())
    return opening._replace(text=" ".join("".join(parts).split())), omissions


def _as_row(text: FieldText, first: Stretch, last: Stretch) -> Fragment | None:
    """The whole row with its columns' names, where all the pieces lie in one row of a table."""
    if not first.excerpt.segment_at(first.match[0]).is_rows:
        return None
    row = stretch_around(text, CONTENT, first.match, Style())
    return quotes.fragment(row, row, (), Style()) if last.last <= row.last else None


def _written(stretch: Stretch) -> str:
    return stretch.excerpt.passage.text[stretch.start : stretch.end].replace("\t", " | ")


def _between(text: FieldText, before: Stretch, after: Stretch) -> str:
    excerpt = text.around(before.last, after.first)
    base = excerpt.segments[0].offset
    start = before.excerpt.segments[0].offset + before.end - base
    return excerpt.passage.text[max(0, start) : after.excerpt.segments[0].offset + after.start - base]
