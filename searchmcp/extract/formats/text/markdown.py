"""Markdown, cited by heading and line. The text stays as it was typed, but for tables, which become rows."""

import re
from collections.abc import Iterator

from searchmcp.extract.formats.text import text
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source
from searchmcp.extract.tables import table_blocks
from searchmcp.model import Block

_STRUCTURE = re.compile(
    # Fenced code is matched only to be passed over: a comment in it is no heading.
    r"^(?:(?P<fence>```|~~~)(?s:.*?)(?:^(?P=fence)|\Z)"
    r"|(?P<level>#{1,6})[ \t]+(?P<heading>\S.*)"
    r"|(?P<header>[^\n|]*+\|.*+)\n(?=[^\n|]*+\|)(?=[^\n-]*+-)[ \t|:-]++$\n?(?P<rows>(?:(?!#+ )[^\n|]*+\|.*+\n?)*+))",
    re.MULTILINE,
)
_CELL_BREAK = re.compile(r"(?<!\\)\|")
_HEADING_CHARACTERS = 80


def read(source: Source) -> Iterator[Item]:
    heading = ""
    problems: list[Problem] = []
    for block in text.blocks(source, problems):
        start, line = 0, block.line or 1
        for match in _STRUCTURE.finditer(block.text):
            if match["fence"]:
                continue
            yield Block(block.text[start : match.start()], heading, line=line)
            if match["heading"]:
                heading = match["heading"].strip().removesuffix(f" {match['level']}")[:_HEADING_CHARACTERS]
                end = match.start()
            else:
                yield from table_blocks(
                    map(_cells, [match["header"], *match["rows"].split("\n")]), heading, marked=True
                )
                end = match.end()
            line += block.text.count("\n", start, end)
            start = end
        yield Block(block.text[start:], heading, line=line)
    yield from problems


def _cells(row: str) -> list[str]:
    return [cell.replace("\\|", "|").strip() for cell in _CELL_BREAK.split(row.strip().removeprefix("|"))]
