"""XML of any kind, parsed as a stream. Nothing outside the file is ever loaded."""

import re
from collections.abc import Iterator
from functools import partial
from html.entities import html5
from itertools import chain
from typing import Any

from lxml import etree

from searchmcp.extract.formats.markup.markup import decode_markup
from searchmcp.extract.formats.markup.xml_dialects import collector_for
from searchmcp.extract.formats.text import text
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

_DECODED_WHOLE = 16 << 20
_PIECE = 1 << 20
_PROLOG_REACH = 1 << 16
_XML_ENTITIES = {"amp", "lt", "gt", "quot", "apos"}
_INTERNAL_ENTITY = re.compile(r"""<!ENTITY\s+([^\s%]+)\s+["']""")

# What people and careless programs write, and a parser loses text over: a bare ampersand, an entity
# from HTML or from another file, or a misplaced declaration. CDATA is matched only to be left alone.
_SLIP = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?xml\s[^>]*>|&(?!#\d+;|#x[\da-fA-F]+;)(?P<entity>[^\W\d][\w.:-]*;)?",
    re.DOTALL,
)
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]")
_CONTROLS_AS_SPACES = _CONTROL.sub(b" ", bytes(range(256)))
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_FIRST_TAG = re.compile(r"<(?:[\w.-]+:)?(\w[\w.-]*)([^>]*)")


def read(source: Source) -> Iterator[Item]:
    problems: list[Problem] = []
    pieces = _decoded(source, problems)
    first = next(pieces, "")
    prolog = _COMMENT.sub("", first[:_PROLOG_REACH])
    root = _FIRST_TAG.search(prolog)
    collector = collector_for(*root.groups() if root else ("", ""))
    parser = _parser(collector)
    mended = partial(_mended, _XML_ENTITIES.union(_INTERNAL_ENTITY.findall(first)))
    pieces = chain([first], pieces)
    if "<!DOCTYPE" not in prolog:
        # A root of our own lets logs and exports that have several be read to their end.
        pieces = chain(["<_>"], pieces, ["</_>"])
    for piece in pieces:
        data = _SLIP.sub(mended, piece).encode(errors="replace").translate(_CONTROLS_AS_SPACES)
        for start in range(0, len(data), _PIECE):
            parser.feed(data[start : start + _PIECE])
            yield from collector.take()
    parser.close()
    yield from collector.take()
    yield from problems
    if faults := parser.feed_error_log.filter_from_fatals():
        yield Problem(f"damaged (the XML is malformed at line {faults[0].line}, so text may be missing)")


def _parser(target: Any) -> Any:
    return etree.XMLParser(
        target=target,
        encoding="utf-8",
        recover=True,
        huge_tree=True,
        resolve_entities="internal",
        no_network=True,
    )


def _decoded(source: Source, problems: list[Problem]) -> Iterator[str]:
    if source.size <= _DECODED_WHOLE:
        return iter([decode_markup(source.read())])
    return (block.text for block in text.blocks(source, problems))


def _mended(declared_entities: set[str], slip: re.Match[str]) -> str:
    found, entity = slip[0], slip["entity"]
    if found.startswith("<"):
        return "" if found.startswith("<?") else found
    if entity and entity[:-1] in declared_entities:
        return found
    if entity in html5:
        return "".join(f"&#{ord(character)};" for character in html5[entity])
    return f"&amp;{entity or ''}"
