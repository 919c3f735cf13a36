"""A PDF page or a picture as an image that fits in a reply, with matches highlighted."""

import io
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from searchmcp.errors import ReadError
from searchmcp.extract import table
from searchmcp.extract.failures import explained
from searchmcp.extract.locate import Cursor
from searchmcp.extract.source import Source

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
    with _document(source, inner_path) as (document, kind):
        return _encoded(_drawn(document, kind, page, find))


def page_texts(source: Source, inner_path: str, page: int) -> list[str]:
    """The texts that `page_image` will hand to its `find`."""
    with _document(source, inner_path) as (document, kind):
        if kind != "pdf":
            return []
        with _pdf_page(document, page) as found:
            return ["".join(pieces) for pieces in _readings(found.get_text("words", flags=0))]


@contextmanager
def _document(source: Source, inner_path: str) -> Iterator[tuple[Source, str]]:
    try:
        with closing(Cursor(source)) as cursor:
            yield cursor.document(inner_path)
    except ReadError:
        raise
    except Exception as error:
        raise explained(error) from error


def _drawn(source: Source, kind: str, page: int, find: Find) -> "Image":
    if kind == "pdf":
        return _highlighted(source, page, find)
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


@contextmanager
def _pdf_page(source: Source, number: int) -> Iterator[Any]:
    from searchmcp.extract.formats.pdf.file import opened

    with opened(source) as document:
        _check_page(number, document.page_count)
        yield document[number - 1]


def _highlighted(source: Source, number: int, find: Find) -> "Image":
    import pymupdf
    from PIL import Image, ImageDraw

    with _pdf_page(source, number) as page:
        zoom = _LONGEST_SIDE / max(page.rect.width, page.rect.height)
        scale = pymupdf.Matrix(zoom, zoom)
        pixels = page.get_pixmap(matrix=scale)
        picture = Image.frombytes("RGB", (pixels.width, pixels.height), pixels.samples)
        pen = ImageDraw.Draw(picture, "RGBA")
        for word in _matched_words(page.get_text("words", flags=0), find):
            pen.rectangle(tuple(pymupdf.Rect(word[:4]) * page.rotation_matrix * scale), fill=_HIGHLIGHT)
    return picture


def _readings(words: list[Any]) -> Iterator[list[str]]:
    """The text of each of PyMuPDF's words, with a line-end hyphen kept and then dropped."""
    for joint in ("-", ""):
        yield [
            word[4][:-1] + joint if word[4].endswith("-") and word[5:7] != following[5:7] else word[4] + " "
            for word, following in zip(words, words[1:] + words[-1:], strict=True)
        ]


def _matched_words(words: list[Any], find: Find) -> list[Any]:
    matched: set[int] = set()
    for pieces in _readings(words):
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
