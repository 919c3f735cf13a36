"""Gathers the lines of a page that stand side by side, and parts them into cells.

Programs draw a table cell by cell or line by line, but nearly always one row after another. So only lines that
are drawn in a run are looked at together, and a table in one column of a page is not mixed with the next.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from searchmcp.extract.formats.pdf.lines import Line, overlap

# An amount, a date or a share, or a dash that stands for one.
VALUE = re.compile(r"[\W_]*(?:[A-Z]{2,3}\W?(?=\d))?\d[\d\W_]*(?:[^\W\d]{1,3}\W*)?|[-–—]+")
LIST_LABEL = re.compile(r"[(\[]?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]{1,2}|[ivxlIVXL]+)[.)\]]*|[^\w$€£¥]{1,2}")
# The label of a field in a form, such as "Signed by:".
FIELD = re.compile(r"[^\W\d][\w .]{0,20}:")
# These are set apart from their number or their item, and are no cell of their own.
_OPENING, _CLOSING = re.compile(r"[$€£¥฿(•·▪◦●■\uf000-\uf0ff]+"), re.compile(r"[%)]+")
# In sizes of the type: a jump up the page that starts a new column of it, the widest gap between rows, and
# the widest space in a justified line.
COLUMN_JUMP, ROW_GAP, _WIDEST_SPACE = 14, 4, 3.5
# Lines whose baselines are closer than this many sizes are side by side.
_LEVEL = 0.7
_LONG_LINE = 30
_MOST_NAME_LINES = 8
_STRIPS_REMEMBERED = 100


@dataclass(eq=False, slots=True)
class Cell:
    left: float
    right: float
    lines: list[Line]

    @property
    def text(self) -> str:
        lines = self.lines
        return lines[0].text.strip() if len(lines) == 1 else "\n".join([line.text.strip() for line in lines])

    def take(self, other: "Cell") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.lines += other.lines


class Strip:
    """Lines that reach into each other's height: a line of prose, or a row of a table, or one line of a row."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self.top, self.bottom = min([line.box.top for line in lines]), max([line.box.bottom for line in lines])
        self.size = lines[0].box.size
        self.cells = _cells(lines)


def groups_of(lines: list[Line]) -> list[list[Line]]:
    """The lines of each strip."""
    groups: list[list[Line]] = []
    spans: list[tuple[float, float]] = []
    # The groups before this one are in an earlier column of the page.
    first = 0
    for line in lines:
        box = line.box
        top, bottom = box.top + 0.1 * box.size, box.bottom - 0.1 * box.size
        start = len(groups)
        if not groups or (top > spans[-1][1] and box.direction == groups[-1][0].box.direction):
            groups.append([line])
            spans.append((top, bottom))
            continue
        if box.direction != groups[-1][0].box.direction:
            first = start
        while start > max(first, len(groups) - _STRIPS_REMEMBERED) and spans[start - 1][1] > top:
            start -= 1
        if start < len(groups) and (
            spans[start][0] > bottom + ROW_GAP * box.size or _is_new_column(line, groups[start:])
        ):
            first = start = len(groups)
        groups.append([line])
        spans.append((top, bottom))
        groups[start] += [one for group in groups[start + 1 :] for one in group]
        spans[start] = (min(span[0] for span in spans[start:]), max(span[1] for span in spans[start:]))
        del groups[start + 1 :], spans[start + 1 :]
    return groups


def _is_new_column(line: Line, passed: list[list[Line]]) -> bool:
    if len(passed) == 1 or passed[-1][-1].box.baseline - line.box.baseline < COLUMN_JUMP * line.box.size:
        return False
    return sum(len(one.text) for group in passed for one in group) > _LONG_LINE * len(passed)


def unstacked(strip: Strip) -> list[Strip]:
    """The strip line by line, if a tall cell holds several rows together, or a wide one several columns."""
    if len(strip.cells) < 2 or not any(_holds_several(cell) for cell in strip.cells if len(cell.lines) > 1):
        return [strip]
    bands: list[list[Line]] = []
    for line in sorted(strip.lines, key=lambda line: line.box.baseline):
        is_level = bands and line.box.baseline - bands[-1][0].box.baseline < _LEVEL * line.box.size
        if is_level and not any(is_printed_over(line, one) for one in bands[-1]):
            bands[-1].append(line)
        else:
            bands.append([line])
    return [Strip(band) for band in bands]


def is_printed_over(line: Line, other: Line) -> bool:
    """In a sheet, a cell that is too tall for its row reaches into the one above, and over its last line."""
    box = line.box
    is_alike = box.size == other.box.size and 0.2 < (box.baseline - other.box.baseline) / box.size < _LEVEL
    return is_alike and overlap(box, other.box) > box.size


def _holds_several(cell: Cell) -> bool:
    lines = [line for line in cell.lines if not _is_affix(line)]
    if len(lines) > 1 and all(VALUE.fullmatch(line.text.strip()) for line in lines):
        return True
    beside = (overlap(one.box, other.box) < -one.box.size / 2 for one, other in pairwise(lines))
    # The lines of justified prose fall apart too, but there are more of them, and they are longer than names are.
    return any(beside) and len(lines) <= _MOST_NAME_LINES and all(len(line.text) < _LONG_LINE for line in lines)


def _is_affix(line: Line) -> bool:
    return bool(_OPENING.fullmatch(line.text.strip()) or _CLOSING.fullmatch(line.text.strip()))


def _cells(lines: list[Line]) -> list[Cell]:
    if len(lines) == 1 or _is_justified(lines):
        return [Cell(min([line.box.left for line in lines]), max([line.box.right for line in lines]), lines)]
    cells: list[Cell] = []
    for line in sorted(lines, key=lambda line: line.box.left):
        cell = Cell(line.box.left, line.box.right, [line])
        if cells and (cell.left < cells[-1].right or _belong_together(cells[-1], line)):
            cells[-1].take(cell)
        else:
            cells.append(cell)
    if len(cells) < len(lines):
        order = {line: at for at, line in enumerate(lines)}
        for cell in cells:
            cell.lines.sort(key=order.__getitem__)
    return cells


def _is_justified(lines: list[Line]) -> bool:
    """Whether they are one line of prose, which fell apart because its spaces were stretched."""
    first = lines[0].box
    if any(
        abs(line.box.baseline - first.baseline) > 0.1 or VALUE.fullmatch(line.text.strip())
        for line in lines[:1] + lines[-1:]
    ):
        return False
    gaps = [(after.box.left - line.box.right) / first.size for line, after in pairwise(lines)]
    # The space after a sentence is stretched most.
    inner = [
        gap
        for gap, line in zip(gaps, lines, strict=False)
        if not line.text.rstrip().endswith((".", "?", "!", ";", ","))
    ]
    if min(gaps) < 0 or not inner:
        return min(gaps) >= 0 and max(gaps) < _WIDEST_SPACE
    # The names of columns may be evenly spaced too, but they start with capitals.
    are_words = all(len(line.text.split()) == 1 for line in lines) and not all(line.text[0].isupper() for line in lines)
    return are_words and len(inner) > 1 and max(inner) - min(inner) < 0.05 and max(inner) < _WIDEST_SPACE


def _belong_together(before: Cell, line: Line) -> bool:
    return bool(_OPENING.fullmatch(before.lines[-1].text.strip()) or _CLOSING.fullmatch(line.text.strip()))
