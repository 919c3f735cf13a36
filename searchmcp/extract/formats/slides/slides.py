"""PowerPoint presentations, slide by slide."""

from collections.abc import Iterator

from lxml import etree

from searchmcp.extract.formats.office import drawingml, embedded
from searchmcp.extract.formats.office.encryption import unlocking
from searchmcp.extract.formats.office.office_properties import ooxml_properties
from searchmcp.extract.formats.office.outline import paragraph_blocks, text_block
from searchmcp.extract.formats.office.package import Element, Package, attribute, guarded, is_ole, open_package
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

_RUNNING_PLACEHOLDERS = ("hdr", "ftr", "dt")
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
        yield from _presentation(package, package.main_part("ppt/presentation.xml"))


def _presentation(package: Package, main: str) -> Iterator[Item]:
    links = package.links(main)
    ids = (attribute(slide, "id") for slide in package.xml(main).iterfind("{*}sldIdLst/{*}sldId"))
    slides = {number: links[link_id].part if link_id in links else "" for number, link_id in enumerate(ids, 1)}
    pictures = Pictures()
    for number, part in slides.items():
        if part in package:
            yield from guarded(f"slide {number}", _slide(package, part, number, pictures))
        else:
            yield Problem(f"slide {number} is missing")
    yield from guarded("a slide master", _masters(package, [main, *slides.values()], pictures))
    yield from embedded.embedded_documents(package, slides.values())


def _slide(package: Package, part: str, number: int, pictures: Pictures) -> Iterator[Item]:
    place = f"slide {number}"
    root = _drawing(package, part)
    running = _take_running_text(root)
    yield from paragraph_blocks(drawingml.content(root), place, number)
    yield from text_block([*running, *drawingml.descriptions(root)], place, number, aside=True)
    yield from drawingml.graphics(package, part, place, number)
    for holder in (part, *package.linked(part, "notesSlide", "diagramData", "vmlDrawing")):
        yield from pictures.packaged(package, package.linked(holder, "image"), place, number)
    for notes in package.linked(part, "notesSlide"):
        texts = drawingml.paragraphs(_drawing(package, notes))
        yield from text_block(texts, f"{place}, notes", number, aside=True)
    for comments in map(package.xml, package.linked(part, "comments")):
        plain = (comment.text or "" for comment in comments.iter("{*}text"))
        yield from text_block([*plain, *drawingml.paragraphs(comments)], f"{place}, comment", number, aside=True)


def _drawing(package: Package, part: str) -> Element:
    root = package.xml(part)
    drawingml.keep_one_alternative(root)
    for field in root.iter("{*}fld"):
        if field.get("type") == "slidenum":
            etree.strip_elements(field, "{*}t")
    return root


def _take_running_text(root: Element) -> list[str]:
    texts: list[str] = []
    for shape in _placeholders(root, running=True):
        texts += drawingml.paragraphs(shape)
        shape.clear()
    return texts


def _placeholders(root: Element, *, running: bool) -> list[Element]:
    marks = (mark for mark in root.iter("{*}ph") if (mark.get("type") in _RUNNING_PLACEHOLDERS) == running)
    return [shape for mark in marks for shape in mark.iterancestors("{*}sp")]


def _masters(package: Package, users: list[str], pictures: Pictures) -> Iterator[Item]:
    """What the layouts in use print on their slides, without prompts such as "Click to edit"."""
    texts: dict[str, None] = {}
    for part in dict.fromkeys(part for user in users for part in package.linked(user, *_MASTERS)):
        root = _drawing(package, part)
        for prompt in _placeholders(root, running=False):
            prompt.clear()
        # The date on which the master was last saved.
        etree.strip_elements(root, "{*}fld")
        texts.update(dict.fromkeys(drawingml.paragraphs(root)))
        yield from pictures.packaged(package, package.linked(part, "image"), "slide master")
    yield from text_block(texts, "slide master", aside=True)
