"""The filled cells of an XLSX sheet and the workbook's strings, as they are written, a piece at a time.

Nearly every program writes them in one plain form, which a pattern reads five times as fast as an XML
parser. A piece that has any other form in it is read by the parser.
"""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import IO

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.markup.markup import decode_markup
from searchmcp.extract.formats.office import runs
from searchmcp.extract.formats.office.package import OFF, Element, local_name, parse_xml
from searchmcp.extract.formats.sheets.sheet_text import unescaped
from searchmcp.extract.limits import MB

# Column letters, row number, style, type, formula if any, and value. Each is "" where the file has none.
WrittenCell = tuple[str, str, str, str, str, str]

_NOT_PLAIN = ("",) * 6
_PIECE = MB // 4
_ROOT = re.compile(rb"<((?:[\w.-]+:)?)(\w+)(?:\s[^>]*)?>")
_OTHER_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](?!utf-8)|.{0,3}\0""", re.IGNORECASE | re.DOTALL)
_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?\d+")
_HEADER = re.compile(rb"(?:odd|even|first)(?:Head|Foot)er(?: [^>]*)?>([^<]+)</")


class _Part:
    """XML that is mostly one long list: the `item` elements inside `holder`."""

    def __init__(self, stream: IO[bytes], holder: str, item: str) -> None:
        head = stream.read(_PIECE)
        if _OTHER_ENCODING.match(head):
            head = decode_markup(head + stream.read()).encode()
        if not (root := _ROOT.search(head)):
            raise DamagedError("it is not XML")
        self.prefix = root[1].decode()
        # What follows the list, once that has been gone through.
        self.rest = b""
        self._stream, self._head = stream, head
        self._root, self._root_end = root[0], b"</%b%b" % root.groups()
        self._holder, self._item_end = (self.prefix + holder).encode(), f"</{self.prefix}{item}>".encode()

    def pieces(self) -> Iterator[str]:
        """Each has whole items."""
        opening = re.compile(rb"<%b(?:\s[^>]*+|)(?<!/)>" % re.escape(self._holder))
        pending = self._head
        while not (found := opening.search(pending)) and (more := self._stream.read(len(pending))):
            pending += more
        if not found:
            # A chart sheet, or an empty one.
            self.rest = pending
            return
        pending = pending[found.end() :]
        while more := self._stream.read(max(_PIECE, len(pending))):
            items, end, pending = (pending + more).rpartition(self._item_end)
            yield (items + end).decode(errors="replace")
        items, _, self.rest = pending.rpartition(b"</%b>" % self._holder)
        yield items.decode(errors="replace")
        if self._root_end not in pending:
            raise DamagedError("it is cut short")

    def parsed(self, piece: str) -> Element:
        return parse_xml(self._root + piece.encode() + self._root_end + b">")


def shared_strings(stream: IO[bytes]) -> Iterator[str]:
    part = _Part(stream, "sst", "si")
    p = re.escape(part.prefix)
    plain = re.compile(rf"<{p}si><{p}t(?: [^>/]*+|)>([^<]*+)</{p}t>(?:<{p}phoneticPr[^>]*+>|)</{p}si>")
    for piece in part.pieces():
        texts = plain.findall(piece)
        if len(texts) != piece.count(f"<{part.prefix}si") or _has_comment_or_cdata(piece):
            texts = list(map(rich_text, part.parsed(piece).iterchildren("{*}si")))
        elif "&" in piece:
            texts = list(map(html.unescape, texts))
        yield from map(unescaped, texts) if "_x" in piece else texts


class SheetScan:
    def __init__(self, stream: IO[bytes]) -> None:
        self._part = _Part(stream, "sheetData", "row")
        self._row = 0

    def pieces(self) -> Iterator[list[WrittenCell]]:
        return map(self._cells, self._part.pieces())

    def headers(self) -> list[str]:
        """Page headers and footers, once the cells have been gone through."""
        written = _HEADER.findall(self._part.rest.partition(b"headerFooter")[2])
        return [unescaped(html.unescape(text.decode(errors="replace"))) for text in written]

    def _cells(self, rows: str) -> list[WrittenCell]:
        cells: list[WrittenCell] = _plain_cell(self._part.prefix).findall(rows)
        if _NOT_PLAIN in cells or _has_comment_or_cdata(rows):
            return list(self._parsed(rows))
        if "&" in rows:
            cells = [(*cell[:5], html.unescape(cell[5])) if "&" in cell[5] else cell for cell in cells]
        if cells:
            self._row = int(cells[-1][1])
        return cells

    def _parsed(self, rows: str) -> Iterator[WrittenCell]:
        for row in self._part.parsed(rows).iter("{*}row"):
            written = row.get("r", "")
            self._row = int(written) if written.isdecimal() else self._row + 1
            column = -1
            for cell in row.iterchildren("{*}c"):
                address = _ADDRESS.fullmatch(cell.get("r", ""))
                column = column_index(address[1]) if address else column + 1
                if len(cell):
                    parts = {local_name(part): part for part in cell}
                    value = rich_text(parts["is"]) if "is" in parts else cell.findtext("{*}v", "")
                    formula = "f" if "f" in parts else ""
                    yield str(column), str(self._row), cell.get("s", ""), cell.get("t", ""), formula, value


@cache
def column_index(column: str) -> int:
    """From 0, for letters. The parser, which has to count cells that have no address, gives the index itself."""
    if column.isdecimal():
        return int(column)
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(column.upper()))) - 1


def rich_text(element: Element) -> str:
    """The runs of a string, without the phonetic guide that may follow them."""
    pieces = []
    for child in element:
        name = local_name(child)
        if name == "t":
            pieces.append(child.text or "")
        elif name == "r":
            pieces.append(runs.wrapped(child.findtext("{*}t", ""), _run_style(child)))
        elif name == "text":
            pieces.append(rich_text(child))
    return "".join(pieces)


def _run_style(run: Element) -> str:
    settings = {local_name(each): each.get("val") for each in run.iter("{*}strike", "{*}vertAlign")}
    return runs.style_of(
        struck=settings.get("strike", "0") not in OFF,
        raised=settings.get("vertAlign") == "superscript",
        lowered=settings.get("vertAlign") == "subscript",
    )


@cache
def _plain_cell(prefix: str) -> re.Pattern[str]:
    """It matches any other cell too, unless that is empty, and then has nothing in its groups."""
    p = re.escape(prefix)
    return re.compile(
        rf'<{p}c(?: r="([A-Z]{{1,3}}+)([0-9]{{1,9}}+)"(?: s="([0-9]++)"|)(?: t="([a-zA-Z]++)"|)>'
        # What stands before the value: for a plain one, for a string of the cell's own, or for a formula's result.
        rf"<{p}(?:v>|is><{p}t(?: [^>/]*+)?>|(f)[^>]*+>(?:[^<]*+</{p}f>|)<{p}v[^>]*+>)"
        rf"([^<]*+)</{p}(?:v></{p}|t></{p}is></{p}|)c>"
        rf"|(?![a-zA-Z])[^>]*+(?<!/)>(?!</{p}c>))"
    )


def _has_comment_or_cdata(xml: str) -> bool:
    # One character is looked for many times as fast as two.
    return "!" in xml and "<!" in xml
