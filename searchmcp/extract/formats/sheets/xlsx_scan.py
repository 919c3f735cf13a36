"""The filled cells of an XLSX sheet as they are written, a piece of the sheet at a time.

Nearly every program writes cells in one plain form, which a pattern reads five times as fast as an XML
parser. A count shows whether the pattern saw every value. If it did not, the parser reads that piece.
"""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import IO

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.office import runs
from searchmcp.extract.formats.office.package import MEGABYTE, Element, local_name, parse_xml
from searchmcp.extract.formats.sheets.sheet_text import unescaped

# Column letters, row number, style, type, formula if any, and value. Each is "" where the file has none.
WrittenCell = tuple[str, str, str, str, str, str]

_PIECE = MEGABYTE // 4
_ROOT = re.compile(rb"<((?:[\w.-]+:)?)(\w+)(?:\s[^>]*)?>")
_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?\d+")
_OFF = ("0", "false")


class SheetScan:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._root = self._root_end = self._prefix = b""
        self._row = 0
        # Page headers and footers, once the cells have been gone through.
        self.headers: list[str] = []

    def pieces(self) -> Iterator[list[WrittenCell]]:
        pending = self._start()
        row_end, cells_end = b"</%brow>" % self._prefix, b"</%bsheetData>" % self._prefix
        while more := self._stream.read(max(_PIECE, len(pending))):
            pending += more
            if (cut := pending.rfind(row_end)) >= 0:
                cut += len(row_end)
                yield self._cells(pending[:cut])
                pending = pending[cut:]
        rows, _, rest = pending.rpartition(cells_end)
        yield self._cells(rows)
        if self._root_end not in rest:
            raise DamagedError("it is cut short")
        self.headers = [unescaped(html.unescape(text.decode(errors="replace"))) for text in _headers(rest)]

    def _start(self) -> bytes:
        """Notes the root element, which declares the namespaces, and returns what follows the start of the cells."""
        head = self._stream.read(_PIECE)
        if b"\0" in head[:4]:
            head = (head + self._stream.read()).decode("utf-16", "replace").encode()
        if not (root := _ROOT.search(head)):
            raise DamagedError("it is not XML")
        self._root, self._prefix, self._root_end = root[0], root[1], b"</%b%b" % (root[1], root[2])
        opening = re.compile(rb"<%bsheetData\s*>" % re.escape(self._prefix))
        while not (found := opening.search(head)) and (more := self._stream.read(len(head))):
            head += more
        if found:
            return head[found.end() :]
        # A chart sheet, or an empty one.
        return b"</%bsheetData>%b%b" % (self._prefix, head, self._root_end)

    def _cells(self, rows: bytes) -> list[WrittenCell]:
        text, prefix = rows.decode(errors="replace"), self._prefix.decode()
        cells: list[WrittenCell] = _plain_cell(prefix).findall(text)
        values = sum(text.count(f"</{prefix}{name}>") for name in ("v", "is"))
        formulas = text.count(f"<{prefix}f")
        if len(cells) != values or "<!" in text or (formulas and formulas != sum(1 for cell in cells if cell[4])):
            return list(self._parsed(rows))
        if "&" in text:
            cells = [(*cell[:5], html.unescape(cell[5])) if "&" in cell[5] else cell for cell in cells]
        if cells:
            self._row = int(cells[-1][1])
        return cells

    def _parsed(self, rows: bytes) -> Iterator[WrittenCell]:
        for row in parse_xml(self._root + rows + self._root_end + b">").iter("{*}row"):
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
        struck=settings.get("strike", "0") not in _OFF,
        raised=settings.get("vertAlign") == "superscript",
        lowered=settings.get("vertAlign") == "subscript",
    )


@cache
def _plain_cell(prefix: str) -> re.Pattern[str]:
    p = re.escape(prefix)
    return re.compile(
        rf'<{p}c r="([A-Z]{{1,3}}+)([0-9]{{1,9}}+)"(?: s="([0-9]++)"|)(?: t="([a-zA-Z]++)"|)>'
        rf"<{p}(?:v>|is><{p}t(?: [^>/]*+)?>|(f)[^>]*+>(?:[^<]*+</{p}f>|)<{p}v>)([^<]*+)</{p}(?:v>|t></{p}is>)"
    )


def _headers(rest: bytes) -> list[bytes]:
    start = rest.find(b"headerFooter")
    return re.findall(rb"(?:odd|even|first)(?:Head|Foot)er(?: [^>]*)?>([^<]+)</", rest[start:]) if start >= 0 else []
