"""OneNote sections, at best effort.

No library reads both the desktop and the cloud container. Both hold the same property sets of
[MS-ONESTORE], so those that have text are found by their property ids, and the tree of pages and
revisions around them is not followed.
"""

import re
import struct
from collections.abc import Iterator

from searchmcp.errors import DamagedError, TooLargeError
from searchmcp.extract.formats.office import embedded
from searchmcp.extract.formats.office.outline import text_block
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.limits import MB
from searchmcp.extract.source import Source

MAX_SECTION_BYTES = 256 * MB
_SIGNATURE = bytes.fromhex("e4525c7b8cd8a74daeb15378d02996d3")
_STORED_FILE = re.compile(re.escape(bytes.fromhex("e716e3bd65261145a4c48d4d0b7a9eac")))
_ENCODINGS = {
    0x1C001C22: "utf-16-le",  # paragraph
    0x1C003498: "cp1252",  # paragraph of Western letters only
    0x1C001CF3: "utf-16-le",  # page title
    0x1C00349B: "utf-16-le",  # section name
    0x1C001D69: "utf-16-le",  # section name, in the cloud container
    0x1C001E58: "utf-16-le",  # a picture's alternative text
    0x1C001D9C: "utf-16-le",  # an attached file's name
}
_TEXT_ID = re.compile(b"|".join(re.escape(struct.pack("<I", key)) for key in _ENCODINGS))
# By property type, the bytes that a value takes.
_SIZES = {1: 0, 2: 0, 3: 1, 4: 2, 5: 4, 6: 8, 8: 0, 9: 4, 10: 0, 11: 4, 12: 0, 13: 4}
_SIZED, _ARRAY_OF_SETS, _SET = 7, 16, 17
_MAX_PROPERTIES = 100
_LINK_CODE = re.compile('\ufddfHYPERLINK "[^"]*"')
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\ufdd0-\ufdef\ufffc]")


def read(source: Source) -> Iterator[Item]:
    if source.size > MAX_SECTION_BYTES:
        raise TooLargeError(f"over {MAX_SECTION_BYTES // MB} MB")
    data = source.read()
    if not data.startswith(_SIGNATURE):
        raise DamagedError("not a OneNote section")
    texts = (_text(data, found.start()) for found in _TEXT_ID.finditer(data))
    # Each revision of a page repeats the paragraphs that it kept.
    yield from text_block(dict.fromkeys(texts))
    for number, found in enumerate(_STORED_FILE.finditer(data), 1):
        size, start = int.from_bytes(data[found.end() : found.end() + 8], "little"), found.end() + 20
        yield from embedded.wrapped_document(f"attachment{number}", data[start : start + size])
    yield Problem(
        "OneNote is read at best effort: handwriting, pictures and locked sections are missed, "
        "and deleted text may be found"
    )


def _text(data: bytes, id_at: int) -> str:
    """The value of the property whose id is here. Its set starts with a count, some ids earlier."""
    for earlier in range(min(_MAX_PROPERTIES, (id_at - 2) // 4 + 1)):
        try:
            value = _value(data, id_at - 4 * earlier - 2, earlier)
        except (struct.error, KeyError, RecursionError):
            continue
        if value is not None:
            text = value.decode(_ENCODINGS[struct.unpack_from("<I", data, id_at)[0]], "replace")
            return _CONTROL.sub("", _LINK_CODE.sub("", text)).replace("\v", "\n")
    return ""


def _value(data: bytes, start: int, index: int) -> bytes | None:
    (count,) = struct.unpack_from("<H", data, start)
    if not index < count <= _MAX_PROPERTIES:
        return None
    bounds = _value_bounds(data, start)
    return data[bounds[index] + 4 : bounds[index + 1]] if bounds[-1] <= len(data) else None


def _value_bounds(data: bytes, start: int) -> list[int]:
    """Where each value of the property set at `start` begins, and where the last one ends."""
    (count,) = struct.unpack_from("<H", data, start)
    bounds = [start + 2 + 4 * count]
    for key in struct.unpack_from(f"<{count}I", data, start + 2):
        bounds.append(_value_end(data, bounds[-1], key >> 26 & 31))
    return bounds


def _value_end(data: bytes, at: int, kind: int) -> int:
    if kind == _SET:
        return _value_bounds(data, at)[-1]
    if kind not in (_SIZED, _ARRAY_OF_SETS):
        return at + _SIZES[kind]
    count: int = struct.unpack_from("<I", data, at)[0]
    if kind == _SIZED:
        return at + 4 + count
    at += 8 if count else 4
    for _ in range(count):
        at = _value_bounds(data, at)[-1]
    return at
