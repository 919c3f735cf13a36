"""The XML vocabularies that are documents in their own right, whose attributes are mere formatting."""

from collections.abc import Mapping
from types import MappingProxyType

from searchmcp.extract.formats.markup.markup import heading_place
from searchmcp.extract.formats.markup.xml_document import OFFICE_COUNTS, OFFICE_FIELDS, Document
from searchmcp.extract.formats.markup.xml_text import Collector, local_name
from searchmcp.extract.formats.markup.xml_workbook import Workbook
from searchmcp.extract.formats.office import runs
from searchmcp.extract.formats.office.numerals import UNREAD_NUMBERS


class _Drawing(Document):
    unread = frozenset(("style", "script"))

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        # A span with a position of its own is a new line.
        if "y" in attributes or "dy" in attributes:
            self.words.append(" ")
        super().start(tag, attributes)


class _FictionBook(Document):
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


class _WordProcessing(Document):
    """Word's and LibreOffice's single-file forms, which cut words into runs at will."""

    unread = OFFICE_COUNTS.union(
        {"binData", "binaryData", "binary-data", "fldData", "instrText", "posOffset", "settings"}
        | {"delText", "tracked-changes", "Fallback"}
    )
    fields = OFFICE_FIELDS
    _styles_by_value = MappingProxyType(
        {"superscript": runs.RAISED, "subscript": runs.LOWERED, **dict.fromkeys(("on", "1", "true"), runs.STRUCK)}
    )
    _spaces = frozenset(("tab", "br", "cr", "s", "line-break", "noBreakHyphen"))

    def __init__(self) -> None:
        super().__init__()
        self._paragraph_depth = 0
        self._lacks_number = False
        # The style of the open run, or of the named style that is being defined.
        self._run_style = self._defined = ""
        self._named_styles: dict[str, str] = {}

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        super().start(tag, attributes)
        name = local_name(tag)
        named = {local_name(key): value for key, value in attributes.items()}
        if name in ("r", "style"):
            self._run_style, self._defined = "", named.get("styleId", "")
        elif name == "rStyle":
            self._run_style = self._named_styles.get(named.get("val", ""), "")
        elif name in ("vertAlign", "strike", "dstrike"):
            self._run_style = self._run_style or self._styles_by_value.get(named.get("val", "on"), "")
            if self._defined:
                self._named_styles[self._defined] = self._run_style
        elif name == "t" and not self.unread_depth:
            self.styles[-1] = self._run_style
            self._add_number(named.get("val"))
        elif name in ("numPr", "listPr"):
            self._lacks_number = self._paragraph_depth > 0

    def _add_number(self, printed: str | None) -> None:
        """Word 2003 saves a list's number or bullet as it was printed. Other programs do not."""
        if printed is not None:
            self._lacks_number = False
            if any(map(str.isalnum, printed)):
                self.words.append(f"{printed} ")

    def part_before(self, name: str, in_text: bool) -> None:
        if name in ("p", "h") or not self._paragraph_depth:
            self.end_paragraph()
        elif name in self._spaces or name.startswith("note"):
            self.words.append(" ")
        self._paragraph_depth += name in ("p", "h")

    def part_after(self, name: str, in_text: bool) -> None:
        if self._lacks_number and name in ("numPr", "listPr"):
            self.items.append(UNREAD_NUMBERS)
        self._paragraph_depth -= name in ("p", "h")
        if name in ("p", "h") or not self._paragraph_depth:
            super().part_after(name, False)


# By the root element's name and a part of a namespace that it declares.
_DIALECTS: dict[tuple[str, str], type[Collector]] = {
    ("svg", ""): _Drawing,
    ("html", ""): _Drawing,
    ("FictionBook", ""): _FictionBook,
    ("Workbook", "office:spreadsheet"): Workbook,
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
