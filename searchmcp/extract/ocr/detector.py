"""The lines that the built-in detector sees in a picture at one magnification. It sees any script."""

import math
from functools import cache
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from searchmcp.extract.ocr import lines, models
from searchmcp.extract.ocr.lines import Grey, Line

# The model takes sides that are multiples of this.
_GRID = 32
# Its memory grows with the pixels, so it gets large pictures in overlapping tiles.
_TILE, _OVERLAP = 1408, 64
# It gives each pixel's likelihood of lying in the core of a line. The first two are PaddleOCR's thresholds.
_CORE, _LINE, _DISTINCT = 0.3, 0.5, 0.8
_SMALLEST_CORE = 4


def lines_at(picture: Grey, zoom: float, angle: float = 0) -> list[Line]:
    """Its time grows with the pixels of the zoomed picture. Lone letters are taken to run at `angle`."""
    height, width = (max(1, round(side * zoom)) for side in picture.shape)
    scaled = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    found = _likelihoods(np.pad(scaled, ((0, -height % _GRID), (0, -width % _GRID)), mode="edge"))[:height, :width]
    scale = np.divide(picture.shape, found.shape)[::-1]
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((found > _CORE).astype(np.uint8), connectivity=4)
    cores, likelihoods = [], []
    for label, (left, top, across, down, area) in enumerate(boxes[1:], 1):
        rows, columns = np.nonzero(labels[top : top + down, left : left + across] == label)
        likelihood = float(found[rows + top, columns + left].mean())
        if area >= _SMALLEST_CORE and likelihood >= _LINE:
            cores.append(np.column_stack([columns + left + 0.5, rows + top + 0.5]) * scale - 0.5)
            likelihoods.append(likelihood)
    fitted = zip(lines.fitted(cores, math.sqrt(scale.prod()), angle), likelihoods, strict=True)
    return [line._replace(is_distinct=likelihood >= _DISTINCT) for line, likelihood in fitted]


def _likelihoods(picture: Grey) -> NDArray[np.float32]:
    found = np.empty(picture.shape, np.float32)
    for top, left in product(*(range(0, side, _TILE) for side in picture.shape)):
        above, before = min(top, _OVERLAP), min(left, _OVERLAP)
        tile = picture[top - above : top + _TILE + _OVERLAP, left - before : left + _TILE + _OVERLAP]
        seen = models.run(models.DETECTOR, np.vstack([tile, _decoy()[:, : tile.shape[1]]]))[0, :-_GRID]
        found[top : top + _TILE, left : left + _TILE] = seen[above : above + _TILE, before : before + _TILE]
    return found


@cache
def _decoy() -> Grey:
    """A line of text to add below a picture. The model expects some, and takes petals for letters if it finds none."""
    band = np.full((_GRID, _TILE + 2 * _OVERLAP), 255, np.uint8)
    text = "The quick brown fox jumps over the lazy dog 12345"
    cv2.putText(band, text, (8, 23), cv2.FONT_HERSHEY_SIMPLEX, 0.55, 0, 1, cv2.LINE_AA)
    return band
