"""OpenDocument text, spreadsheets, presentations and drawings, zipped or flat."""

import posixpath
from collections.abc import Generator, Iterable, Iterator
from itertools import groupby
from typing import IO, cast

from lxml import etree

from searchmcp.errors import PasswordError, TooLargeError
from searchmcp.extract.formats.office import embedded
from searchmcp.extract.formats.office.odf_text import TextWalker
from searchmcp.extract.formats.office.office_properties import named_properties
from searchmcp.extract.formats.office.outline import flow_blocks, text_block
from searchmcp.extract.formats.office.package import (
    MAX_TREE_BYTES,
    MEGABYTE,
    Element,
    Package,
    attribute,
    guarded,
    local_name,
    open_package,
    parse_xml,
)
from searchmcp.extract.formats.sheets import sheet_text
from searchmcp.extract.items import Item, Property
from searchmcp.extract.source import Source

# A filled cell or row may claim to repeat a million times. More copies would find no other word.
MAX_REPEATS = 16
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
    if b"opendocument.spreadsheet" in head:
        with source.open() as stream:
            root = yield from _sheets(stream)
    elif source.size > MAX_TREE_BYTES * 2:
        raise TooLargeError(f"over {MAX_TREE_BYTES * 2 // MEGABYTE} MB of XML")
    else:
        root = parse_xml(source.read())
        yield from _body(root)
    yield from _properties(root)
    yield from _master_pages(root)


def _zipped(source: Source) -> Iterator[Item]:
    with open_package(source) as package:
        if _MANIFEST in package and b"encryption-data" in package.read(_MANIFEST):
            raise PasswordError
        yield from guarded("the properties", _part(package, "meta.xml"))
        if "mimetype" in package and any(k in package.read("mimetype") for k in (b"spreadsheet", b"calc")):
            with package.open("content.xml") as stream:
                yield from _sheets(stream)
        else:
            items = list(_body(package.xml("content.xml")))
            yield from items
            if embedded.has_next_to_no_text(items):
                yield from embedded.packaged_scans(package, (n for n in package.names() if "Pictures/" in n))
        yield from guarded("the headers and footers", _part(package, "styles.xml"))
        for name in package.names():
            yield from guarded("an embedded object", _object(package, name))


def _part(package: Package, name: str) -> Iterator[Item]:
    if name in package:
        root = package.xml(name)
        yield from _properties(root)
        yield from _master_pages(root)


def _object(package: Package, name: str) -> Iterator[Item]:
    """A chart or other OpenDocument object is a folder of parts; a foreign one is an OLE file."""
    folder, base = posixpath.split(name)
    if folder and base == "content.xml":
        walker = TextWalker()
        texts = walker.texts(package.xml(name))
        texts += (text for aside in walker.asides.values() for text in aside)
        yield from text_block(texts, "embedded object", aside=True)
    elif not folder and base.startswith("Object "):
        yield from embedded.packaged_object(package, name)


def _properties(root: Element) -> Iterator[Item]:
    return named_properties((local_name(item), item.text or "") for item in root.iterfind("{*}meta/*"))


def _master_pages(root: Element) -> Iterator[Item]:
    """Headers and footers, and what a master prints on its slides other than prompts."""
    walker = TextWalker()
    for part in root.iterfind("{*}master-styles/{*}master-page/*"):
        name = local_name(part)
        if attribute(part, "display") == "false" or name == "notes":
            continue
        if name in _RUNNING:
            walker.set_aside(name.partition("-")[0], part)
        elif attribute(part, "class") in ("", "header", "footer"):
            walker.set_aside("slide master", part)
    for place, texts in walker.asides.items():
        yield from text_block(dict.fromkeys(texts), place, aside=True)


def _body(root: Element) -> Iterator[Item]:
    walker = TextWalker()
    pages = root.findall("{*}body/*/{*}page") or root.findall("{*}body/{*}page")
    if not pages:
        yield from flow_blocks(walker.paragraphs(root.iterfind("{*}body")))
        yield from _asides(walker)
    unit = "slide" if root.find("{*}body/{*}drawing") is None else "p."
    for number, page in enumerate(pages, 1):
        yield from text_block(walker.texts(page), f"{unit} {number}", number)
        yield from _asides(walker, f"{unit} {number}, ", number)
    declared = root.iter("{*}header-decl", "{*}footer-decl", "{*}date-time-decl")
    yield from text_block((running.text or "" for running in declared), "header or footer", aside=True)


def _asides(walker: TextWalker, within: str = "", page: int | None = None) -> Iterator[Item]:
    for place, texts in walker.take_asides().items():
        yield from text_block(texts, within + place, page, aside=True)


def _sheets(stream: IO[bytes]) -> Generator[Item, None, Element]:
    """Streams the rows, and returns the tree that is left without them."""
    parser = etree.iterparse(stream, tag="{*}table-row", resolve_entities=False, huge_tree=True)
    walker = TextWalker()
    for table, rows in groupby((row for _, row in parser), key=_sheet_of):
        name = attribute(table, "name")
        yield Property("properties", name)
        yield from sheet_text.row_blocks(name, _rows(rows, walker))
        walker.add("text box", walker.texts(table.iterchildren("{*}shapes", "{*}forms")))
        yield from _asides(walker, f"{sheet_text.sheet_place(name)}, ")
    return cast(Element, parser.root)


def _sheet_of(row: Element) -> Element:
    return [row, *row.iterancestors("{*}table")][-1]


def _rows(rows: Iterable[Element], walker: TextWalker) -> Iterator[tuple[int, list[str]]]:
    number = 1
    for row in rows:
        # The rows of a table inside a shape are read with that shape.
        if next(row.iterancestors("{*}frame"), None) is not None:
            continue
        values = [value for cell in row if len(cell) or cell.attrib for value in _cell(cell, walker)]
        repeats = _repeats(row, "number-rows-repeated")
        yield from ((number + copy, values) for copy in range(min(repeats, MAX_REPEATS)))
        number += repeats
        row.clear()
        # Only rows are dropped: the sheet's shapes stand before them, and are still to be read.
        for done in list(row.itersiblings("{*}table-row", preceding=True)):
            next(done.iterancestors()).remove(done)


def _cell(cell: Element, walker: TextWalker) -> list[str]:
    shown = " ".join(walker.texts(cell))
    date = attribute(cell, "date-value").replace("T", " ").removesuffix(" 00:00:00")
    text = date or shown or attribute(cell, "value") or attribute(cell, "string-value")
    return [text] * min(_repeats(cell, "number-columns-repeated"), MAX_REPEATS) if text else []


def _repeats(element: Element, name: str) -> int:
    count = attribute(element, name)
    return max(1, int(count)) if count.isdecimal() else 1
