"""Word documents from before 2007: office-oxide for the text, with their true headings and numbers."""

import re
import struct
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from searchmcp.errors import PasswordError
from searchmcp.extract.formats.office import blips, embedded, oxide, runs
from searchmcp.extract.formats.office.encryption import unlocking
from searchmcp.extract.formats.office.numerals import UNREAD_NUMBERS
from searchmcp.extract.formats.office.ole import OleFile, open_ole, read_stream, summary_properties
from searchmcp.extract.formats.office.outline import Paragraph, flow_blocks
from searchmcp.extract.formats.office.pictures import Pictures
from searchmcp.extract.formats.word import doc_structure
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

# Leaves out what the two readings spell differently: control codes, and halves of surrogate pairs.
_NOT_COMPARED = re.compile(r"[\W_\U00010000-\U0010ffff]+")
# office-oxide drops the mark, and so joins what stands on its two sides.
_AROUND_NOTE_MARK = re.compile(r"(\S{1,20})\x02(?=(\w{1,20}))")


def read(source: Source) -> Iterator[Item]:
    return unlocking(_read, source)


def _read(source: Source) -> Iterator[Item]:
    with open_ole(source) as ole:
        document = read_stream(ole, "WordDocument")
        if doc_structure.is_encrypted(document):
            raise PasswordError
        described, problems = _described(ole, document)
        matcher = _Matcher(described)
        flow, asides = oxide.word_text(source.read(), "doc", matcher.mended)
        yield from summary_properties(ole)
        yield from problems
        yield from flow_blocks(flow)
        yield from asides
        yield from blips.pictures(read_stream(ole, "Data") + document, Pictures())
        yield from embedded.stored_objects(ole, "ObjectPool/")


def _described(ole: OleFile, document: bytes) -> tuple[list[doc_structure.Described], list[Problem]]:
    if not document.startswith(doc_structure.WORD_97):
        return [], []
    try:
        table = read_stream(ole, "1Table" if doc_structure.uses_second_table(document) else "0Table")
        structure = doc_structure.Structure(document, table)
        return list(structure.paragraphs()), list(structure.printer.problems())
    except (struct.error, IndexError, OSError):
        return [], [UNREAD_NUMBERS]


class _Matcher:
    """Pairs the two readings by their words. A paragraph that finds no partner goes without a number."""

    def __init__(self, described: Iterable[doc_structure.Described]) -> None:
        self._waiting: defaultdict[str, deque[doc_structure.Described]] = defaultdict(deque)
        self._drop_capital = ""
        for each in described:
            self._waiting[_NOT_COMPARED.sub("", each.paragraph.text)].append(each)

    def mended(self, paragraph: Paragraph) -> Paragraph:
        if not self._waiting:
            return paragraph
        words = _NOT_COMPARED.sub("", paragraph.text)
        text, self._drop_capital = self._drop_capital + paragraph.text, ""
        if not words or not self._waiting[words]:
            return Paragraph(text, breaks_clause=bool(words))
        partner = self._waiting[words].popleft()
        if partner.is_drop_capital:
            # It is set below the line, and is no subscript for that.
            self._drop_capital = runs.resolved(text, [])
            return Paragraph("")
        marked = _AROUND_NOTE_MARK.findall(partner.paragraph.text) if "\x02" in partner.paragraph.text else ()
        for before, after in marked:
            text = text.replace(before + after, before + runs.NOTE_MARK + after, 1)
        return partner.paragraph._replace(text=text)
