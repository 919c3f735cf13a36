"""CSV and TSV, cited by row as a spreadsheet program numbers them.

The `csv` module stops at a long field, and after a stray quotation mark takes the rest of the file for one.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from searchmcp.extract import tables
from searchmcp.extract.formats.text import text
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

_QUOTED = re.compile(r'"[^"]*"')
# Excel's way for a file to name its separator.
_DECLARATION = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_SAMPLE_CHARACTERS = 20_000
_LONGEST_CARRIED_FIELD = 100_000


def read(source: Source) -> Iterator[Item]:
    problems: list[Problem] = []
    pieces = (block.text for block in text.blocks(source, problems))
    first = next(pieces, "")
    if declared := _DECLARATION.match(first):
        separator, first = declared[1], first[declared.end() :]
    else:
        separator = _separator(first[:_SAMPLE_CHARACTERS])
    lines = (line for piece in _whole_rows(chain([first], pieces)) for line in _with_tabs(piece, separator).split("\n"))
    yield from tables.sheet_blocks(enumerate((line.split("\t") for line in lines), 1))
    yield from problems


def _separator(sample: str) -> str:
    """The one on the most lines. Commas lose a tie, since they also stand in numbers and prose."""
    lines = _QUOTED.sub("", sample).split("\n")
    return max("\t;|,", key=lambda candidate: sum(candidate in line for line in lines))


def _whole_rows(pieces: Iterable[str]) -> Iterator[str]:
    """The same text, cut only at line ends that are outside quotation marks. Those line ends are dropped."""
    carried = ""
    for piece in pieces:
        carried += piece
        cut = carried.rfind("\n")
        is_open = carried.count('"', 0, max(cut, 0)) % 2
        while is_open and cut > max(0, len(carried) - _LONGEST_CARRIED_FIELD):
            previous = carried.rfind("\n", 0, cut)
            is_open ^= carried.count('"', previous + 1, cut) % 2
            cut = previous
        if cut >= 0:
            yield carried[:cut]
            carried = carried[cut + 1 :]
    yield carried


def _with_tabs(rows: str, separator: str) -> str:
    """One row a line, and tabs between the cells alone."""
    mark = re.escape(separator)
    # A quoted field may follow a space, or the = by which exports keep Excel from dropping leading zeros.
    quoted = rf'(?<![^\n{mark}])(?: *|=)"((?:[^"]++|"")*+)" *(?![^\n{mark}])'
    # Split by a pattern with one group, the quoted fields are at the odd places.
    pieces = re.split(quoted, rows) if '"' in rows else [rows]
    if separator != "\t":
        pieces[::2] = [piece.replace("\t", " ").replace(separator, "\t") for piece in pieces[::2]]
    pieces[1::2] = [piece.replace('""', '"').replace("\n", " ").replace("\t", " ") for piece in pieces[1::2]]
    return "".join(pieces)
