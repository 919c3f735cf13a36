"""Text in the drawings that Word, Excel and PowerPoint share: shapes, charts and SmartArt."""

import re
from collections.abc import Iterator

from lxml import etree

from searchmcp.extract.formats.office import grid, runs
from searchmcp.extract.formats.office.numerals import numeral
from searchmcp.extract.formats.office.outline import Paragraph, text_block
from searchmcp.extract.formats.office.package import Element, Package, guarded, local_name
from searchmcp.extract.items import Item

_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_GRAPHICS = {"chart": "chart", "chartEx": "chart", "chartUserShapes": "chart", "diagramData": "diagram"}
_NUMERALS = {
    "arabic": "decimal", "alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman",
    "romanUc": "upperRoman", "thaiNum": "thaiNumbers", "thaiAlpha": "thaiLetters", "hindiNum": "hindiNumbers",
}  # fmt: skip
_PUNCTUATION = {"Period": "{}. ", "ParenR": "{}) ", "ParenBoth": "({}) ", "Plain": "{} "}
_NUMBERING = re.compile(f"({'|'.join(_NUMERALS)})({'|'.join(_PUNCTUATION)})")


def keep_one_alternative(root: Element) -> None:
    """Office writes a newer feature twice, for itself and for older readers. Keep the one with text."""
    for alternatives in list(root.iter(_ALTERNATIVES)):
        branches = list(alternatives)
        with_text = [branch for branch in branches if branch.find(".//{*}t") is not None]
        alternatives[:] = (with_text or branches)[:1]


def paragraphs(root: Element) -> Iterator[str]:
    return map(_text, root.iter("{*}p"))


def content(root: Element) -> Iterator[Paragraph]:
    """The paragraphs and tables, in order."""
    labels = dict(_labels(root))
    in_tables = {paragraph for table in root.iter("{*}tbl") for paragraph in table.iter("{*}p")}
    for element in root.iter("{*}p", "{*}tbl"):
        if local_name(element) == "tbl":
            # A cell that a merged one covers is written out too, so the spans need not be read.
            rows = [list(map(_cell, row.iterchildren("{*}tc"))) for row in element.iterchildren("{*}tr")]
            yield from grid.table_content(rows)
        elif element not in in_tables:
            yield Paragraph(labels.get(element, "") + _text(element))


def _labels(root: Element) -> Iterator[tuple[Element, str]]:
    """The automatic numbers. A count goes on until a paragraph of its level or above is not numbered alike."""
    for body in dict.fromkeys(body for mark in root.iter("{*}buAutoNum") for body in mark.iterancestors("{*}txBody")):
        counts: dict[str, tuple[tuple[str, int], int]] = {}
        for paragraph in filter(_text, body.iterchildren("{*}p")):
            # One digit, so levels compare as text.
            level = next((each.get("lvl", "0") for each in paragraph.iterchildren("{*}pPr")), "0")
            mark = paragraph.find("{*}pPr/{*}buAutoNum")
            previous = counts.get(level)
            counts = {above: count for above, count in counts.items() if above < level}
            if mark is not None and (found := _NUMBERING.fullmatch(mark.get("type", ""))):
                scheme = found[0], grid.span(mark.get("startAt"))
                number = previous[1] + 1 if previous and previous[0] == scheme else scheme[1]
                counts[level] = scheme, number
                yield paragraph, _PUNCTUATION[found[2]].format(numeral(number, _NUMERALS[found[1]]) or "")


def _cell(cell: Element) -> grid.Cell:
    return grid.Cell(list(map(Paragraph, paragraphs(cell))))


def _text(paragraph: Element) -> str:
    return "".join(map(_piece, paragraph.iter("{*}t", "{*}br")))


def _piece(piece: Element) -> str:
    if local_name(piece) == "br":
        return "\n"
    properties = piece.getprevious()
    if properties is None:
        return piece.text or ""
    # In thousandths of a percent of the type's size, or with a percent sign in Strict files.
    shift = properties.get("baseline", "0").strip("0%")
    struck = properties.get("strike", "noStrike") != "noStrike"
    style = runs.style_of(struck=struck, raised=shift[:1].isdigit(), lowered=shift.startswith("-"))
    return runs.wrapped(piece.text or "", style)


def descriptions(root: Element) -> list[str]:
    """The alternative text of pictures and shapes."""
    shapes = root.iter("{*}docPr", "{*}cNvPr")
    return list(dict.fromkeys(shape.get(name, "") for shape in shapes for name in ("title", "descr")))


def graphics(package: Package, part: str, place: str = "", page: int | None = None) -> Iterator[Item]:
    """The charts and SmartArt that `part` shows."""
    for kind, name in _GRAPHICS.items():
        for graphic in package.linked(part, kind):
            where = f"{place}, {name}" if place else name
            yield from guarded(f"a {name}", text_block(_graphic(package, graphic), where, page, aside=True))


def _graphic(package: Package, part: str) -> Iterator[str]:
    root = package.xml(part)
    # Fields in data labels hold only a stand-in, such as "[VALUE]".
    etree.strip_elements(root, "{*}fld")
    yield from paragraphs(root)
    # A chart keeps a copy of the names and numbers that it plots, and each series repeats the names.
    series = root.iter("{*}tx", "{*}cat", "{*}val", "{*}xVal", "{*}yVal", "{*}datalabelsRange", "{*}lvl")
    yield from dict.fromkeys("\t".join(_values(values)) for values in series)
    for shapes in package.linked(part, "chartUserShapes"):
        yield from paragraphs(package.xml(shapes))


def _values(series: Element) -> Iterator[str]:
    return (value.text for value in series.iter("{*}v", "{*}pt") if value.text and value.text.strip())
