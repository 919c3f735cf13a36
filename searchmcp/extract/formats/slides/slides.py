"""PowerPoint presentations, slide by slide."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lxml import etree

from searchmcp.errors import ReadError
from searchmcp.extract.formats.office import charts, drawingml, embedded
from searchmcp.extract.formats.office.encryption import unlocking
from searchmcp.extract.formats.office.office_properties import ooxml_properties
from searchmcp.extract.formats.office.outline import paragraph_blocks, text_block
from searchmcp.extract.formats.office.package import (
    Element,
    Package,
    attribute,
    guarded,
    is_ole,
    local_name,
    open_package,
)
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

_RUNNING_PLACEHOLDERS = ("hdr", "ftr", "dt")
_NOT_BODY = ("title", "ctrTitle", "sldNum", *_RUNNING_PLACEHOLDERS)
_MASTERS = ("slideLayout", "slideMaster", "notesMaster", "handoutMaster")


def read(source: Source) -> Iterator[Item]:
    return unlocking(_read, source)


def _read(source: Source) -> Iterator[Item]:
    if is_ole(source):
        from searchmcp.extract.formats.slides import legacy_slides

        yield from legacy_slides.read(source)
        return
    with open_package(source) as package:
        yield from ooxml_properties(package)
        yield from _Presentation(package).items(package.main_part("ppt/presentation.xml"))


class _Presentation:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._pictures = Pictures()
        self._masters: dict[str, Element] = {}

    def items(self, main: str) -> Iterator[Item]:
        package = self._package
        links = package.links(main)
        ids = (attribute(slide, "id") for slide in package.xml(main).iterfind("{*}sldIdLst/{*}sldId"))
        slides = [links[link_id].part if link_id in links else "" for link_id in ids]
        for number, part in enumerate(slides, 1):
            if part in package:
                yield from guarded(f"slide {number}", self._slide(part, number))
            else:
                yield Problem(f"slide {number} is missing")
        yield from guarded("a slide master", self._master_items([main, *slides]))
        yield from embedded.embedded_documents(package, slides)

    def _slide(self, part: str, number: int) -> Iterator[Item]:
        package, place = self._package, f"slide {number}"
        root = self._drawing(part)
        running = _take_running_text(root)
        yield from paragraph_blocks(drawingml.content(root), place, number)
        yield from text_block([*running, *drawingml.descriptions(root)], place, number, aside=True)
        yield from charts.graphics(package, part, place, number)
        for holder in (part, *package.linked(part, "notesSlide", "diagramData", "vmlDrawing")):
            yield from self._pictures.packaged(package, package.linked(holder, "image"), place, number)
        for notes in package.linked(part, "notesSlide"):
            yield from text_block(drawingml.paragraphs(self._drawing(notes)), f"{place}, notes", number, aside=True)
        for comments in map(package.xml, package.linked(part, "comments")):
            plain = (comment.text or "" for comment in comments.iter("{*}text"))
            yield from text_block([*plain, *drawingml.paragraphs(comments)], f"{place}, comment", number, aside=True)

    def _drawing(self, part: str) -> Element:
        root = self._package.xml(part)
        for field in root.iter("{*}fld"):
            if field.get("type") == "slidenum":
                etree.strip_elements(field, "{*}t")
        masters = []
        # A damaged master is reported with the masters, and does not cost the slide.
        with suppress(ReadError):
            for layout in self._package.linked(part, "slideLayout")[:1] if local_name(root) == "sld" else ():
                masters = [self._master(each) for each in (layout, *self._package.linked(layout, "slideMaster"))]
        is_numbered = any(map(drawingml.has_numbers, masters))
        drawingml.spell_out(root, partial(_list_styles, masters) if is_numbered else None)
        return root

    def _master(self, part: str) -> Element:
        if part not in self._masters:
            self._masters[part] = self._package.xml(part)
        return self._masters[part]

    def _master_items(self, users: list[str]) -> Iterator[Item]:
        """What the layouts in use print on their slides, without prompts such as "Click to edit"."""
        package = self._package
        texts: dict[str, None] = {}
        for part in dict.fromkeys(part for user in users for part in package.linked(user, *_MASTERS)):
            root = self._master(part)
            for prompt in _placeholders(root, running=False):
                prompt.clear()
            # The slide's number, and the date on which the master was last saved.
            etree.strip_elements(root, "{*}fld")
            drawingml.spell_out(root)
            texts.update(dict.fromkeys(drawingml.paragraphs(root)))
            yield from self._pictures.packaged(package, package.linked(part, "image"), "slide master")
        yield from text_block(texts, "slide master", aside=True)


def _list_styles(masters: list[Element], body: Element) -> list[Element]:
    """Those that a placeholder's text inherits: from its match in the layout, and then from the master's body."""
    mark = body.find("../*/{*}nvPr/{*}ph")
    if mark is None or mark.get("type") in _NOT_BODY:
        return []
    layout, *above = masters
    marks = [each for each in layout.iter("{*}ph") if each.get("idx") == mark.get("idx")]
    marks += (each for master in above for each in master.iterfind(".//{*}ph[@type='body']"))
    styles = [style for each in marks for style in each.iterfind("../../../{*}txBody/{*}lstStyle")]
    return [*styles, *(style for master in above for style in master.iter("{*}bodyStyle"))]


def _take_running_text(root: Element) -> list[str]:
    texts: list[str] = []
    for shape in _placeholders(root, running=True):
        texts += drawingml.paragraphs(shape)
        shape.clear()
    return texts


def _placeholders(root: Element, *, running: bool) -> list[Element]:
    marks = (mark for mark in root.iter("{*}ph") if (mark.get("type") in _RUNNING_PLACEHOLDERS) == running)
    return [shape for mark in marks for shape in mark.iterancestors("{*}sp")]
