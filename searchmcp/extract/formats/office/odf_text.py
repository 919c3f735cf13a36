"""The paragraphs of OpenDocument XML, and the text that stands aside from them."""

from collections.abc import Iterable, Iterator

from searchmcp.extract.formats.office.outline import Paragraph
from searchmcp.extract.formats.office.package import Element, attribute, local_name

_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_ASIDES = {"note": "footnote", "annotation": "comment", "notes": "notes", "ruby-text": "text box"}
# Deleted text, note marks, fields that hold a stand-in, and the patterns that indexes are built from.
_SKIPPED = frozenset((
    "tracked-changes", "note-citation", "page-number", "page-count", "sheet-name", "binary-data",
    "table-of-content-source", "styles", "automatic-styles", "meta", "script", "scripts",
))  # fmt: skip
_DRAWING = ("{urn:oasis:names:tc:opendocument:xmlns:drawing:", "{http://openoffice.org/2000/drawing")
_FORM_VALUES = ("current-value", "label")


class TextWalker:
    """Gathers in `asides`, by place, the notes, comments and text boxes that it passes."""

    def __init__(self) -> None:
        self.asides: dict[str, list[str]] = {}

    def paragraphs(self, elements: Iterable[Element]) -> Iterator[Paragraph]:
        for element in elements:
            name = local_name(element)
            if name in ("p", "h"):
                yield Paragraph(self._inline(element), name == "h")
            elif name in _ASIDES:
                self.set_aside(_ASIDES[name], element)
            elif name in ("title", "desc"):
                self.add("text box", [element.text or ""])
            elif name == "forms":
                self.add("form", [attribute(c, key) for c in element.iter() for key in _FORM_VALUES])
            elif name not in _SKIPPED:
                yield from self.paragraphs(element)

    def texts(self, elements: Iterable[Element]) -> list[str]:
        return [paragraph.text for paragraph in self.paragraphs(elements)]

    def take_asides(self) -> dict[str, list[str]]:
        asides, self.asides = self.asides, {}
        return asides

    def _inline(self, element: Element) -> str:
        pieces = [_collapsed(element.text)]
        for child in element:
            name = local_name(child)
            if name in _SPACES:
                pieces.append(_SPACES[name])
            elif name in _ASIDES or str(child.tag).startswith(_DRAWING):
                self.set_aside(_ASIDES.get(name, "text box"), child)
            elif name not in _SKIPPED:
                pieces.append(self._inline(child) + " " * (name == "number"))
            pieces.append(_collapsed(child.tail))
        return "".join(pieces)

    def set_aside(self, place: str, element: Element) -> None:
        self.add(place, [element.text or "", *self.texts(element)])

    def add(self, place: str, texts: list[str]) -> None:
        self.asides.setdefault(place, []).extend(texts)


def _collapsed(text: str | None) -> str:
    """A line end in the XML is only a space."""
    return text.replace("\n", " ") if text else ""
