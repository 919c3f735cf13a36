"""The pictures inside one document. Each is read once, however often it is shown."""

import binascii
import io
import re
import zlib
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from searchmcp.errors import DamagedError
from searchmcp.extract.items import Item, Member, OcrPage, Problem
from searchmcp.extract.source import Source
from searchmcp.model import Block

if TYPE_CHECKING:
    from searchmcp.extract.formats.office.package import Package

MAX_PICTURE_BYTES = 128 << 20
_WMF_STARTS = (b"\xd7\xcd\xc6\x9a", b"\x01\x00\x09\x00", b"\x02\x00\x09\x00")
# PNG, JPEG, GIF, BMP, DIB, TIFF and WebP, which are passed over only for being small.
_BITMAP_START = re.compile(rb"\x89PNG|\xff\xd8|GIF8|BM|\x28\0\0\0|II\*|MM\0|RIFF")
_LARGEST_ICON_BYTES = 4096
_PNG_OR_JPEG, _START_BYTES = (b"\x89PNG", b"\xff\xd8"), 32 << 10
UNREADABLE_PICTURE = Problem("a picture is in a format that cannot be read")


class Pictures:
    def __init__(self) -> None:
        self._seen: set[Hashable] = set()

    def read(self, data: bytes, place: str = "", page: int | None = None) -> Iterator[Item]:
        """A bitmap goes to OCR if it could hold text. A drawing has its text in it."""
        if not self._is_new(hash(data)):
            return
        where = _place_of_picture(place)
        if data.startswith(b"\x1f\x8b"):
            yield from self.inflated(data, place, page)
        elif data[40:44] == b" EMF" or data.startswith(_WMF_STARTS):
            from searchmcp.extract.formats.media import metafile

            yield from _drawing(metafile.read(Source("", data, len(data))), where, page)
        elif data.startswith(b"%PDF"):
            # As Office for the Mac keeps what is pasted.
            yield Member("picture.pdf", partial(io.BytesIO, data), len(data))
        elif data.startswith((b"<?xml", b"<svg")):
            from searchmcp.extract.formats.markup import xml

            yield from _drawing(xml.read(Source("", data, len(data))), where, page)
        elif scan := _scan(data, where, page):
            yield scan
        elif len(data) > _LARGEST_ICON_BYTES and not _BITMAP_START.match(data):
            yield UNREADABLE_PICTURE

    def inflated(self, packed: bytes, place: str = "", page: int | None = None) -> Iterator[Item]:
        """A drawing that Office has packed, with a gzip or a zlib header."""
        try:
            data = zlib.decompressobj(zlib.MAX_WBITS + 32).decompress(packed, MAX_PICTURE_BYTES)
        except zlib.error:
            yield Problem("a picture is damaged")
        else:
            yield from [UNREADABLE_PICTURE] if data.startswith(b"\x1f\x8b") else self.read(data, place, page)

    def encoded(self, base64: str, place: str = "", page: int | None = None) -> Iterator[Item]:
        try:
            # Padding is often left off, and more than is needed does no harm.
            data = binascii.a2b_base64(base64 + "==")
        except ValueError:
            yield Problem("a picture is damaged")
        else:
            yield from self.read(data, place, page)

    def packaged(
        self, package: "Package", parts: Iterable[str], place: str = "", page: int | None = None
    ) -> Iterator[Item]:
        from searchmcp.extract.formats.office.package import guarded

        for part in filter(self._is_new, parts):
            yield from guarded("a picture", self._part(package, part, place, page))

    def _part(self, package: "Package", part: str, place: str, page: int | None) -> Iterator[Item]:
        """Photos are most of a package. Their start gives their size, so the rest is unpacked only for OCR."""
        whole = partial(package.read, part, MAX_PICTURE_BYTES)
        if package.size(part) > _START_BYTES:
            with package.open(part) as stream:
                start = stream.read(_START_BYTES)
            if start.startswith(_PNG_OR_JPEG) and (scan := _scan(start, _place_of_picture(place), page)):
                if self._is_new((hash(start), package.checksum(part))):
                    yield scan._replace(render=lambda: (_scan(whole(), place, page) or scan).render())
                return
        yield from self.read(whole(), place, page)

    def _is_new(self, key: Hashable) -> bool:
        known = key in self._seen
        self._seen.add(key)
        return not known


def _place_of_picture(place: str) -> str:
    return f"{place}, picture" if place else "picture"


def _scan(data: bytes, place: str, page: int | None) -> OcrPage | None:
    from searchmcp.extract.formats.media import image

    try:
        return image.embedded(data, place, page)
    # Pillow's word for a header that is cut short.
    except OSError:
        return None


def _drawing(items: Iterator[Item], place: str, page: int | None) -> Iterator[Item]:
    try:
        for item in items:
            if isinstance(item, Block) and item.text.strip():
                yield Block(item.text.strip() + "\n\n", place, page, aside=True)
            elif isinstance(item, OcrPage):
                yield item._replace(place=place, page=page)
            elif isinstance(item, Problem):
                yield Problem(f"in a picture, {item.reason}")
    except DamagedError as error:
        yield Problem(f"a picture could not be read: {error}")
