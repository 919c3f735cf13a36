"""PowerPoint presentations from before 2007, read from their records as [MS-PPT] lays them out.

office-oxide leaves out comments, headers and footers, and anydoc does not say which slide text is on.
"""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from searchmcp.errors import PasswordError
from searchmcp.extract.formats.office import embedded
from searchmcp.extract.formats.office.ole import open_ole, pictures, read_stream, summary_properties
from searchmcp.extract.formats.office.outline import text_block
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

_DOCUMENT, _SLIDE_ATOM, _SLIDE_ENTRY, _SLIDE_LIST = 1000, 1007, 1011, 4080
_WIDE_TEXT, _NARROW_TEXT, _STRING = 4000, 4008, 4026
_HEADERS, _USER_EDIT, _OBJECT, _TAG_DATA, _COMMENT = 4057, 4085, 4113, 5003, 12000
_SHAPE, _SHAPE_OPTIONS, _PLACEHOLDER = 0xF004, 0xF00B, 3011
_SLIDES, _MASTERS, _NOTES_PAGES = 0, 1, 2
_WORD_ART, _DESCRIPTION = 0x00C0, 0x0381
# Placeholders up to this kind hold a master's prompts, such as "Click to edit".
_LAST_PROMPT = 6
_ENCRYPTED_EDIT_SIZE = 32
_MAX_DEPTH = 64


class _Record(NamedTuple):
    kind: int
    instance: int
    container: bool
    body: memoryview


class _Page(NamedTuple):
    record: _Record
    # Titles and bullet points, which the document keeps apart from the slide's other shapes.
    outline: list[str]


def read(source: Source) -> Iterator[Item]:
    with open_ole(source) as ole:
        if ole.exists("EncryptedPackage") or ole.exists("EncryptedSummary"):
            raise PasswordError
        # A file saved for both versions keeps PowerPoint 95's streams at the top.
        folder = "PP97_DUALSTORAGE/" if ole.exists("PP97_DUALSTORAGE") else ""
        stream, user = (read_stream(ole, folder + name) for name in ("PowerPoint Document", "Current User"))
        try:
            items = list(_Presentation(memoryview(stream), user).items())
        except (struct.error, LookupError, StopIteration):
            items = list(_by_oxide(source))
        yield from summary_properties(ole)
        yield from items
        if embedded.has_next_to_no_text(items):
            yield from embedded.scans(pictures(read_stream(ole, "Pictures")))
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
        (document_id,) = struct.unpack_from("<I", _record(stream, last_edit, _USER_EDIT).body, 16)
        self._document = _record(stream, self._offsets[document_id], _DOCUMENT)

    def items(self) -> Iterator[Item]:
        notes = dict(self._pages(_NOTES_PAGES))
        for number, (_, slide) in enumerate(self._pages(_SLIDES), 1):
            yield from _slide(slide, notes, number)
        running = [text for child in _children(self._document) for text in _headers(child)]
        for master in self._masters():
            running += _texts(master, prompts=False)
        yield from text_block(dict.fromkeys(running), "slide master", aside=True)

    def _pages(self, which: int) -> list[tuple[int, _Page]]:
        """The slides, masters or notes pages in order, each with its id."""
        pages = []
        lists = (r for r in _children(self._document) if r.kind == _SLIDE_LIST and r.instance == which)
        for record in (record for listing in lists for record in _children(listing)):
            if record.kind == _SLIDE_ENTRY:
                reference, page_id = struct.unpack_from("<I8xI", record.body)
                pages.append((page_id, _Page(_record(self._stream, self._offsets[reference]), [])))
            elif pages:
                pages[-1][1].outline.extend(_texts(record))
        return pages

    def _masters(self) -> Iterator[_Record]:
        yield from (page.record for _, page in self._pages(_MASTERS))
        settings = next(iter(_children(self._document)), self._document)
        for reference in struct.unpack_from("<2I", settings.body, 24):
            if reference in self._offsets:
                yield _record(self._stream, self._offsets[reference])


def _slide(slide: _Page, notes: dict[int, _Page], number: int) -> Iterator[Item]:
    place = f"slide {number}"
    yield from text_block([*slide.outline, *_texts(slide.record)], place, number)
    for record in _descendants(slide.record):
        if record.kind == _SLIDE_ATOM and (page := notes.get(struct.unpack_from("<I", record.body, 16)[0])):
            yield from text_block([*page.outline, *_texts(page.record)], f"{place}, notes", number, aside=True)
        elif record.kind == _COMMENT:
            said = (_wide(r.body) for r in _children(record) if r.kind == _STRING and r.instance == 1)
            yield from text_block(said, f"{place}, comment", number, aside=True)
        else:
            yield from text_block([*_headers(record), *_option(record, _DESCRIPTION)], place, number, aside=True)


def _texts(root: _Record, *, prompts: bool = True) -> Iterator[str]:
    for record in (root, *_descendants(root, prompts=prompts)):
        if record.kind in (_WIDE_TEXT, _NARROW_TEXT):
            text = _wide(record.body) if record.kind == _WIDE_TEXT else str(record.body, "latin-1")
            # A lone star stands for a date or slide number that is filled in when shown.
            yield from (line for line in text.replace("\v", "\n").split("\r") if line != "*")
        yield from _option(record, _WORD_ART)


def _headers(record: _Record) -> list[str]:
    return [_wide(r.body) for r in _children(record) if r.kind == _STRING] if record.kind == _HEADERS else []


def _option(record: _Record, wanted: int) -> Iterator[str]:
    """A text among a shape's options. Values too long for the table follow it in order."""
    at = 6 * record.instance
    if record.kind == _SHAPE_OPTIONS and at <= len(record.body):
        for key, size in struct.iter_unpack("<HI", record.body[:at]):
            if key & 0x8000:
                if key & 0x3FFF == wanted:
                    yield _wide(record.body[at : at + size])
                at += size


def _objects(stream: memoryview) -> Iterator[Item]:
    stored = (record for record in _children(_Record(0, 0, True, stream)) if record.kind == _OBJECT)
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
        body = _record(stream, edit, _USER_EDIT).body
        if len(body) >= _ENCRYPTED_EDIT_SIZE:
            raise PasswordError
        edit, listing = struct.unpack_from("<2I", body, 8)
        words = (word for (word,) in struct.iter_unpack("<I", _record(stream, listing).body))
        for head in words:
            for index in range(head >> 20):
                offsets.setdefault((head & 0xFFFFF) + index, next(words))
    return offsets


def _record(data: memoryview, at: int, expected: int | None = None) -> _Record:
    flags, kind, size = struct.unpack_from("<HHI", data, at)
    if expected not in (None, kind):
        raise LookupError(expected)
    return _Record(kind, flags >> 4, flags & 15 == 15 or kind == _TAG_DATA, data[at + 8 : at + 8 + size])


def _children(parent: _Record) -> Iterator[_Record]:
    at = 0
    while parent.container and at + 8 <= len(parent.body):
        child = _record(parent.body, at)
        yield child
        at += 8 + len(child.body)


def _descendants(parent: _Record, *, prompts: bool = True, depth: int = 0) -> Iterator[_Record]:
    for child in _children(parent) if depth < _MAX_DEPTH else ():
        if prompts or not _is_prompt(child):
            yield child
            yield from _descendants(child, prompts=prompts, depth=depth + 1)


def _is_prompt(record: _Record) -> bool:
    marks = (r for r in _descendants(record) if r.kind == _PLACEHOLDER) if record.kind == _SHAPE else ()
    return any(mark.body[4] <= _LAST_PROMPT for mark in marks)


def _wide(body: memoryview) -> str:
    return str(body, "utf-16-le", "replace").rstrip("\0")
