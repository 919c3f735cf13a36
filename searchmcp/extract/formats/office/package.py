"""A ZIP of XML parts, as Office Open XML and OpenDocument files are, opened within limits."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import IO, NamedTuple
from urllib.parse import unquote

from lxml import etree

from searchmcp.errors import DamagedError, PasswordError, TooLargeError
from searchmcp.extract.items import Item, Member, Problem
from searchmcp.extract.limits import MB
from searchmcp.extract.source import Source

Element = etree._Element

# How an attribute says yes and no.
ON, OFF = ("1", "true", "on"), ("0", "false", "off")
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# A parsed tree takes about ten times the size of its XML. Sheets, which grow larger, are read in pieces.
MAX_TREE_BYTES = 32 * MB
# Real XML shrinks up to some 50 times; Deflate's own limit, which bombs reach, is about 1,000.
MAX_EXPANSION = 250

_UNPACKING_FAILURES = (zipfile.BadZipFile, zlib.error, EOFError)
_PART_FAILURES = (DamagedError, TooLargeError, etree.LxmlError, *_UNPACKING_FAILURES)


class Link(NamedTuple):
    """A relationship to another part. `kind` is the last word of its type, alike in Strict OOXML."""

    kind: str
    part: str


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        # Part names ignore case, and some writers part them with backslashes.
        self._entries = {_key(entry.filename): entry for entry in archive.infolist()}
        self._links: dict[str, dict[str, Link]] = {}

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._entries

    def names(self) -> list[str]:
        return [entry.filename for entry in self._entries.values() if not entry.is_dir()]

    def size(self, part: str) -> int:
        return self._entry(part).file_size

    def checksum(self, part: str) -> int:
        return self._entry(part).CRC

    def check_expansion(self, part: str) -> None:
        """zipfile never unpacks more than an entry declares, so the declared size can be trusted."""
        entry = self._entry(part)
        if entry.file_size > max(MAX_TREE_BYTES, entry.compress_size * MAX_EXPANSION):
            raise TooLargeError(f"{part} expands more than {MAX_EXPANSION} times")

    def open(self, part: str) -> IO[bytes]:
        self.check_expansion(part)
        if self._entry(part).flag_bits & 1:
            raise PasswordError
        return self._archive.open(self._entry(part))

    def read(self, part: str, limit: int = MAX_TREE_BYTES) -> bytes:
        if self.size(part) > limit:
            raise TooLargeError(f"{part} is over {limit // MB} MB")
        try:
            with self.open(part) as stream:
                return stream.read(limit)
        except _UNPACKING_FAILURES as error:
            raise DamagedError(f"{part} cannot be unpacked") from error

    def xml(self, part: str) -> Element:
        return parse_xml(self.read(part))

    def member(self, part: str) -> Member:
        return Member(posixpath.basename(part), partial(self.open, part), self.size(part))

    def links(self, part: str) -> dict[str, Link]:
        """The relationships from `part` to other parts, by id. "" stands for the package itself."""
        if part not in self._links:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{name}.rels")
            self._links[part] = {
                link.get("Id", ""): Link(posixpath.basename(link.get("Type", "")), _target(folder, link))
                for link in (self.xml(listing) if listing in self else ())
                if link.get("TargetMode") != "External"
            }
        return self._links[part]

    def linked(self, part: str, *kinds: str) -> list[str]:
        """The parts of these kinds that `part` points to, and that exist."""
        parts = [link.part for link in self.links(part).values() if link.kind in kinds]
        return [name for name in dict.fromkeys(parts) if name in self] if parts else []

    def main_part(self, usual: str) -> str:
        return next(iter(self.linked("", "officeDocument", "document")), usual)

    def _entry(self, part: str) -> zipfile.ZipInfo:
        if part not in self:
            raise DamagedError(f"{part} is missing")
        return self._entries[_key(part)]


def is_ole(source: Source) -> bool:
    return source.read(len(OLE_SIGNATURE)) == OLE_SIGNATURE


@contextmanager
def open_package(source: Source) -> Iterator[Package]:
    # Office keeps an encrypted package inside an OLE file.
    if is_ole(source):
        raise PasswordError
    with source.open() as stream:
        try:
            archive = zipfile.ZipFile(stream)
        except zipfile.BadZipFile as error:
            raise DamagedError("not a whole ZIP package") from error
        with archive:
            yield Package(archive)


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise DamagedError(f"bad XML: {error.msg}") from error
    if root.getroottree().docinfo.doctype:
        etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def namespace(element: Element) -> str:
    """As it stands before the name in a tag."""
    return str(element.tag).removesuffix(local_name(element))


def attribute(element: Element, name: str) -> str:
    """The value of an attribute that has a namespace, whichever that is."""
    ending = "}" + name
    for key, value in element.items():
        if key.endswith(ending):
            return value
    return ""


def attributes(element: Element) -> dict[str, str]:
    """All of them, by their names without a namespace."""
    return {key.rpartition("}")[2]: value for key, value in element.items()}


def insert_text(holder: Element, index: int, text: str) -> None:
    """As a `t` element, in which every vocabulary of Office Open XML keeps its text."""
    piece = holder.makeelement(namespace(holder) + "t")
    piece.text = text
    holder.insert(index, piece)


def guarded(what: str, items: Iterator[Item]) -> Iterator[Item]:
    """Let a bad part cost only itself."""
    try:
        yield from items
    except _PART_FAILURES as error:
        yield Problem(f"{what} could not be read: {error}")


@lru_cache(1024)
def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()


def _target(folder: str, link: Element) -> str:
    target = link.get("Target", "").replace("\\", "/")
    return posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
