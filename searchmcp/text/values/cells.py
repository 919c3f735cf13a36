"""The values in a table. Sheets repeat their cells, so each distinct cell is read, and stored, once."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from operator import itemgetter

from searchmcp.text.capitals import shape_of
from searchmcp.text.tokens import count_between
from searchmcp.text.values.conventions import Conventions
from searchmcp.text.values.lexicon import SIGNS
from searchmcp.text.values.scan import PLAIN, Fields, plain_number, scan

# No value runs across both of these.
_APART = "\t\n"
# A sign in a cell of its own belongs to the figure in the next cell, or in the one before.
_LONE_SIGN = re.compile(rf"\n *[a-z]{{0,2}}[%{SIGNS}]\)? *\t")
# So that a stored row stays well within a page.
_MOST_PLACES = 256


def scan_cells(text: str, position: int, conventions: Conventions) -> list[Fields]:
    """The values of lower-case rows, in order."""
    cells = list(filter(None, text.replace("\n", "\t").split("\t")))
    distinct = dict.fromkeys(cells)
    if _LONE_SIGN.search(_APART.join(["", *distinct, ""])):
        distinct = dict.fromkeys(cells := text.split("\n"))
    lengths, values = _read(list(distinct), conventions)
    places = defaultdict[str, list[int]](list)
    for cell, place in zip(cells, accumulate(map(lengths.__getitem__, cells), initial=position), strict=False):
        places[cell].append(place)
    found: list[Fields] = []
    for cell, (kind, value, offset, tokens, unit, mark, readings, _) in values:
        if len(own := places[cell]) == 1:
            found.append((kind, value, own[0] + offset, tokens, unit, mark, readings, None))
        else:
            found += [(kind, value, at + offset, tokens, unit, mark, readings, more) for at, more in _grouped(own)]
    return sorted(found, key=itemgetter(2))


def _read(cells: list[str], conventions: Conventions) -> tuple[dict[str, int], list[tuple[str, Fields]]]:
    """Each cell's number of tokens, and each value with its cell, placed from that cell's start."""
    lengths, values, others = {}, list[tuple[str, Fields]](), []
    for cell, plain in zip(cells, map(PLAIN.fullmatch, cells), strict=True):
        if plain:
            number = plain_number(plain, 0)
            lengths[cell] = number[3]
            values.append((cell, number))
        else:
            others.append(cell)
    joined = _APART.join([*others, ""])
    shape = shape_of(joined)
    counts = count_between(shape, list(accumulate((len(cell) + len(_APART) for cell in others), initial=0)))
    lengths.update(zip(others, counts, strict=True))
    starts = list(accumulate(counts, initial=0))
    for kind, value, position, *rest in scan(joined, shape, 0, True, conventions):
        at = bisect_right(starts, position) - 1
        values.append((others[at], (kind, value, position - starts[at], *rest)))
    return lengths, values


def _grouped(places: list[int]) -> Iterator[tuple[int, str | None]]:
    """The first of each group of places, and as JSON how far after it the rest lie."""
    for start in range(0, len(places), _MOST_PLACES):
        first, *rest = places[start : start + _MOST_PLACES]
        yield first, str([place - first for place in rest]).replace(" ", "") if rest else None
