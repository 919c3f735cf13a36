"""Finds all the lines of a picture at little cost: one look from afar, then closer ones where marks are left over."""

import math
from statistics import median

import cv2
import numpy as np

from searchmcp.extract.ocr import detector, lines, marks
from searchmcp.extract.ocr.lines import Grey, Line

# This many pixels show the detector the lines of an ordinary page.
_FIRST_PIXELS = 440_000
_MOST_PIXELS = 16_000_000
# Small pictures have small type, which is enlarged up to this much.
_MOST_ZOOM = 2
# Heights of a line in the detector's pixels: where it begins to vanish, to merge with others, and to be seen well.
_LOWEST_LINE, _TRUSTED_LINE, _GOOD_LINE = 6, 11, 14
# In radians. A line that departs further from the others may be several that have run together.
_ASKEW = 0.06
_SHORT_SPAN = 3
_RULE_FLATNESS = 2.5
# How many times taller a line is with the marks above and below it, which in Thai stand two deep.
_WITH_ACCENTS = 1.6
# As shares of a line's height: the part that its letters fill, the lowest letter, and the highest line of accents.
_BODY, _LOWEST_LETTER, _HIGHEST_ACCENT = 0.9, 0.3, 0.75
_SPOT_PIXELS = 224
# What is taken in around leftover marks, in the pixels of their mask.
_SURROUNDINGS = np.ones((21, 41), np.uint8)


class Survey:
    def __init__(self, small: Grey) -> None:
        """`small` is the picture at any size from `marks.PIXELS` up."""
        zoom = min(1, math.sqrt(marks.PIXELS / small.size))
        size = [max(1, round(side * zoom)) for side in reversed(small.shape)]
        overview = cv2.resize(small, size, interpolation=cv2.INTER_AREA)
        self._is_plain = marks.is_plain(overview)
        self._marks = marks.fine_marks(overview)
        # The lines and the zoom are in the pixels of the overview throughout.
        self._zoom = min(_MOST_ZOOM, math.sqrt(_FIRST_PIXELS / overview.size))
        self._found = detector.lines_at(overview, self._zoom)

    def may_have_text(self) -> bool:
        """False for the usual photo, which then need not be decoded in full."""
        if self._found or marks.densest_spots(self._marks):
            return True
        return self._is_plain and bool(marks.without_specks(self._marks).any())

    def lines_in(self, picture: Grey) -> list[Line]:
        """`picture` is the same in full detail."""
        scale = math.sqrt(picture.size / self._marks.size)
        self._second_look(picture, scale)
        # From afar small print seems larger than it is, so the second look may not have been close enough.
        if small_print := self._small_print():
            unclear = self._unclear(picture, scale)
            self._look_closer(picture, scale, self._stray(unclear) | self._mask(unclear), _height(small_print))
        self._found = lines.rejoined(self._found)
        found = [line.scaled(scale) for line in self._others(self._accents())]
        return [line._replace(is_distinct=False) if _is_rule(picture, line) else line for line in found]

    def _second_look(self, picture: Grey, scale: float) -> None:
        unclear = self._unclear(picture, scale)
        stray = self._stray(unclear)
        small_print = self._at_spots(picture, scale, stray if self._is_plain else self._marks) or self._small_print()
        if small_print and _height(small_print) * self._zoom < _TRUSTED_LINE:
            # From too far away letters are specks, and a column of figures or a paragraph may pass for a line.
            self._look_closer(picture, scale, self._marks | self._mask(self._found), _height(small_print))
        elif small_print or self._is_plain or any(line.is_distinct for line in self._found):
            wanted = marks.without_specks(stray) | self._mask(unclear)
            self._look_closer(picture, scale, wanted, _height(small_print or self._found))

    def _stray(self, unclear: list[Line]) -> Grey:
        """The marks that lie in no clear line and are not its accents."""
        clear = self._others(unclear)
        outside = self._marks & ~self._mask(clear, tall=_BODY)
        # In close-set text, a word that was passed over lies where the accents of the next lines would.
        letters = marks.at_least(outside, _LOWEST_LETTER * _height(clear))
        return np.maximum(letters, self._marks & ~self._mask(clear, tall=_WITH_ACCENTS))

    def _small_print(self) -> list[Line]:
        return [line for line in self._found if self._is_low(line) and line.is_distinct and line.span >= _SHORT_SPAN]

    def _unclear(self, picture: Grey, scale: float) -> list[Line]:
        usual = lines.usual_angle(self._found)
        return [
            line
            for line in self._found
            if self._is_low(line) or abs(line.angle - usual) > _ASKEW or _is_several(picture, line.scaled(scale))
        ]

    def _accents(self) -> list[Line]:
        """Marks over or under a line that were taken for a short line of their own."""
        long = [line for line in self._found if line.span >= 2 * _SHORT_SPAN]
        around, highest = self._mask(long, tall=_WITH_ACCENTS), _HIGHEST_ACCENT * _height(long)
        # A short word between two close-set lines lies in the same place, but is as high as they are.
        low = [line for line in self._found if line.span < _SHORT_SPAN and line.height < highest]
        return [line for line in low if _share_in(around, line) > 0.6]

    def _is_low(self, line: Line) -> bool:
        return line.height * self._zoom < _LOWEST_LINE

    def _others(self, chosen: list[Line]) -> list[Line]:
        left_out = set(chosen)
        return [line for line in self._found if line not in left_out]

    def _at_spots(self, picture: Grey, scale: float, stray: Grey) -> list[Line]:
        """The lines seen from close by in the thick of the stray marks. They tell the size of the type."""
        zoom = min(max(4 * self._zoom, scale), _MOST_ZOOM * scale)
        reach = round(_SPOT_PIXELS / zoom / 2)
        for x, y in marks.densest_spots(stray):
            seen = self._lines_within(
                picture, scale, (max(x - reach, 0), max(y - reach, 0), 2 * reach, 2 * reach), zoom
            )
            if sure := [line for line in seen if line.is_distinct and line.span >= 2]:
                return sure
        return []

    def _look_closer(self, picture: Grey, scale: float, wanted: Grey, height: float) -> None:
        """`height` is that of the lines to expect, or 0."""
        zoom = max(1.5 * self._zoom, _GOOD_LINE / height) if height else 2.5 * self._zoom
        zoom = min(zoom, _MOST_ZOOM * scale)
        if zoom < 1.2 * self._zoom or not wanted.any():
            return
        # A line beside leftover marks may have been seen in part only, so it is looked at again too.
        near = cv2.dilate(wanted, _SURROUNDINGS[:3, :15])
        doubted = [line for line in self._found if _share_in(near, line) > 0]
        kept = self._others(doubted)
        boxes = _boxes(cv2.dilate(np.maximum(wanted, self._mask(doubted)), _SURROUNDINGS))
        zoom = min(zoom, math.sqrt(_MOST_PIXELS / sum(across * down for _, _, across, down in boxes)))
        known = self._mask(kept)
        seen = [line for box in boxes for line in self._lines_within(picture, scale, box, zoom)]
        new = [line for line in seen if _share_in(known, line) < 0.5]
        # Very large letters are seen only from afar.
        replaced = self._mask(new)
        self._found = kept + new + [line for line in doubted if _share_in(replaced, line) < 0.2]
        self._zoom = zoom

    def _lines_within(self, picture: Grey, scale: float, box: tuple[int, ...], zoom: float) -> list[Line]:
        left, top, width, height = (round(side * scale) for side in box)
        part = picture[top : top + height, left : left + width]
        if not part.size:
            return []
        seen = detector.lines_at(part, zoom / scale, lines.usual_angle(self._found))
        return [line._replace(x=line.x + left, y=line.y + top).scaled(1 / scale) for line in seen]

    def _mask(self, found: list[Line], tall: float = 1) -> Grey:
        mask = np.zeros_like(self._marks)
        for line in found:
            cv2.fillPoly(mask, [line.outline(tall).round().astype(np.int32)], 1)
        return mask


def _height(found: list[Line]) -> float:
    return median(line.height for line in found) if found else 0


def _is_several(picture: Grey, line: Line) -> bool:
    """Whether a bare band runs along its middle, where one line would have the most ink."""
    ink = lines.strip(picture, line, squeeze=0.25, is_rough=True).std(axis=1)
    above, below = np.maximum.accumulate(ink), np.maximum.accumulate(ink[::-1])[::-1]
    middle = slice(len(ink) * 3 // 8, len(ink) * 5 // 8)
    return bool((ink < 0.5 * np.minimum(above, below))[middle].any())


def _is_rule(picture: Grey, line: Line) -> bool:
    """Whether it is a row of dashes or equals signs, which have hardly any upright strokes."""
    strip = lines.strip(picture, line, tall=0.8, is_rough=True).astype(np.float32)
    return bool(np.square(np.diff(strip, axis=0)).sum() > _RULE_FLATNESS * np.square(np.diff(strip, axis=1)).sum())


def _share_in(mask: Grey, line: Line) -> float:
    return float(lines.strip(mask, line, squeeze=0.25, is_rough=True).mean())


def _boxes(mask: Grey) -> list[tuple[int, ...]]:
    """Rectangles that cover the mask and do not overlap, as (left, top, width, height)."""
    while True:
        boxes = [tuple(map(int, box[:4])) for box in cv2.connectedComponentsWithStats(mask)[2][1:]]
        if sum(width * height for _, _, width, height in boxes) == np.count_nonzero(mask):
            return boxes
        for left, top, width, height in boxes:
            mask[top : top + height, left : left + width] = 1
