"""The pictures in the binary Office formats, which [MS-ODRAW] calls BLIPs.

They are found by their headers, since each format keeps them in a different tree of records.
"""

import re
from collections.abc import Iterator

from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.items import Item

# The record's type and size, one or two ids and a tag, and the start of a JPEG, PNG, TIFF or DIB.
_BITMAP = re.compile(
    rb"\xf0(?<=[\x1d-\x1f\x29\x2a]\xf0)(....)(.{17}|.{33})(?=\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*|\x28\0\0\0)", re.DOTALL
)
# The same for an EMF, WMF or PICT, which has its measures in place of the tag, and is deflated.
_DRAWING = re.compile(rb"\xf0(?<=[\x1a-\x1c]\xf0)(....)(.{48}\0\xfe|.{64}\0\xfe)(?=\x78)", re.DOTALL)


def pictures(stream: bytes, seen: Pictures, place: str = "", page: int | None = None) -> Iterator[Item]:
    for found in _BITMAP.finditer(stream):
        yield from seen.read(_content(stream, found), place, page)
    for found in _DRAWING.finditer(stream):
        yield from seen.inflated(_content(stream, found), place, page)


def _content(stream: bytes, header: re.Match[bytes]) -> bytes:
    return stream[header.end() : header.start(2) + int.from_bytes(header[1], "little")]
