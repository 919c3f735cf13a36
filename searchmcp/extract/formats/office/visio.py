"""Visio drawings: the text and data of their shapes, page by page."""

from collections.abc import Iterator

from searchmcp.extract.formats.office import embedded
from searchmcp.extract.formats.office.office_properties import ooxml_properties
from searchmcp.extract.formats.office.outline import text_block
from searchmcp.extract.formats.office.package import Element, Package, attribute, guarded, open_package
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.items import Item, Problem, Property
from searchmcp.extract.source import Source

_SHAPE_DATA = ".//{*}Section[@N='Property']/{*}Row/{*}Cell[@N='Value']"


def read(source: Source) -> Iterator[Item]:
    with open_package(source) as package:
        main = package.main_part("visio/document.xml")
        yield from ooxml_properties(package)
        for listing in package.linked(main, "pages"):
            yield from _pages(package, listing)
        for listing in package.linked(main, "masters"):
            yield from guarded("a master shape", _masters(package, listing))
        for part in package.linked(main, "comments"):
            yield from guarded("the comments", _comments(package, part))


def _pages(package: Package, listing: str) -> Iterator[Item]:
    links, pictures = package.links(listing), Pictures()
    for number, page in enumerate(package.xml(listing).iterchildren("{*}Page"), 1):
        yield Property("properties", page.get("Name") or page.get("NameU", ""))
        link = next((links.get(attribute(rel, "id")) for rel in page.iterchildren("{*}Rel")), None)
        if link is None:
            yield Problem(f"page {number} is missing")
        else:
            yield from guarded(f"page {number}", _page(package, link.part, number))
            yield from pictures.packaged(package, package.linked(link.part, "image"), f"p. {number}", number)
    yield from embedded.embedded_documents(package, package.linked(listing, "page"))


def _page(package: Package, part: str, number: int) -> Iterator[Item]:
    root = package.xml(part)
    yield from text_block(_texts(root, "Text"), f"p. {number}", number)
    data = dict.fromkeys(cell.get("V", "") for cell in root.iterfind(_SHAPE_DATA))
    yield from text_block(data, f"p. {number}, shape data", number, aside=True)


def _masters(package: Package, listing: str) -> Iterator[Item]:
    """A shape with no text of its own shows its master's. Masters' names tell what was drawn."""
    for master in package.xml(listing).iterchildren("{*}Master"):
        yield Property("properties", master.get("Name") or master.get("NameU", ""))
    roots = map(package.xml, package.linked(listing, "master"))
    texts = dict.fromkeys(text for root in roots for text in _texts(root, "Text"))
    yield from text_block(texts, "master shape", aside=True)


def _comments(package: Package, part: str) -> Iterator[Item]:
    yield from text_block(_texts(package.xml(part), "CommentEntry"), "comment", aside=True)


def _texts(root: Element, tag: str) -> Iterator[str]:
    return ("".join(element.itertext()) for element in root.iter("{*}" + tag))
