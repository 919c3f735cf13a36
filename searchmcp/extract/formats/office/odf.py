"""OpenDocument text, spreadsheets, presentations and drawings, zipped or flat."""

import posixpath
from collections.abc import Generator, Iterator
from itertools import groupby
from typing import IO, cast

from lxml import etree

from searchmcp.errors import PasswordError, TooLargeError
from searchmcp.extract.formats.office import embedded
from searchmcp.extract.formats.office.odf_sheets import Sheet
from searchmcp.extract.formats.office.odf_styles import Styles
from searchmcp.extract.formats.office.odf_text import TextWalker
from searchmcp.extract.formats.office.office_properties import named_properties
from searchmcp.extract.formats.office.outline import flow_blocks, paragraph_blocks, text_block
from searchmcp.extract.formats.office.package import (
    MAX_TREE_BYTES,
    Element,
    Package,
    attribute,
    guarded,
    local_name,
    open_package,
    parse_xml,
)
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.formats.sheets.sheet_text import sheet_place
from searchmcp.extract.items import Item, Property
from searchmcp.extract.limits import MB
from searchmcp.extract.source import Source

# A flat file names its kind in its first element, after a long list of namespaces.
_KIND_WITHIN = 8192
_MANIFEST = "META-INF/manifest.xml"
_RUNNING = ("header", "header-left", "header-first", "footer", "footer-left", "footer-first")


def read(source: Source) -> Iterator[Item]:
    head = source.read(_KIND_WITHIN)
    if not head.startswith(b"PK"):
        return _flat(source, head)
    return _zipped(source)


def _flat(source: Source, head: bytes) -> Iterator[Item]:
    document = _Document(None)
    if b"opendocument.spreadsheet" in head:
        with source.open() as stream:
            root = yield from document.sheets(stream)
    elif source.size > MAX_TREE_BYTES * 2:
        raise TooLargeError(f"over {MAX_TREE_BYTES * 2 // MB} MB of XML")
    else:
        root = parse_xml(source.read())
        yield from document.body(root)
    yield from _properties(root)
    yield from document.master_pages(root)


def _zipped(source: Source) -> Iterator[Item]:
    with open_package(source) as package:
        if _MANIFEST in package and b"encryption-data" in package.read(_MANIFEST):
            raise PasswordError
        document = _Document(package)
        yield from guarded("the properties", _packaged_properties(package))
        masters = list(guarded("the headers and footers", document.styles_part(package)))
        if "mimetype" in package and any(k in package.read("mimetype") for k in (b"spreadsheet", b"calc")):
            with package.open("content.xml") as stream:
                yield from document.sheets(stream)
        else:
            yield from document.body(package.xml("content.xml"))
        yield from masters
        # Backgrounds, which only styles name. An SVM file that is left is the preview of a table.
        left = (name for name in package.names() if "Pictures/" in name and not name.endswith(".svm"))
        yield from document.pictures.packaged(package, left)
        for name in package.names():
            yield from guarded("an embedded object", _object(package, name))


def _object(package: Package, name: str) -> Iterator[Item]:
    """A chart or other OpenDocument object is a folder of parts; a foreign one is an OLE file."""
    folder, base = posixpath.split(name)
    if folder and base == "content.xml":
        root = package.xml(name)
        walker = TextWalker(Styles([root]))
        paragraphs = list(walker.paragraphs(root))
        paragraphs += (paragraph for aside in walker.asides.values() for paragraph in aside)
        yield from paragraph_blocks(paragraphs, "embedded object", aside=True)
    elif not folder and base.startswith("Object "):
        yield from embedded.packaged_object(package, name)


def _packaged_properties(package: Package) -> Iterator[Item]:
    if "meta.xml" in package:
        yield from _properties(package.xml("meta.xml"))


def _properties(root: Element) -> Iterator[Item]:
    return named_properties((local_name(item), item.text or "") for item in root.iterfind("{*}meta/*"))


class _Document:
    def __init__(self, package: Package | None) -> None:
        self._package = package
        self._style_parts: list[Element] = []
        self.pictures = Pictures()

    def styles_part(self, package: Package) -> Iterator[Item]:
        if "styles.xml" in package:
            self._style_parts.append(package.xml("styles.xml"))
            yield from self.master_pages(self._style_parts[0])

    def master_pages(self, root: Element) -> Iterator[Item]:
        """Headers and footers, and what a master prints on its slides other than prompts."""
        walker = TextWalker(Styles([root]))
        for part in root.iterfind("{*}master-styles/{*}master-page/*"):
            name = local_name(part)
            if attribute(part, "display") == "false" or name == "notes":
                continue
            if name in _RUNNING:
                walker.set_aside(name.partition("-")[0], part)
            elif attribute(part, "class") in ("", "header", "footer"):
                walker.set_aside("slide master", part)
        for place, paragraphs in walker.asides.items():
            yield from paragraph_blocks(dict.fromkeys(paragraphs), place, aside=True)
        yield from self._pictures(walker)

    def body(self, root: Element) -> Iterator[Item]:
        walker = self._walker(root)
        pages = root.findall("{*}body/*/{*}page") or root.findall("{*}body/{*}page")
        if not pages:
            yield from flow_blocks(walker.paragraphs(root.iterfind("{*}body")))
            yield from self._asides(walker)
        unit = "slide" if root.find("{*}body/{*}drawing") is None else "p."
        for number, page in enumerate(pages, 1):
            yield from paragraph_blocks(walker.paragraphs(page), f"{unit} {number}", number)
            yield from self._asides(walker, f"{unit} {number}", number)
        declared = root.iter("{*}header-decl", "{*}footer-decl", "{*}date-time-decl")
        yield from text_block((running.text or "" for running in declared), "header or footer", aside=True)

    def sheets(self, stream: IO[bytes]) -> Generator[Item, None, Element]:
        """Streams the rows, and returns the tree that is left without them."""
        parser = etree.iterparse(stream, tag="{*}table-row", resolve_entities=False, huge_tree=True)
        walker = None
        for table, rows in groupby((row for _, row in parser), key=_sheet_of):
            # The styles come before the first row, and so have been parsed by now.
            walker = walker or self._walker(table.getroottree().getroot())
            name = attribute(table, "name")
            yield Property("properties", name)
            yield from Sheet(name, walker).items(rows)
            walker.add("text box", walker.paragraphs(table.iterchildren("{*}shapes", "{*}forms")))
            yield from self._asides(walker, sheet_place(name))
        return cast(Element, parser.root)

    def _walker(self, content: Element) -> TextWalker:
        return TextWalker(Styles([*self._style_parts, content]))

    def _asides(self, walker: TextWalker, within: str = "", page: int | None = None) -> Iterator[Item]:
        for place, paragraphs in walker.take_asides().items():
            yield from paragraph_blocks(paragraphs, f"{within}, {place}" if within else place, page, aside=True)
        yield from self._pictures(walker, within, page)
        yield from walker.printer.problems()

    def _pictures(self, walker: TextWalker, place: str = "", page: int | None = None) -> Iterator[Item]:
        images, walker.images = walker.images, []
        for image in images:
            part = attribute(image, "href").removeprefix("./")
            if self._package and part in self._package:
                yield from self.pictures.packaged(self._package, [part], place, page)
            elif written := image.findtext("{*}binary-data"):
                yield from self.pictures.encoded(written, place, page)


def _sheet_of(row: Element) -> Element:
    return [row, *row.iterancestors("{*}table")][-1]
