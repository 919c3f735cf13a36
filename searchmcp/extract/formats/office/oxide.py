"""office-oxide, which gives Word, Excel and PowerPoint files as one tree of sections and elements."""

from collections.abc import Iterable, Iterator
from typing import Any

import office_oxide

from searchmcp.errors import DamagedError, PasswordError
from searchmcp.extract.formats.office.outline import Paragraph, text_block
from searchmcp.model import Block

Node = dict[str, Any]

_ASIDES = {"footnote": "footnote", "endnote": "endnote", "text_box": "text box"}
_CHILDREN = ("content", "elements", "rows", "cells", "items", "nested")


def open_document(data: bytes, kind: Any) -> office_oxide.Document:
    try:
        return office_oxide.Document.from_bytes(data, kind)
    except office_oxide.OfficeOxideError as error:
        if "password" in str(error):
            raise PasswordError from error
        raise DamagedError(str(error)) from error


def word_text(data: bytes, kind: str) -> tuple[list[Paragraph], list[Block]]:
    """A Word document's main text, and what stands aside from it."""
    tree = open_document(data, kind).to_ir()
    asides: list[tuple[str, Node]] = []
    flow = list(paragraphs(tree["sections"], asides))
    for section in tree["sections"]:
        for key, part in section.items():
            if key.endswith(("header", "footer")) and part:
                asides.append((key.rpartition("_")[2], part))
    # Every section repeats the headers. The list grows as it is read, since asides may hold others.
    texts: dict[str, dict[str, None]] = {}
    for place, aside in asides:
        text = "\n\n".join(p.text for p in paragraphs(aside["content"], asides) if p.text.strip())
        texts.setdefault(place, {})[text] = None
    return flow, [block for place, unique in texts.items() for block in text_block(unique, place, aside=True)]


def paragraphs(nodes: Iterable[Node], asides: list[tuple[str, Node]]) -> Iterator[Paragraph]:
    """The paragraphs in the flow. Notes and text boxes are added to `asides`, with their place."""
    for node in nodes:
        kind = node.get("type")
        if kind in _ASIDES:
            asides.append(("comment" if node.get("marker") == "comment" else _ASIDES[kind], node))
        elif kind in ("paragraph", "heading"):
            yield Paragraph("".join(map(_inline_text, node["content"])), kind == "heading")
        elif kind == "code_block":
            yield Paragraph(node["content"])
        else:
            for children in filter(None, map(node.get, _CHILDREN)):
                yield from paragraphs(children if isinstance(children, list) else [children], asides)


def _inline_text(node: Node) -> str:
    return "\n" if node["type"] == "line_break" else str(node.get("text") or "")
