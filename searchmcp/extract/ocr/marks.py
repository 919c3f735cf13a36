"""Finds what may be print that the detector passed over: fine marks on an even ground."""

import cv2
import numpy as np

from searchmcp.extract.ocr.lines import Grey

# The sizes here suit a picture of about this many pixels.
PIXELS = 720_000
# Marks are narrower and lower than this.
_SIZE = 13
# As shares of the ground's brightness: how much darker a mark is, and how much the ground near it may vary.
_CONTRAST, _UNEVENNESS = 0.16, 0.12
_LEAST_CONTRAST = 20
# Pixels within the first share of the ground's brightness are bare, and the second share of those near a mark are.
_GRAIN, _BARE = 0.03, 0.35
_LARGEST_SPECK = 4
# A square with this side that has so many marked pixels may hold a paragraph.
_SPOT_SIDE, _SPOT_MARKS = 101, 100
_MOST_SPOTS = 3


def fine_marks(picture: Grey) -> Grey:
    """A mask of them. Light print on dark is looked for only in a plain picture, such as a slide."""
    is_dark = is_plain(picture) and np.median(picture[::4, ::4]) < 128
    return _dark_marks(picture) | _dark_marks(255 - picture) if is_dark else _dark_marks(picture)


def is_plain(picture: Grey) -> bool:
    """Whether it is mostly one shade, as a scan or a screenshot is and a photo is not."""
    sample = picture[::4, ::4]
    return bool((np.abs(sample - np.median(sample)) < 8).mean() > 0.7)


def without_specks(marks: Grey) -> Grey:
    return _where(marks, cv2.CC_STAT_AREA, _LARGEST_SPECK + 1)


def at_least(marks: Grey, height: float) -> Grey:
    return _where(marks, cv2.CC_STAT_HEIGHT, height)


def _where(marks: Grey, measure: int, least: float) -> Grey:
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(marks)
    return marks & np.take(boxes[:, measure] >= least, np.asarray(labels, np.int32))


def densest_spots(marks: Grey) -> list[tuple[int, int]]:
    """The (x, y) of the few places, well apart, that look most like small print."""
    density = cv2.boxFilter(
        marks, cv2.CV_16S, (_SPOT_SIDE, _SPOT_SIDE), normalize=False, borderType=cv2.BORDER_CONSTANT
    )
    # The middle of a dense square may be bare.
    density *= marks
    spots: list[tuple[int, int]] = []
    while len(spots) < _MOST_SPOTS and density.max() >= _SPOT_MARKS:
        y, x = divmod(int(density.argmax()), density.shape[1])
        spots.append((x, y))
        cv2.circle(density, (x, y), 2 * _SPOT_SIDE, 0, cv2.FILLED)
    return spots


def _dark_marks(picture: Grey) -> Grey:
    square = np.ones((_SIZE, _SIZE), np.uint8)
    ground = cv2.morphologyEx(picture, cv2.MORPH_CLOSE, square)
    # The rules of a table are thin in one direction only.
    across, down = (cv2.morphologyEx(picture, cv2.MORPH_BLACKHAT, bar) for bar in (square[:1], square[:, :1]))
    is_mark = np.minimum(across, down) > np.maximum(cv2.convertScaleAbs(ground, alpha=_CONTRAST), _LEAST_CONTRAST)
    is_even = cv2.morphologyEx(ground, cv2.MORPH_GRADIENT, square) < cv2.convertScaleAbs(ground, alpha=_UNEVENNESS)
    # Paper shows between the letters. In foliage or gravel only the brightest specks reach the level of the ground.
    is_bare = cv2.subtract(ground, picture) <= cv2.convertScaleAbs(ground, alpha=_GRAIN)
    shows = cv2.blur(is_bare.astype(np.float32), (2 * _SIZE, 2 * _SIZE)) > _BARE
    return np.asarray(is_mark & is_even & shows, np.uint8)
