"""The XML vocabularies that are documents in their own right, whose attributes are mere formatting."""

from collections.abc import Mapping
from types import MappingProxyType

from searchmcp.extract.formats.markup.markup import heading_place
from searchmcp.extract.formats.markup.xml_text import Collector, local_name
from searchmcp.extract.items import Property
from searchmcp.model import Block


class _Document(Collector):
    attributes_are_text = False
    # Elements whose text is also a property.
    fields: Mapping[str, str] = MappingProxyType({})

    def part_after(self, name: str, in_text: bool) -> None:
        if field := self.fields.get(name):
            self.items.append(Property(field, " ".join("".join(self.words).split())))
        super().part_after(name, in_text)


class _Drawing(_Document):
    unread = frozenset(("style", "script"))

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        # A span with a position of its own is a new line.
        if "y" in attributes or "dy" in attributes:
            self.words.append(" ")
        super().start(tag, attributes)


class _FictionBook(_Document):
    unread = frozenset(("binary", "stylesheet", "document-info"))
    fields = MappingProxyType(
        {"book-title": "title", "first-name": "author", "middle-name": "author", "last-name": "author"}
    )

    def part_before(self, name: str, in_text: bool) -> None:
        super().part_before(name, in_text)
        if name == "title":
            self.end_block()

    def part_after(self, name: str, in_text: bool) -> None:
        super().part_after(name, in_text)
        if name == "title":
            self.place = heading_place(" ".join(self.paragraphs)) or self.place


class _WordProcessing(_Document):
    """Word's and LibreOffice's single-file forms, which cut words into runs at will."""

    unread = frozenset(
        {"binData", "binaryData", "binary-data", "fldData", "instrText", "posOffset", "settings"}
        | {"delText", "tracked-changes", "Fallback"}
    )
    fields = MappingProxyType({"Title": "title", "Author": "author", "Subject": "subject"})
    _spaces = frozenset(("tab", "br", "cr", "s", "line-break", "noBreakHyphen"))

    def __init__(self) -> None:
        super().__init__()
        self._paragraph_depth = 0

    def part_before(self, name: str, in_text: bool) -> None:
        if name in ("p", "h") or not self._paragraph_depth:
            self.end_paragraph()
        elif name in self._spaces or name.startswith("note"):
            self.words.append(" ")
        self._paragraph_depth += name in ("p", "h")

    def part_after(self, name: str, in_text: bool) -> None:
        self._paragraph_depth -= name in ("p", "h")
        if name in ("p", "h") or not self._paragraph_depth:
            super().part_after(name, False)


class _Workbook(_Document):
    """Excel 2003's SpreadsheetML: a line for each row, cited by sheet and row."""

    unread = frozenset(("ExcelWorkbook", "OfficeDocumentSettings", "Styles", "WorksheetOptions"))
    fields = _WordProcessing.fields

    def __init__(self) -> None:
        super().__init__()
        self._row = 0
        self._cells: list[str] | None = None
        # The lines of the rows up to `_row`, since the last gap.
        self._lines: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = local_name(tag)
        if name in ("Worksheet", "Row"):
            values = {local_name(key): value for key, value in attributes.items()}
            if name == "Worksheet":
                self._start_sheet(values.get("Name", ""))
            else:
                self._start_row(values.get("Index", ""))
        super().start(tag, attributes)

    def part_before(self, name: str, in_text: bool) -> None:
        if self._cells is None:
            super().part_before(name, in_text)
        elif name == "Comment":
            self.words.append(" ")

    def part_after(self, name: str, in_text: bool) -> None:
        if self._cells is None:
            super().part_after(name, in_text)
        elif name == "Cell":
            self._cells.append(" ".join(self.take_words().split()).removesuffix("T00:00:00.000"))
        elif name == "Row":
            self._lines.append("\t".join(filter(None, self._cells)))
            self._cells = None

    def end_block(self) -> None:
        super().end_block()
        if self._lines:
            first_row = self._row - len(self._lines) + (self._cells is None)
            self.items.append(Block("\n".join(self._lines) + "\n", self.place, line=first_row, unit="row"))
            self._lines = []

    def _start_sheet(self, name: str) -> None:
        self.end_block()
        self.place, self._row = f"sheet {name}", 0
        self.items.append(Property("properties", name))

    def _start_row(self, index: str) -> None:
        row = int(index) if index.isdecimal() else self._row + 1
        if row != self._row + 1:
            self.end_block()
        self._row, self._cells = row, []


# By the root element's name and a part of a namespace that it declares.
_DIALECTS: dict[tuple[str, str], type[Collector]] = {
    ("svg", ""): _Drawing,
    ("html", ""): _Drawing,
    ("FictionBook", ""): _FictionBook,
    ("Workbook", "office:spreadsheet"): _Workbook,
    ("wordDocument", "wordml"): _WordProcessing,
    ("package", "xmlPackage"): _WordProcessing,
    ("document", "wordprocessingml"): _WordProcessing,
    ("document", "opendocument"): _WordProcessing,
}


def collector_for(root_name: str, root_attributes: str) -> Collector:
    for (name, namespace), dialect in _DIALECTS.items():
        if name == root_name and namespace in root_attributes:
            return dialect()
    return Collector()
