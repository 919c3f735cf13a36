"""JSON as text with its escapes undone, cited by line. It need not be valid."""

import json
import re
from collections.abc import Iterator

from searchmcp.extract.formats.text import text
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
# An escaped line break must not shift the line numbers, and half a surrogate pair cannot be stored.
_UNWANTED = re.compile("[\0-\x1f\ud800-\udfff]")


def read(source: Source) -> Iterator[Item]:
    problems: list[Problem] = []
    for block in text.blocks(source, problems):
        yield block._replace(text=_ESCAPES.sub(_unescaped, block.text))
    yield from problems


def _unescaped(match: re.Match[str]) -> str:
    return _UNWANTED.sub(" ", json.loads(f'"{match[0]}"'))
