"""The order of a story's paragraphs and the shape of its tables."""

from collections.abc import Iterator

from searchmcp.extract.formats.office import grid
from searchmcp.extract.formats.office.outline import Paragraph
from searchmcp.extract.formats.office.package import OFF, Element, namespace


class Story:
    def __init__(self, root: Element, read: dict[Element | None, Paragraph]) -> None:
        """`read` has what each paragraph with text or a number came to. It is emptied."""
        self._root = root
        self._read = read
        word = namespace(root)
        self._paragraph, self._table, self._row, self._cell = (word + name for name in ("p", "tbl", "tr", "tc"))
        self._properties = {word + name for name in ("tcPr", "trPr", "tblPr", "tblPrEx", "tblGrid", "sdtPr", "sectPr")}
        # By the cell or row that they belong to.
        self._spans, self._skipped, self._headers = (
            {_owner(setting): setting.get(word + "val") for setting in root.iter(word + name)}
            for name in ("gridSpan", "gridBefore", "tblHeader")
        )

    def paragraphs(self) -> list[Paragraph]:
        flow = self._content(self._root)
        # Any that are left were put where no paragraph belongs, such as inside another.
        return [*flow, *self._read.values()]

    def _content(self, holder: Element) -> list[Paragraph]:
        flow = []
        for child in holder:
            if child in self._read:
                flow.append(self._read.pop(child))
            elif (tag := child.tag) == self._table:
                flow += self._table_content(child)
            elif tag != self._paragraph and tag not in self._properties:
                flow += self._content(child)
        return flow

    def _table_content(self, table: Element) -> list[Paragraph]:
        rows = list(self._within(table, self._row))
        marked = bool(rows) and self._headers.get(rows[0], "0") not in OFF
        return grid.table_content(list(map(self._cells, rows)), marked=marked)

    def _cells(self, row: Element) -> list[grid.Cell]:
        spans = self._spans
        cells = [grid.Cell(self._content(cell), grid.span(spans.get(cell))) for cell in self._within(row, self._cell)]
        skipped = self._skipped.get(row, "0")
        return cells if skipped == "0" else [grid.Cell((), grid.span(skipped)), *cells]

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
