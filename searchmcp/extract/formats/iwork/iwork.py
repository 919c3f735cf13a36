"""Pages, Numbers and Keynote: a ZIP file, or the index inside a document that is saved as a folder."""

import gzip
import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator

from searchmcp.errors import DamagedError, PasswordError, TooLargeError
from searchmcp.extract.formats.iwork import old_xml
from searchmcp.extract.formats.iwork.iwa import Message, Objects
from searchmcp.extract.formats.iwork.walk import Walk
from searchmcp.extract.formats.office.outline import text_block
from searchmcp.extract.formats.office.package import Package, guarded, open_package, parse_xml
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.items import Item
from searchmcp.extract.limits import MB
from searchmcp.extract.source import Source

MAX_PART_BYTES = 128 * MB
_ROOT = 1
_SHEET, _PLACEHOLDERS, _PAGES_DOCUMENT, _METADATA = 2, (7, 12), 10000, 11006
_OLD_INDEXES = ("index.xml", "index.apxl", "index.xml.gz", "index.apxl.gz")
# Older documents list films and sounds in the same way as pictures.
_FILMS_AND_SOUNDS = (".mov", ".mp4", ".m4v", ".m4a", ".mp3", ".aif", ".aiff", ".wav")


class _Files:
    """The parts of a document, which may all be inside one folder of the ZIP file."""

    def __init__(self, package: Package) -> None:
        self.package = package
        top = {name.partition("/")[0] for name in package.names()} - {"__MACOSX"}
        self._folder = f"{top.pop()}/" if len(top) == 1 and "Index" not in top else ""
        # Apple writes names in UTF-8 without saying so.
        self._parts = {_as_utf8(name).removeprefix(self._folder): name for name in package.names()}
        self._given: set[str] = set()
        self._pictures = Pictures()

    def __contains__(self, name: str) -> bool:
        return name in self._parts

    def read(self, name: str) -> bytes:
        return self.package.read(self._parts[name], MAX_PART_BYTES)

    def archives(self) -> Iterator[bytes]:
        if "Index.zip" in self:
            return _Files(Package(zipfile.ZipFile(io.BytesIO(self.read("Index.zip"))))).archives()
        return (self.read(name) for name in self._parts if name.startswith("Index/") and name.endswith(".iwa"))

    def picture(self, name: str, place: str = "", page: int | None = None) -> Iterator[Item]:
        """A picture for OCR, or a placed PDF as a member, the first time that it is asked for."""
        if name not in self or name in self._given:
            return
        self._given.add(name)
        if name.lower().endswith(".pdf"):
            yield self.package.member(self._parts[name])._replace(name=posixpath.basename(name))
        elif not name.lower().endswith(_FILMS_AND_SOUNDS):
            yield from self._pictures.read(self.read(name), place, page)


def read(source: Source) -> Iterator[Item]:
    if source.read(2) != b"PK":
        yield from old_xml.items(parse_xml(_limited(source.read(MAX_PART_BYTES + 1))))
        return
    with open_package(source) as package:
        files = _Files(package)
        if ".iwph" in files or ".iwpv2" in files:
            raise PasswordError
        old_index = next((name for name in _OLD_INDEXES if name in files), None)
        try:
            yield from _old_document(files, old_index) if old_index else _document(files)
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise DamagedError("its contents cannot be unpacked") from error


def _old_document(files: _Files, index: str) -> Iterator[Item]:
    try:
        data = files.read(index)
    except NotImplementedError as error:
        # Encrypted parts are marked with a compression method of Apple's own.
        raise PasswordError from error
    if index.endswith(".gz"):
        data = _limited(gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_PART_BYTES + 1))
    root = parse_xml(data)
    yield from old_xml.items(root)
    for path in old_xml.picture_paths(root):
        if not path.startswith("thumbs/"):
            yield from guarded("a picture", files.picture(path))


def _document(files: _Files) -> Iterator[Item]:
    objects = Objects(files.archives())
    names = {data.number(1): data.text(4) for each in objects.of_kind(_METADATA) for data in each.messages(4)}

    def pictures(data: int, place: str, page: int | None) -> Iterator[Item]:
        return guarded("a picture", files.picture(f"Data/{names.get(data)}", place, page))

    root = objects[_ROOT]
    if objects.kind(_ROOT) == _PAGES_DOCUMENT:
        # The body, then the boxes that float over it.
        walk = Walk(objects, pictures)
        yield from walk.items([root.reference(4), root.reference(3), root.reference(20)])
        yield from walk.asides(root.references(48))
    elif sheets := root.references(1):
        yield from _sheets(objects, sheets, Walk(objects, pictures, has_row_numbers=True))
    elif show := root.reference(2):
        yield from _slides(objects, objects[show].message(3), Walk(objects, pictures))
    else:
        raise DamagedError("not a Pages, Numbers or Keynote document")


def _sheets(objects: Objects, sheets: list[int], walk: Walk) -> Iterator[Item]:
    # The other kind of tab is a form, which only shows a table's rows.
    for identifier in (each for each in sheets if objects.kind(each) == _SHEET):
        sheet = objects[identifier]
        place = f"sheet {sheet.text(1)}"
        yield from text_block([sheet.text(1)], place, aside=True)
        yield from walk.items(sheet.references(2), place)
        yield from walk.asides(objects.owned_by(identifier), place)


def _slides(objects: Objects, tree: Message, walk: Walk) -> Iterator[Item]:
    for number, identifier in enumerate(_slide_order(objects, tree), 1):
        slide, place = objects[identifier], f"slide {number}"
        background, title, body, notes = map(slide.reference, (1, 5, 6, 27))
        yield from walk.items([title, body, *slide.references(7), background], place, number)
        yield from walk.items([notes], f"{place}, notes", number)
        yield from walk.asides(_layout_drawables(objects, slide.reference(17)), place, number)


def _slide_order(objects: Objects, tree: Message) -> Iterator[int]:
    """Newer files list the slides. Older ones nest them under a root."""
    stack, seen = (tree.references(2) or [tree.reference(1)])[::-1], set()
    while stack:
        if (identifier := stack.pop()) not in seen:
            seen.add(identifier)
            node = objects[identifier]
            yield from filter(None, [node.reference(2)])
            stack += reversed(node.references(1))


def _layout_drawables(objects: Objects, identifier: int) -> list[int]:
    """What a layout puts on each of its slides, such as a footer: all but its placeholders."""
    layout = objects[identifier]
    tagged = {entry.reference(2) for entry in layout.messages(28)}
    return [each for each in layout.references(7) if each not in tagged and objects.kind(each) not in _PLACEHOLDERS]


def _limited(data: bytes) -> bytes:
    if len(data) > MAX_PART_BYTES:
        raise TooLargeError(f"its XML is over {MAX_PART_BYTES // MB} MB")
    return data


def _as_utf8(name: str) -> str:
    try:
        return name.encode("cp437").decode()
    except UnicodeError:
        return name
