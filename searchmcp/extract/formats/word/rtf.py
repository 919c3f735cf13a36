"""Rich Text Format: anydoc, on a file that `rtf_rewrite` has prepared."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

import anydoc

from searchmcp.errors import DamagedError, PasswordError, TooLargeError
from searchmcp.extract.formats.office import embedded, grid, runs
from searchmcp.extract.formats.office.numerals import numeral
from searchmcp.extract.formats.office.office_properties import named_properties
from searchmcp.extract.formats.office.outline import DOTTED, Number, Paragraph, flow_blocks, paragraph_blocks
from searchmcp.extract.formats.office.package import OLE_SIGNATURE
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.formats.word.rtf_rewrite import CLOSE, OPEN, PADDING, PROPERTIES, rewritten
from searchmcp.extract.items import Dates, Item, Problem
from searchmcp.extract.limits import MB
from searchmcp.extract.source import Source

MAX_BYTES = 128 * MB
_TAGGED = re.compile(f"{OPEN}(.*?){CLOSE}", re.DOTALL)
# By the control word that starts a group.
_PLACES = {
    "header": "header", "footer": "footer", "annotation": "comment",
    "dptxbxtext": "text box", "gtextUNICODE": "text box",
}  # fmt: skip
_LIST_STYLES = {
    "decimal": "decimal", "lower_alpha": "lowerLetter", "upper_alpha": "upperLetter", "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}  # fmt: skip

_NOTE_TAG = re.compile(f"{OPEN}(?:{'|'.join([*_PLACES, *PROPERTIES])}){CLOSE}")
_DATE = re.compile(rb"\\(creatim|revtim)\s*\\yr(\d+)\\mo(\d+)\\dy(\d+)(?:\\hr(\d+))?(?:\\min(\d+))?")
_OBJECT = re.compile(rb"\\objdata([\s0-9A-Fa-f]+)")
_ESCAPED = re.compile(rb"\\[\\{}]")
_BULLET = re.compile(r"\W*|[^\d\W]|[\uf000-\uf0ff]")


def read(source: Source) -> Iterator[Item]:
    if source.size > MAX_BYTES:
        raise TooLargeError(f"over {MAX_BYTES // MB} MB")
    data = source.read()
    document = _parse(rewritten(data))
    yield from _dates(data)
    yield from flow_blocks(_paragraphs(document.blocks))
    yield from _notes(document.notes)
    pictures = Pictures()
    for asset in document.assets:
        if asset.media_type.startswith("image/"):
            yield from pictures.read(asset.data)
    yield from _objects(data)
    if _is_cut_short(data):
        yield Problem("the file is cut short")


def _is_cut_short(data: bytes) -> bool:
    if b"\\bin" in data:
        # Raw bytes may be braces, so those cannot be counted.
        return not data.rstrip(PADDING).endswith(b"}")
    markup = _ESCAPED.sub(b"", data)
    return markup.count(b"{") > markup.count(b"}")


def _parse(data: bytes) -> anydoc.Document:
    try:
        return anydoc.to_document(data, "rtf")
    except anydoc.EncryptedError as error:
        raise PasswordError from error
    except anydoc.ResourceLimitError as error:
        raise TooLargeError(str(error)) from error
    except anydoc.ConvertError as error:
        raise DamagedError(str(error)) from error


def _dates(data: bytes) -> Iterator[Item]:
    dates: dict[bytes, datetime] = {}
    for name, *numbers in _DATE.findall(data):
        year, month, day, hour, minute = (int(number or 0) for number in numbers)
        with suppress(ValueError, OverflowError):
            dates.setdefault(name, datetime(year, month, day, hour, minute))
    if dates:
        yield Dates(dates.get(b"creatim"), dates.get(b"revtim"))


def _notes(notes: list[anydoc.Note]) -> Iterator[Item]:
    stories: dict[str, dict[tuple[Paragraph, ...], None]] = {}
    for note in notes:
        kind = next((tag for tag in _tags(note.blocks[:1]) if tag in _PLACES or tag in PROPERTIES), note.kind)
        stories.setdefault(kind, {})[tuple(_paragraphs(note.blocks))] = None
    for kind, unique in stories.items():
        paragraphs = [paragraph for story in unique for paragraph in story]
        if kind not in PROPERTIES:
            yield from paragraph_blocks(paragraphs, _PLACES.get(kind, kind), aside=True)
        else:
            # Word writes a title twice if the code page cannot spell it, the first time in question marks.
            spelled = (paragraph.shown for paragraph in paragraphs if paragraph.shown.strip("? "))
            yield from named_properties((PROPERTIES[kind], text) for text in spelled)


def _tags(blocks: list[anydoc.Block]) -> Iterator[str]:
    """What is tagged in these blocks. A note's own tag is in its first cell if it starts with a table."""
    for block in blocks:
        yield from _TAGGED.findall(_inline(block.content or []))
        for row in block.table.grid[:1] if block.table else ():
            yield from _tags([inner for slot in row if slot.cell for inner in slot.cell.blocks])
        for item in block.list.items[:1] if block.list else ():
            yield from _tags(item.blocks)
        yield from _tags(block.blocks or [])


def _objects(data: bytes) -> Iterator[Item]:
    """Each is in hexadecimal: a class name, two empty names, and the object's own bytes."""
    for number, found in enumerate(_OBJECT.finditer(data), 1):
        digits = found[1].translate(None, b" \t\r\n")
        stored = bytes.fromhex(digits[: len(digits) // 2 * 2].decode())
        at = 8
        for _ in range(3):
            at += 4 + int.from_bytes(stored[at : at + 4], "little")
        if stored[12:20].lower() == b"package\0" and not stored.startswith(OLE_SIGNATURE, at + 4):
            yield from embedded.packaged_file(stored[at:])
        else:
            yield from embedded.ole_object(f"object{number}", stored[at + 4 :])


def _numbered(paragraph: Paragraph) -> Paragraph:
    """Only a number such as 2.1 can be cited: "(a)" does not say what it belongs to."""
    if OPEN not in paragraph.text:
        return paragraph
    paragraph = paragraph._replace(text=_NOTE_TAG.sub("", paragraph.text))
    printed = _TAGGED.match(paragraph.text.lstrip())
    label = printed[1].strip() if printed else ""
    text = _TAGGED.sub(r" \1 ", paragraph.text.lstrip()[printed.end() if printed else 0 :])
    text = text.replace(OPEN, "").replace(CLOSE, "")
    if _BULLET.fullmatch(label):
        return paragraph._replace(text=text)
    if paragraph.heading or DOTTED.search(label):
        return paragraph._replace(text=text, number=Number(label, (label,), series=None))
    return paragraph._replace(text=f"{label} {text.strip()}")


def _paragraphs(blocks: Iterable[anydoc.Block]) -> Iterator[Paragraph]:
    for block in blocks:
        if block.content is not None:
            yield _numbered(Paragraph(_inline(block.content), block.kind == "heading"))
        elif block.text is not None:
            yield Paragraph(block.text)
        elif block.list is not None:
            yield from _list(block.list)
        elif block.table is not None:
            yield from grid.table_content([list(map(_cell, row)) for row in block.table.grid])
        else:
            yield from _paragraphs(block.blocks or ())


def _list(listing: anydoc.List) -> Iterator[Paragraph]:
    """Word processors save each number as it was printed. Where a program has not, anydoc's count is used."""
    for number, item in enumerate(listing.items, listing.start):
        paragraphs = list(_paragraphs(item.blocks))
        printed = numeral(number, _LIST_STYLES.get(listing.marker, ""))
        if printed and paragraphs and not paragraphs[0].table and next(_tags(item.blocks[:1]), None) is None:
            label = item.marker_label or f"{printed}."
            paragraphs[0] = _numbered(paragraphs[0]._replace(text=OPEN + label + CLOSE + paragraphs[0].text))
        yield from paragraphs


def _cell(slot: anydoc.CellSlot) -> grid.Cell:
    return grid.Cell(list(_paragraphs(slot.cell.blocks)) if slot.cell else ())


def _inline(content: list[anydoc.Inline]) -> str:
    return "".join(map(_piece, content))


def _piece(piece: anydoc.Inline) -> str:
    if piece.kind == "note_ref":
        return runs.NOTE_MARK
    text = "\n" if piece.kind == "line_break" else piece.text or _inline(piece.content or [])
    style = piece.style
    if style is None or OPEN in text or CLOSE in text:
        return text
    # See `rtf_rewrite` for what bold and italic stand for.
    if style.bold and style.italic:
        return ""
    return runs.wrapped(text, runs.style_of(struck=style.strike, raised=style.bold, lowered=style.italic))
