"""A PDF page or a picture as an image that fits in a reply, with matches highlighted."""

import io
from bisect import bisect
from collections.abc import Callable, Generator
from contextlib import closing
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from searchmcp.errors import ReadError
from searchmcp.extract import limits, table
from searchmcp.extract.detect import detect
from searchmcp.extract.draft import explained
from searchmcp.extract.driver import InnerPaths, items_of
from searchmcp.extract.items import Member
from searchmcp.extract.source import Source
from searchmcp.extract.unpack import unpacked

if TYPE_CHECKING:
    from PIL.Image import Image

Find = Callable[[str], list[tuple[int, int]]]

IMAGE_BYTES = 700_000
# Clients scale anything larger down before the model sees it.
_LONGEST_SIDE = 1568
_JPEG_QUALITY = 80
_HIGHLIGHT = (255, 225, 0, 110)


def page_image(source: Source, inner_path: str, page: int, find: Find) -> tuple[bytes, str]:
    """The image and its MIME type. `find` gives the spans to highlight in the text that it is handed."""
    budget = limits.Budget(source.size, lambda: None)
    try:
        with closing(_located(source, "", inner_path, InnerPaths(), budget)) as found:
            for document, kind in found:
                return _encoded(_drawn(document, kind, page, find))
    except ReadError:
        raise
    except Exception as error:
        raise explained(error) from error
    raise ReadError(f"the file no longer holds '{inner_path}': update the index")


def _located(
    source: Source, path: str, wanted: str, paths: InnerPaths, budget: limits.Budget
) -> Generator[tuple[Source, str], None, None]:
    """The wanted document and its type. Only the members on the way to it are unpacked."""
    kind = detect(source)
    transparent = table.READER_OF[kind].name == "compressed"
    if path == wanted and not transparent:
        yield source, kind
        return
    for member in (item for item in items_of(source, kind) if isinstance(item, Member)):
        inner = path if transparent else paths.claim(path, member.name)
        if transparent or f"{wanted}/".startswith(f"{inner}/"):
            name = table.unpacked_name(source.name) if transparent else member.name
            with unpacked(member, name, 1, budget) as content:
                yield from _located(content, inner, wanted, paths, budget)


def _drawn(source: Source, kind: str, page: int, find: Find) -> "Image":
    if kind == "pdf":
        return _pdf_page(source, page, find)
    if table.READER_OF[kind].name == "image":
        return _picture(source, page)
    raise ReadError(f"only PDF pages and pictures can be shown as an image, and this is a .{kind} document")


def _check_page(page: int, count: int) -> None:
    if not 1 <= page <= count:
        raise ReadError(f"there is no page {page}: the document has {count} page(s)")


def _picture(source: Source, page: int) -> "Image":
    from searchmcp.extract.formats.media import image

    with image.opened(source) as picture:
        count = image.page_count(picture)
        _check_page(page, count)
        if count > 1:
            picture.seek(page - 1)
        picture.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
        seen = image.as_seen(picture, "RGB")
    seen.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return seen


def _pdf_page(source: Source, number: int, find: Find) -> "Image":
    import pymupdf
    from PIL import Image, ImageDraw

    from searchmcp.extract.formats.pdf.pdf_file import opened

    with opened(source) as document:
        _check_page(number, document.page_count)
        page = document[number - 1]
        zoom = _LONGEST_SIDE / max(page.rect.width, page.rect.height)
        scale = pymupdf.Matrix(zoom, zoom)
        pixels = page.get_pixmap(matrix=scale)
        picture = Image.frombytes("RGB", (pixels.width, pixels.height), pixels.samples)
        pen = ImageDraw.Draw(picture, "RGBA")
        for word in _matched_words(page.get_text("words", flags=0), find):
            pen.rectangle(tuple(pymupdf.Rect(word[:4]) * page.rotation_matrix * scale), fill=_HIGHLIGHT)
    return picture


def _matched_words(words: list[Any], find: Find) -> list[Any]:
    """Those of PyMuPDF's words that a match touches, reading a line-end hyphen both ways."""
    matched: set[int] = set()
    for joint in ("-", ""):
        pieces = [
            word[4][:-1] + joint if word[4].endswith("-") and word[5:7] != following[5:7] else word[4] + " "
            for word, following in zip(words, words[1:] + words[-1:], strict=True)
        ]
        ends = list(accumulate(map(len, pieces)))
        for start, end in find("".join(pieces)):
            matched.update(range(bisect(ends, start), bisect(ends, end - 1) + 1))
    return [word for index, word in enumerate(words) if index in matched]


def _encoded(picture: "Image") -> tuple[bytes, str]:
    """As PNG, which keeps print sharp, if that is small enough. Else as JPEG, shrunk until it is."""
    if len(data := _saved(picture, "PNG")) < IMAGE_BYTES:
        return data, "image/png"
    while len(data := _saved(picture, "JPEG", quality=_JPEG_QUALITY)) >= IMAGE_BYTES:
        picture = picture.resize((picture.width * 3 // 4, picture.height * 3 // 4))
    return data, "image/jpeg"


def _saved(picture: "Image", encoding: str, **options: Any) -> bytes:
    file = io.BytesIO()
    picture.save(file, encoding, **options)
    return file.getvalue()
