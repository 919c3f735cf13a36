"""Excel workbooks, sheet by sheet."""

import html
import re
from collections.abc import Iterator

from lxml import etree

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.office import drawingml, embedded
from searchmcp.extract.formats.office.office_properties import ooxml_properties
from searchmcp.extract.formats.office.package import MEGABYTE, Package, attribute, guarded, is_ole, open_package
from searchmcp.extract.formats.sheets import sheet_text, xlsb_records
from searchmcp.extract.formats.sheets.sheet_cells import DenseCells, unnumbered_blocks
from searchmcp.extract.formats.sheets.xlsx_stream import StreamedCells, rich_text
from searchmcp.extract.items import Item, Problem, Property
from searchmcp.extract.source import Source

MAX_BINARY_SHEET_BYTES = 256 * MEGABYTE
_CHUNK, _OVERLAP = 4 * MEGABYTE, 8192
_COLUMN = re.compile(rb"""r=["']([A-Za-z]{1,4})\d""")
# Rows below 1,000 are not looked for: at any width they come to little.
_ROW = re.compile(rb"""r=["'][A-Za-z]{0,4}(\d{4,10})""")
_HEADER = re.compile(rb"(?:odd|even|first)(?:Head|Foot)er(?: [^>]*)?>([^<]+)</")


def read(source: Source) -> Iterator[Item]:
    if is_ole(source):
        from searchmcp.extract.formats.sheets import legacy_spreadsheet

        yield from legacy_spreadsheet.read(source)
        return
    with open_package(source) as package:
        yield from ooxml_properties(package)
        yield from _Workbook(source, package).items()


class _Workbook:
    def __init__(self, source: Source, package: Package) -> None:
        self._source = source
        self._package = package
        self._main = package.main_part("xl/workbook.xml")
        self._binary = self._main.endswith(".bin")
        self._dense = DenseCells(source)
        self._streamed = StreamedCells(package, self._main)
        # XLSB sheets that calamine cannot take.
        self._left_over: set[str] = set()

    def items(self) -> Iterator[Item]:
        # calamine unpacks these for itself.
        for part in self._package.linked(self._main, "sharedStrings", "styles"):
            self._package.check_expansion(part)
        sheets = dict(self._sheets())
        for name, part in sheets.items():
            yield Property("properties", name)
            if part not in self._package:
                yield Problem(f"sheet {name} is missing")
                continue
            cells = self._binary_sheet(name, part) if self._binary else self._xml_sheet(name, part)
            yield from guarded(f"sheet {name}", cells)
            yield from guarded(f"the comments of sheet {name}", self._comments(name, part))
            yield from guarded(f"the drawings of sheet {name}", self._drawings(name, part))
        if self._left_over:
            yield from self._left_over_cells(list(sheets))
        yield from embedded.embedded_documents(self._package, sheets.values())

    def _sheets(self) -> Iterator[tuple[str, str]]:
        if self._binary:
            listed = xlsb_records.sheets(self._package.read(self._main))
        else:
            elements = self._package.xml(self._main).iterfind("{*}sheets/{*}sheet")
            listed = ((sheet.get("name", ""), attribute(sheet, "id")) for sheet in elements)
        links = self._package.links(self._main)
        # A macro module is listed as a sheet with no part.
        return ((name, links[key].part if key in links else "") for name, key in listed if key)

    def _xml_sheet(self, name: str, part: str) -> Iterator[Item]:
        extent, headers = _survey(self._package, part)
        cells = self._dense_cells(name, extent)
        yield from cells or sheet_text.row_blocks(name, self._streamed.rows(part))
        yield from sheet_text.header_block(name, headers)

    def _binary_sheet(self, name: str, part: str) -> Iterator[Item]:
        extent, headers = xlsb_records.survey(self._package.read(part, MAX_BINARY_SHEET_BYTES))
        if cells := self._dense_cells(name, extent):
            yield from cells
        elif extent:
            self._left_over.add(sheet_text.sheet_place(name))
        yield from sheet_text.header_block(name, headers)

    def _dense_cells(self, name: str, extent: int) -> Iterator[Item] | None:
        try:
            return self._dense.blocks(name) if extent <= sheet_text.MAX_DENSE_CELLS else None
        except DamagedError:
            return None

    def _left_over_cells(self, names: list[str]) -> Iterator[Item]:
        for part in self._package.names():
            self._package.check_expansion(part)
        blocks = unnumbered_blocks(self._source, "xlsx", names)
        yield from (block for block in blocks if not block.place or block.place in self._left_over)

    def _comments(self, name: str, sheet: str) -> Iterator[Item]:
        # A threaded comment is repeated as a note, inside a notice for older versions of Excel.
        threaded = set()
        for part in self._package.linked(sheet, "threadedComment"):
            for comment in self._package.xml(part).iter("{*}threadedComment"):
                threaded.add(cell := comment.get("ref", ""))
                yield from sheet_text.comment_block(name, comment.findtext("{*}text", ""), _row_of(cell))
        for part in self._package.linked(sheet, "comments"):
            for text, row in self._notes(part, threaded):
                yield from sheet_text.comment_block(name, text, row)

    def _notes(self, part: str, except_cells: set[str]) -> Iterator[tuple[str, int | None]]:
        if self._binary:
            yield from xlsb_records.comments(self._package.read(part))
            return
        for note in self._package.xml(part).iter("{*}comment"):
            if (cell := note.get("ref", "")) not in except_cells:
                yield rich_text(note), _row_of(cell)

    def _drawings(self, name: str, sheet: str) -> Iterator[Item]:
        texts: list[str] = []
        for part in self._package.linked(sheet, "drawing"):
            root = self._package.xml(part)
            drawingml.keep_one_alternative(root)
            texts += (*drawingml.paragraphs(root), *drawingml.descriptions(root))
            yield from drawingml.graphics(self._package, part, sheet_text.sheet_place(name))
        for part in self._package.linked(sheet, "vmlDrawing"):
            texts += _control_labels(self._package.read(part))
        yield from sheet_text.aside_block(name, "text box", texts)


def _survey(package: Package, part: str) -> tuple[int, list[str]]:
    """At most how many cells lie between a sheet's corners, and its headers and footers.

    The size that a sheet declares is often wrong, and a parser would take longer than calamine itself.
    """
    rows, columns, headers = 0, 1, []
    with package.open(part) as stream:
        tail = b""
        while fresh := stream.read(_CHUNK):
            chunk = tail + fresh
            rows = max([rows, *map(int, set(_ROW.findall(chunk)))])
            columns = max([columns, *map(_column_number, set(_COLUMN.findall(chunk)))])
            if (start := chunk.find(b"headerFooter")) >= 0:
                headers += _HEADER.findall(chunk, start)
            tail = chunk[-_OVERLAP:]
    # Cells need not have addresses, but those without take up room all the same.
    extent = max((rows or 1000) * columns, package.size(part) // 32)
    return extent, [sheet_text.unescaped(html.unescape(text.decode(errors="replace"))) for text in headers]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters.upper())))


def _row_of(cell: str) -> int | None:
    found = re.search(r"\d+", cell)
    return int(found[0]) if found else None


def _control_labels(vml: bytes) -> list[str]:
    """The text on buttons and check boxes. Excel's VML has HTML in it, so is seldom well-formed."""
    mended = vml.replace(b"<br>", b" ").strip()
    root = etree.fromstring(mended, etree.XMLParser(recover=True, resolve_entities=False)) if mended else None
    boxes = () if root is None else root.iter("{*}textbox")
    return [" ".join("".join(box.itertext()).split()) for box in boxes]
