"""HTML and XHTML, parsed as a browser parses them.

Breaks are written into the tree as marks and the text is then taken in one call, which is several
times quicker than visiting each node from Python. Every mark starts with NUL, the one character
that the parser never lets through.
"""

import re
from collections.abc import Iterator
from html import escape

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from searchmcp.extract.formats.markup import decode_markup, heading_place, named_property
from searchmcp.extract.items import Item, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block

_PARAGRAPH, _LINE, _CELL, _HEADING, _HEADING_END = "\0p", "\0l", "\0c", "\0h", "\0e"

_UNSEEN = ["script", "style", "iframe", "noembed", "rp", "xml", "annotation", "annotation-xml"]
_PARAGRAPHS = (
    "address,article,aside,blockquote,caption,center,dd,details,dialog,dir,div,dl,dt,fieldset,figcaption,"
    "figure,footer,form,header,hgroup,hr,legend,li,listing,main,menu,nav,noscript,ol,p,plaintext,pre,section,"
    "summary,table,textarea,tr,ul,xmp"
)
_CELLS = "td,th,button,label,option,select,input,img,text,desc,svg title"
_PREFORMATTED = "pre,textarea,xmp,listing,plaintext"
_FILLED_INPUTS = "input[value]:not([type=hidden],[type=password],[type=radio],[type=checkbox])"

# An HTML parser takes XHTML's <script/> for a start tag and CDATA for a comment, and it discards
# what stands in a frameset or a template. Each would lose text.
_TEXT_TRAP = re.compile(
    r"<(?:(?:script|style|title|textarea|iframe|noembed|xml|rt|rp)(?:\s[^<>]*)?/>"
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
    if title := tree.css_first("title:not(svg title)"):
        yield from named_property("title", title.text())
    for meta in tree.css("meta[content]"):
        attributes = meta.attributes
        name = attributes.get("name") or attributes.get("property") or ""
        yield from named_property(re.split("[.:]", name)[-1], attributes["content"] or "")


def _blocks(tree: LexborHTMLParser) -> Iterator[Block]:
    tree.strip_tags(_UNSEEN)
    asides = _take_asides(tree)
    _mark_breaks(tree)
    opening, *sections = " ".join(tree.body.text().split() if tree.body else ()).split(_HEADING)
    place = ""
    if text := _lay_out(opening):
        yield Block(text)
    for section in sections:
        place = heading_place(_lay_out(section.partition(_HEADING_END)[0])) or place
        if text := _lay_out(section):
            yield Block(text, place)
    if asides:
        yield Block("\n\n".join(asides) + "\n\n", aside=True)


def _take_asides(tree: LexborHTMLParser) -> list[str]:
    """Picture descriptions and ruby readings, which would part a phrase or a word if left in place."""
    asides = [node.attrs.sget("alt") for node in tree.css("img[alt],area[alt]")]
    asides += [node.text() for node in tree.css("rt")]
    tree.strip_tags(["rt"])
    return list(dict.fromkeys(filter(None, map(str.strip, asides))))


def _mark_breaks(tree: LexborHTMLParser) -> None:
    for title in tree.css("body title:not(svg title)"):
        title.decompose(recursive=False)
    for block in tree.css(_PREFORMATTED):
        for node in [node for node in block.traverse(include_text=True) if node.is_text_node]:
            if "\n" in (text := node.text_content or ""):
                node.replace_with(text.replace("\n", _LINE))
    for node in tree.css(_FILLED_INPUTS):
        node.insert_after(node.attrs.sget("value") + _CELL)
    for node in tree.css("br"):
        node.insert_before(_LINE)
    _surround(tree, _PARAGRAPHS, _PARAGRAPH, _PARAGRAPH)
    _surround(tree, _CELLS, _CELL, _CELL)
    _surround(tree, "h1,h2,h3,h4,h5,h6", _HEADING, _HEADING_END)


def _surround(tree: LexborHTMLParser, selector: str, before: str, after: str) -> None:
    for node in tree.css(selector):
        node.insert_before(before)
        node.insert_after(after)


def _lay_out(marked: str) -> str:
    text = _MARKS.sub(_widest_break, marked.replace(" \0", "\0")).strip()
    return text and text + "\n\n"


def _widest_break(match: re.Match[str]) -> str:
    marks = match[0]
    if _PARAGRAPH in marks or _HEADING_END in marks:
        return "\n\n"
    return "\n" * min(marks.count(_LINE), 2) or "\t"
