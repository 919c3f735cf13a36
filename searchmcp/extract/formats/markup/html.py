"""HTML and XHTML, parsed as a browser parses them.

Breaks are written into the tree as marks, and the text is then taken in one call. Every mark starts
with NUL, the one character that the parser never lets through.
"""

import re
from collections.abc import Iterator
from html import escape

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from searchmcp.extract.formats.markup.markup import decode_markup, heading_place, named_property
from searchmcp.extract.items import Item, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block

_Elements = list[tuple[str | None, LexborNode]]

_PARAGRAPH, _LINE, _CELL, _HEADING, _HEADING_END = "\0p", "\0l", "\0c", "\0h", "\0e"

_PARAGRAPH_TAGS = (
    "address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form header hgroup hr legend li listing main menu nav noscript ol p plaintext pre section "
    "summary table textarea tr ul xmp"
)
_CELL_TAGS = "td th button label option select input img text desc title annotation"
_MARKS_BY_TAG: dict[str | None, tuple[str, str]] = {
    **dict.fromkeys(_PARAGRAPH_TAGS.split(), (_PARAGRAPH, _PARAGRAPH)),
    **dict.fromkeys(_CELL_TAGS.split(), (_CELL, _CELL)),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), (_HEADING, _HEADING_END)),
    "br": (_LINE, ""),
}
_UNSEEN = {"script", "style", "iframe", "noembed", "rp", "rt", "annotation-xml"}
_PREFORMATTED = {"pre", "textarea", "xmp", "listing", "plaintext"}
_OF_INTEREST = {*_MARKS_BY_TAG, *_UNSEEN, "area"}
_INPUTS_WITHOUT_TEXT = {"hidden", "password", "radio", "checkbox"}

# An HTML parser takes XHTML's <script/> for a start tag and CDATA for a comment, and it discards
# what stands in a frameset or a template. Each would lose text.
_TEXT_TRAP = re.compile(
    r"<(?:(?:script|style|title|textarea|iframe|noembed|rt|rp)(?:\s[^<>]*)?/>"
    r"|/?(?:frameset|noframes|template)(?:\s[^<>]*)?>"
    r"|!\[CDATA\[(?P<cdata>(?:(?!</script|</style|<!\[CDATA\[).)*?)\]\]>)",
    re.IGNORECASE | re.DOTALL,
)
_MARKS = re.compile(r"\0[plce](?: ?\0[plce])* ?")


def read(source: Source) -> Iterator[Item]:
    return html_items(decode_markup(source.read()))


def html_items(markup: str) -> Iterator[Property | Block]:
    """A page's title and other properties, then its text."""
    tree = _parse(markup)
    yield from _properties(tree)
    yield from _blocks(tree)


def html_blocks(markup: str) -> Iterator[Block]:
    """The text of a page or fragment: a block for each heading, which is its place."""
    return _blocks(_parse(markup))


def _parse(markup: str) -> LexborHTMLParser:
    markup = _TEXT_TRAP.sub(lambda trap: escape(trap["cdata"] or ""), markup)
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def _properties(tree: LexborHTMLParser) -> Iterator[Property]:
    if title := next((node for node in tree.tags("title") if node.css_matches(":not(svg *)")), None):
        yield from named_property("title", title.text())
    for meta in tree.tags("meta"):
        attributes = meta.attributes
        name = attributes.get("name") or attributes.get("property") or ""
        yield from named_property(re.split("[.:]", name)[-1], attributes.get("content") or "")


def _blocks(tree: LexborHTMLParser) -> Iterator[Block]:
    if (body := tree.body) is None:
        return
    # One walk from Python is quicker than asking the parser for this many tags.
    elements = [(tag, node) for node in body.traverse() if (tag := node.tag) in _OF_INTEREST]
    asides = list(dict.fromkeys(filter(None, _asides(elements))))
    _mark_breaks(elements)
    opening, *sections = " ".join(body.text().split()).split(_HEADING)
    place = ""
    if text := _lay_out(opening):
        yield Block(text)
    for section in sections:
        place = heading_place(_lay_out(section.partition(_HEADING_END)[0])) or place
        if text := _lay_out(section):
            yield Block(text, place)
    if asides:
        yield Block("\n\n".join(asides) + "\n\n", aside=True)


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
        if tag in _UNSEEN:
            node.decompose(recursive=False)
            continue
        before, after = _MARKS_BY_TAG.get(tag, (_CELL, ""))
        if tag in _PREFORMATTED:
            _mark_lines(node)
        elif tag == "input" and node.attrs.sget("type").lower() not in _INPUTS_WITHOUT_TEXT:
            before += node.attrs.sget("value")
        node.insert_before(before)
        if after:
            node.insert_after(after)


def _mark_lines(element: LexborNode) -> None:
    for node in [node for node in element.traverse(include_text=True) if node.is_text_node]:
        if "\n" in (text := node.text_content or ""):
            node.replace_with(text.replace("\n", _LINE))


def _lay_out(marked: str) -> str:
    text = _MARKS.sub(_widest_break, marked.replace(" \0", "\0")).strip()
    return text and text + "\n\n"


def _widest_break(match: re.Match[str]) -> str:
    marks = match[0]
    if _PARAGRAPH in marks or _HEADING_END in marks:
        return "\n\n"
    return "\n" * min(marks.count(_LINE), 2) or "\t"
