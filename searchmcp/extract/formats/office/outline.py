"""Paragraphs and tables to blocks, each cited by its clause number or else by the heading above it."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from searchmcp.extract import tables
from searchmcp.extract.formats.markup.markup import heading_place
from searchmcp.extract.formats.office import runs
from searchmcp.model import Block

DOTTED = re.compile(r"\d\.\d")
# Office keeps the bullets and arrows of symbol fonts here. They would count as letters of the next word.
_DINGBAT = re.compile("[\uf000-\uf0ff]")
_TYPED_NUMBER = re.compile(r"\s*(\d+(\.\d+)+\.?|\d+\.|(?i:article|section|clause) [\dIVX]+\b\S*)(\s|$)")


class Number(NamedTuple):
    """A paragraph's automatic number."""

    # As it is printed: "(a)". Empty if the format is one that we cannot print.
    label: str
    # What it takes to cite the paragraph, outermost first: ("2.1", "(a)"). Empty if the label is only a word.
    path: tuple[str, ...]
    # Equal for the paragraphs that are counted together.
    series: Hashable


class Table(NamedTuple):
    rows: tuple[tuple[str, ...], ...]
    # The file says that the first row names the columns.
    marked: bool = False


class Paragraph(NamedTuple):
    # It may hold runs that `runs.wrapped` has wrapped.
    text: str
    heading: bool = False
    number: Number | None = None
    # Not the text of the clause before it. A centred line, for one, is often the title of a schedule.
    breaks_clause: bool = False
    # A table takes the place of a paragraph in the flow, and has no text besides.
    table: Table | None = None

    @property
    def shown(self) -> str:
        if self.table:
            return "\n".join(map(tables.row_text, self.table.rows))
        return f"{self.number.label} {self.text.strip()}".strip() if self.number else self.text.strip()


def flow_blocks(paragraphs: Iterable[Paragraph]) -> Iterator[Block]:
    """The main text. Neighbours that share a place are one block."""
    filled = [paragraph for paragraph in paragraphs if paragraph.table or paragraph.text.strip()]
    for place, run in groupby(zip(_places(filled), filled, strict=True), key=itemgetter(0)):
        yield from paragraph_blocks(map(itemgetter(1), run), place)


def paragraph_blocks(
    paragraphs: Iterable[Paragraph], place: str = "", page: int | None = None, *, aside: bool = False
) -> Iterator[Block]:
    """Paragraphs and tables that have one place."""
    texts: list[str] = []
    for paragraph in paragraphs:
        if paragraph.table:
            yield from text_block(texts, place, page, aside=aside)
            yield from _table_blocks(paragraph.table, place, page, aside)
            texts = []
        else:
            texts.append(paragraph.shown)
    yield from text_block(texts, place, page, aside=aside)


def text_block(
    paragraphs: Iterable[str], place: str = "", page: int | None = None, *, aside: bool = False
) -> Iterator[Block]:
    """One block of these paragraphs, or none if they are all blank. What is struck out follows as another."""
    struck: list[str] = []
    cleaned = _cleaned(list(map(str.strip, paragraphs)), struck)
    if text := "\n\n".join(filter(None, cleaned)):
        yield Block(text + "\n\n", place, page, aside=aside)
    yield from struck_block(struck, place, page)


def struck_block(struck: list[str], place: str, page: int | None = None) -> Iterator[Block]:
    """A person still sees what is struck out, so it is found, and cited as what it is."""
    if struck:
        yield from text_block(struck, f"{place}, struck out" if place else "struck out", page, aside=True)


def _table_blocks(table: Table, place: str, page: int | None, aside: bool) -> Iterator[Block]:
    struck: list[str] = []
    rows = (_cleaned(row, struck) for row in table.rows)
    yield from tables.table_blocks(rows, place, page, aside=aside, marked=table.marked)
    yield from struck_block(struck, place, page)


def _cleaned(texts: Sequence[str], struck: list[str]) -> Sequence[str]:
    if _is_clean("".join(texts)):
        return texts
    return [(text if _is_clean(text) else _DINGBAT.sub(" ", runs.resolved(text, struck))).strip() for text in texts]


def _is_clean(text: str) -> bool:
    return text.isascii() or not (runs.END in text or _DINGBAT.search(text))


def _places(paragraphs: Sequence[Paragraph]) -> Iterator[str]:
    last_of_series = {p.number.series: index for index, p in enumerate(paragraphs) if p.number}
    heading = ""
    # The clause that unnumbered text would continue.
    clause: Number | None = None
    for index, paragraph in enumerate(paragraphs):
        number = paragraph.number if paragraph.number and paragraph.number.path else None
        if paragraph.heading:
            heading, clause = heading_place(paragraph.shown), None
        if number is None:
            if clause and (paragraph.breaks_clause or _TYPED_NUMBER.match(paragraph.text)):
                clause = None
            yield (clause and _citation(clause)) or heading
        elif clause and _is_list_within(number, clause) and last_of_series[clause.series] > index:
            yield _citation(clause)
        else:
            goes_on = last_of_series[number.series] > index
            clause = _continued_clause(paragraph, number, clause, goes_on)
            yield _citation(number) or heading


def _is_list_within(number: Number, clause: Number) -> bool:
    return number.series != clause.series and _is_plain(number) and not _is_plain(clause)


def _is_plain(number: Number) -> bool:
    """True of "3." and "(a)", which lists have too, and not of "2.1" or "Article 4"."""
    return not any(DOTTED.search(step) or " " in step for step in number.path)


def _continued_clause(paragraph: Paragraph, number: Number, clause: Number | None, goes_on: bool) -> Number | None:
    """Text after "(c)" may close the whole clause, and text after a list's end is no part of it."""
    if paragraph.heading:
        return number
    if not goes_on and _is_plain(number):
        return clause if clause and clause.path == number.path[:-1] else None
    return number._replace(path=number.path[:-1] or number.path)


def _citation(number: Number | None) -> str:
    if number is None or not all(number.path):
        return ""
    first, *rest = (step.strip(" .:-–—") for step in number.path)
    if first.endswith(")") and "(" not in first:
        first = first[:-1]
    sign = "" if " " in first or first.startswith("§") else "§"
    return sign + first + "".join(f"({step.strip('()')})" for step in rest)
