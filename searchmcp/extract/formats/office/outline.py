"""Paragraphs to blocks, each cited by its clause number or else by the heading above it."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from searchmcp.model import Block

MAX_HEADING = 80
DOTTED = re.compile(r"\d\.\d")
# Office keeps the bullets and arrows of symbol fonts here. They would count as letters of the next word.
_DINGBAT = re.compile("[\uf000-\uf0ff]")
_TYPED_NUMBER = re.compile(r"\s*(\d+(\.\d+)+\.?|\d+\.|(?i:article|section|clause) [\dIVX]+\b\S*)(\s|$)")


class Number(NamedTuple):
    """A paragraph's automatic number."""

    # As it is printed: "(a)". Empty if the format is one that we cannot print.
    label: str
    # What it takes to cite the paragraph, outermost first: ("2.1", "(a)").
    path: tuple[str, ...]
    # Equal for the paragraphs that are counted together.
    series: Hashable


class Paragraph(NamedTuple):
    text: str
    heading: bool = False
    number: Number | None = None
    # Not the text of the clause before it. A centred line, for one, is often the title of a schedule.
    breaks_clause: bool = False

    @property
    def shown(self) -> str:
        label = self.number.label if self.number else ""
        return f"{label} {self.text.strip()}".strip()


def flow_blocks(paragraphs: Iterable[Paragraph]) -> Iterator[Block]:
    """The main text. Neighbours that share a place are one block."""
    filled = [paragraph for paragraph in paragraphs if paragraph.text.strip()]
    for place, run in groupby(zip(_places(filled), filled, strict=True), key=lambda pair: pair[0]):
        yield from text_block((paragraph.shown for _, paragraph in run), place)


def text_block(
    paragraphs: Iterable[str], place: str = "", page: int | None = None, *, aside: bool = False
) -> Iterator[Block]:
    """One block of these paragraphs, or none if they are all blank."""
    cleaned = (_DINGBAT.sub(" ", paragraph).strip() for paragraph in paragraphs)
    if text := "".join(f"{paragraph}\n\n" for paragraph in cleaned if paragraph):
        yield Block(text, place, page, aside=aside)


def _places(paragraphs: Sequence[Paragraph]) -> Iterator[str]:
    last_of_series = {p.number.series: index for index, p in enumerate(paragraphs) if p.number}
    heading = ""
    # The clause that unnumbered text would continue.
    clause: Number | None = None
    for index, paragraph in enumerate(paragraphs):
        number = paragraph.number
        if paragraph.heading:
            heading, clause = _shortened(paragraph.shown), None
        if number is None:
            if paragraph.breaks_clause or _TYPED_NUMBER.match(paragraph.text):
                clause = None
            yield _citation(clause) or heading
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
    if number is None or not number.path or not all(number.path):
        return ""
    first, *rest = (step.strip(" .:-–—") for step in number.path)
    if first.endswith(")") and "(" not in first:
        first = first[:-1]
    sign = "" if " " in first or first.startswith("§") else "§"
    return sign + first + "".join(f"({step.strip('()')})" for step in rest)


def _shortened(heading: str) -> str:
    line = " ".join(heading.split())
    return line if len(line) <= MAX_HEADING else line[: MAX_HEADING - 1].rstrip() + "…"
