"""What the XML vocabularies for documents share: properties, tables and pictures."""

from collections.abc import Mapping
from types import MappingProxyType

from searchmcp.extract.formats.markup.xml_text import Collector, local_name
from searchmcp.extract.formats.office import grid, runs
from searchmcp.extract.formats.office.outline import Paragraph, paragraph_blocks
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.items import Property

OFFICE_FIELDS = MappingProxyType({"Title": "title", "Author": "author", "Subject": "subject"})
# Properties that only count, and would be found as amounts.
OFFICE_COUNTS = frozenset(
    ("Pages", "Words", "Characters", "CharactersWithSpaces", "Lines", "Paragraphs", "TotalTime", "Revision", "Version")
)
_TABLES = ("tbl", "table")
_ROWS = ("tr", "table-row")
_CELLS = ("tc", "td", "th", "table-cell", "covered-table-cell")
_PICTURES = ("binary", "binData", "binaryData", "binary-data")


class Document(Collector):
    attributes_are_text = False
    # Elements whose text is also a property.
    fields: Mapping[str, str] = MappingProxyType({})

    def __init__(self) -> None:
        super().__init__()
        self._pictures = Pictures()
        # The base64 of the picture that is open.
        self._picture: list[str] | None = None
        # For each open table, its rows and what has been read of the cell that it stands in.
        self._tables: list[tuple[list[list[grid.Cell]], list[Paragraph]]] = []
        self._content: list[Paragraph] = []
        self._columns = 1

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = local_name(tag)
        if name in _PICTURES:
            self._picture = []
        super().start(tag, attributes)
        if name in _TABLES:
            self.end_paragraph()
            self.end_block()
            self._tables.append(([], self._take_content()))
        elif name in _ROWS and self._tables:
            self._tables[-1][0].append([])
        elif name in (*_CELLS, "gridSpan"):
            spans = (value for key, value in attributes.items() if local_name(key) in ("colspan", "val"))
            self._columns = grid.span(next(spans, None))

    def data(self, text: str) -> None:
        if self._picture is None:
            super().data(text)
        else:
            self._picture.append(text)

    def end(self, tag: str) -> None:
        name = local_name(tag)
        if field := self.fields.get(name) if not self.unread_depth else None:
            self.items.append(Property(field, " ".join(runs.resolved("".join(self.words), []).split())))
        super().end(tag)
        if name in _PICTURES and self._picture is not None:
            self.items += self._pictures.encoded("".join(self._picture))
            self._picture = None
        elif name in _CELLS and self._tables and self._tables[-1][0]:
            self._tables[-1][0][-1].append(grid.Cell(self._take_content(), self._columns))
        elif name in _TABLES and self._tables:
            self._end_table()

    def close(self) -> None:
        super().close()
        while self._tables:
            self._end_table()

    def end_block(self) -> None:
        if not self._tables:
            super().end_block()

    def _end_table(self) -> None:
        rows, before = self._tables.pop()
        self._content = [*before, *grid.table_content(rows), *self._take_content()]
        if not self._tables:
            self.items += paragraph_blocks(self._take_content(), self.place)

    def _take_content(self) -> list[Paragraph]:
        self.end_paragraph()
        content = [*self._content, *map(Paragraph, self.paragraphs)]
        self._content, self.paragraphs = [], []
        return content
