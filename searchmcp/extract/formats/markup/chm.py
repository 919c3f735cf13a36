"""Compiled HTML help: each topic's text, cited by the topic's title."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from typing import Any

from pylibmspack import ChmArchive, ChmError  # type: ignore[import-untyped]

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.markup.html import html_items
from searchmcp.extract.formats.markup.markup import decode_markup, heading_place
from searchmcp.extract.items import Item, Member, Problem, Property
from searchmcp.extract.source import Source
from searchmcp.extract.table import READER_OF, named_type
from searchmcp.model import Block

# The machinery of a help file, as against the documents that are sometimes packed into one.
_FURNITURE = (".css", ".js", ".hhc", ".hhk")


def read(source: Source) -> Iterator[Item]:
    with source.path() as path:
        archive = ChmArchive(path)
        try:
            entries = archive.files(include_system=False)
        except ChmError as error:
            raise DamagedError("the help file's directory cannot be read") from error
        # The order of storage is the author's, while the directory's is alphabetical.
        for entry in sorted(entries, key=lambda entry: entry["offset"]):
            if entry["size"] and not entry["name"].startswith(("/#", "/$")):
                yield from _entry(archive, entry["name"], entry["size"])


def _entry(archive: Any, name: str, size: int) -> Iterator[Item]:
    kind = named_type(name)
    if kind == "html":
        yield from _topic(archive, name)
    elif kind in READER_OF and READER_OF[kind].name != "image" and not name.lower().endswith(_FURNITURE):
        yield Member(name, partial(_open, archive, name), size)


def _topic(archive: Any, name: str) -> Iterator[Item]:
    try:
        items = list(html_items(decode_markup(archive.read(name))))
    except (ChmError, OSError):
        yield Problem(f"damaged (the topic {name.lstrip('/')} cannot be unpacked)")
        return
    title = next((item.value for item in items if isinstance(item, Property) and item.field == "title"), "")
    blocks = [item for item in items if isinstance(item, Block)]
    if title and not any(title in block.text for block in blocks):
        blocks.insert(0, Block(f"{title}\n\n"))
    for block in blocks:
        yield block._replace(place=heading_place(title) or block.place or name.lstrip("/"))


def _open(archive: Any, name: str) -> BytesIO:
    return BytesIO(archive.read(name))
