"""Visio and Project files in their binary formats, of which only the properties are read."""

from collections.abc import Iterator

from searchmcp.extract.formats.office.ole import open_ole, summary_properties
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source


def read(source: Source) -> Iterator[Item]:
    with open_ole(source) as ole:
        yield from summary_properties(ole, program=True)
    yield Problem("only the properties of this type of file are read, not its text")
