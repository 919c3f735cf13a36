"""PowerPoint presentations from before 2007, read from their records as [MS-PPT] lays them out.

office-oxide leaves out comments, headers and footers, and anydoc does not say which slide text is on.
"""

import struct
import zlib
from collections.abc import Iterator
from itertools import count, pairwise
from typing import NamedTuple

from searchmcp.errors import PasswordError
from searchmcp.extract.formats.office import blips, embedded
from searchmcp.extract.formats.office.ole import open_ole, read_stream, summary_properties
from searchmcp.extract.formats.office.outline import Paragraph, paragraph_blocks, text_block
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.formats.slides import ppt_shapes
from searchmcp.extract.formats.slides.ppt_records import Record, children, descendants, record_at, wide
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

_DOCUMENT, _SLIDE_ATOM, _SLIDE_ENTRY, _SLIDE_LIST = 1000, 1007, 1011, 4080
_STRING, _HEADERS, _USER_EDIT, _OBJECT, _COMMENT = 4026, 4057, 4085, 4113, 12000
_TEXT_HEADER, _NUMBERED_TEXT = 3999, 4015
_STORED_PICTURE = 0xF007
_SLIDES, _MASTERS, _NOTES_PAGES = 0, 1, 2
_ENCRYPTED_EDIT_SIZE = 32


class _Page(NamedTuple):
    record: Record
    # Titles and bullet points, which the document keeps apart from the slide's other shapes.
    outline: list[Record]

    def content(self) -> Iterator[Paragraph]:
        return ppt_shapes.content([*self.outline, self.record])


def read(source: Source) -> Iterator[Item]:
    with open_ole(source) as ole:
        if ole.exists("EncryptedPackage"):
            raise PasswordError
        # A file saved for both versions keeps PowerPoint 95's streams at the top.
        folder = "PP97_DUALSTORAGE/" if ole.exists("PP97_DUALSTORAGE") else ""
        stream, user = (read_stream(ole, folder + name) for name in ("PowerPoint Document", "Current User"))
        stored, pictures = read_stream(ole, folder + "Pictures"), Pictures()
        try:
            items = list(_Presentation(memoryview(stream), user).items(stored, pictures))
        except (struct.error, LookupError, StopIteration):
            items = list(_by_oxide(source))
        yield from summary_properties(ole)
        yield from items
        yield from blips.pictures(stored, pictures)
    yield from _objects(memoryview(stream))


def _by_oxide(source: Source) -> Iterator[Item]:
    from searchmcp.extract.formats.office import oxide

    yield from text_block(oxide.open_document(source.read(), "ppt").plain_text().splitlines())
    yield Problem("the list of slides is damaged, so notes, comments and some slides may be missing")


class _Presentation:
    def __init__(self, stream: memoryview, current_user: bytes) -> None:
        self._stream = stream
        (last_edit,) = struct.unpack_from("<I", current_user, 16)
        self._offsets = _directory(stream, last_edit)
        (document_id,) = struct.unpack_from("<I", record_at(stream, last_edit, _USER_EDIT).body, 16)
        self._document = record_at(stream, self._offsets[document_id], _DOCUMENT)
        # For titles and bullet points, by the id of their page and their place among its texts.
        self._numbering = {
            (int.from_bytes(text.body[:4], "little"), text.instance): numbering
            for text, numbering in pairwise(descendants(self._document))
            if text.kind == _NUMBERED_TEXT and numbering.kind == ppt_shapes.NUMBERING
        }

    def items(self, stored_pictures: bytes, pictures: Pictures) -> Iterator[Item]:
        # Each entry has the size and the offset of a picture, which shapes name by its number.
        entries = [
            struct.unpack_from("<20xI4xI", r.body) for r in descendants(self._document) if r.kind == _STORED_PICTURE
        ]
        notes = dict(self._pages(_NOTES_PAGES))
        for number, (_, slide) in enumerate(self._pages(_SLIDES), 1):
            yield from _slide(slide, notes, number)
            for size, at in (entries[index - 1] for index in _pictures_shown(slide) if 0 < index <= len(entries)):
                yield from blips.pictures(stored_pictures[at : at + size], pictures, f"slide {number}", number)
        running = [text for child in children(self._document) for text in _headers(child)]
        for master in self._masters():
            running += (paragraph.shown for paragraph in ppt_shapes.content([master], prompts=False))
        yield from text_block(dict.fromkeys(running), "slide master", aside=True)

    def _pages(self, which: int) -> list[tuple[int, _Page]]:
        """The slides, masters or notes pages in order, each with its id."""
        pages = []
        lists = (r for r in children(self._document) if r.kind == _SLIDE_LIST and r.instance == which)
        for record in (record for listing in lists for record in children(listing)):
            if record.kind == _SLIDE_ENTRY:
                reference, page_id = struct.unpack_from("<I8xI", record.body)
                pages.append((page_id, _Page(record_at(self._stream, self._offsets[reference]), [])))
                texts = count()
            elif pages:
                outline = pages[-1][1].outline
                if record.kind == _TEXT_HEADER:
                    outline.append(self._numbering.get((page_id, next(texts)), ppt_shapes.NO_NUMBERING))
                outline.append(record)
        return pages

    def _masters(self) -> Iterator[Record]:
        yield from (page.record for _, page in self._pages(_MASTERS))
        settings = next(iter(children(self._document)), self._document)
        for reference in struct.unpack_from("<2I", settings.body, 24):
            if reference in self._offsets:
                yield record_at(self._stream, self._offsets[reference])


def _slide(slide: _Page, notes: dict[int, _Page], number: int) -> Iterator[Item]:
    place = f"slide {number}"
    yield from paragraph_blocks(slide.content(), place, number)
    for record in descendants(slide.record):
        if record.kind == _SLIDE_ATOM and (page := notes.get(struct.unpack_from("<I", record.body, 16)[0])):
            yield from paragraph_blocks(page.content(), f"{place}, notes", number, aside=True)
        elif record.kind == _COMMENT:
            said = (wide(r.body) for r in children(record) if r.kind == _STRING and r.instance == 1)
            yield from text_block(said, f"{place}, comment", number, aside=True)
        else:
            texts = [*_headers(record), *ppt_shapes.text_option(record, ppt_shapes.DESCRIPTION)]
            yield from text_block(texts, place, number, aside=True)


def _pictures_shown(slide: _Page) -> Iterator[int]:
    options = (option for record in descendants(slide.record) for option in ppt_shapes.options(record))
    return (value for key, value in options if key & 0x3FFF == ppt_shapes.PICTURE)


def _headers(record: Record) -> list[str]:
    return [wide(r.body) for r in children(record) if r.kind == _STRING] if record.kind == _HEADERS else []


def _objects(stream: memoryview) -> Iterator[Item]:
    stored = (record for record in children(Record(0, 0, True, stream)) if record.kind == _OBJECT)
    for number, record in enumerate(stored, 1):
        inflater = zlib.decompressobj()
        try:
            packed = record.instance == 1
            data = inflater.decompress(record.body[4:], embedded.MAX_OBJECT_BYTES) if packed else record.body
        except zlib.error:
            yield Problem("an embedded object is damaged")
            continue
        if inflater.unconsumed_tail:
            yield Problem("an embedded object is too large")
        else:
            yield from embedded.ole_object(f"object{number}", bytes(data))


def _directory(stream: memoryview, edit: int) -> dict[int, int]:
    """Where each object now is. A quick save appends new versions and leaves the old ones in the stream."""
    offsets: dict[int, int] = {}
    seen = set()
    while edit and edit not in seen:
        seen.add(edit)
        body = record_at(stream, edit, _USER_EDIT).body
        if len(body) >= _ENCRYPTED_EDIT_SIZE:
            raise PasswordError
        edit, listing = struct.unpack_from("<2I", body, 8)
        words = (word for (word,) in struct.iter_unpack("<I", record_at(stream, listing).body))
        for head in words:
            for index in range(head >> 20):
                offsets.setdefault((head & 0xFFFFF) + index, next(words))
    return offsets
