"""A web page saved as one file, with its frames, styles and pictures as MIME parts."""

from collections.abc import Iterator

from searchmcp.extract.decode import decode
from searchmcp.extract.formats.mail.eml import attachment
from searchmcp.extract.formats.mail.mime import Entity
from searchmcp.extract.formats.markup.html import html_items
from searchmcp.extract.formats.markup.markup import decode_markup
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.items import Item, Problem, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block


def read(source: Source) -> Iterator[Item]:
    archive = Entity(source.read().removeprefix(b"\xef\xbb\xbf").lstrip())
    has_title = False
    for item in _content(archive, Pictures(), _style_sheets(archive)):
        is_title = isinstance(item, Property) and item.field == "title"
        # The page comes first; later titles are those of its frames.
        if not (is_title and has_title):
            yield item
        has_title |= is_title
    for subject in archive.headers("subject"):
        yield Property("subject", subject)


def _style_sheets(archive: Entity) -> str:
    return "\n".join(part.body().decode(errors="replace") for part in archive.parts() if part.type == "text/css")


def _content(entity: Entity, pictures: Pictures, sheets: str) -> Iterator[Item]:
    if parts := list(entity.parts()):
        for part in parts:
            yield from _content(part, pictures, sheets)
        if entity.is_cut_short:
            yield Problem("damaged (the file ends before its last part does)")
    elif entity.type in ("text/html", "application/xhtml+xml") or entity.type.startswith("multipart/"):
        yield from html_items(decode_markup(entity.body(), entity.charset), pictures, sheets)
    elif entity.type.startswith("image/"):
        yield from pictures.read(entity.body())
    elif entity.type == "text/plain":
        yield Block(decode(entity.body(), entity.charset).strip() + "\n\n")
    elif entity.type == "application/pdf" or entity.keyword("content-disposition") == "attachment":
        yield attachment(entity)
