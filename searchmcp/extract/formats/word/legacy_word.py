"""Word documents from before 2007: office-oxide for the text, with their true headings and numbers."""

import re
import struct
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from searchmcp.extract.formats.office import embedded, oxide
from searchmcp.extract.formats.office.ole import OleFile, open_ole, pictures, read_stream, summary_properties
from searchmcp.extract.formats.office.outline import Paragraph, flow_blocks
from searchmcp.extract.formats.word import doc_structure
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source

# Leaves out what the two readings spell differently: control codes, and halves of surrogate pairs.
_NOT_COMPARED = re.compile(r"[\W_\U00010000-\U0010ffff]+")


def read(source: Source) -> Iterator[Item]:
    flow, asides = oxide.word_text(source.read(), "doc")
    with open_ole(source) as ole:
        yield from summary_properties(ole)
        try:
            flow = _with_structure(flow, ole)
        except (struct.error, IndexError, OSError):
            yield Problem("automatic clause numbers could not be read")
        blocks = list(flow_blocks(flow))
        yield from blocks
        yield from asides
        if embedded.has_next_to_no_text(blocks):
            for stream in ("Data", "WordDocument"):
                yield from embedded.scans(pictures(read_stream(ole, stream)))
        yield from embedded.stored_objects(ole, "ObjectPool/")


def _with_structure(flow: list[Paragraph], ole: OleFile) -> list[Paragraph]:
    document = read_stream(ole, "WordDocument")
    if not document.startswith(doc_structure.WORD_97):
        return flow
    table = read_stream(ole, "1Table" if doc_structure.uses_second_table(document) else "0Table")
    return list(_matched(flow, doc_structure.Structure(document, table).paragraphs()))


def _matched(flow: list[Paragraph], described: Iterable[Paragraph]) -> Iterator[Paragraph]:
    """Pair the two readings by their words. A paragraph that finds no partner goes without a number."""
    waiting: defaultdict[str, deque[Paragraph]] = defaultdict(deque)
    for paragraph in described:
        waiting[_NOT_COMPARED.sub("", paragraph.text)].append(paragraph)
    for paragraph in flow:
        words = _NOT_COMPARED.sub("", paragraph.text)
        if words and waiting[words]:
            yield waiting[words].popleft()._replace(text=paragraph.text)
        else:
            yield Paragraph(paragraph.text, breaks_clause=bool(words))
