"""Takes the numbers that count a page's lines out of its text, where they would part every phrase."""

import re
from itertools import pairwise

from searchmcp.extract.formats.pdf.lines import PARAGRAPH_STEP, Line, overlap, without

_LEADING_NUMBER = re.compile(r" *(\d{1,4})(?: +|$)")
LINE_STEPS = (1, 2, 3, 5, 10)
FEWEST_NUMBERS, FEWEST_TYPED_NUMBERS = 3, 8
# A page with more lone numbers than this holds tables.
_MOST_NUMBERS = 300


def taken_out(lines: list[Line]) -> tuple[list[Line], list[str]]:
    """The lines without the numbers that count them, and those numbers."""
    alone = [line for line in lines if line.text.strip().isdecimal() and len(line.text.strip()) <= 4]
    numbers = [line for column in _columns(alone) if _counts_lines(column, lines) for line in column]
    if not numbers:
        return lines, _take_typed_numbers(lines)
    # Numbers that are drawn between the lines make MuPDF see a paragraph in each line.
    rest = without(lines, numbers)
    for above, line in pairwise(rest):
        step = line.box.baseline - above.box.baseline
        if 0 < step < PARAGRAPH_STEP * line.box.size and line.box.left <= above.box.left + 1:
            line.starts_paragraph = line.starts_paragraph and above.text.rstrip().endswith((".", ":"))
    return rest, [line.text.strip() for line in numbers]


def few_taken_out(text: str, before: list[str]) -> tuple[str, list[str]]:
    """For a page with too few numbers to show what they are. They go on from `before`, or start again as it did."""
    first, last = int(before[0]), int(before[-1])
    step = last - int(before[-2])
    for start in (last + step, first):
        lone = re.compile(rf"^ *({start}|{start + step}) *\n", re.MULTILINE)
        if str(start) in (found := lone.findall(text)):
            return lone.sub("", text), found
    return text, []


def _columns(numbers: list[Line]) -> list[list[Line]]:
    """The runs of numbers that stand one under another and rise by one step."""
    columns: list[list[Line]] = []
    for line in sorted(numbers, key=lambda line: line.box.baseline) if len(numbers) <= _MOST_NUMBERS else ():
        for column in columns:
            step = int(line.text) - int(column[-1].text)
            steps = (int(column[1].text) - int(column[0].text),) if len(column) > 1 else LINE_STEPS
            if step in steps and overlap(line.box, column[-1].box) > 0:
                column.append(line)
                break
        else:
            columns.append([line])
    return [column for column in columns if len(column) >= FEWEST_NUMBERS]


def _counts_lines(column: list[Line], lines: list[Line]) -> bool:
    """The first column of a table or a list has a number for each item, which may take more lines or more cells."""
    top, bottom = column[0].box.top, column[-1].box.bottom
    beside = [line for line in lines if top < line.box.baseline < bottom and not line.text.strip().isdecimal()]
    beside = [line for line in beside if line.text.strip()]
    if not beside or any(overlap(line.box, column[-1].box) > 0 for line in beside):
        return False
    right = [line for line in beside if line.box.left > column[-1].box.left]
    counted = int(column[-1].text) - int(column[0].text) + 1
    return any(_is_prose(side, counted) for side in (right, [line for line in beside if line not in right]))


def _is_prose(lines: list[Line], counted: int) -> bool:
    if not lines:
        return False
    width = max(line.box.right for line in lines) - min(line.box.left for line in lines)
    long = [line for line in lines if line.box.right - line.box.left > width / 2 and len(line.text) > 15]
    return 3 * len(long) > len(lines) and len({round(line.box.baseline) for line in lines}) <= 1.2 * counted + 1


def _take_typed_numbers(lines: list[Line]) -> list[str]:
    """A transcript has the number of each line typed at its start."""
    runs: list[list[tuple[Line, re.Match[str]]]] = [[]]
    for line in lines:
        match = _LEADING_NUMBER.match(line.text)
        if runs[-1] and not (match and int(match[1]) == int(runs[-1][-1][1][1]) + 1):
            runs.append([])
        if match:
            runs[-1].append((line, match))
    taken = []
    for run in runs:
        rests = [line.text[match.end() :] for line, match in run]
        if len(run) >= FEWEST_TYPED_NUMBERS and 5 * sum(rest[:1].islower() for rest in rests) >= len(run):
            for (line, match), rest in zip(run, rests, strict=True):
                line.text = rest or " "
                taken.append(match[1])
    return taken
