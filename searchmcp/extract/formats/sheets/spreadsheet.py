"""Excel workbooks, sheet by sheet."""

import re
from collections.abc import Iterator

from lxml import etree

from searchmcp.extract.formats.office import charts, drawingml, embedded
from searchmcp.extract.formats.office.encryption import unlocking
from searchmcp.extract.formats.office.office_properties import ooxml_properties
from searchmcp.extract.formats.office.package import Package, guarded, is_ole, open_package
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.formats.sheets import sheet_text, xlsb
from searchmcp.extract.formats.sheets.xlsx_cells import XlsxCells
from searchmcp.extract.formats.sheets.xlsx_scan import rich_text
from searchmcp.extract.items import Item, Problem, Property
from searchmcp.extract.source import Source


def read(source: Source) -> Iterator[Item]:
    return unlocking(_read, source)


def _read(source: Source) -> Iterator[Item]:
    if is_ole(source):
        from searchmcp.extract.formats.sheets import xls

        yield from xls.read(source)
        return
    with open_package(source) as package:
        yield from ooxml_properties(package)
        yield from _Workbook(package).items()


class _Workbook:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = package.main_part("xl/workbook.xml")
        self._binary = self._main.endswith(".bin")
        self._cells = (xlsb.XlsbCells if self._binary else XlsxCells)(package, self._main)
        self._pictures = Pictures()

    def items(self) -> Iterator[Item]:
        # Every sheet needs these, so a bomb in one of them is the whole file's fault.
        for part in self._package.linked(self._main, "sharedStrings", "styles"):
            self._package.check_expansion(part)
        links = self._package.links(self._main)
        # A macro module is listed as a sheet with no part.
        sheets = {name: links[key].part if key in links else "" for name, key in self._cells.sheets() if key}
        for name, part in sheets.items():
            yield Property("properties", name)
            if part not in self._package:
                yield Problem(f"sheet {name} is missing")
                continue
            yield from guarded(f"sheet {name}", self._cells.items(name, part))
            yield from guarded(f"the comments of sheet {name}", self._comments(name, part))
            yield from guarded(f"the drawings of sheet {name}", self._drawings(name, part))
        # Pictures that are placed in a cell belong to the workbook, and say nothing of their sheet.
        for part in self._package.linked(self._main, "richValueRel", "cellImage"):
            yield from self._pictures.packaged(self._package, self._package.linked(part, "image"))
        yield from embedded.embedded_documents(self._package, sheets.values())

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
            yield from xlsb.comments(self._package.read(part))
            return
        for note in self._package.xml(part).iter("{*}comment"):
            if (cell := note.get("ref", "")) not in except_cells:
                yield sheet_text.unescaped(rich_text(note)), _row_of(cell)

    def _drawings(self, name: str, sheet: str) -> Iterator[Item]:
        texts: list[str] = []
        for part in self._package.linked(sheet, "drawing"):
            root = self._package.xml(part)
            drawingml.spell_out(root)
            texts += (*drawingml.paragraphs(root), *drawingml.descriptions(root))
            yield from charts.graphics(self._package, part, sheet_text.sheet_place(name))
        for part in self._package.linked(sheet, "vmlDrawing"):
            texts += _control_labels(self._package.read(part))
        yield from sheet_text.aside_block(name, "text box", texts)
        for part in (sheet, *self._package.linked(sheet, "drawing", "vmlDrawing")):
            shown = self._package.linked(part, "image")
            yield from self._pictures.packaged(self._package, shown, sheet_text.sheet_place(name))


def _row_of(cell: str) -> int | None:
    found = re.search(r"\d+", cell)
    return int(found[0]) if found else None


def _control_labels(vml: bytes) -> list[str]:
    """The text on buttons and check boxes. Excel's VML has HTML in it, so is seldom well-formed."""
    mended = vml.replace(b"<br>", b" ").strip()
    root = etree.fromstring(mended, etree.XMLParser(recover=True, resolve_entities=False)) if mended else None
    boxes = () if root is None else root.iter("{*}textbox")
    return [" ".join("".join(box.itertext()).split()) for box in boxes]
