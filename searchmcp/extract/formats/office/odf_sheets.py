"""The rows of an OpenDocument sheet. Each cell holds both its value and the text that is shown for it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from searchmcp.extract.formats.office.odf_styles import count
from searchmcp.extract.formats.office.odf_text import MAX_REPEATS, TextWalker
from searchmcp.extract.formats.office.package import Element, attribute, attributes
from searchmcp.extract.formats.sheets import sheet_text
from searchmcp.extract.formats.sheets.number_format import Texts, general, is_stored_as_shown
from searchmcp.extract.formats.sheets.sheet_text import SheetRow
from searchmcp.extract.items import Item


class Sheet:
    def __init__(self, name: str, walker: TextWalker) -> None:
        self._name = name
        self._walker = walker
        self._uncalculated = 0

    def items(self, rows: Iterable[Element]) -> Iterator[Item]:
        """Each row is freed once it has been read."""
        yield from sheet_text.row_blocks(self._name, self._rows(rows))
        yield from sheet_text.uncalculated(self._name, self._uncalculated)

    def _rows(self, rows: Iterable[Element]) -> Iterator[SheetRow]:
        number = 1
        for row in rows:
            # The rows of a table inside a shape are read with that shape.
            if next(row.iterancestors("{*}frame"), None) is not None:
                continue
            texts, stored = self._cells(row)
            repeats = count(attribute(row, "number-rows-repeated"))
            if texts:
                yield from ((number + copy, texts, stored) for copy in range(min(repeats, MAX_REPEATS)))
            number += repeats
            row.clear()
            # Only rows are dropped: the sheet's shapes stand before them, and are still to be read.
            for done in list(row.itersiblings("{*}table-row", preceding=True)):
                next(done.iterancestors()).remove(done)

    def _cells(self, row: Element) -> tuple[list[str], dict[int, str]]:
        texts: list[str] = []
        stored = {}
        first = 0
        for cell in row:
            named = attributes(cell)
            shown, other = self._cell(cell, named)
            repeats = count(named.get("number-columns-repeated"))
            for column in range(first, first + min(repeats, MAX_REPEATS)) if shown or other else ():
                sheet_text.put(texts, column, shown)
                if other:
                    stored[column] = other
            first = max(len(texts), min(first + repeats, sheet_text.MAX_COLUMNS))
        return texts, stored

    def _cell(self, cell: Element, named: dict[str, str]) -> Texts:
        shown = " ".join([paragraph.shown for paragraph in self._walker.paragraphs(cell)]) if len(cell) else ""
        stored = named.get("date-value", "").replace("T", " ").removesuffix(" 00:00:00")
        if "value" in named:
            with suppress(ValueError):
                value = general(float(named["value"]))
                stored = "" if is_stored_as_shown(shown, value) else value
        if shown:
            return shown, "" if stored == shown else stored
        self._uncalculated += "formula" in named and not stored and not len(cell) and "string-value" not in named
        return stored or named.get("string-value", ""), ""
