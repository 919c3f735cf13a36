"""Markdown, cited by heading and line. The text stays as it was typed."""

import re
from collections.abc import Iterator

from searchmcp.extract.formats.text import text
from searchmcp.extract.source import Source
from searchmcp.model import Block

# Fenced code is matched only to be passed over: a comment in it is no heading.
_FENCE_OR_HEADING = re.compile(r"^(```|~~~)(?s:.*?)(?:^\1|\Z)|^#{1,6}[ \t]+(\S.*)", re.MULTILINE)
_HEADING_CHARACTERS = 80


def read(source: Source) -> Iterator[Block]:
    heading = ""
    for block in text.read(source):
        start, line = 0, block.line or 1
        for match in _FENCE_OR_HEADING.finditer(block.text):
            if match[2]:
                yield Block(block.text[start : match.start()], heading, line=line)
                line += block.text.count("\n", start, match.start())
                start = match.start()
                heading = match[2].strip().removesuffix(" " + match[0].split()[0])[:_HEADING_CHARACTERS]
        yield Block(block.text[start:], heading, line=line)
