"""Mobipocket and Kindle books: HTML packed into the records of a Palm database. The first describes the rest.

PyMuPDF opens some of them too, but gives only laid-out pages, in which tables have lost their cells.
"""

import struct
from collections.abc import Callable, Iterator
from itertools import pairwise

from searchmcp.errors import DamagedError, ReadError, UnsupportedError
from searchmcp.extract.decode import decode
from searchmcp.extract.formats.books.mobi_compression import Huffman, unpack_palmdoc
from searchmcp.extract.formats.markup.html import html_blocks
from searchmcp.extract.formats.media.image import embedded
from searchmcp.extract.items import Item, Problem, Property
from searchmcp.extract.source import Source

_RECORD_COUNT_AT, _RECORD_LIST_AT = 76, 78
# Places in the first record.
_MOBI_AT, _LENGTH_AT, _CODE_PAGE_AT, _VERSION_AT, _TITLE_AT = 16, 20, 28, 36, 84
_HUFFMAN_AT, _FLOWS_AT, _TRAILERS_AT = 112, 192, 240
_PALMDOC, _HUFFMAN = 2, 17480
_FIELD_BY_EXTH_TYPE = {100: "author", 101: "properties", 103: "properties", 104: "properties", 105: "subject"}
_PICTURE_STARTS = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"BM")


class _Book:
    def __init__(self, data: bytes) -> None:
        (count,) = struct.unpack_from(">H", data, _RECORD_COUNT_AT)
        starts = struct.unpack_from(">" + "L4x" * count, data, _RECORD_LIST_AT)
        if list(starts) != sorted(starts):
            raise DamagedError("not a Mobipocket book")
        self.records = [data[start:end] for start, end in pairwise((*starts, len(data)))]
        self._first = self.records[0]
        self._compression, self.length, self.text_records, self.encryption = struct.unpack_from(
            ">H2xLH2xH", self._first
        )
        self._header_end = 0
        if self._first.startswith(b"MOBI", _MOBI_AT):
            self._header_end = _MOBI_AT + int.from_bytes(self._first[_LENGTH_AT : _LENGTH_AT + 4])
        self.charset = f"cp{self._number(_CODE_PAGE_AT)}"

    def properties(self) -> Iterator[Property]:
        first, title = self._first, self._number(_TITLE_AT)
        yield Property("title", decode(first[title : title + self._number(_TITLE_AT + 4)], self.charset))
        if not first.startswith(b"EXTH", self._header_end):
            return
        (count,) = struct.unpack_from(">L", first, self._header_end + 8)
        position = self._header_end + 12
        for _ in range(count):
            kind, size = struct.unpack_from(">LL", first, position)
            if kind in _FIELD_BY_EXTH_TYPE:
                yield Property(_FIELD_BY_EXTH_TYPE[kind], decode(first[position + 8 : position + size], self.charset))
            position += max(size, 8)

    def text(self) -> bytes:
        unpack = self._unpacker()
        return b"".join(unpack(self._without_trailers(record)) for record in self.records[1 : self.text_records + 1])

    def markup_length(self) -> int:
        """From format 8 on, style sheets follow the markup, and a table of "flows" says where."""
        flows = self._number(_FLOWS_AT)
        if self._number(_VERSION_AT) >= 8 and flows < len(self.records) and self.records[flows].startswith(b"FDST"):
            return int.from_bytes(self.records[flows][16:20])
        return int(self.length)

    def _number(self, position: int) -> int:
        """A field of the header, or 0 if this book's header ends before it."""
        return int.from_bytes(self._first[position : position + 4]) if position + 4 <= self._header_end else 0

    def _unpacker(self) -> Callable[[bytes], bytes]:
        if self._compression == _HUFFMAN:
            start = self._number(_HUFFMAN_AT)
            huff, *cdics = self.records[start : start + self._number(_HUFFMAN_AT + 4)]
            return Huffman(huff, cdics).unpack
        return unpack_palmdoc if self._compression == _PALMDOC else bytes

    def _without_trailers(self, record: bytes) -> bytes:
        flags = self._number(_TRAILERS_AT) & 0xFFFF
        for _ in range((flags >> 1).bit_count()):
            # Each ends with its size, seven bits to a byte, of which the first has its high bit set.
            size = 0
            for byte in record[-4:]:
                size = byte & 0x7F if byte & 0x80 else size << 7 | byte
            record = record[: len(record) - size]
        # The lowest flag stands for a copy of the bytes of a letter that runs into the next record.
        return record[: -1 - (record[-1] & 3)] if flags & 1 and record else record


def read(source: Source) -> Iterator[Item]:
    try:
        book = _Book(source.read())
        yield from book.properties()
        if book.encryption:
            raise ReadError("password-protected (the book has DRM)")
        text = book.text()
    except (struct.error, ValueError, IndexError, RecursionError) as error:
        raise DamagedError("not a whole Mobipocket book") from error
    if text.startswith(b"%MOP"):
        raise UnsupportedError("a Kindle print replica")
    yield from html_blocks(decode(text[: book.markup_length()], book.charset))
    others = dict.fromkeys(book.records[book.text_records + 1 :])
    yield from filter(None, (embedded(record) for record in others if record.startswith(_PICTURE_STARTS)))
    if len(text) < book.length:
        yield Problem("damaged (the book is cut short)")
