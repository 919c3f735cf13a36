"""A text storage: one string, with tables that say from which character on each style or object applies."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from searchmcp.extract.formats.iwork.iwa import Message, Objects
from searchmcp.extract.formats.office import runs
from searchmcp.extract.formats.office.outline import Paragraph

_TEXT, _PARAGRAPH_STYLES, _CHARACTER_STYLES, _ATTACHMENTS, _DELETIONS = 3, 5, 8, 9, 22
_LIST_LEVELS, _LIST_STYLES, _LABELS, _NUMBER_LABEL = 6, 7, 11, 3
_STYLE, _PROPERTIES = 1, 11
_STYLE_NAME, _STYLE_IDENTIFIER, _STYLE_PARENT = 1, 2, 3
_SCRIPT, _STRUCK = 10, 12
_RAISED, _LOWERED = 1, 2
_DEEPEST_STYLE = 8
# A paragraph, a page, a section and a layout each end with a character of their own.
_PARAGRAPH_END = re.compile("[\n\r\f\x04\x05\u2029]")
# A line break, the mark of a footnote, and the place of a table or picture.
_AS_SHOWN = str.maketrans({"\u2028": "\n", "\x0e": " ", "\ufffc": " "})


class _Run(NamedTuple):
    text: str
    # As `runs.wrapped` takes it.
    style: str
    is_heading: bool
    attachment: int


def contents(objects: Objects, storage: Message) -> Iterator[Paragraph | int]:
    """The paragraphs, and after each the ids of the tables and pictures that stand in it."""
    text, is_heading, attached = "", False, []
    for run in _runs(objects, storage):
        if run.attachment:
            attached.append(run.attachment)
        *ended, rest = (runs.wrapped(piece.translate(_AS_SHOWN), run.style) for piece in _PARAGRAPH_END.split(run.text))
        for piece in ended:
            yield Paragraph(text + piece, heading=run.is_heading)
            yield from attached
            text, attached = "", []
        text, is_heading = text + rest, run.is_heading
    yield Paragraph(text, heading=is_heading)
    yield from attached


def plain_text(objects: Objects, storage: Message, struck: list[str]) -> str:
    """What is struck out is moved to `struck`."""
    paragraphs = (each for each in contents(objects, storage) if isinstance(each, Paragraph))
    return "\n".join(runs.resolved(paragraph.text, struck) for paragraph in paragraphs).strip()


def has_numbered_list(objects: Objects, storage: Message) -> bool:
    """A list style has a kind of label for each level of indent."""
    levels = {entry.number(2) for entry in storage.message(_LIST_LEVELS).messages(1)} or {0}
    for style in set(_table(storage, _LIST_STYLES).values()):
        labels = next((list(each.numbers(_LABELS)) for each in _lineage(objects, style) if _LABELS in each), [])
        if any(label == _NUMBER_LABEL and level in levels for level, label in enumerate(labels)):
            return True
    return False


def _runs(objects: Objects, storage: Message) -> Iterator[_Run]:
    # The tables count UTF-16 units.
    wide = storage.text(_TEXT).encode("utf-16-le")
    tables = [_table(storage, field) for field in (_PARAGRAPH_STYLES, _CHARACTER_STYLES, _ATTACHMENTS, _DELETIONS)]
    paragraph_styles, character_styles, attachments, deletions = tables
    style, is_heading, is_deleted = "", False, False
    for start, end in pairwise(sorted({0, len(wide) // 2}.union(*tables))):
        # A paragraph that names no style has that of the one before.
        if paragraph_styles.get(start):
            is_heading = _is_heading(objects, paragraph_styles[start])
        if start in character_styles:
            style = _look(objects, character_styles[start])
        if start in deletions:
            is_deleted = bool(deletions[start])
        if not is_deleted:
            text = wide[2 * start : 2 * end].decode("utf-16-le", "replace")
            yield _Run(text, style, is_heading, attachments.get(start, 0))


def _table(storage: Message, field: int) -> dict[int, int]:
    return {entry.number(1): entry.reference(2) for entry in storage.message(field).messages(1)}


def _lineage(objects: Objects, style: int) -> Iterator[Message]:
    for _ in range(_DEEPEST_STYLE):
        if not objects.kind(style):
            return
        message = objects[style]
        yield message
        style = message.message(_STYLE).reference(_STYLE_PARENT)


def _is_heading(objects: Objects, style: int) -> bool:
    """The name is in the user's language, but a built-in style's identifier is in English."""
    for each in _lineage(objects, style):
        base = each.message(_STYLE)
        if name := base.text(_STYLE_IDENTIFIER) + base.text(_STYLE_NAME):
            return "Heading" in name or "Title" in name
    return False


def _look(objects: Objects, style: int) -> str:
    inherited = [each.message(_PROPERTIES) for each in _lineage(objects, style)]
    script, struck = (next((each.number(key) for each in inherited if key in each), 0) for key in (_SCRIPT, _STRUCK))
    return runs.style_of(struck=struck, raised=script == _RAISED, lowered=script == _LOWERED)
