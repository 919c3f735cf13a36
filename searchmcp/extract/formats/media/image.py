"""Pictures: their properties now, and their text by OCR. Every page of a TIFF is a scan."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from searchmcp.errors import DamagedError, TooLargeError
from searchmcp.extract import limits
from searchmcp.extract.formats.media import image_properties
from searchmcp.extract.formats.media.picture_size import may_hold_text
from searchmcp.extract.items import Item, OcrPage
from searchmcp.extract.source import Source

# Named, so that Pillow never hands a file to an outside program, as it would for EPS.
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "DIB", "GIF", "WEBP", "AVIF", "HEIF", "JPEG2000", "PSD", "PPM")
_OCR_PIXELS = 25_000_000
# OpenCV cuts lines only out of pictures whose sides fit in 15 bits.
_OCR_SIDE = 32_000
# A file up to this size goes to OCR as it is, which saves decoding it twice.
_SENT_WHOLE_BYTES = 16 * limits.MB


def read(source: Source) -> Iterator[Item]:
    with opened(source) as picture:
        yield from image_properties.read(picture)
        pages = page_count(picture)
        for page in range(1, pages + 1):
            if pages > 1:
                _turn_to(picture, page)
            if may_hold_text(*picture.size):
                is_sent_whole = pages == 1 and source.size <= _SENT_WHOLE_BYTES
                render = source.read if is_sent_whole else partial(for_ocr, picture)
                yield OcrPage(render, f"p. {page}" if pages > 1 else "", page)


def embedded(data: bytes, place: str = "", page: int | None = None) -> OcrPage | None:
    """A picture inside a document, for OCR. None if it is too small for a line of text, or no bitmap."""
    try:
        with _opened_bytes(data) as picture:
            if not may_hold_text(*picture.size):
                return None
    except DamagedError:
        return None
    except (TooLargeError, ModuleNotFoundError):
        # OCR fails in the same way, so that the picture is counted.
        pass
    return OcrPage(partial(_embedded_for_ocr, data), place, page)


def _embedded_for_ocr(data: bytes) -> bytes:
    if len(data) <= _SENT_WHOLE_BYTES:
        return data
    with _opened_bytes(data) as picture:
        return for_ocr(picture)


def _opened_bytes(data: bytes) -> AbstractContextManager[ImageFile]:
    return opened(Source("", data, len(data)))


def _turn_to(picture: Image.Image, page: int) -> None:
    try:
        picture.seek(page - 1)
    except TypeError as error:
        # Pillow's word for a page that lacks its size.
        raise DamagedError(f"page {page} is not a picture") from error


@contextmanager
def opened(source: Source) -> Iterator[ImageFile]:
    # Pillow warns of odd metadata and of large pictures. Size is checked here, before any decoding.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    formats = _formats_for(source.read(12))
    try:
        with source.open() as stream, Image.open(stream, formats=formats) as picture:
            yield picture
    except UnidentifiedImageError as error:
        raise DamagedError("not a picture that can be opened") from error
    except Image.DecompressionBombError as error:
        raise _too_many_pixels() from error


def page_count(picture: Image.Image) -> int:
    """The frames of an animation and the layers of a PSD are not pages."""
    return getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1


def as_seen(picture: Image.Image, mode: str) -> Image.Image:
    """The picture upright and on white, in mode "L" or "RGB"."""
    _check_size(picture)
    # A fax has half as many lines to the inch as columns.
    across, down = map(float, picture.info.get("dpi") or (1, 1))
    stretch = across / down if across and down and 1.5 < across / down < 3 else 1
    picture.draft(mode, None)
    # Large pictures leave no memory for copies.
    ImageOps.exif_transpose(picture, in_place=True)
    seen = picture
    if seen.mode.startswith("I;16") or seen.mode == "I":
        seen = seen.convert("I").point(lambda value: value / 256)
    if seen.has_transparency_data:
        layer = seen if seen.mode == "RGBA" else seen.convert("RGBA")
        seen = Image.new(mode, seen.size, "white")
        seen.paste(layer.convert(mode), mask=layer.getchannel("A"))
    seen = seen.convert(mode)
    return seen if stretch == 1 else seen.resize((seen.width, round(seen.height * stretch)))


def grey(file: bytes, least_pixels: int = _OCR_PIXELS) -> tuple[Image.Image, bool]:
    """An image file as OCR takes it, and whether that is in full detail: a JPEG may be decoded at a smaller size."""
    with _opened_bytes(file) as picture:
        _check_size(picture)
        width, height = picture.size
        zoom = math.sqrt(least_pixels / (width * height))
        picture.draft("L", (math.ceil(width * zoom), math.ceil(height * zoom)))
        is_whole = picture.size == (width, height)
        try:
            picture.load()
        except (OSError, EOFError, ValueError) as error:
            raise DamagedError("the picture is cut short or corrupt") from error
        return _within_ocr_size(as_seen(picture, "L")), is_whole


def for_ocr(picture: Image.Image) -> bytes:
    """A decoded picture as a small image file."""
    file = io.BytesIO()
    _within_ocr_size(as_seen(picture, "L")).save(file, "PNG", compress_level=1)
    return file.getvalue()


def compressed(file: bytes) -> bytes:
    """The image file, fit to be sent. A PDF's pages come as bare pixels, which saves time on this machine."""
    if not file.startswith(b"P5"):
        return file
    with _opened_bytes(file) as picture:
        return for_ocr(picture)


def _within_ocr_size(picture: Image.Image) -> Image.Image:
    zoom = min(math.sqrt(_OCR_PIXELS / (picture.width * picture.height)), _OCR_SIDE / max(picture.size))
    if zoom >= 1:
        return picture
    return picture.resize((math.ceil(picture.width * zoom), math.ceil(picture.height * zoom)), Image.Resampling.BOX)


def _check_size(picture: Image.Image) -> None:
    if picture.width * picture.height > limits.PICTURE_PIXELS:
        raise _too_many_pixels()


def _formats_for(head: bytes) -> list[str]:
    """Those that a file with this start may be in. Loading all of Pillow's readers takes longer than most pictures."""
    if head.startswith((b"\xff\xd8", b"\x89PNG", b"P5")):
        return ["JPEG", "PNG", "PPM"]
    Image.init()
    if head[4:8] == b"ftyp" and head[8:] not in (b"avif", b"avis"):
        # This one is slower still to load, and has no wheels for some systems.
        import pillow_heif

        pillow_heif.register_heif_opener(decode_threads=1, depth_images=False, aux_images=False)
    return [name for name in _FORMATS if name in Image.OPEN]


def _too_many_pixels() -> TooLargeError:
    return TooLargeError(f"over {limits.PICTURE_PIXELS // 1_000_000} million pixels")
