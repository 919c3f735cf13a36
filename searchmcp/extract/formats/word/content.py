"""The text of paragraphs, as docx2python reads it."""

import io
from collections.abc import Iterator
from copy import copy

from docx2python.docx_reader import DocxReader, File
from docx2python.iterators import iter_paragraphs
from lxml import etree

from searchmcp.extract.formats.office.package import Element, namespace

_REMOVED = (
    # Formatting.
    "pPr", "rPr", "sdtPr", "sdtEndPr",
    # Bookkeeping.
    "commentRangeStart", "commentRangeEnd", "commentReference", "bookmarkStart", "bookmarkEnd",
    "proofErr", "lastRenderedPageBreak", "instrText", "softHyphen",
    # One that was put inside another is read by itself.
    "p", "tbl",
)  # fmt: skip
# docx2python would add markers of its own to some of these, and visits each in Python.
_UNWRAPPED = (
    "r", "ins", "moveTo", "hyperlink", "smartTag", "fldSimple", "fldChar", "sdt", "sdtContent", "oMath", "oMathPara",
)  # fmt: skip


class _Context(DocxReader):
    """Keeps docx2python out of the package, whose parts it would unpack without limits."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO(), duplicate_merged_cells=False)

    @property
    def numId2Attrs(self) -> dict:  # type: ignore[type-arg]
        return {}


def texts(paragraphs: list[Element]) -> Iterator[tuple[Element, list[str]]]:
    """Each paragraph with the pieces of its text. docx2python is given copies that hold nothing else."""
    originals = {copy(paragraph): paragraph for paragraph in paragraphs}
    body = paragraphs[0].makeelement(namespace(paragraphs[0]) + "body", nsmap=paragraphs[0].nsmap)
    for paragraph in originals:
        etree.strip_elements(paragraph, *("{*}" + name for name in _REMOVED), with_tail=False)
        body.append(paragraph)
    etree.strip_tags(body, *("{*}" + name for name in _UNWRAPPED))
    file = File(_Context(), {"Id": "", "Type": "officeDocument", "Target": "", "dir": ""})
    for read in iter_paragraphs(file.get_content(body)):
        if read.elem in originals:
            yield originals[read.elem], read.run_strings
