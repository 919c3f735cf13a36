"""Finds the notes at the foot of a page, which would part a phrase that runs on to the next."""

import re

from searchmcp.extract.formats.pdf.layout import Area
from searchmcp.extract.formats.pdf.lines import Line, overlap

_NOTE_NUMBER = re.compile(r"\s*[(\[]?(\d{1,3}|[a-z](?!\w)|[*†‡]+)")
# In sizes of the type: the widest gap between two notes, and between the notes and the rule over them.
_NOTE_GAP, _RULE_GAP = 1.4, 2.2
_SMALLER = 0.95


def among(lines: list[Line], marked: dict[str, Line], rules: list[Area]) -> list[Line]:
    """The lines of the notes that these marks, each given with its line, refer to."""
    numbered = [
        (line, source)
        for line in sorted(lines, key=lambda line: line.box.baseline)
        if (source := marked.get(_number(line))) and source.box.baseline < line.box.baseline
    ]
    notes: list[Line] = []
    for line, source in numbered:
        if line in notes:
            continue
        if not notes:
            notes = _carried_over(line, source, lines, rules)
        if line not in notes and (_is_ruled(line, rules) or _is_smaller(line, source)):
            notes += _lines_from(line, lines, notes)
    return [line for line in lines if line in notes]


def _number(line: Line) -> str:
    match = _NOTE_NUMBER.match(line.text)
    return match[1] if match else ""


def _is_ruled(line: Line, rules: list[Area]) -> bool:
    box = line.box
    return any(0 < box.top - rule.top < _RULE_GAP * box.size and overlap(rule, box) > -box.size for rule in rules)


def _is_smaller(line: Line, source: Line) -> bool:
    return line.glyphs[0].size < _SMALLER * source.box.size


def _carried_over(note: Line, source: Line, lines: list[Line], rules: list[Area]) -> list[Line]:
    """The notes, if a note from the page before, or the rest of one, stands between their rule and this one."""
    between = [rule for rule in rules if source.box.baseline < rule.top < note.box.top and overlap(rule, note.box) > 0]
    if not between:
        return []
    rule = max(between, key=lambda rule: rule.top)
    first = next((line for line in lines if line.text.strip() and _is_ruled(line, [rule])), note)
    number = _number(note)
    is_note_before = number.isdecimal() and _number(first) == str(int(number) - 1)
    is_rest_of_note = first.text.lstrip()[0].islower() and _is_smaller(first, source)
    found = _lines_from(first, lines, []) if is_note_before or is_rest_of_note else []
    return found if note in found else []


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
