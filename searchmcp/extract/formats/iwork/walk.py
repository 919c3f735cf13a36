"""Gathers what a person sees from an iWork document's objects.

Text is in a few types of object, which many others hold. An object of any other type is followed to
all that it points to, so that text in a kind of box that is new to us is still found.
"""

import struct
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, zip_longest

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.iwork import storage
from searchmcp.extract.formats.iwork.cells import Table, number_text
from searchmcp.extract.formats.iwork.iwa import Message, Objects
from searchmcp.extract.formats.office.outline import Paragraph, flow_blocks, struck_block, text_block
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.tables import sheet_blocks, table_blocks
from searchmcp.model import STORED_VALUE, Block

_STORAGES = (2001, 2005)
_HEADER = 1
_IMAGE, _COMMENT, _CHART, _TABLE, _TABLE_MODEL = 3005, 3056, 5021, (6000, 6007), 6001
# Documents, sheets, slides, themes, style sheets and the calculation engine lead to everything,
# templates' dummy text included. Tracked changes lead to their authors, and list styles to pictures of bullets.
_NOT_FOLLOWED = frozenset((1, 2, 4, 5, 6, 10, 401, 402, 2023, 2060, 4000, 10000, 10001, 12009))
_EXTENSION = 10000
# The file holds no numbers, and Apple does not say when a list starts again. A wrong number is worse than none.
_NUMBERED_LIST = Problem("the automatic numbers of its lists are not read, only the text after them")

# The items for a picture or a PDF in the document's `Data` folder, from its id, place and page.
Pictures = Callable[[int, str, int | None], Iterator[Item]]


class Walk:
    def __init__(self, objects: Objects, pictures: Pictures, *, has_row_numbers: bool = False) -> None:
        self._objects, self._pictures, self._has_row_numbers = objects, pictures, has_row_numbers
        self._seen: set[int] = set()
        self._headers: set[bytes] = set()

    def items(self, roots: Iterable[int], place: str = "", page: int | None = None) -> Iterator[Item]:
        """What these objects hold, apart from what has been given already."""
        stack = list(roots)[::-1]
        while stack:
            identifier = stack.pop()
            kind = self._objects.kind(identifier)
            if identifier in self._seen or kind in _NOT_FOLLOWED:
                continue
            self._seen.add(identifier)
            try:
                yield from self._own_items(identifier, kind, place, page)
            except DamagedError as damage:
                yield Problem(str(damage))
            stack += reversed(self._children(identifier, kind))

    def asides(self, roots: Iterable[int], place: str = "", page: int | None = None) -> Iterator[Item]:
        for item in self.items(roots, place, page):
            yield item._replace(aside=True) if isinstance(item, Block) else item

    def _children(self, identifier: int, kind: int) -> list[int]:
        if kind in _STORAGES or kind == _TABLE_MODEL:
            return []
        owned = self._objects.owned_by(identifier)
        if kind in _TABLE:
            # Beside its model, a table has hidden ones for sorting and summing.
            table = self._objects[identifier]
            model = (table if kind == _TABLE[0] else table.message(1)).reference(2)
            return [model, *(each for each in owned if self._objects.kind(each) != _TABLE_MODEL)]
        return owned

    def _own_items(self, identifier: int, kind: int, place: str, page: int | None) -> Iterator[Item]:
        if kind in _STORAGES:
            yield from self._text(identifier, place, page)
        elif kind == _TABLE_MODEL:
            yield from self._table(self._objects[identifier], place, page)
        elif kind == _CHART:
            yield from self._chart(self._objects[identifier].message(_EXTENSION), place, page)
        elif kind == _IMAGE:
            yield from self._pictures(self._objects[identifier].reference(11), place, page)
        elif kind == _COMMENT:
            yield from text_block([self._objects[identifier].text(1)], _within(place, "comment"), page, aside=True)
        else:
            # The fill of a shape, cell or background, or the still of a film.
            for data in self._objects.files_of(identifier):
                yield from self._pictures(data, place, page)

    def _text(self, identifier: int, place: str, page: int | None) -> Iterator[Item]:
        text = self._objects[identifier]
        # Each section has its own copies of a header, for its first, odd and even pages.
        if text.number(1) == _HEADER:
            if text.raw(3) in self._headers and not text.raw(9):
                return
            self._headers.add(text.raw(3))
        if text.raw(3) and storage.has_numbered_list(self._objects, text):
            yield _NUMBERED_LIST
        contents = storage.contents(self._objects, text)
        # Where nothing else gives a place, as in the body of a Pages document, headings and clauses do.
        current = place
        for is_text, run in groupby(contents, lambda each: isinstance(each, Paragraph)):
            pieces = list(run)
            paragraphs = [each for each in pieces if isinstance(each, Paragraph)]
            if not is_text:
                attached = [each for each in pieces if isinstance(each, int)]
                if not all(map(self._objects.kind, attached)):
                    yield Problem("damaged (a table or picture is missing)")
                yield from self.items(attached, current, page)
            elif place:
                yield from text_block((paragraph.text for paragraph in paragraphs), place, page)
            else:
                for block in flow_blocks(paragraphs):
                    if not block.aside:
                        current = block.place or current
                    yield block._replace(place=block.place or current)
        # Footnotes, comments, and the headers and footers of its sections.
        yield from self.asides(self._objects.owned_by(identifier), place, page)

    def _table(self, model: Message, place: str, page: int | None) -> Iterator[Item]:
        table, name, shows_name = Table(self._objects, model), model.text(8), model.number(22)
        if self._has_row_numbers:
            place = _within(place, name)
        yield from text_block([name] if shows_name else [], place, page)
        stored: list[str] = []

        def rows() -> Iterator[tuple[int, list[str]]]:
            for number, cells in table.rows():
                stored.extend(cell.stored for cell in cells if cell.stored)
                yield number, [cell.shown for cell in cells]

        if self._has_row_numbers:
            yield from sheet_blocks(rows(), place, page)
        else:
            yield from table_blocks((cells for _, cells in rows()), place, page, marked=bool(model.number(9)))
        yield from text_block(stored, _within(place, STORED_VALUE), page, aside=True)
        yield from struck_block(table.struck, place, page)
        yield from self.items(table.comments_and_styles(), place, page)

    def _chart(self, chart: Message, place: str, page: int | None) -> Iterator[Item]:
        place, grid = _within(place, "chart"), chart.message(7)
        yield from text_block(self._chart_titles(chart), place, page)
        values = ([_chart_value(value) for value in row.messages(1)] for row in grid.messages(3))
        rows = ([name or "", *(row or ())] for name, row in zip_longest(grid.texts(1), values))
        yield from table_blocks([["", *grid.texts(2)], *rows], place, page, marked=True)

    def _chart_titles(self, chart: Message) -> Iterator[str]:
        # For the chart and its two kinds of axis: the field with its settings, whether a title shows, and the title.
        for field, shows, title in ((10, 21, 23), (14, 14, 16), (16, 13, 15)):
            for identifier in chart.references(field):
                settings = self._objects[identifier].message(_EXTENSION)
                if settings.number(shows):
                    yield settings.text(title)


def _chart_value(value: Message) -> str:
    return number_text(struct.unpack("<d", value.raw(1))[0]) if len(value.raw(1)) == 8 else ""


def _within(place: str, detail: str) -> str:
    return f"{place}, {detail}" if place and detail else place or detail
