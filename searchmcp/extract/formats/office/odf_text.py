"""The paragraphs and tables of OpenDocument XML, and the text that stands aside from them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from searchmcp.extract.formats.office import grid, runs
from searchmcp.extract.formats.office.list_counter import ListCounter, ListInstance
from searchmcp.extract.formats.office.odf_styles import Settings, Styles, count, run_style
from searchmcp.extract.formats.office.outline import Number, Paragraph
from searchmcp.extract.formats.office.package import Element, attribute, attributes, local_name

# A filled cell or row may claim to repeat a million times. More copies would find no other word.
MAX_REPEATS = 256
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_ASIDES = {"note": "footnote", "annotation": "comment", "notes": "notes", "ruby-text": "text box"}
# Deleted text, note marks, fields that hold a stand-in, and the patterns that indexes are built from.
_SKIPPED = frozenset((
    "tracked-changes", "note-citation", "page-number", "page-count", "sheet-name", "binary-data", "number",
    "table-of-content-source", "styles", "automatic-styles", "meta", "script", "scripts",
))  # fmt: skip
_DRAWING = ("{urn:oasis:names:tc:opendocument:xmlns:drawing:", "{http://openoffice.org/2000/drawing")
_FORM_VALUES = ("current-value", "label")


class _List(NamedTuple):
    instance: ListInstance
    depth: int


class TextWalker:
    """Gathers the notes, comments and text boxes that it passes in `asides`, by place, and pictures in `images`."""

    def __init__(self, styles: Styles) -> None:
        self.asides: dict[str, list[Paragraph]] = {}
        self.images: list[Element] = []
        self.printer = styles.printer
        self._styles = styles
        self._counter = ListCounter(styles.printer)
        self._outline = ListInstance("outline", styles.outline)
        # What a later list may go on counting from: by a list's id, and the last one of each style.
        self._series_by_id: dict[str, object] = {}
        self._series_by_style: dict[str, object] = {}

    def paragraphs(self, elements: Iterable[Element], within: _List | None = None) -> Iterator[Paragraph]:
        for element in elements:
            name = local_name(element)
            if name in ("p", "h"):
                yield self._paragraph(element, self._heading_number(element) if name == "h" and not within else None)
            elif name == "list":
                yield from self._list(element, within)
            elif name == "table" and (rows := list(self._rows(element))):
                yield from grid.table_content(rows, marked=element.find("{*}table-header-rows") is not None)
            elif name in _ASIDES:
                self.set_aside(_ASIDES[name], element)
            elif name in ("title", "desc"):
                self.add("text box", [Paragraph(element.text or "")])
            elif name == "forms":
                self.add("form", [Paragraph(attribute(c, key)) for c in element.iter() for key in _FORM_VALUES])
            elif name not in _SKIPPED:
                if name == "image" and not _is_preview(element):
                    self.images.append(element)
                yield from self.paragraphs(element, within)

    def take_asides(self) -> dict[str, list[Paragraph]]:
        asides, self.asides = self.asides, {}
        return asides

    def set_aside(self, place: str, element: Element) -> None:
        self.add(place, [Paragraph(element.text or ""), *self.paragraphs(element)])

    def add(self, place: str, paragraphs: Iterable[Paragraph]) -> None:
        # Reading them may add to the asides, so they are read first.
        listed = list(paragraphs)
        self.asides.setdefault(place, []).extend(listed)

    def _paragraph(self, element: Element, number: Number | None) -> Paragraph:
        settings = self._styles.settings("paragraph", attribute(element, "style-name"))
        return Paragraph(self._inline(element, settings), local_name(element) == "h", number)

    def _heading_number(self, heading: Element) -> Number | None:
        named = attributes(heading)
        settings = self._styles.settings("paragraph", named.get("style-name", ""))
        if named.get("is-list-header") == "true" or settings.get("list-style-name") == "":
            return None
        start = count(named.get("start-value")) if named.get("restart-numbering") == "true" else None
        return self._counter.next(self._outline, count(named.get("outline-level")) - 1, start)

    def _list(self, element: Element, outer: _List | None) -> Iterator[Paragraph]:
        within = _List(outer.instance, outer.depth + 1) if outer else _List(self._instance(element), 0)
        for item in element:
            parts = list(item.iterchildren("{*}p", "{*}h", "{*}list"))
            # An item that only holds a deeper list shows no number, and nor does a list's header.
            if local_name(item) == "list-item" and parts and local_name(parts[0]) != "list":
                start = attribute(item, "start-value")
                number = self._counter.next(within.instance, within.depth, count(start) if start else None)
                yield self._paragraph(parts[0], number)
                yield from self.paragraphs(parts[0].itersiblings(), within)
            else:
                yield from self.paragraphs(item, within)

    def _instance(self, element: Element) -> ListInstance:
        named = attributes(element)
        first = next(element.iter("{*}p", "{*}h"), element)
        by_paragraph = self._styles.settings("paragraph", attribute(first, "style-name")).get("list-style-name", "")
        style = named.get("style-name") or by_paragraph
        series = self._series_by_id.get(named.get("continue-list", ""))
        if series is None and named.get("continue-numbering") == "true":
            series = self._series_by_style.get(style)
        series = self._series_by_style[style] = series or object()
        if "id" in named:
            self._series_by_id[named["id"]] = series
        return ListInstance(series, self._styles.levels(style) if style else {})

    def _rows(self, holder: Element) -> Iterator[list[grid.Cell]]:
        for child in holder:
            if local_name(child) != "table-row":
                yield from self._rows(child)
                continue
            cells: list[grid.Cell] = []
            # The cells that a merged one covers are written out too, so the spans need not be read.
            for cell in child.iterchildren("{*}table-cell", "{*}covered-table-cell"):
                copies = min(count(attribute(cell, "number-columns-repeated")), MAX_REPEATS)
                cells += [grid.Cell(list(self.paragraphs(cell)))] * copies
            yield cells

    def _inline(self, element: Element, settings: Settings) -> str:
        style = run_style(settings) if settings else ""
        pieces = [runs.wrapped(_collapsed(element.text), style)]
        for child in element:
            name = local_name(child)
            if name in _SPACES:
                pieces.append(runs.wrapped(_SPACES[name], style))
            elif name in _ASIDES or str(child.tag).startswith(_DRAWING):
                self.set_aside(_ASIDES.get(name, "text box"), child)
                if name == "note":
                    pieces.append(runs.NOTE_MARK)
            elif name not in _SKIPPED:
                pieces.append(
                    self._inline(child, settings | self._styles.settings("text", attribute(child, "style-name")))
                )
            pieces.append(runs.wrapped(_collapsed(child.tail), style))
        return "".join(pieces)


def _is_preview(image: Element) -> bool:
    """Whether it only stands in for the table or object before it, which is read itself."""
    return next(image.itersiblings("{*}table", "{*}object", "{*}object-ole", preceding=True), None) is not None


def _collapsed(text: str | None) -> str:
    """A line end in the XML is only a space."""
    return text.replace("\n", " ") if text else ""
