"""Word documents: docx2python, on a tree that `markup` has mended."""

import io
from collections.abc import Iterator

from docx2python.docx_reader import DocxReader, File
from docx2python.iterators import iter_paragraphs

from searchmcp.errors import PasswordError, TooLargeError
from searchmcp.extract.formats.office import drawingml, embedded
from searchmcp.extract.formats.office.encryption import unlocking
from searchmcp.extract.formats.office.office_properties import ooxml_properties
from searchmcp.extract.formats.office.outline import Paragraph, flow_blocks, paragraph_blocks
from searchmcp.extract.formats.office.package import MEGABYTE, Element, Package, guarded, open_package, parse_xml
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.formats.word import markup
from searchmcp.extract.formats.word.numbering import ParagraphStyles, styles_by_id
from searchmcp.extract.formats.word.run_styles import RunStyles
from searchmcp.extract.formats.word.slimming import slimmed
from searchmcp.extract.formats.word.story import Story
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
            yield from drawingml.graphics(package, part)
            yield from pictures.packaged(package, package.linked(part, "image"))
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
        styles = styles_by_id(self._optional_part("styles"))
        self._styles = ParagraphStyles(styles, self._optional_part("numbering"))
        self._run_styles = RunStyles(styles)
        self._file = File(_Context(), {"Id": "", "Type": "officeDocument", "Target": main, "dir": ""})

    def items(self) -> Iterator[Item]:
        flow, floating = self._story(self._main)
        yield from flow_blocks(flow)
        yield from paragraph_blocks(floating, "text box", aside=True)
        for kind, place in _ASIDES.items():
            yield from guarded(f"a {place}", paragraph_blocks(self._asides(kind), place, aside=True))

    def _asides(self, kind: str) -> Iterator[Paragraph]:
        """Each section may have its own copy of a header; one is enough."""
        stories = (self._story(part) for part in self._package.linked(self._main, kind))
        for paragraphs in dict.fromkeys((*flow, *floating) for flow, floating in stories):
            yield from paragraphs

    def _story(self, part: str) -> tuple[list[Paragraph], list[Paragraph]]:
        """A part's paragraphs, and the text that floats beside them."""
        root = self._tree(part)
        drawingml.keep_one_alternative(root)
        markup.accept_changes(root)
        markup.join_drop_capitals(root)
        self._run_styles.wrap(root)
        floating = map(Paragraph, markup.floating_text(root))
        boxes = markup.take_text_boxes(root)
        return self._paragraphs(root), [*self._paragraphs(boxes), *floating]

    def _paragraphs(self, root: Element) -> list[Paragraph]:
        described = self._styles.described(root)
        markup.spell_out(root)
        # Most documents have parts for notes and headers with nothing in them.
        if next(root.iter("{*}t", "{*}ffData"), None) is None:
            return []
        story = Story(root)
        paragraphs = list(root.iter("{*}p"))
        texts = self._long_story(root, paragraphs) if len(paragraphs) > LONG_STORY_PARAGRAPHS else self._texts(root)
        # A cell that holds only its automatic number has no text of its own.
        read = {element: paragraph for element, paragraph in described.items() if paragraph.number}
        for element, text in texts:
            if text:
                known = described.get(element)
                read[element] = Paragraph(text, *known[1:]) if known else Paragraph(text)
        return story.paragraphs(read)

    def _texts(self, root: Element) -> Iterator[tuple[Element | None, str]]:
        markup.flatten(root)
        for paragraph in iter_paragraphs(self._file.get_content(root)):
            yield paragraph.elem, "".join(paragraph.run_strings)

    def _long_story(self, root: Element, paragraphs: list[Element]) -> Iterator[tuple[Element | None, str]]:
        """Spares docx2python the paragraphs that are plain text already."""
        with_fields = {found for field in root.iter("{*}ffData") for found in field.iterancestors("{*}p")}
        for paragraph in paragraphs:
            if paragraph in with_fields:
                yield from self._texts(paragraph)
            else:
                yield paragraph, "".join([run.text or "" for run in paragraph.iter("{*}t")])

    def _tree(self, part: str) -> Element:
        return parse_xml(slimmed(self._package.read(part)))

    def _optional_part(self, kind: str) -> Element | None:
        return next(map(self._tree, self._package.linked(self._main, kind)), None)
