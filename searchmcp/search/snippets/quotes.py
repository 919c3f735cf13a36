"""Writes a stretch of a document as one line, and says where it stands."""

from collections.abc import Sequence
from itertools import zip_longest

from searchmcp.model import FIELDS, Segment
from searchmcp.results import Fragment
from searchmcp.search.snippets.stretches import Stretch, Style, section_bounds
from searchmcp.text.clauses import clause_at
from searchmcp.text.tokens import Span

# Stands on both sides of each match while a quote is laid out. Stored text never has it.
_MARK = "\0"
_CELL_BREAK = " | "


def fragment(whole: Stretch, shown: Stretch, matches: Sequence[Span], style: Style) -> Fragment:
    """`shown` is what is left of the sentence `whole`, and `matches` are the tokens of those that start in it."""
    excerpt = shown.excerpt
    text, segment = excerpt.passage.text, excerpt.segment_at(shown.match[0])
    original = text[shown.start : shown.end]
    quote = _marked(shown, matches) if style.with_marks else original
    quote = _rows(quote, shown, segment) if segment.is_rows else " ".join(quote.split())
    is_cut = style.context is not None
    if shown.first > whole.first or (is_cut and shown.first > 0):
        quote = f"…{quote}"
    if shown.last < whole.last or (is_cut and any(map(str.isalnum, text[shown.end :]))):
        quote = f"{quote}…"
    quote, marks = _unmarked(quote)
    return Fragment(
        field=FIELDS[shown.field],
        location=location(shown),
        offset=excerpt.segments[0].offset + shown.end - len(original.lstrip()),
        text=quote,
        marks=marks,
        matches=len(matches),
        page=segment.page,
    )


def _marked(shown: Stretch, matches: Sequence[Span]) -> str:
    passage = shown.excerpt.passage
    pieces, position = [], shown.start
    for first, last in sorted(matches):
        start, end = passage.span(first, min(last, shown.last))
        start = max(start, position)
        if end > start:
            pieces += [passage.text[position:start], passage.text[start:end]]
            position = end
    return _MARK.join([*pieces, passage.text[position : shown.end]])


def _unmarked(quote: str) -> tuple[str, tuple[Span, ...]]:
    pieces = quote.split(_MARK)
    marks, position = [], 0
    for before, match in zip(pieces[::2], pieces[1::2], strict=False):
        position += len(before) + len(match)
        marks.append((position - len(match), position))
    return "".join(pieces), tuple(marks)


def _rows(quote: str, shown: Stretch, segment: Segment) -> str:
    """Each cell under its column's name, so that a credit is never read as a debit."""
    text = shown.excerpt.passage.text
    skipped = text.count("\t", text.rfind("\n", 0, shown.start) + 1, shown.start)
    start = segment.offset - shown.excerpt.segments[0].offset
    # Rows of another segment may be another table's.
    is_one_table = start <= shown.start and shown.end <= start + len(segment.text)
    names = segment.header.split("\t") if segment.header and is_one_table else []
    first, *rest = quote.split("\n")
    return " / ".join([_row(first, names[skipped:]), *(_row(line, names) for line in rest if line)])


def numbered_row(segment: Segment, number: int) -> str:
    """That row of a sheet as it is quoted, or "" if the segment ends before it."""
    lines = segment.text.split("\n")[number - (segment.line or 0) :]
    return _row(lines[0], segment.header.split("\t") if segment.header else []) if lines else ""


def _row(line: str, names: list[str]) -> str:
    cells = [" ".join(cell.split()) for cell in line.split("\t")]
    if not names:
        # With no names to go by, only the empty cells show which column a cell is in.
        return _CELL_BREAK.join(cells).strip()
    named = zip_longest(names[: len(cells)], cells, fillvalue="")
    return _CELL_BREAK.join(f"{name}: {cell}" if name else cell for name, cell in named if cell)


def location(stretch: Stretch) -> str:
    """The match's page or line, and the clause if one holds the whole stretch."""
    excerpt = stretch.excerpt
    passage, segment = excerpt.passage, excerpt.segment_at(stretch.match[0])
    clause = ""
    if not (stretch.is_in_margin or segment.is_rows or "§" in segment.place):
        low = section_bounds(excerpt, stretch.match)[0]
        if low <= stretch.start:
            clause = clause_at(passage.text[low:], stretch.start - low, stretch.end - low)
    offset = 0
    if segment.line is not None:
        offset = passage.span(*stretch.match)[0] - (segment.offset - excerpt.segments[0].offset)
    cited, closing = cite(segment, offset, clause), excerpt.segment_at(stretch.match[1])
    return f"{cited} to {closing.place}" if "§" in closing.place and closing.place != segment.place else cited


def cite(segment: Segment, offset: int, clause: str = "") -> str:
    """The location of the character at `offset` in a segment."""
    parts = [segment.place] if segment.place else []
    if segment.line is not None:
        number = segment.line + segment.text.count("\n", 0, offset)
        parts.append(f"{'row' if segment.is_rows else 'line'} {number}")
    if clause:
        parts.append(f"§{clause}")
    if segment.ocr:
        parts.append("OCR")
    return ", ".join(parts)
