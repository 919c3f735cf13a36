"""Gathers paragraphs from the events of an XML parser, without knowing the vocabulary.

An element that stands among text is part of a paragraph. Any other starts and ends one.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from searchmcp.extract.formats.markup.markup import named_property
from searchmcp.extract.formats.office import runs
from searchmcp.extract.formats.office.outline import text_block
from searchmcp.extract.items import Item

# Elements of FictionBook, DocBook, JATS and Excel whose text must not join its neighbours.
_RUN_STYLES = {
    **dict.fromkeys(("sup", "Sup", "superscript"), runs.RAISED),
    **dict.fromkeys(("sub", "Sub", "subscript"), runs.LOWERED),
    **dict.fromkeys(("strikethrough", "strike", "del"), runs.STRUCK),
}
_DUBLIN_CORE = "{http://purl.org/dc/"
_MACHINE_NAMESPACES = (
    "{http://www.w3.org/2001/XMLSchema-instance}",
    "{http://www.w3.org/XML/1998/namespace}",
)
# Feeds and note exports carry whole pages as text.
_ESCAPED_HTML = re.compile(r"</(?:p|div|a|span|b|li|td|html|body)>|<br ?/?>", re.IGNORECASE)
# An attachment or picture. Prose has spaces, or letters that base64 lacks.
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{60,}+\s*+){8,}+[A-Za-z0-9+/]*+=*")


class Collector:
    """A parser target. Subclasses adjust it to a vocabulary."""

    # Elements that may change the look of part of a word.
    within_words = frozenset(
        {"a", "b", "i", "u", "s", "em", "strong", "small", "span", "font"}
        | {"emphasis", "hi", "bold", "italic", "tspan", *_RUN_STYLES}
    )
    # Elements whose content is not for reading.
    unread = frozenset[str]()
    attributes_are_text = True

    def __init__(self) -> None:
        self.place = ""
        self.items: list[Item] = []
        # The text of the paragraph so far, and the paragraphs and attribute values of the block.
        self.words: list[str] = []
        self.paragraphs: list[str] = []
        self._asides: list[str] = []
        # For each open element, whether it is known to be in or to hold running text.
        self._in_text = [False]
        self.unread_depth = 0
        # For each open element, the style of its text. Outside running text, such a name may be a field of data.
        self.styles = [""]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = local_name(tag)
        if self.unread_depth or name in self.unread:
            self.unread_depth += 1
            return
        in_text = self._in_text[-1]
        self._in_text.append(in_text and name in self.within_words)
        self.styles.append(_RUN_STYLES.get(name, self.styles[-1]) if in_text else "")
        self.part_before(name, in_text)
        if attributes and self.attributes_are_text:
            self._add_attributes(attributes)

    def data(self, text: str) -> None:
        if self.unread_depth:
            return
        if not text.isspace():
            self._in_text[-1] = True
            self.words.append(runs.wrapped(text, self.styles[-1]))
        elif self.words:
            self.words.append(text)

    def end(self, tag: str) -> None:
        if self.unread_depth:
            self.unread_depth -= 1
            return
        if tag.startswith(_DUBLIN_CORE):
            self.items += named_property(local_name(tag), runs.resolved("".join(self.words), []))
        self._in_text.pop()
        self.styles.pop()
        self.part_after(local_name(tag), self._in_text[-1])

    def close(self) -> None:
        self.end_paragraph()

    def part_before(self, name: str, in_text: bool) -> None:
        if not in_text:
            self.end_paragraph()
        elif name not in self.within_words:
            self.words.append(" ")

    def part_after(self, name: str, in_text: bool) -> None:
        # Text may still follow a styled first letter. If an element does instead, it ends the paragraph.
        if name in self.within_words:
            return
        if in_text:
            self.words.append(" ")
        else:
            self.end_paragraph()

    def end_paragraph(self) -> None:
        if self.words and (paragraph := readable(self.take_words())):
            self.paragraphs.append(paragraph)

    def take_words(self) -> str:
        words, self.words = self.words, []
        return "".join(words)

    def end_block(self) -> None:
        self.items += text_block(self.paragraphs, self.place)
        self.items += text_block(self._asides, self.place, aside=True)
        self.paragraphs, self._asides = [], []

    def take(self) -> Iterator[Item]:
        """All that is complete so far."""
        self.end_block()
        items, self.items = self.items, []
        return iter(items)

    def _add_attributes(self, attributes: Mapping[str, str]) -> None:
        values = (readable(value) for name, value in attributes.items() if not name.startswith(_MACHINE_NAMESPACES))
        if line := "\t".join(filter(None, values)):
            self._asides.append(line)


@lru_cache(1024)
def local_name(tag: str) -> str:
    """A name without its namespace, or its prefix if that was never declared."""
    return tag.rpartition("}")[2].rpartition(":")[2]


def readable(text: str) -> str:
    text = text.strip()
    if "<" in text and _ESCAPED_HTML.search(text):
        from searchmcp.extract.formats.markup.html import html_page

        return "".join(block.text for block in html_page(text).blocks).strip()
    return "" if _BASE64.fullmatch(text) else " ".join(text.split())
