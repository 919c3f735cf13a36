"""A text storage: one string, with tables that say from which character on each style or object applies."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from searchmcp.extract import marks
from searchmcp.extract.formats.iwork.iwa import Message, Objects
from searchmcp.extract.formats.office.outline import Paragraph

_TEXT, _PARAGRAPH_STYLES, _CHARACTER_STYLES, _ATTACHMENTS, _DELETIONS = 3, 5, 8, 9, 22
_STYLE, _PROPERTIES = 1, 11
_STYLE_NAME, _STYLE_IDENTIFIER, _STYLE_PARENT = 1, 2, 3
_SCRIPT, _STRUCK = 10, 12
_RAISED, _LOWERED = 1, 2
_DEEPEST_STYLE = 8
# A paragraph, a page, a section and a layout each end with a character of their own.
_PARAGRAPH_END = re.compile("[\n\r\f\x04\x05\u2029]")
_ATTACHMENT_MARK = "\ufffc"
_AS_SHOWN = str.maketrans({"\u2028": "\n", "\x0e": " ", _ATTACHMENT_MARK: " "})


class _Run(NamedTuple):
    text: str
    script: int
    is_struck: bool
    is_heading: bool
    attachment: int


def contents(objects: Objects, storage: Message) -> Iterator[Paragraph | int]:
    """The paragraphs, and after each the ids of the tables and pictures that stand in it."""
    text, is_heading, attached = "", False, []
    runs = list(_runs(objects, storage))
    for run, following in pairwise([*runs, _Run("", 0, False, False, 0)]):
        if run.attachment:
            attached.append(run.attachment)
        *ended, rest = _PARAGRAPH_END.split(run.text)
        for piece in ended:
            yield Paragraph((text + _shown(text, piece, "", run)).translate(_AS_SHOWN), heading=run.is_heading)
            yield from attached
            text, attached = "", []
        text, is_heading = text + _shown(text, rest, following.text, run), run.is_heading
    yield Paragraph(text.translate(_AS_SHOWN), heading=is_heading)
    yield from attached


def plain_text(objects: Objects, storage: Message) -> str:
    return "\n".join(each.text for each in contents(objects, storage) if isinstance(each, Paragraph)).strip()


def _shown(before: str, text: str, after: str, run: _Run) -> str:
    if run.script == _RAISED:
        return marks.raised(before, text, after)
    if run.script == _LOWERED:
        return marks.lowered(before, text, after)
    # A struck-out 30 must not join the 60 that replaces it.
    return f" {text} " if run.is_struck and text else text


def _runs(objects: Objects, storage: Message) -> Iterator[_Run]:
    # The tables count UTF-16 units.
    wide = storage.text(_TEXT).encode("utf-16-le")
    tables = [_table(storage, field) for field in (_PARAGRAPH_STYLES, _CHARACTER_STYLES, _ATTACHMENTS, _DELETIONS)]
    paragraph_styles, character_styles, attachments, deletions = tables
    script, is_struck, is_heading, is_deleted = 0, False, False, False
    for start, end in pairwise(sorted({0, len(wide) // 2}.union(*tables))):
        # A paragraph that names no style has that of the one before.
        if paragraph_styles.get(start):
            is_heading = _is_heading(objects, paragraph_styles[start])
        if start in character_styles:
            script, is_struck = _look(objects, character_styles[start])
        if start in deletions:
            is_deleted = bool(deletions[start])
        if not is_deleted:
            text = wide[2 * start : 2 * end].decode("utf-16-le", "replace")
            yield _Run(text, script, is_struck, is_heading, attachments.get(start, 0))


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


def _look(objects: Objects, style: int) -> tuple[int, bool]:
    inherited = [each.message(_PROPERTIES) for each in _lineage(objects, style)]
    script, struck = (next((each.number(key) for each in inherited if key in each), 0) for key in (_SCRIPT, _STRUCK))
    return script, bool(struck)
