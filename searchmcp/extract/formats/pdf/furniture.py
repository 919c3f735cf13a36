"""What stands beside the running text and would part its phrases: drop capitals, line numbers and footnotes."""

import re
from itertools import pairwise
from statistics import median_low

from searchmcp.extract.formats.pdf.layout import Area
from searchmcp.extract.formats.pdf.lines import INITIAL_SIZE, Line, overlap, without

_INITIAL = re.compile(r"[“\"‘'«„]?[^\W\d_][’']?")
# Such an initial may be a word of its own.
_WORDS_OF_ONE_LETTER = "AIO"
_LEADING_NUMBER = re.compile(r" *(\d{1,4})(?: +|$)")
LINE_STEPS = (1, 2, 3, 5, 10)
FEWEST_NUMBERS, FEWEST_TYPED_NUMBERS = 3, 8
# A page with more lone numbers than this holds tables.
_MOST_NUMBERS = 300
_NOTE_NUMBER = re.compile(r"\s*[(\[]?(\d{1,3}|[a-z](?!\w)|[*†‡]+)")
# In sizes of the type: the widest gap between two notes, and between the notes and the rule over them.
_NOTE_GAP, _RULE_GAP = 1.4, 2.2


def initial_apart(line: Line) -> list[Line]:
    """A drop capital that is drawn after its paragraph comes at the end of the last line. This parts the two."""
    usual = median_low([glyph.size for glyph in line.glyphs])
    large = [glyph for glyph in line.glyphs if glyph.size > INITIAL_SIZE * usual]
    # A large first letter on the baseline of its word is in the right place already.
    if len(large) != 1 or not large[0].text.isalpha() or (large[0] is line.glyphs[0] and large[0].text.isupper()):
        return [line]
    rest, initial = Line.of([glyph for glyph in line.glyphs if glyph is not large[0]], line), Line.of(large, line)
    initial.starts_paragraph = False
    return [rest, initial]


def with_initials_joined(lines: list[Line]) -> tuple[list[Line], list[str]]:
    """The lines with each drop capital on its word. Beside them, the words that may stand without it."""
    initials: list[Line] = []
    others: list[str] = []
    usual = median_low([line.box.size for line in lines])
    for initial in (line for line in lines if line.box.size > INITIAL_SIZE * usual):
        letter = initial.text.strip()
        if _INITIAL.fullmatch(letter) and (first := _line_beside(initial, lines)):
            if letter in _WORDS_OF_ONE_LETTER:
                others.append(f"{letter} {first.text.split()[0]}")
            first.text = letter + first.text.lstrip()
            first.starts_paragraph = True
            initials.append(initial)
    return without(lines, initials), others


def _line_beside(initial: Line, lines: list[Line]) -> Line | None:
    """The highest of the lines in smaller type that the letter stands right before."""
    box = initial.box
    beside = [
        line
        for line in lines
        if box.size > INITIAL_SIZE * line.box.size
        and box.top < line.box.baseline < box.baseline + line.box.size / 2
        and -1.5 * line.box.size < overlap(box, line.box) < line.box.size
        and line.text.strip()
    ]
    beside.sort(key=lambda line: line.box.baseline)
    # A small letter that is made as tall as its lines reaches, by its size, over the gap to the paragraph above.
    steps = [below.box.baseline - above.box.baseline for above, below in pairwise(beside)]
    usual = min((step for step in steps if step > 1), default=0)
    start = max((at + 1 for at, step in enumerate(steps) if step > 1.2 * usual > 0), default=0)
    first = beside[start] if beside else None
    return first if first and not first.text.lstrip()[0].isdigit() else None


def without_line_numbers(lines: list[Line]) -> tuple[list[Line], str]:
    """The lines without the numbers that count them in a margin, and those numbers."""
    alone = [line for line in lines if line.text.strip().isdecimal() and len(line.text.strip()) <= 4]
    numbers = [line for column in _columns(alone) if _counts_lines(column, lines) for line in column]
    if numbers:
        # Numbers that are drawn between the lines make MuPDF see a paragraph in each line.
        rest = without(lines, numbers)
        for above, line in pairwise(rest):
            if 0 < line.box.baseline - above.box.baseline < 1.5 * line.box.size and line.box.left <= above.box.left + 1:
                line.starts_paragraph = line.starts_paragraph and above.text.rstrip().endswith((".", ":"))
        return rest, " ".join(line.text.strip() for line in numbers)
    return lines, _take_typed_numbers(lines)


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


def _take_typed_numbers(lines: list[Line]) -> str:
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
    return " ".join(taken)


def footnotes(lines: list[Line], marked: dict[str, Line], rules: list[Area]) -> list[Line]:
    """The lines of the notes that these marks, each given with its line, refer to."""
    notes: list[Line] = []
    for line in sorted(lines, key=lambda line: line.box.baseline):
        number = _NOTE_NUMBER.match(line.text)
        source = marked.get(number[1]) if number else None
        if source and source is not line and line not in notes and _starts_notes(line, source, rules):
            notes += _lines_from(line, lines, notes)
    return [line for line in lines if line in notes]


def _starts_notes(line: Line, source: Line, rules: list[Area]) -> bool:
    """Notes come below their marks, and start with smaller type or under a rule."""
    box = line.box
    if box.baseline <= source.box.baseline:
        return False
    is_ruled = any(0 < box.top - rule.top < _RULE_GAP * box.size and overlap(rule, box) > -box.size for rule in rules)
    return is_ruled or line.glyphs[0].size < 0.95 * source.box.size


def _row(line: Line, lines: list[Line]) -> list[Line]:
    """The line, with the text after it if it is only the note's number."""
    if len(line.text.strip()) > 4:
        return [line]
    box = line.box
    after = [other for other in lines if other.box.left > box.left and other.box.top < box.baseline < other.box.bottom]
    return [line, *sorted(after, key=lambda other: other.box.left)[:1]]


def _lines_from(first: Line, lines: list[Line], taken: list[Line]) -> list[Line]:
    """What is drawn next, for as long as it goes on down the page in type that is no larger."""
    row = _row(first, lines)
    size, bottom = max(line.box.size for line in row), max(line.box.bottom for line in row)
    found = list(row)
    for line in lines[lines.index(row[-1]) + 1 :]:
        if line in taken or line.box.size > 1.05 * size or not -2 * size < line.box.top - bottom < _NOTE_GAP * size:
            break
        found.append(line)
        bottom = max(bottom, line.box.bottom)
    return found
