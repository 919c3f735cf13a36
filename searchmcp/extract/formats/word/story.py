"""The order of a story's paragraphs and the shape of its tables, noted before the tree is flattened."""

from collections.abc import Iterator
from typing import NamedTuple

from searchmcp.extract.formats.office import grid
from searchmcp.extract.formats.office.outline import Paragraph
from searchmcp.extract.formats.office.package import Element


class _Table(NamedTuple):
    # Each cell's content, and the number of columns that it spans.
    rows: list[list[tuple[list["Node"], int]]]
    marked: bool


Node = Element | _Table


class Story:
    def __init__(self, root: Element) -> None:
        word = str(root.tag).rpartition("}")[0] + "}"
        self._paragraph, self._table, self._row, self._cell = (word + name for name in ("p", "tbl", "tr", "tc"))
        self._properties = {word + name for name in ("tcPr", "trPr", "tblPr", "tblPrEx", "tblGrid", "sdtPr", "sectPr")}
        # By the cell or row that they belong to.
        self._spans, self._skipped, self._headers = (
            {_owner(setting): setting.get(word + "val") for setting in root.iter(word + name)}
            for name in ("gridSpan", "gridBefore", "tblHeader")
        )
        self._nodes = self._content(root)

    def paragraphs(self, read: dict[Element | None, Paragraph]) -> list[Paragraph]:
        """The flow, given what each paragraph that has text or a number came to. It empties `read`."""
        flow = _assembled(self._nodes, read)
        # Any that are left were put where no paragraph belongs, such as inside another.
        return [*flow, *read.values()]

    def _content(self, holder: Element) -> list[Node]:
        nodes: list[Node] = []
        for child in holder:
            tag = child.tag
            if tag == self._paragraph:
                nodes.append(child)
            elif tag == self._table:
                nodes.append(self._shape(child))
            elif tag not in self._properties:
                nodes += self._content(child)
        return nodes

    def _shape(self, table: Element) -> _Table:
        rows = list(self._within(table, self._row))
        marked = bool(rows) and self._headers.get(rows[0], "0") not in ("0", "false", "off")
        return _Table(list(map(self._cells, rows)), marked)

    def _cells(self, row: Element) -> list[tuple[list[Node], int]]:
        cells = [(self._content(cell), grid.span(self._spans.get(cell))) for cell in self._within(row, self._cell)]
        skipped = self._skipped.get(row, "0")
        return cells if skipped == "0" else [([], grid.span(skipped)), *cells]

    def _within(self, holder: Element, wanted: str) -> Iterator[Element]:
        """Rows and cells may be wrapped in content controls."""
        for child in holder:
            tag = child.tag
            if tag == wanted:
                yield child
            elif tag not in self._properties:
                yield from self._within(child, wanted)


def _owner(setting: Element) -> Element | None:
    properties = setting.getparent()
    return None if properties is None else properties.getparent()


def _assembled(nodes: list[Node], read: dict[Element | None, Paragraph]) -> list[Paragraph]:
    flow = []
    for node in nodes:
        if isinstance(node, _Table):
            rows = [[grid.Cell(_assembled(content, read), columns) for content, columns in row] for row in node.rows]
            flow += grid.table_content(rows, marked=node.marked)
        elif node in read:
            flow.append(read.pop(node))
    return flow
