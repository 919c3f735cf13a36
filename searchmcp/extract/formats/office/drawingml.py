"""Text in the drawings that Word, Excel and PowerPoint share: shapes, charts and SmartArt."""

from collections.abc import Iterator

from lxml import etree

from searchmcp.extract.formats.office.outline import text_block
from searchmcp.extract.formats.office.package import Element, Package, guarded, local_name
from searchmcp.extract.items import Item

_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_GRAPHICS = {"chart": "chart", "chartEx": "chart", "chartUserShapes": "chart", "diagramData": "diagram"}


def keep_one_alternative(root: Element) -> None:
    """Office writes a newer feature twice, for itself and for older readers. Keep the one with text."""
    for alternatives in list(root.iter(_ALTERNATIVES)):
        branches = list(alternatives)
        with_text = [branch for branch in branches if branch.find(".//{*}t") is not None]
        alternatives[:] = (with_text or branches)[:1]


def paragraphs(root: Element) -> Iterator[str]:
    for paragraph in root.iter("{*}p"):
        pieces = paragraph.iter("{*}t", "{*}br")
        yield "".join("\n" if local_name(piece) == "br" else piece.text or "" for piece in pieces)


def descriptions(root: Element) -> list[str]:
    """The alternative text of pictures and shapes."""
    shapes = root.iter("{*}docPr", "{*}cNvPr")
    return list(dict.fromkeys(shape.get(name, "") for shape in shapes for name in ("title", "descr")))


def graphics(package: Package, part: str, place: str = "", page: int | None = None) -> Iterator[Item]:
    """The charts and SmartArt that `part` shows."""
    for kind, name in _GRAPHICS.items():
        for graphic in package.linked(part, kind):
            where = f"{place}, {name}" if place else name
            yield from guarded(f"a {name}", text_block(_graphic(package, graphic), where, page, aside=True))


def _graphic(package: Package, part: str) -> Iterator[str]:
    root = package.xml(part)
    # Fields in data labels hold only a stand-in, such as "[VALUE]".
    etree.strip_elements(root, "{*}fld")
    yield from paragraphs(root)
    # A chart keeps a copy of the names and numbers that it plots, and each series repeats the names.
    series = root.iter("{*}tx", "{*}cat", "{*}val", "{*}xVal", "{*}yVal", "{*}datalabelsRange", "{*}lvl")
    yield from dict.fromkeys("\t".join(_values(values)) for values in series)
    for shapes in package.linked(part, "chartUserShapes"):
        yield from paragraphs(package.xml(shapes))


def _values(series: Element) -> Iterator[str]:
    return (value.text for value in series.iter("{*}v", "{*}pt") if value.text and value.text.strip())
