"""Counts the paragraphs of multi-level lists. DOCX, DOC and OpenDocument differ in how they store them."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from searchmcp.extract.formats.office.numerals import Printer
from searchmcp.extract.formats.office.outline import Number

LEVELS = 9
_PLACEHOLDER = re.compile(r"%([1-9])")
_WORD = re.compile(r"[^\W\d_]{2}")


class Level(NamedTuple):
    # "%1.%2" stands for the counts of the first two levels.
    template: str = ""
    style: str = "decimal"
    start: int = 0
    # Prints every level in Arabic numerals, so that Article II has a section 2.1.
    legal: bool = False
    # Only the levels above this depth make this one start again. By default all higher ones do.
    restarted_above: int = LEVELS


@dataclass
class ListInstance:
    """One use of a list definition. The uses of one definition go on counting from each other."""

    definition: Hashable
    levels: dict[int, Level]
    # The depths that start again the first time that this instance reaches them.
    restarts: set[int] = field(default_factory=set)


@dataclass
class _Series:
    counts: dict[int, int] = field(default_factory=dict)
    paths: dict[int, tuple[str, ...]] = field(default_factory=dict)
    # Rises when the top level starts again, which makes it another list to a reader.
    run: int = 0


class ListCounter:
    """The counts of one story: the main text, the footnotes and the text boxes each count apart."""

    def __init__(self, printer: Printer) -> None:
        self._printer = printer
        self._series: dict[Hashable, _Series] = {}
        self._started: set[tuple[int, int]] = set()

    def next(self, instance: ListInstance, depth: int, start: int | None = None) -> Number | None:
        """Count a paragraph, as number `start` if that is given. None if it shows a bullet or nothing."""
        level = instance.levels.get(depth)
        if level is None:
            return None
        series = self._series.setdefault(instance.definition, _Series())
        self._advance(series, instance, depth)
        if start is not None:
            series.counts[depth] = start
        series.paths = {above: path for above, path in series.paths.items() if above < depth}
        if not _PLACEHOLDER.search(level.template):
            # A word such as "WHEREAS" may stand where a number would. It is read, but cites nothing.
            return Number(level.template.strip(), (), None) if _WORD.search(level.template) else None
        if level.style == "bullet":
            return None
        label = _label(level, instance.levels, series.counts, self._printer)
        if not label and level.style == "none":
            return None
        # A label such as "2.1" names its parents already; "(a)" needs them put before it.
        outermost = int(min(_PLACEHOLDER.findall(level.template))) - 1
        parents = [path for above, path in series.paths.items() if above < outermost]
        series.paths[depth] = (*(parents[-1] if parents else ()), label)
        return Number(label, series.paths[depth], (instance.definition, series.run))

    def _advance(self, series: _Series, instance: ListInstance, depth: int) -> None:
        counts, levels = series.counts, instance.levels
        if depth in instance.restarts and (id(instance), depth) not in self._started:
            self._started.add((id(instance), depth))
            counts.pop(depth, None)
            series.run += depth == 0
        counts[depth] = counts[depth] + 1 if depth in counts else levels[depth].start
        for other, level in levels.items():
            if other < depth:
                # A level that is skipped uses up its first number: 1, 1.1.1, 1.2.
                counts.setdefault(other, level.start)
            elif other > depth and depth < level.restarted_above:
                counts.pop(other, None)


def _label(level: Level, levels: dict[int, Level], counts: dict[int, int], printer: Printer) -> str:
    pieces = _PLACEHOLDER.split(level.template)
    for index in range(1, len(pieces), 2):
        depth = int(pieces[index]) - 1
        if depth not in counts or depth not in levels:
            return ""
        style = levels[depth].style
        printed = printer.numeral(counts[depth], "decimal" if level.legal and style != "decimalZero" else style)
        if printed is None:
            return ""
        pieces[index] = printed
    return " ".join("".join(pieces).split())
