"""iWork documents from before 2013, which are one XML file."""

from collections.abc import Iterator
from contextlib import suppress

from searchmcp.extract.formats.iwork.cells import date_text, number_text
from searchmcp.extract.formats.office.outline import text_block
from searchmcp.extract.formats.office.package import Element, attribute, local_name
from searchmcp.extract.items import Item
from searchmcp.extract.tables import table_blocks

# Templates with their dummy text, the program's own state, and text that a tracked change deletes.
_UNSEEN = frozenset(
    {"section-prototypes", "tabular-prototypes", "theme-list", "stylesheet", "ui-state", "calc-engine"}
    | {"ghost-text", "ghost-text-ref"}
)
_ASIDES = frozenset(("headers", "footers", "header-storage", "footer-storage", "footnotes", "annotations"))
_BREAKS = {"tab": "\t", "lnbr": "\n", "br": "\n", "crbr": "\n", "pgbr": "\n", "footnote-mark": " ", "footnote": " "}
# A cell's `ct` is a step from the one before, in a grid this wide.
_STEP_COLUMNS = 256


def items(root: Element) -> Iterator[Item]:
    slides = list(root.iterfind("{*}slide-list/{*}slide"))
    for number, slide in enumerate(slides, 1):
        yield from _items(slide, f"slide {number}", number, aside=False)
    if not slides:
        yield from _items(root, "", None, aside=False)


def picture_paths(root: Element) -> list[str]:
    return [attribute(data, "path") for data in root.iter("{*}data")]


def _items(element: Element, place: str, page: int | None, aside: bool) -> Iterator[Item]:
    name = local_name(element)
    if name == "p":
        yield from text_block([_text(element)], place, page, aside=aside)
    elif name == "grid":
        yield from table_blocks(_rows(element), place, page, aside=aside)
    elif name in ("chart-row_names", "chart-column_names"):
        yield from text_block((attribute(each, "string") for each in element.iter()), place, page, aside=True)
    elif name not in _UNSEEN:
        if name == "workspace":
            place = f"sheet {attribute(element, 'workspace-name')}"
        elif name == "notes":
            place += ", notes"
        for child in element:
            yield from _items(child, place, page, aside or name in _ASIDES)


def _text(element: Element) -> str:
    name = local_name(element)
    if name in _UNSEEN or (name == "changed" and attribute(element, "kind") == "deletion"):
        return ""
    inner = "".join(_text(child) + (child.tail or "") for child in element)
    return _BREAKS.get(name, "") + (element.text or "") + inner


def _rows(grid: Element) -> Iterator[list[str]]:
    columns = _whole(attribute(grid, "numcols")) or _STEP_COLUMNS
    rows: dict[int, dict[int, str]] = {}
    row, column = 0, -1
    for cell in grid.iterfind("{*}datasource/*"):
        if step := attribute(cell, "ct"):
            row, column = divmod(row * _STEP_COLUMNS + max(column, 0) + _whole(step), _STEP_COLUMNS)
        else:
            row, column = (row, column + 1) if column + 1 < min(columns, _STEP_COLUMNS) else (row + 1, 0)
        rows.setdefault(row, {})[column] = _cell_text(cell)
    return ([cells.get(at, "") for at in range(max(cells) + 1)] for cells in rows.values())


def _cell_text(cell: Element) -> str:
    # A formula's cell has its result inside.
    for each in (cell, *cell.iterfind("{*}r/*")):
        with suppress(ValueError, ArithmeticError):
            if seconds := attribute(each, "cell-date"):
                return date_text(float(seconds))
            if number := attribute(each, "v"):
                return number_text(float(number))
    plain = (attribute(each, "s") for each in cell.iter("{*}ct"))
    return " ".join((*plain, *map(_text, cell.iter("{*}p")))).strip()


def _whole(text: str) -> int:
    return int(text) if text.isdecimal() else 0
