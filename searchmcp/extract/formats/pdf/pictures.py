"""The parts of a page that only OCR can read: which they are, and their images."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import pymupdf
import xxhash
from pymupdf import mupdf

from searchmcp.extract.formats.media.picture_size import may_hold_text
from searchmcp.extract.formats.pdf.layout import Area, Layout, area_of
from searchmcp.extract.formats.pdf.lines import Line

_POINTS_IN_INCH = 72
# Dots an inch. Below the first, OCR loses small type, and above the second it only takes longer.
_COARSEST, FINEST = 200, 300
_MOST_PIXELS = 25_000_000
# As a picture is shown, in points: the room that a short word in small type takes.
_THINNEST, _SHORTEST = 6, 24
# Pieces of a picture that are this close are one picture.
_SEAM = 1.5
_MARGIN = 2
# More pictures than this are read in one go, as the page.
_MOST_PICTURES = 6
# A page with fewer characters than this has a stamp or a caption at most.
_SCANT_CHARACTERS = 200
# Letters turned into outlines are drawings: this many small ones on a page with scant text may be words.
_OUTLINES, _OUTLINE_POINTS = 12, 40
_LETTERS_IN_A_ROW = 5


class Region(NamedTuple):
    area: Area
    dots_per_inch: float = FINEST
    # The same for each place in a document that shows the same picture. None if that is not known.
    identity: int | None = None
    # Whether the typed text in the area is to be read too, because it is wrong.
    with_text: bool = False


class _Picture(NamedTuple):
    area: Area
    # Pixels a point.
    density: float
    blocks: list[Any]


def regions(layout: Layout) -> list[Region]:
    """Each picture that may hold a line of text which the page does not have as typed text."""
    if len(layout.text) < _SCANT_CHARACTERS and _has_outlines(layout):
        return [Region(layout.sheet)]
    pictures = [one for one in _joined(layout) if _has_room_for_text(one) and not _is_transcribed(one, layout)]
    if len(pictures) > _MOST_PICTURES:
        blocks = [block for picture in pictures for block in picture.blocks]
        pictures = [_Picture(around([one.area for one in pictures]), max(one.density for one in pictures), blocks)]
    found = [Region(one.area, _resolution(one), _identity(one)) for one in pictures]
    if len(layout.drawn) > _LETTERS_IN_A_ROW and (words := _outlined_words(layout)):
        found = with_area(found, words, layout, with_text=False)
    return found


def with_area(pictures: list[Region], lines: list[Area], layout: Layout, *, with_text: bool) -> list[Region]:
    """Adds one region round these lines. It takes in the pictures that it touches."""
    left, top, right, bottom = around(lines)
    area = Area(left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN)
    touched = [picture for picture in pictures if _touch(picture.area, area)]
    area = _shared(around([area, *(picture.area for picture in touched)]), layout.sheet)
    if area.left >= area.right or area.top >= area.bottom:
        return pictures
    # A logo that is drawn as outlines is the same shapes in the same places on each page.
    identity = None if with_text or touched else hash(tuple(lines))
    return [Region(area, FINEST, identity, with_text), *(picture for picture in pictures if picture not in touched)]


def image_of(document: pymupdf.Document, number: int, region: Region) -> bytes:
    """A grey PGM file. Packing and unpacking a PNG would take a twentieth as long as OCR does."""
    left, top, right, bottom = region.area
    zoom = min(region.dots_per_inch / _POINTS_IN_INCH, math.sqrt(_MOST_PIXELS / ((right - left) * (bottom - top))))
    matrix = mupdf.fz_scale(zoom, zoom)
    area = mupdf.fz_transform_rect(mupdf.FzRect(*region.area), matrix)
    grey = mupdf.FzColorspace(mupdf.FzColorspace.Fixed_GRAY)
    pixels = mupdf.fz_new_pixmap_with_bbox(grey, mupdf.fz_round_rect(area), mupdf.FzSeparations(), 0)
    mupdf.fz_clear_pixmap_with_value(pixels, 255)
    device = drawing = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixels)
    if not region.with_text:
        # Typed text over a picture is indexed already, and would be found twice.
        everywhere = mupdf.ll_fz_expand_rect(area.internal(), _MOST_PIXELS)
        device = mupdf.fz_new_culling_device_with_rects2(drawing, [everywhere])
    mupdf.fz_run_page(mupdf.fz_load_page(document.this, number - 1), device, matrix, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    picture = b"P5 %d %d 255\n" % (pixels.w(), pixels.h()) + bytes(pixels.fz_pixmap_samples_memoryview())
    # Each scan is decoded once, so keeping it would only take memory.
    pymupdf.TOOLS.store_shrink(100)
    return picture


def around(areas: list[Area]) -> Area:
    lefts, tops, rights, bottoms = zip(*areas, strict=True)
    return Area(min(lefts), min(tops), max(rights), max(bottoms))


def _joined(layout: Layout) -> list[_Picture]:
    """Scanners and printers cut a picture into strips, tiles or layers."""
    pictures: list[_Picture] = []
    for block in layout.images:
        whole = area_of(block.bbox)
        area = _shared(whole, layout.sheet)
        if area.left >= area.right or area.top >= area.bottom:
            continue
        image = mupdf.FzStextBlock(block).i_image()
        picture = _Picture(area, math.sqrt(image.w() * image.h() / _size(whole)), [block])
        # The pieces of one picture are drawn in turn.
        while pictures and _touch(pictures[-1].area, picture.area):
            last = pictures.pop()
            last.blocks.extend(picture.blocks)
            picture = _Picture(around([last.area, picture.area]), max(last.density, picture.density), last.blocks)
        pictures.append(picture)
    return pictures


def _has_room_for_text(picture: _Picture) -> bool:
    width, height = picture.area.right - picture.area.left, picture.area.bottom - picture.area.top
    is_shown_large = min(width, height) >= _THINNEST and max(width, height) >= _SHORTEST
    return is_shown_large and may_hold_text(round(width * picture.density), round(height * picture.density))


def _is_transcribed(picture: _Picture, layout: Layout) -> bool:
    """Whether it is a scan that OCR has read before: its text lies unseen over it, or is hidden under it."""
    if not layout.fields:
        return False
    over = [line for line in layout.lines if line.text.strip() and _lies_on(line, picture.area)]
    if any(not line.glyphs[0].is_visible for line in over[:: len(over) // 3 + 1]):
        return True
    is_drawn_last = layout.ends_with_picture()
    return is_drawn_last and sum(len(line.text) for line in over) >= _SCANT_CHARACTERS and _is_opaque(picture)


def _lies_on(line: Line, area: Area) -> bool:
    left, top, right, bottom = line.area
    return area.left < (left + right) / 2 < area.right and area.top < (top + bottom) / 2 < area.bottom


def _is_opaque(picture: _Picture) -> bool:
    return not mupdf.FzStextBlock(picture.blocks[0]).i_image().m_internal.mask


def _resolution(picture: _Picture) -> float:
    # A picture that is shown much smaller than it was made, such as a screenshot, needs all its own pixels.
    is_page = _size(picture.area) > _POINTS_IN_INCH**2 * 50
    return min(max(_COARSEST, picture.density * _POINTS_IN_INCH), FINEST if is_page else 2 * FINEST)


def _identity(picture: _Picture) -> int | None:
    left, top, right, bottom = picture.area
    # Where it is shown smaller or cropped, less of it can be read.
    digest = xxhash.xxh3_64(f"{right - left:.0f} {bottom - top:.0f}".encode())
    for block in picture.blocks:
        image = mupdf.FzStextBlock(block).i_image().m_internal
        for layer in filter(None, (image, image.mask)):
            stored = mupdf.ll_fz_compressed_image_buffer(layer)
            if not stored:
                return None
            digest.update(mupdf.ll_fz_buffer_storage_memoryview(stored.buffer, False))
    return digest.intdigest()


def _has_outlines(layout: Layout) -> bool:
    small = [one for one in layout.drawings if 2 < one.bottom - one.top < _OUTLINE_POINTS and one.right - one.left > 2]
    return len(small) >= _OUTLINES


def _outlined_words(layout: Layout) -> list[Area]:
    """Small shapes of several widths that stand close together on one line, as letters do and bars and boxes do not."""
    lines: dict[int, list[Area]] = {}
    for _, left, top, right, bottom, _, _, _ in layout.drawn:
        if 3 < bottom - top < _OUTLINE_POINTS and 0.15 * (bottom - top) < right - left < 1.6 * (bottom - top):
            lines.setdefault(round(bottom), []).append(Area(left, top, right, bottom))
    words = []
    for shapes in lines.values():
        close = sum(0 < after.left - one.right < (one.bottom - one.top) / 3 for one, after in pairwise(sorted(shapes)))
        if close >= _LETTERS_IN_A_ROW and len({round(one.right - one.left, 1) for one in shapes}) > 3:
            left, top, right, bottom = around(shapes)
            # Letters that sink below the line are not among the shapes.
            words.append(Area(left - 2 * (bottom - top), top, right + 2 * (bottom - top), bottom + (bottom - top) / 2))
    return words


def _shared(one: Area, other: Area) -> Area:
    return Area(
        max(one.left, other.left), max(one.top, other.top), min(one.right, other.right), min(one.bottom, other.bottom)
    )


def _touch(one: Area, other: Area) -> bool:
    left, top, right, bottom = _shared(one, other)
    return right - left > -_SEAM and bottom - top > -_SEAM


def _size(area: Area) -> float:
    return (area.right - area.left) * (area.bottom - area.top)
