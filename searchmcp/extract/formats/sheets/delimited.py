"""CSV and TSV, cited by line. Any separator becomes a tab, so that `100,250` is two numbers.

The `csv` module would lose the line numbers, and stops at a long or unclosed field.
"""

import re
from collections.abc import Iterator

from searchmcp.extract.formats.text import text
from searchmcp.extract.source import Source
from searchmcp.model import Block

_QUOTED = re.compile(r'"[^"]*"')
_SAMPLE_CHARACTERS = 20_000


def read(source: Source) -> Iterator[Block]:
    separator = ""
    for block in text.read(source):
        separator = separator or _separator(block.text[:_SAMPLE_CHARACTERS])
        yield block._replace(text=_with_tabs(block.text, separator))


def _separator(sample: str) -> str:
    """The one on the most lines. Commas lose a tie, since they also stand in numbers and prose."""
    lines = _QUOTED.sub("", sample).split("\n")
    return max("\t;|,", key=lambda candidate: sum(candidate in line for line in lines))


def _with_tabs(rows: str, separator: str) -> str:
    mark = re.escape(separator)
    # Split by a pattern with one group, the quoted fields are at the odd places.
    pieces = re.split(rf'"(?<![^\n{mark}]")((?:[^"]++|"")*+)"(?![^\n{mark}])', rows)
    pieces[::2] = [piece.replace(separator, "\t") for piece in pieces[::2]]
    pieces[1::2] = [piece.replace('""', '"') for piece in pieces[1::2]]
    return "".join(pieces)
