"""Compiled HTML help: each topic's text, cited by the topic's title."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from typing import Any

from pylibmspack import ChmArchive, ChmError  # type: ignore[import-untyped]

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.markup.html import html_page
from searchmcp.extract.formats.markup.markup import decode_markup, heading_place
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.items import Item, Member, Problem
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
        pictures, sheets = Pictures(), _style_sheets(archive, [entry["name"] for entry in entries])
        # The order of storage is the author's, while the directory's is alphabetical.
        for entry in sorted(entries, key=lambda entry: entry["offset"]):
            if entry["size"] and not entry["name"].startswith(("/#", "/$")):
                yield from _entry(archive, entry["name"], entry["size"], pictures, sheets)


def _style_sheets(archive: Any, names: list[str]) -> str:
    """All of them as one. The topics share their classes."""
    try:
        return "\n".join(archive.read(name).decode(errors="replace") for name in names if name.lower().endswith(".css"))
    except (ChmError, OSError):
        return ""


def _entry(archive: Any, name: str, size: int, pictures: Pictures, sheets: str) -> Iterator[Item]:
    kind = named_type(name)
    if kind == "html":
        yield from _topic(archive, name, sheets)
    elif kind in READER_OF and READER_OF[kind].name == "image":
        yield from _picture(archive, name, pictures)
    elif kind in READER_OF and not name.lower().endswith(_FURNITURE):
        yield Member(name, partial(_open, archive, name), size)


def _topic(archive: Any, name: str, sheets: str) -> Iterator[Item]:
    try:
        page = html_page(decode_markup(archive.read(name)), sheets)
    except (ChmError, OSError):
        yield Problem(f"damaged (the topic {name.lstrip('/')} cannot be unpacked)")
        return
    title, blocks = page.title, page.blocks
    if title and not any(title in block.text for block in blocks):
        blocks.insert(0, Block(f"{title}\n\n"))
    for block in blocks:
        yield block._replace(place=heading_place(title) or block.place or name.lstrip("/"))
    yield from page.problems


def _picture(archive: Any, name: str, pictures: Pictures) -> Iterator[Item]:
    try:
        data = archive.read(name)
    except (ChmError, OSError):
        yield Problem(f"damaged (the picture {name.lstrip('/')} cannot be unpacked)")
    else:
        yield from pictures.read(data, name.lstrip("/"))


def _open(archive: Any, name: str) -> BytesIO:
    return BytesIO(archive.read(name))
