"""Rich Text Format, by anydoc.

anydoc reads footnotes but passes over headers, footers, comments and properties, and counts lists for
itself. So those groups are first rewritten as footnotes, each tagged with what it was, and the numbers
that the writer printed are made ordinary text.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

import anydoc

from searchmcp.errors import DamagedError, PasswordError, TooLargeError
from searchmcp.extract.formats.office import embedded
from searchmcp.extract.formats.office.office_properties import named_properties
from searchmcp.extract.formats.office.outline import DOTTED, Number, Paragraph, flow_blocks, text_block
from searchmcp.extract.formats.office.package import MEGABYTE, OLE_SIGNATURE
from searchmcp.extract.items import Dates, Item, Problem
from searchmcp.extract.source import Source

MAX_BYTES = 128 * MEGABYTE
# Private-use characters that enclose a tag or a printed number.
_OPEN, _CLOSE = "\uf8f0", "\uf8f1"
_TAGGED = re.compile(f"{_OPEN}(.*?){_CLOSE}", re.DOTALL)
# By the control word that starts a group.
_PLACES = {
    "header": "header", "footer": "footer", "annotation": "comment",
    "dptxbxtext": "text box", "gtextUNICODE": "text box",
}  # fmt: skip
_PROPERTIES = {
    **{name: name for name in ("title", "subject", "author", "manager", "company", "category", "keywords")},
    "operator": "lastModifiedBy", "doccomm": "comments", "staticval": "property",
}  # fmt: skip

_ASIDE = re.compile(rb"\{(?:\\\*)?\s*\\(header|footer|annotation)[lrf]?(?![a-z])")
_OLD_DRAWING = re.compile(rb"\{\\\*\\do(?![a-z])")
_OLD_TEXT_BOX = re.compile(rb"\{\\(dptxbxtext)")
_VALUE = rb"(?![a-z]) ?((?:\\.|[^{}\\])*+)\}"
_PROPERTY = re.compile(rb"\{(?:\\\*)?\\(%b)%b" % ("|".join(_PROPERTIES).encode(), _VALUE), re.DOTALL)
_WORD_ART = re.compile(rb"\\sn (gtextUNICODE)\}\s*\{\\sv" + _VALUE, re.DOTALL)
_DATE = re.compile(rb"\\(creatim|revtim)\s*\\yr(\d+)\\mo(\d+)\\dy(\d+)(?:\\hr(\d+))?(?:\\min(\d+))?")
_PRINTED_NUMBER = re.compile(rb"\{\\(?:listtext|pntext)(?![a-z])((?:[^{}]|\{[^{}]*\})*+)\}")
_PARAGRAPH_RESET = re.compile(rb"\\pard(?![a-z])")
_OBJECT = re.compile(rb"\\objdata([\s0-9A-Fa-f]+)")
_STRUCK = re.compile(rb"\\(?<!\\\\)striked?(?![a-z])")
_DELETED = re.compile(rb"\\(?<!\\\\)deleted(?![a-z])")
_ESCAPED = re.compile(rb"\\[\\{}]")
_PADDING = b"\0\r\n\t "
_BULLET = re.compile(r"\W*|[^\d\W]|[\uf000-\uf0ff]")


def read(source: Source) -> Iterator[Item]:
    if source.size > MAX_BYTES:
        raise TooLargeError(f"over {MAX_BYTES // MEGABYTE} MB")
    data = source.read()
    document = _parse(_rewritten(data))
    yield from _dates(data)
    blocks = list(flow_blocks(map(_numbered, _paragraphs(document.blocks))))
    yield from blocks
    yield from _notes(document.notes)
    if embedded.has_next_to_no_text(blocks):
        yield from embedded.scans(asset.data for asset in document.assets)
    yield from _objects(data)
    if _is_cut_short(data):
        yield Problem("the file is cut short")


def _is_cut_short(data: bytes) -> bool:
    if b"\\bin" in data:
        # Raw bytes may be braces, so those cannot be counted.
        return not data.rstrip(_PADDING).endswith(b"}")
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


def _rewritten(data: bytes) -> bytes:
    values = [*_PROPERTY.findall(data), *_WORD_ART.findall(data)]
    appended = b"".join(rb"{\footnote\plain %b%b}" % (_tag(name), text) for name, text in values)
    # anydoc tells struck text but not tracked deletions, so those are made the only text that is struck.
    data = _DELETED.sub(rb"\\strike", _STRUCK.sub(rb"\\i", data))
    data = _ASIDE.sub(_as_footnote, data)
    # Where there are newer text boxes, which anydoc reads, the old kind only repeats them.
    if rb"\shptxt" not in data:
        data = _OLD_TEXT_BOX.sub(_as_footnote, _OLD_DRAWING.sub(b"{", data))
    data = _PRINTED_NUMBER.sub(lambda group: _tag(b"{%b}" % _PARAGRAPH_RESET.sub(b"", group[1])), data)
    # Inside the last brace, where the file's code page applies.
    return data.rstrip(_PADDING).removesuffix(b"}") + rb"\par " + appended + rb"\par}"


def _as_footnote(group: re.Match[bytes]) -> bytes:
    return rb"{\footnote %b" % _tag(group[1])


def _tag(content: bytes) -> bytes:
    return rb"{\uc0\u%d }%b{\uc0\u%d }" % (ord(_OPEN) - 0x10000, content, ord(_CLOSE) - 0x10000)


def _dates(data: bytes) -> Iterator[Item]:
    dates: dict[bytes, datetime] = {}
    for name, *numbers in _DATE.findall(data):
        year, month, day, hour, minute = (int(number or 0) for number in numbers)
        with suppress(ValueError, OverflowError):
            dates.setdefault(name, datetime(year, month, day, hour, minute))
    if dates:
        yield Dates(dates.get(b"creatim"), dates.get(b"revtim"))


def _notes(notes: list[anydoc.Note]) -> Iterator[Item]:
    texts: dict[str, dict[str, None]] = {}
    for note in notes:
        paragraphs = [paragraph.text for paragraph in _paragraphs(note.blocks)] or [""]
        tag = _TAGGED.match(paragraphs[0].lstrip())
        kind = tag[1] if tag and (tag[1] in _PLACES or tag[1] in _PROPERTIES) else note.kind
        if kind != note.kind:
            paragraphs[0] = _TAGGED.sub("", paragraphs[0], count=1)
        text = "\n\n".join(filter(None, (_numbered(Paragraph(text)).shown for text in paragraphs)))
        texts.setdefault(kind, {})[text] = None
    for kind, unique in texts.items():
        if kind not in _PROPERTIES:
            yield from text_block(unique, _PLACES.get(kind, kind), aside=True)
        else:
            # Word writes a title twice if the code page cannot spell it, the first time in question marks.
            spelled = (text for text in unique if text.strip("? "))
            yield from named_properties((_PROPERTIES[kind], text) for text in spelled)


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
    printed = _TAGGED.match(paragraph.text.lstrip())
    label = printed[1].strip() if printed else ""
    text = _TAGGED.sub(r" \1 ", paragraph.text.lstrip()[printed.end() if printed else 0 :])
    text = text.replace(_OPEN, "").replace(_CLOSE, "")
    if _BULLET.fullmatch(label):
        return paragraph._replace(text=text)
    if paragraph.heading or DOTTED.search(label):
        return paragraph._replace(text=text, number=Number(label, (label,), series=None))
    return paragraph._replace(text=f"{label} {text.strip()}")


def _paragraphs(blocks: Iterable[anydoc.Block]) -> Iterator[Paragraph]:
    for block in blocks:
        if block.content is not None:
            yield Paragraph(_inline(block.content), block.kind == "heading")
        elif block.text is not None:
            yield Paragraph(block.text)
        elif block.list is not None:
            yield from _paragraphs(inner for item in block.list.items for inner in item.blocks)
        elif block.table is not None:
            cells = (slot.cell for row in block.table.grid for slot in row)
            yield from _paragraphs(inner for cell in cells if cell for inner in cell.blocks)
        else:
            yield from _paragraphs(block.blocks or ())


def _inline(content: list[anydoc.Inline]) -> str:
    return "".join(
        "\n" if piece.kind == "line_break" else piece.text or _inline(piece.content or [])
        for piece in content
        if not (piece.style and piece.style.strike)
    )
