"""DjVu documents: the text layer of each page, or the page itself for OCR."""

import re
from collections.abc import Iterator
from functools import partial

import djvu_rs

from searchmcp.errors import DamagedError
from searchmcp.extract.items import Item, OcrPage, Problem, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block

_OCR_DPI = 300
_OWN_FIELDS = ("title", "author", "subject")
# The text layer ends columns, regions and paragraphs with control characters.
_BREAKS = str.maketrans(dict.fromkeys("\x0b\x0c\x1d\x1e\x1f", "\n\n") | {"\0": ""})
_SPARE_SPACE = re.compile(r" ?\n\s*")


def read(source: Source) -> Iterator[Item]:
    try:
        # Given a path, the library would open the files that an indirect document names.
        document = djvu_rs.Document.from_bytes(source.read())
    except djvu_rs.Error as error:
        raise DamagedError("not a whole DjVu document") from error
    for index in range(document.page_count()):
        try:
            yield from _page(document.page(index), index + 1)
        except djvu_rs.Error:
            yield Problem(f"damaged (page {index + 1} cannot be read)")
    yield from _properties(document)
    if titles := list(_titles(document.bookmarks())):
        yield Block("\n\n".join(titles) + "\n\n", "bookmarks", aside=True)


def _page(page: djvu_rs.Page, number: int) -> Iterator[Item]:
    place = f"p. {number}"
    if text := (page.text() or "").translate(_BREAKS).strip():
        yield Block(_SPARE_SPACE.sub(lambda gap: "\n" * min(gap[0].count("\n"), 2), text) + "\n", place, number)
    else:
        yield OcrPage(partial(_render, page), place, number)
    _, areas = page.annotations() or (None, [])
    if notes := [area["description"] for area in areas if area["description"]]:
        yield Block("\n\n".join(notes) + "\n\n", place, number, aside=True)


def _render(page: djvu_rs.Page) -> bytes:
    from PIL import Image

    from searchmcp.extract.formats.media.image import for_ocr

    pixels = page.render(min(page.dpi, _OCR_DPI))
    return for_ocr(Image.frombytes("RGBA", (pixels.width, pixels.height), pixels.data()).convert("L"))


def _properties(document: djvu_rs.Document) -> Iterator[Property]:
    if metadata := document.metadata():
        for name, value in [*metadata.items(), *metadata["extra"]]:
            if isinstance(value, str):
                yield Property(name if name in _OWN_FIELDS else "properties", value)


def _titles(bookmarks: "list[djvu_rs.Bookmark]") -> Iterator[str]:
    for bookmark in bookmarks:
        yield bookmark["title"]
        yield from _titles(bookmark["children"])
