"""Puts the lines of a page in reading order: columns of prose one after the other, anything else row by row."""

import math
import unicodedata
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from searchmcp.extract.ocr.lines import Line, usual_angle

# The lines of a column of prose are at least this many heights long. The cells of a table seldom are.
_COLUMN_SPAN = 8
_COLUMN_LINES = 3


class _Box(NamedTuple):
    """A line on the page turned level, and mirrored if it is read from the right."""

    left: float
    right: float
    middle: float
    height: float
    text: str


def text_of(read: list[tuple[Line, str]]) -> str:
    """A row is a line of text, with tabs between its cells. An empty line parts paragraphs."""
    angle = usual_angle([line for line, _ in read])
    cos, sin = math.cos(angle), math.sin(angle)
    direction = -1 if _is_right_to_left("".join(text for _, text in read)) else 1
    boxes = []
    for line, text in read:
        x, y = direction * (line.x * cos + line.y * sin), line.y * cos - line.x * sin
        width = max(line.height, line.length * abs(math.cos(line.angle - angle)))
        boxes.append(_Box(x - width / 2, x + width / 2, y, line.height, text))
    return "\n\n".join(map(_row_by_row, _regions(sorted(boxes, key=lambda box: box.middle))))


def _is_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(letter) for letter in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def _regions(boxes: list[_Box]) -> list[list[_Box]]:
    """Cuts the boxes, given from top to bottom, at the tallest gutter between columns, and so on with the parts."""
    if not boxes:
        return []
    height = median(box.height for box in boxes)
    gutters = {round(box.left / height * 2) * height / 2 for box in boxes if _is_long(box)}
    cuts = [(band, x) for x in sorted(gutters) for band in _bands(boxes, x) if _has_columns(boxes[band], x)]
    if not cuts:
        return [boxes]
    band, x = max(cuts, key=lambda cut: cut[0].stop - cut[0].start)
    parts = (boxes[: band.start], *_sides(boxes[band], x), boxes[band.stop :])
    return [region for part in parts for region in _regions(part)]


def _bands(boxes: list[_Box], x: float) -> list[slice]:
    """The stretches in which no line crosses x."""
    crossing = [at for at, box in enumerate(boxes) if box.left + box.height < x < box.right - box.height / 2]
    return [slice(start + 1, stop) for start, stop in pairwise([-1, *crossing, len(boxes)]) if stop - start > 1]


def _sides(boxes: list[_Box], x: float) -> tuple[list[_Box], list[_Box]]:
    before = [box for box in boxes if box.left + box.right < 2 * x]
    return before, [box for box in boxes if box.left + box.right >= 2 * x]


def _has_columns(boxes: list[_Box], x: float) -> bool:
    return all(map(_is_prose, _sides(boxes, x)))


def _is_prose(boxes: list[_Box]) -> bool:
    """Wrapped text fills most of its lines to about the same length."""
    widths = sorted(box.right - box.left for box in boxes if _is_long(box))
    if len(widths) < _COLUMN_LINES:
        return False
    full = sum(width >= 0.8 * widths[len(widths) * 3 // 4] for width in widths)
    return full >= 0.55 * len(boxes)


def _is_long(box: _Box) -> bool:
    return box.right - box.left >= _COLUMN_SPAN * box.height


def _row_by_row(boxes: list[_Box]) -> str:
    rows: list[list[_Box]] = []
    for box in boxes:
        if rows and all(_is_beside(box, other) for other in rows[-1]):
            rows[-1].append(box)
        else:
            rows.append([box])
    steps = [below[0].middle - above[0].middle for above, below in pairwise(rows)]
    usual_step = median(steps or [0])
    text = _row(rows[0])
    for row, step in zip(rows[1:], steps, strict=True):
        text += ("\n\n" if step > 1.4 * usual_step else "\n") + _row(row)
    return text


def _is_beside(box: _Box, other: _Box) -> bool:
    overlap = min(box.right, other.right) - max(box.left, other.left)
    return abs(box.middle - other.middle) < (box.height + other.height) / 4 and overlap < box.height


def _row(boxes: list[_Box]) -> str:
    cells = sorted(boxes)
    text = cells[0].text
    for before, cell in pairwise(cells):
        text += ("\t" if cell.left - before.right > cell.height / 2 else " ") + cell.text
    return text
