"""EPUB books: the chapters in reading order, each cited by its heading."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

from lxml import etree

from searchmcp.errors import DamagedError, ReadError
from searchmcp.extract.formats.markup.html import html_items
from searchmcp.extract.formats.markup.markup import decode_markup, heading_place, named_property
from searchmcp.extract.items import Item, OcrPage, Problem, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block

_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}*"
_PAGE_TYPES = {"application/xhtml+xml", "text/html", "application/x-dtbook+xml", "text/x-oeb1-document"}
_PAGE_SUFFIXES = (".xhtml", ".html", ".htm")
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp")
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
    without_text = 0
    for number, name in enumerate(names, 1):
        if name not in locked:
            items = _chapter(book, name, number)
            without_text += all(isinstance(item, Block) and item.aside for item in items)
            yield from items
    if not locked.isdisjoint(names):
        raise ReadError("password-protected (the book is locked by DRM)")
    pictures = book.names_ending(_PICTURE_SUFFIXES)
    if not (names or pictures):
        raise DamagedError("the book has no chapters")
    # A cover is no reason for OCR, but a book that is mostly pictures is a scan or a comic.
    if 2 * without_text > len(names) or not names:
        yield from (OcrPage(partial(bytes, book.archive.read(name)), name) for name in pictures)


def _chapter(book: _Book, name: str, number: int) -> list[Item]:
    try:
        items = list(html_items(decode_markup(book.archive.read(name))))
    except _UNPACKING_FAILURES:
        return [Problem(f"damaged (the chapter {name} cannot be unpacked)")]
    title = next((item.value for item in items if isinstance(item, Property) and item.field == "title"), "")
    place = heading_place(title) or f"section {number}"
    return [item._replace(place=item.place or place) for item in items if isinstance(item, Block)]
