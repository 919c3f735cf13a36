"""Word documents: docx2python, on a tree that `word_markup` has mended."""

import io
from collections.abc import Iterator

from docx2python.docx_reader import DocxReader, File
from docx2python.iterators import iter_paragraphs

from searchmcp.errors import PasswordError, TooLargeError
from searchmcp.extract.formats.office import drawingml, embedded
from searchmcp.extract.formats.office.office_properties import ooxml_properties
from searchmcp.extract.formats.office.outline import Paragraph, flow_blocks, text_block
from searchmcp.extract.formats.office.package import MEGABYTE, Element, Package, guarded, open_package
from searchmcp.extract.formats.word import word_markup
from searchmcp.extract.formats.word.list_counter import ListCounter
from searchmcp.extract.formats.word.word_numbering import ParagraphStyles
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

# docx2python takes about a second for 20,000 paragraphs.
LONG_STORY_PARAGRAPHS = 1500
# Of the main part's XML. Past this its tree would take over 300 MB.
LARGE_DOCUMENT_BYTES = 16 * MEGABYTE
MAX_DOCUMENT_BYTES = 256 * MEGABYTE

_ASIDES = {
    "header": "header",
    "footer": "footer",
    "footnotes": "footnote",
    "endnotes": "endnote",
    "comments": "comment",
}
_PLAIN = Paragraph("")


def read(source: Source) -> Iterator[Item]:
    with open_package(source) as package:
        main = package.main_part("word/document.xml")
        yield from ooxml_properties(package)
        text = _text(source, package, main)
        yield from text
        parts = [main, *package.linked(main, *_ASIDES)]
        for part in parts:
            yield from drawingml.graphics(package, part)
        if embedded.has_next_to_no_text(text):
            yield from embedded.packaged_scans(package, package.linked(main, "image"))
        yield from embedded.embedded_documents(package, parts)


def _text(source: Source, package: Package, main: str) -> list[Item]:
    if package.size(main) > LARGE_DOCUMENT_BYTES:
        return _text_by_oxide(source, package, main)
    try:
        return list(_Document(package, main).items())
    except (PasswordError, TooLargeError):
        raise
    # docx2python has no error type of its own.
    except Exception:
        return _text_by_oxide(source, package, main)


def _text_by_oxide(source: Source, package: Package, main: str) -> list[Item]:
    from searchmcp.extract.formats.office import oxide

    if package.size(main) > MAX_DOCUMENT_BYTES:
        raise TooLargeError(f"{main} is over {MAX_DOCUMENT_BYTES // MEGABYTE} MB")
    for part in package.names():
        package.check_expansion(part)
    flow, asides = oxide.word_text(source.read(), "docx")
    items: list[Item] = [*flow_blocks(flow), *asides]
    if package.linked(main, "numbering"):
        items.append(Problem("automatic clause numbers were not read"))
    return items


class _Context(DocxReader):
    """Keeps docx2python out of the package, whose parts it would unpack without limits."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO(), duplicate_merged_cells=False)

    @property
    def numId2Attrs(self) -> dict:  # type: ignore[type-arg]
        return {}


class _Document:
    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        self._main = main
        self._styles = ParagraphStyles(self._optional_part("styles"), self._optional_part("numbering"))
        self._file = File(_Context(), {"Id": "", "Type": "officeDocument", "Target": main, "dir": ""})

    def items(self) -> Iterator[Item]:
        flow, floating = self._story(self._main)
        yield from flow_blocks(flow)
        yield from text_block(floating, "text box", aside=True)
        for kind, place in _ASIDES.items():
            yield from guarded(f"a {place}", text_block(self._asides(kind), place, aside=True))

    def _asides(self, kind: str) -> Iterator[str]:
        """Each section may have its own copy of a header; one is enough."""
        texts: dict[tuple[str, ...], None] = {}
        for part in self._package.linked(self._main, kind):
            flow, floating = self._story(part)
            texts[(*(paragraph.shown for paragraph in flow), *floating)] = None
        for paragraphs in texts:
            yield from paragraphs

    def _story(self, part: str) -> tuple[list[Paragraph], list[str]]:
        """A part's paragraphs, and the text that floats beside them."""
        root = self._package.xml(part)
        drawingml.keep_one_alternative(root)
        word_markup.accept_changes(root)
        floating = word_markup.floating_text(root)
        boxes = self._paragraphs(word_markup.take_text_boxes(root))
        return self._paragraphs(root), [*(paragraph.shown for paragraph in boxes), *floating]

    def _paragraphs(self, root: Element) -> list[Paragraph]:
        counter = ListCounter()
        described: dict[Element | None, Paragraph] = {
            paragraph: self._styles.describe(properties, counter)
            for paragraph in root.iter("{*}p")
            for properties in paragraph.iterchildren("{*}pPr")
        }
        word_markup.flatten(root)
        texts = self._long_story(root) if len(described) > LONG_STORY_PARAGRAPHS else self._texts(root)
        return [described.get(element, _PLAIN)._replace(text=text) for element, text in texts if text]

    def _texts(self, root: Element) -> Iterator[tuple[Element | None, str]]:
        for paragraph in iter_paragraphs(self._file.get_content(root)):
            yield paragraph.elem, "".join(paragraph.run_strings)

    def _long_story(self, root: Element) -> Iterator[tuple[Element | None, str]]:
        """Spares docx2python the paragraphs that are plain text already, and keeps their numbers."""
        with_fields = {found for field in root.iter("{*}ffData") for found in field.iterancestors("{*}p")}
        for paragraph in root.iter("{*}p"):
            if paragraph in with_fields:
                yield from self._texts(paragraph)
            else:
                yield paragraph, "".join([run.text or "" for run in paragraph.iter("{*}t")])

    def _optional_part(self, kind: str) -> Element | None:
        return next(map(self._package.xml, self._package.linked(self._main, kind)), None)
