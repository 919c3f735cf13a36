"""HTML and XHTML, parsed as a browser parses them.

Marks are written into the tree where elements begin and end, and the text is then taken in one call.
"""

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from searchmcp.extract.formats.markup import html_flow, html_lists, html_styles
from searchmcp.extract.formats.markup.html_flow import GAP, HEADING, HEADING_END, LINE, PARAGRAPH, ROW, TABLE, TABLE_END
from searchmcp.extract.formats.markup.markup import decode_markup, named_property
from searchmcp.extract.formats.office import grid
from searchmcp.extract.formats.office.numerals import UNREAD_NUMBERS
from searchmcp.extract.formats.office.outline import flow_blocks, text_block
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.items import Item, Problem, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block

_Elements = list[tuple[str | None, LexborNode]]

_PARAGRAPH_TAGS = (
    "address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form header hgroup hr legend li listing main menu nav noscript ol p plaintext pre section "
    "summary textarea ul xmp"
)
_APART_TAGS = "button label option select input img image area text desc title annotation"
_MARKS_BY_TAG: dict[str | None, tuple[str, str]] = {
    **dict.fromkeys(_PARAGRAPH_TAGS.split(), (PARAGRAPH, PARAGRAPH)),
    **dict.fromkeys(_APART_TAGS.split(), (GAP, GAP)),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), (HEADING, HEADING_END)),
    "br": (LINE, ""),
    "table": (TABLE, TABLE_END),
    "tr": (ROW, ""),
}
_CELL_MARKS: dict[str | None, str] = {"td": html_flow.cell_mark(), "th": html_flow.cell_mark(is_name=True)}
_UNSEEN = {"script", "style", "iframe", "noembed", "rp", "rt", "annotation-xml"}
_PREFORMATTED = {"pre", "textarea", "xmp", "listing", "plaintext"}
# Most elements of a page are these, of which nothing is wanted but where they begin and end.
_ONLY_BREAKS = {"td", "th", "tr", "p", "div", "li", "br"}
_OF_INTEREST = {"meta", "link", *_MARKS_BY_TAG, *_CELL_MARKS, *_UNSEEN, *html_styles.BY_TAG}
_INPUTS_WITHOUT_TEXT = {"hidden", "password", "radio", "checkbox"}

# An HTML parser takes XHTML's <script/> for a start tag and CDATA for a comment, and it discards
# what stands in a frameset or a template. Each would lose text.
_TEXT_TRAP = re.compile(
    # A look at the first letters spares most tags the rest of the pattern.
    r"<(?-i:(?=[fFiInNrR!]|[sS][cCtT]|[tT][eEiI]|/[fFnN]|/[tT][eE]))"
    r"(?:(?:script|style|title|textarea|iframe|noembed|rt|rp)(?:\s[^<>]*)?/>"
    r"|/?(?:frameset|noframes|template)(?:\s[^<>]*)?>"
    r"|!\[CDATA\[(?P<cdata>(?:(?!</script|</style|<!\[CDATA\[).)*?)\]\]>)",
    re.IGNORECASE | re.DOTALL,
)
_DATA_PICTURE = re.compile(r"\s*data:(?:image/|application/octet-stream)[^,]*;base64,", re.IGNORECASE)


class Page(NamedTuple):
    properties: list[Property]
    blocks: list[Block]
    problems: list[Problem]
    # The address of each picture.
    pictures: list[str]

    @property
    def title(self) -> str:
        return next((each.value for each in self.properties if each.field == "title"), "")


def read(source: Source) -> Iterator[Item]:
    return html_items(decode_markup(source.read()), Pictures())


def html_items(markup: str, pictures: Pictures, sheets: str = "") -> Iterator[Item]:
    """A page's title and other properties, its text, and the pictures that are written into it."""
    page = html_page(markup, sheets)
    yield from page.properties
    yield from page.blocks
    yield from page.problems
    yield from inline_pictures(page, pictures)


def html_blocks(markup: str) -> Iterator[Item]:
    """The same without the properties, for a page that is only a part of its document."""
    return (item for item in html_items(markup, Pictures()) if not isinstance(item, Property))


def inline_pictures(page: Page, pictures: Pictures, place: str = "") -> Iterator[Item]:
    for address in page.pictures:
        if start := _DATA_PICTURE.match(address):
            yield from pictures.encoded(unquote(address[start.end() :]), place)


def html_page(markup: str, linked_sheets: str = "") -> Page:
    """A heading is the place of the text under it. `linked_sheets` has the CSS that is kept outside the page."""
    tree = _parse(markup)
    # One walk from Python is quicker than asking the parser for this many tags.
    head, elements = (
        [(tag, node) for node in part.traverse() if (tag := node.tag) in _OF_INTEREST] if part else []
        for part in (tree.head, tree.body)
    )
    rare = [element for element in elements if element[0] not in _ONLY_BREAKS]
    properties = list(_properties(head + rare))
    if (body := tree.body) is None:
        return Page(properties, [], [], [])
    sheets = linked_sheets + "".join(node.text() for tag, node in head + rare if tag == "style")
    has_links = any(tag == "link" and "stylesheet" in node.attrs.sget("rel").lower() for tag, node in head + rare)
    lists = html_lists.Lists(tree, sheets, lacks_sheets=has_links and not linked_sheets)
    asides = list(dict.fromkeys([*_asides(rare), *lists.added_words()]))
    pictures = [_address(node) for tag, node in rare if tag in ("img", "image")]
    for node, style in html_styles.styled_by_css(tree, markup, sheets):
        html_styles.wrap(node, style)
    for tag, node in rare:
        if tag in html_styles.BY_TAG:
            html_styles.wrap(node, html_styles.BY_TAG[tag])
    lists.write_numbers([node for tag, node in rare if tag in ("ol", "ul")])
    _mark_breaks(elements)
    blocks = [*flow_blocks(html_flow.paragraphs(body.text())), *text_block(asides, aside=True)]
    return Page(properties, blocks, [UNREAD_NUMBERS] if lists.has_unread_numbers else [], pictures)


def _parse(markup: str) -> LexborHTMLParser:
    markup = _TEXT_TRAP.sub(lambda trap: escape(trap["cdata"] or ""), markup)
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def _properties(elements: _Elements) -> Iterator[Property]:
    if title := next((node for tag, node in elements if tag == "title" and not _is_in_drawing(node)), None):
        yield from named_property("title", title.text())
    for meta in (node for tag, node in elements if tag == "meta"):
        attributes = meta.attributes
        name = attributes.get("name") or attributes.get("property") or ""
        yield from named_property(re.split("[.:]", name)[-1], attributes.get("content") or "")


def _is_in_drawing(node: LexborNode) -> bool:
    above = node.parent
    while above is not None and above.tag != "svg":
        above = above.parent
    return above is not None


def _address(picture: LexborNode) -> str:
    """An <image>, in SVG, has it under another name than an <img> does."""
    named = picture.attributes
    return named.get("src") or named.get("href") or named.get("xlink:href") or ""


def _asides(elements: _Elements) -> Iterator[str]:
    """Picture descriptions and ruby readings, which would part a phrase or a word if left in place."""
    for tag, node in elements:
        if tag in ("img", "area"):
            yield node.attrs.sget("alt").strip()
        elif tag == "rt":
            yield node.text().strip()


def _mark_breaks(elements: _Elements) -> None:
    # Backwards, so that what is inside an element has been dealt with before the element is removed.
    for tag, node in reversed(elements):
        if tag in _CELL_MARKS:
            named = node.attributes
            has_span = "colspan" in named or "rowspan" in named
            node.insert_before(_wide_cell_mark(tag, named) if has_span else _CELL_MARKS[tag])
        elif tag in _UNSEEN:
            node.decompose(recursive=False)
        elif tag in _MARKS_BY_TAG:
            before, after = _MARKS_BY_TAG[tag]
            if tag in _PREFORMATTED:
                _mark_lines(node)
            elif tag == "input" and node.attrs.sget("type").lower() not in _INPUTS_WITHOUT_TEXT:
                before += node.attrs.sget("value")
            node.insert_before(before)
            if after:
                node.insert_after(after)


def _wide_cell_mark(tag: str | None, named: dict[str, str | None]) -> str:
    columns, rows = grid.span(named.get("colspan")), grid.span(named.get("rowspan"))
    return html_flow.cell_mark(columns, rows, is_name=tag == "th")


def _mark_lines(element: LexborNode) -> None:
    for node in [node for node in element.traverse(include_text=True) if node.is_text_node]:
        if "\n" in (text := node.text_content or ""):
            node.replace_with(text.replace("\n", LINE))
