"""Text in the shapes that Word, Excel and PowerPoint share."""

from collections.abc import Callable, Iterator, Sequence

from searchmcp.extract.formats.office import equations, grid, runs, slide_lists
from searchmcp.extract.formats.office.outline import Paragraph
from searchmcp.extract.formats.office.package import Element, insert_text, local_name
from searchmcp.extract.formats.office.slide_lists import Scheme

_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_BULLETS = ("{*}buNone", "{*}buChar", "{*}buBlip", "{*}buAutoNum")


def spell_out(root: Element, inherited: Callable[[Element], Sequence[Element]] | None = None) -> None:
    """Make a drawing's `t` elements hold what it shows. `inherited` gives the list styles behind a shape's text."""
    keep_one_alternative(root)
    equations.write_on_one_line(root)
    if inherited or has_numbers(root):
        for body in root.iter("{*}txBody"):
            _write_numbers(body, [*body.iterchildren("{*}lstStyle"), *(inherited(body) if inherited else ())])


def has_numbers(root: Element) -> bool:
    return next(root.iter("{*}buAutoNum"), None) is not None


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
    in_tables = {paragraph for table in root.iter("{*}tbl") for paragraph in table.iter("{*}p")}
    for element in root.iter("{*}p", "{*}tbl"):
        if local_name(element) == "tbl":
            # A cell that a merged one covers is written out too, so the spans need not be read.
            rows = [list(map(_cell, row.iterchildren("{*}tc"))) for row in element.iterchildren("{*}tr")]
            yield from grid.table_content(rows)
        elif element not in in_tables:
            yield Paragraph(_text(element))


def _write_numbers(body: Element, list_styles: list[Element]) -> None:
    filled = list(filter(_text, body.iterchildren("{*}p")))
    for paragraph, label in zip(
        filled, slide_lists.labels(_numbering(each, list_styles) for each in filled), strict=True
    ):
        insert_text(paragraph, 0, label)


def _numbering(paragraph: Element, list_styles: list[Element]) -> tuple[int, Scheme | None]:
    own = paragraph.findall("{*}pPr")
    level = int(written) if own and (written := own[0].get("lvl", "")[:1]).isdecimal() else 0
    holders = [*own, *(each for style in list_styles for each in style.iterchildren(f"{{*}}lvl{level + 1}pPr"))]
    bullet = next((bullet for holder in holders for bullet in holder.iterchildren(*_BULLETS)), None)
    if bullet is None or local_name(bullet) != "buAutoNum":
        return level, None
    return level, Scheme(bullet.get("type", ""), grid.span(bullet.get("startAt")))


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
