"""Finds the raised, lowered and struck-out text of a web page, by its tags and its CSS, and wraps it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from searchmcp.extract.formats.markup import css
from searchmcp.extract.formats.office import runs

BY_TAG = {"sup": runs.RAISED, "sub": runs.LOWERED, "s": runs.STRUCK, "strike": runs.STRUCK, "del": runs.STRUCK}
# LibreOffice puts a note's number against the note's first word, with nothing but this class to part them.
_KNOWN_RULES = "a.sdfootnotesym, a.sdendnotesym {vertical-align: super}"
_DECLARATION = re.compile(
    r"text-decoration(?:-line)?\s*:[^;]*(?P<struck>line-through)"
    r"|vertical-align\s*:\s*(?:(?P<raised>super)|(?P<lowered>sub))\b"
    # As Word and the programs that write company filings shift a mark.
    r"|position\s*:\s*relative\s*;\s*top\s*:\s*(?P<shifted>-[2-7](?:\.\d+)?pt)",
    re.IGNORECASE,
)
# Raising has no effect on these, which hold whole lines.
_BLOCKS = frozenset(("p", "div", "td", "th", "tr", "li", "table"))


def styled_by_css(tree: LexborHTMLParser, markup: str, sheets: str) -> Iterator[tuple[LexborNode, str]]:
    inline = tree.css("[style]") if "style=" in markup or "STYLE=" in markup else []
    found = [(node, _style(node.attrs.sget("style"))) for node in inline]
    for selector, declarations in css.rules(_KNOWN_RULES + sheets if "notesym" in markup else sheets, _DECLARATION):
        # One with a colon is for a state such as hovering, or for text that the sheet itself adds.
        if ":" not in selector:
            found += ((node, _style(declarations)) for node in css.select(tree, selector))
    yield from ((node, style) for node, style in found if style == runs.STRUCK or (style and node.tag not in _BLOCKS))


def wrap(element: LexborNode, style: str) -> None:
    """Each piece of text by itself, so that no wrapper reaches from one paragraph or cell into the next."""
    for node in [node for node in element.traverse(include_text=True) if node.is_text_node]:
        text = node.text_content or ""
        # Within a struck-out passage, a mark is struck out too: the wrappers may then come in any order.
        if text.strip() and not text.startswith(style):
            node.replace_with(runs.wrapped(text, style))


@lru_cache(1024)
def _style(declarations: str) -> str:
    named = {found.lastgroup for found in _DECLARATION.finditer(declarations)}
    return runs.style_of(struck="struck" in named, raised=named & {"raised", "shifted"}, lowered="lowered" in named)
