"""EPUB books: the chapters in reading order, each cited by its heading."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from searchmcp.errors import DamagedError, ReadError
from searchmcp.extract.formats.markup.html import html_page, inline_pictures
from searchmcp.extract.formats.markup.markup import decode_markup, heading_place, named_property
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}*"
_PAGE_TYPES = {"application/xhtml+xml", "text/html", "application/x-dtbook+xml", "text/x-oeb1-document"}
_PAGE_SUFFIXES = (".xhtml", ".html", ".htm")
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp")
_LONGEST_NAME = 1000
_UNPACKING_FAILURES = (KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


class _Book:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        # Books made on Windows and macOS get the case of their own file names wrong.
        self._names = {name.lower(): name for name in archive.namelist()}

    def name(self, reference: str, folder: str = "") -> str:
        """The entry that a link leads to, whether or not it exists."""
        path = posixpath.normpath(posixpath.join(folder, unquote(reference.partition("#")[0]))).lstrip("/")
        return path if path in self.archive.NameToInfo else self._names.get(path.lower(), path)

    def names_ending(self, suffixes: tuple[str, ...]) -> list[str]:
        return [name for name in self.archive.namelist() if name.lower().endswith(suffixes)]

    def style_sheets(self) -> str:
        """All of them as one. A book's chapters share their classes."""
        try:
            return "\n".join(self.archive.read(name).decode(errors="replace") for name in self.names_ending((".css",)))
        except _UNPACKING_FAILURES:
            return ""

    def elements(self, name: str, *tags: str) -> list[etree._Element]:
        """The matching elements of an XML entry. There are none if it is missing or beyond repair."""
        parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
        try:
            root = etree.fromstring(self.archive.read(self.name(name)).lstrip(), parser)
        except (etree.XMLSyntaxError, *_UNPACKING_FAILURES):
            return []
        return [] if root is None else list(root.iter(*tags))


def read(source: Source) -> Iterator[Item]:
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        book = _Book(archive)
        package = _package_name(book)
        for element in book.elements(package, _DUBLIN_CORE):
            yield from named_property(etree.QName(element).localname, element.text or "")
        yield from _chapters(book, _chapter_names(book, package))


def _package_name(book: _Book) -> str:
    listed = [each.get("full-path", "") for each in book.elements("META-INF/container.xml", "{*}rootfile")]
    return next(iter(listed + book.names_ending((".opf",))), "")


def _chapter_names(book: _Book, package: str) -> list[str]:
    """The spine, then the pages that it leaves out, such as notes."""
    items = book.elements(package, "{*}item")
    names = {item.get("id"): book.name(item.get("href", ""), posixpath.dirname(package)) for item in items}
    spine = [names.get(reference.get("idref")) for reference in book.elements(package, "{*}itemref")]
    pages = [names[item.get("id")] for item in items if item.get("media-type") in _PAGE_TYPES]
    chapters = [name for name in spine + pages if name and not name.lower().endswith(_PICTURE_SUFFIXES)]
    return list(dict.fromkeys(chapters + book.names_ending(_PAGE_SUFFIXES)))


def _chapters(book: _Book, names: list[str]) -> Iterator[Item]:
    references = book.elements("META-INF/encryption.xml", "{*}CipherReference")
    locked = {book.name(reference.get("URI", "")) for reference in references}
    css, pictures = book.style_sheets(), Pictures()
    # The place of each picture: that of the first chapter that shows it.
    places: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        if name in locked:
            continue
        try:
            page = html_page(decode_markup(book.archive.read(name)), css)
        except _UNPACKING_FAILURES:
            yield Problem(f"damaged (the chapter {name} cannot be unpacked)")
            continue
        place = heading_place(page.title) or f"section {number}"
        yield from (block._replace(place=block.place or place) for block in page.blocks)
        yield from page.problems
        yield from inline_pictures(page, pictures, place)
        for address in page.pictures:
            places.setdefault(book.name(address[:_LONGEST_NAME], posixpath.dirname(name)), place)
    if not locked.isdisjoint(names):
        raise ReadError("password-protected (the book is locked by DRM)")
    files = book.names_ending(_PICTURE_SUFFIXES)
    if not (names or files):
        raise DamagedError("the book has no chapters")
    for name in files:
        try:
            yield from pictures.read(book.archive.read(name), places.get(name, name))
        except _UNPACKING_FAILURES:
            yield Problem(f"damaged (the picture {name} cannot be unpacked)")
