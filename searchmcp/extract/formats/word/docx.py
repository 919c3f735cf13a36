"""Word documents. `mending` rewrites the tree, and docx2python reads its paragraphs."""

import re
from collections.abc import Iterator
from functools import cache

from searchmcp.errors import PasswordError, TooLargeError
from searchmcp.extract.formats.office import charts, drawingml, embedded
from searchmcp.extract.formats.office.encryption import unlocking
from searchmcp.extract.formats.office.numerals import UNREAD_NUMBERS
from searchmcp.extract.formats.office.office_properties import ooxml_properties
from searchmcp.extract.formats.office.outline import Paragraph, flow_blocks, paragraph_blocks
from searchmcp.extract.formats.office.package import (
    MAX_TREE_BYTES,
    Element,
    Package,
    guarded,
    open_package,
    parse_xml,
)
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.formats.word import content, mending
from searchmcp.extract.formats.word.numbering import ParagraphStyles, styles_by_id
from searchmcp.extract.formats.word.run_styles import RunStyles
from searchmcp.extract.formats.word.slimming import slimmed
from searchmcp.extract.formats.word.story import Story
from searchmcp.extract.items import Item
from searchmcp.extract.limits import MB
from searchmcp.extract.source import Source

MAX_DOCUMENT_BYTES = 256 * MB
# Past this many, docx2python is spared those that are plain text already: it takes 50 microseconds for each.
LONG_STORY_PARAGRAPHS = 1500

_LANGUAGE = re.compile(rb"""<w:lang [^>]*?w:val=["']([a-z]{2,3})\b""")
_ASIDES = {
    "header": "header",
    "footer": "footer",
    "footnotes": "footnote",
    "endnotes": "endnote",
    "comments": "comment",
}


def read(source: Source) -> Iterator[Item]:
    return unlocking(_read, source)


def _read(source: Source) -> Iterator[Item]:
    with open_package(source) as package:
        main = package.main_part("word/document.xml")
        yield from ooxml_properties(package)
        yield from _text(source, package, main)
        parts = [main, *package.linked(main, *_ASIDES)]
        pictures = Pictures()
        for part in parts:
            yield from charts.graphics(package, part)
            yield from pictures.packaged(package, package.linked(part, "image"))
        yield from embedded.embedded_documents(package, parts)


def _text(source: Source, package: Package, main: str) -> list[Item]:
    try:
        return list(_Document(package, main).items())
    except PasswordError:
        raise
    # XML that is malformed or too large for a tree, or a failure of docx2python, which has no error type of its own.
    except Exception:
        return _text_by_oxide(source, package, main)


def _text_by_oxide(source: Source, package: Package, main: str) -> list[Item]:
    from searchmcp.extract.formats.office import oxide

    if package.size(main) > MAX_DOCUMENT_BYTES:
        raise TooLargeError(f"{main} is over {MAX_DOCUMENT_BYTES // MB} MB")
    for part in package.names():
        package.check_expansion(part)
    flow, asides = oxide.word_text(source.read(), "docx")
    items: list[Item] = [*flow_blocks(flow), *asides]
    if package.linked(main, "numbering"):
        items.append(UNREAD_NUMBERS)
    return items


class _Document:
    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        self._main = main
        styles = styles_by_id(self._optional_part("styles"))
        self._styles = ParagraphStyles(styles, self._optional_part("numbering"), cache(self._is_english))
        self._run_styles = RunStyles(styles)

    def items(self) -> Iterator[Item]:
        flow, floating = self._story(self._main)
        yield from flow_blocks(flow)
        yield from paragraph_blocks(floating, "text box", aside=True)
        for kind, place in _ASIDES.items():
            yield from guarded(f"a {place}", paragraph_blocks(self._asides(kind), place, aside=True))
        yield from self._styles.printer.problems()

    def _asides(self, kind: str) -> Iterator[Paragraph]:
        """Each section may have its own copy of a header; one is enough."""
        stories = (self._story(part) for part in self._package.linked(self._main, kind))
        for paragraphs in dict.fromkeys((*flow, *floating) for flow, floating in stories):
            yield from paragraphs

    def _story(self, part: str) -> tuple[list[Paragraph], list[Paragraph]]:
        """A part's paragraphs, and the text that floats beside them."""
        root = self._tree(part, self._run_styles.names)
        drawingml.spell_out(root)
        mending.accept_changes(root)
        mending.join_drop_capitals(root)
        self._run_styles.wrap(root)
        floating = map(Paragraph, mending.floating_text(root))
        boxes = mending.take_text_boxes(root)
        return self._paragraphs(root), [*self._paragraphs(boxes), *floating]

    def _paragraphs(self, root: Element) -> list[Paragraph]:
        described = self._styles.described(root)
        mending.spell_out(root)
        # A cell that holds only its automatic number has no text of its own.
        read = {element: paragraph for element, paragraph in described.items() if paragraph.number}
        texts, others = mending.plain_paragraphs(root)
        if len(texts) <= LONG_STORY_PARAGRAPHS:
            others = list(dict.fromkeys([*others, *texts]))
        if others:
            texts.update(content.texts(others))
        for element, pieces in texts.items():
            if text := "".join(pieces):
                known = described.get(element)
                read[element] = Paragraph(text, *known[1:]) if known else Paragraph(text)
        return Story(root, read).paragraphs()

    def _tree(self, part: str, kept_styles: tuple[str, ...] = ()) -> Element:
        xml = slimmed(self._package.read(part, MAX_DOCUMENT_BYTES), kept_styles)
        if len(xml) > MAX_TREE_BYTES:
            raise TooLargeError(f"{part} is over {MAX_TREE_BYTES // MB} MB")
        return parse_xml(xml)

    def _is_english(self) -> bool:
        """Whether the default language, which is the first in the styles, is English, and no text has another."""
        package, main = self._package, self._main
        default = [code for part in package.linked(main, "styles") for code in _LANGUAGE.findall(package.read(part))]
        parts = (package.read(part, MAX_DOCUMENT_BYTES) for part in (main, *package.linked(main, "numbering")))
        return {*default[:1], *(code for xml in parts for code in _LANGUAGE.findall(xml))} <= {b"en"}

    def _optional_part(self, kind: str) -> Element | None:
        return next(map(self._tree, self._package.linked(self._main, kind)), None)
