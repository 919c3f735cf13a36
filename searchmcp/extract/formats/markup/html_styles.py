"""Finds the raised, lowered and struck-out text of a web page, by its tags and its CSS, and wraps it."""

import re
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from searchmcp.extract.formats.office import runs

BY_TAG = {"sup": runs.RAISED, "sub": runs.LOWERED, "s": runs.STRUCK, "strike": runs.STRUCK, "del": runs.STRUCK}
# A page that names none of these needs no look at its styles.
_SIGNS = ("line-through", "vertical-align", "LINE-THROUGH", "VERTICAL-ALIGN", "relative", "notesym")
_STYLED = '[style*="line-through" i], [style*="vertical-align" i], span[style*="relative"], font[style*="relative"]'
# LibreOffice puts a note's number against the note's first word, with nothing but this class to part them.
_KNOWN_RULES = "a.sdfootnotesym, a.sdendnotesym {vertical-align: super}"
_DECLARATION = re.compile(
    r"text-decoration(?:-line)?\s*:[^;]*(?P<struck>line-through)"
    r"|vertical-align\s*:\s*(?:(?P<raised>super)|(?P<lowered>sub))\b"
    # As Word and the programs that write company filings shift a mark.
    r"|position\s*:\s*relative\s*;\s*top\s*:\s*(?P<shifted>-[2-7](?:\.\d+)?pt)",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
# Raising has no effect on these, which hold whole lines.
_BLOCKS = frozenset(("p", "div", "td", "th", "tr", "li", "table"))


def styled_by_css(tree: LexborHTMLParser, markup: str, outside_css: str) -> Iterator[tuple[LexborNode, str]]:
    if not any(sign in markup or sign in outside_css for sign in _SIGNS):
        return
    found = [(node, _style(node.attrs.sget("style"))) for node in tree.css(_STYLED)]
    for selector, style in _rules(_KNOWN_RULES + outside_css + "".join(sheet.text() for sheet in tree.tags("style"))):
        with suppress(SelectolaxError):
            found += ((node, style) for node in tree.css(selector))
    yield from ((node, style) for node, style in found if style == runs.STRUCK or (style and node.tag not in _BLOCKS))


def wrap(element: LexborNode, style: str) -> None:
    """Each piece of text by itself, so that no wrapper reaches from one paragraph or cell into the next."""
    for node in [node for node in element.traverse(include_text=True) if node.is_text_node]:
        text = node.text_content or ""
        # Within a struck-out passage, a mark is struck out too: the wrappers may then come in any order.
        if text.strip() and not text.startswith(style):
            node.replace_with(runs.wrapped(text, style))


def _rules(css: str) -> Iterator[tuple[str, str]]:
    for rule in _COMMENT.sub("", css).split("}"):
        start, _, declarations = rule.rpartition("{")
        if style := _style(declarations):
            # One with a colon is for a state such as hovering, or for text that the sheet itself adds.
            selectors = re.split("[{;]", start)[-1].split(",")
            yield from ((selector.strip(), style) for selector in selectors if selector.strip() and ":" not in selector)


def _style(declarations: str) -> str:
    named = {found.lastgroup for found in _DECLARATION.finditer(declarations)}
    return runs.style_of(struck="struck" in named, raised=named & {"raised", "shifted"}, lowered="lowered" in named)
