"""office-oxide, which gives Word, Excel and PowerPoint files as one tree of sections and elements."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import office_oxide

from searchmcp.errors import DamagedError, PasswordError
from searchmcp.extract.formats.office import grid, runs
from searchmcp.extract.formats.office.outline import Paragraph, paragraph_blocks
from searchmcp.model import Block

Node = dict[str, Any]

_ASIDES = {"footnote": "footnote", "endnote": "endnote", "text_box": "text box"}
_CHILDREN = ("content", "elements", "items", "nested")


def open_document(data: bytes, kind: Any) -> office_oxide.Document:
    try:
        return office_oxide.Document.from_bytes(data, kind)
    except office_oxide.OfficeOxideError as error:
        if "password" in str(error):
            raise PasswordError from error
        raise DamagedError(str(error)) from error


def _unchanged(paragraph: Paragraph) -> Paragraph:
    return paragraph


def word_text(
    data: bytes, kind: str, mend: Callable[[Paragraph], Paragraph] = _unchanged
) -> tuple[list[Paragraph], list[Block]]:
    """A Word document's main text, and what stands aside from it. All but headers and footers go through `mend`."""
    tree = open_document(data, kind).to_ir()
    asides: list[tuple[str, Node]] = []
    flow = list(_paragraphs(tree["sections"], asides, mend))
    for section in tree["sections"]:
        for key, part in section.items():
            if key.endswith(("header", "footer")) and part:
                asides.append((key.rpartition("_")[2], part))
    # Every section repeats the headers. The list grows as it is read, since asides may hold others.
    stories: dict[str, dict[tuple[Paragraph, ...], None]] = {}
    for place, aside in asides:
        story = _paragraphs(aside["content"], asides, mend if place not in ("header", "footer") else _unchanged)
        stories.setdefault(place, {})[tuple(story)] = None
    blocks = (paragraph_blocks(chain(*unique), place, aside=True) for place, unique in stories.items())
    return flow, list(chain(*blocks))


def _paragraphs(
    nodes: Iterable[Node], asides: list[tuple[str, Node]], mend: Callable[[Paragraph], Paragraph]
) -> Iterator[Paragraph]:
    """The paragraphs in the flow. Notes and text boxes are added to `asides`, with their place."""

    def cell(node: Node) -> grid.Cell:
        return grid.Cell(list(_paragraphs(node["content"], asides, mend)), node["col_span"], node["row_span"])

    for node in nodes:
        kind = node.get("type")
        if kind in _ASIDES:
            asides.append(("comment" if node.get("marker") == "comment" else _ASIDES[kind], node))
        elif kind in ("paragraph", "heading"):
            yield mend(Paragraph("".join(map(_inline_text, node["content"])), kind == "heading"))
        elif kind == "code_block":
            yield mend(Paragraph(node["content"]))
        elif kind == "table":
            yield from grid.table_content([list(map(cell, row["cells"])) for row in node["rows"]])
        else:
            for children in filter(None, map(node.get, _CHILDREN)):
                yield from _paragraphs(children if isinstance(children, list) else [children], asides, mend)


def _inline_text(node: Node) -> str:
    if node["type"] == "line_break":
        return "\n"
    position = node.get("vertical_align")
    style = runs.style_of(
        struck=node.get("strikethrough"), raised=position == "superscript", lowered=position == "subscript"
    )
    return runs.wrapped(str(node.get("text") or ""), style)
