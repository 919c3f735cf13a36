"""The headings and automatic numbers of a Word 97 document, which office-oxide guesses or leaves out.

Offsets and names are those of [MS-DOC].
"""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from searchmcp.extract.formats.office.list_counter import LEVELS, Level, ListCounter, ListInstance
from searchmcp.extract.formats.office.numerals import Printer
from searchmcp.extract.formats.office.outline import Paragraph

WORD_97 = b"\xec\xa5"
_PAGE = 512
# Indexes into the header's list of tables.
_STYLES, _CHARACTER_PAGES, _PARAGRAPH_PAGES, _PIECES, _LISTS, _LIST_USES = 1, 12, 13, 33, 73, 74
# Its place among the stories, whose lengths the header lists.
_HEADERS = 2
# Property codes.
_DELETED, _LIST, _DEPTH, _OUTLINE_LEVEL, _ALIGNMENT = 0x0800, 0x460B, 0x260A, 0x2640, 0x2461
_DROP_CAPITAL, _TABLE_DEFINITION = 0x442C, 0xD608
_LANGUAGES, _ENGLISH, _NO_LANGUAGE = (0x4873, 0x486D), 9, 0
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_NUMBER_STYLES = {
    0: "decimal", 1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 22: "decimalZero",
    11: "japaneseCounting", 14: "decimalFullWidth", 18: "decimalEnclosedCircle", 23: "bullet",
    37: "chineseCounting", 39: "chineseCountingThousand", 58: "russianLower", 59: "russianUpper", 255: "none",
    20: "aiueoFullWidth", 21: "irohaFullWidth", 24: "ganada", 25: "chosung", 30: "ideographTraditional",
    45: "hebrew1", 46: "arabicAlpha", 47: "hebrew2", 48: "arabicAbjad", 51: "hindiNumbers", 53: "thaiLetters",
    54: "thaiNumbers", 55: "thaiCounting", 5: "ordinal", 6: "cardinalText", 7: "ordinalText", 9: "chicago",
    49: "hindiVowels", 50: "hindiConsonants",
}  # fmt: skip
_PARAGRAPH_END = re.compile("[\r\x07\x0c]")
_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*[\x14\x15]")

Properties = dict[int, int]


class _Run(NamedTuple):
    """The properties of the text that ends at this offset in the stream."""

    end: int
    properties: bytes


class Described(NamedTuple):
    paragraph: Paragraph
    # It is the large first letter of the next paragraph.
    is_drop_capital: bool


def is_encrypted(document: bytes) -> bool:
    return bool(_unsigned(document, 0x0B, 1) & 1)


def uses_second_table(document: bytes) -> bool:
    return bool(document[0x0B] & 2)


class Structure:
    def __init__(self, document: bytes, table: bytes) -> None:
        self._document = document
        self._table = table
        self._styles = dict(self._read_styles())
        self._instances = dict(enumerate(self._read_list_uses(), 1))
        self._paragraph_runs = list(self._runs(_PARAGRAPH_PAGES))
        self._deleted = list(_deleted_ranges(self._runs(_CHARACTER_PAGES)))
        self.printer = Printer(cache(self._is_english))

    def paragraphs(self) -> Iterator[Described]:
        """Those of the main text, the notes, the comments and the text boxes. Each of these counts its own lists."""
        lengths = struct.unpack_from("<7I", self._document, 0x4C)
        for story, (start, end) in enumerate(pairwise(accumulate(lengths, initial=0))):
            if story != _HEADERS:
                yield from self._story(start, end)

    def _story(self, start: int, end: int) -> Iterator[Described]:
        counter = ListCounter(self.printer)
        for text, mark in self._marked_texts(self._pieces(start, end)):
            own = _run_at(self._paragraph_runs, mark)
            found = self._style(int.from_bytes(own[:2], "little")) | _properties(own[2:])
            instance = self._instances.get(found.get(_LIST, 0))
            number = counter.next(instance, found.get(_DEPTH, 0)) if instance else None
            heading = found.get(_OUTLINE_LEVEL, LEVELS) < LEVELS
            paragraph = Paragraph(text, heading, number, found.get(_ALIGNMENT) == 1)
            yield Described(paragraph, bool(found.get(_DROP_CAPITAL, 0) & 7))

    def _is_english(self) -> bool:
        """Whether the first style, on which the others are based, and all the text are in English or in no language."""
        formats = [self._style(0), *(_properties(run.properties) for run in self._runs(_CHARACTER_PAGES))]
        # The last ten bits name the language, and the others its country.
        return {each[code] & 0x3FF for each in formats for code in _LANGUAGES if code in each} <= {
            _ENGLISH,
            _NO_LANGUAGE,
        }

    def _marked_texts(self, pieces: Iterator[tuple[str, int, int]]) -> Iterator[tuple[str, int]]:
        """Each paragraph's text, and the offset of the mark that ends it and carries its properties."""
        pending = ""
        for piece, offset, width in pieces:
            text, start = self._without_deletions(piece, offset, width), 0
            for mark in _PARAGRAPH_END.finditer(text):
                pending += text[start : mark.start()]
                start = mark.end()
                # A page or section break parts the text, but is no numbered paragraph.
                yield _FIELD_CODE.sub("", pending), -1 if mark[0] == "\f" else offset + mark.start() * width
                pending = ""
            pending += text[start:]

    def _without_deletions(self, text: str, offset: int, width: int) -> str:
        """Blanks out tracked deletions, so that the rest keeps its offsets."""
        characters = list(text)
        for start, end in self._deleted:
            first, last = max(0, (start - offset) // width), min(len(text), (end - offset) // width)
            if first < last:
                characters[first:last] = " " * (last - first)
        return "".join(characters)

    def _pieces(self, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """The text between two positions: each stretch of it, its offset, and the bytes that a character takes."""
        clx, at = self._part(_PIECES), 0
        while clx[at] == 1:
            at += 3 + _unsigned(clx, at + 1, 2)
        count = (_unsigned(clx, at + 1, 4) - 4) // 12
        positions = struct.unpack_from(f"<{count + 1}I", clx, at + 5)
        for index in range(count):
            skipped = max(0, start - positions[index])
            length = min(positions[index + 1], end) - positions[index] - skipped
            if length <= 0:
                continue
            location = _unsigned(clx, at + 5 + 4 * (count + 1) + 8 * index + 2, 4)
            if location & 0x40000000:
                offset = (location & 0x3FFFFFFF) // 2 + skipped
                yield self._document[offset : offset + length].decode("cp1252", "replace"), offset, 1
            else:
                # One character a code unit, so that positions in the text are positions in the stream.
                offset = location + 2 * skipped
                yield "".join(map(chr, struct.unpack_from(f"<{length}H", self._document, offset))), offset, 2

    def _runs(self, index: int) -> Iterator[_Run]:
        pages = self._part(index)
        count = max(0, len(pages) - 4) // 8
        for number in struct.unpack_from(f"<{count}I", pages, 4 * (count + 1)) if count else ():
            start = (number & 0x3FFFFF) * _PAGE
            yield from _page_runs(self._document[start : start + _PAGE], index == _PARAGRAPH_PAGES)

    def _style(self, index: int) -> Properties:
        inherited: Properties = {}
        seen = set()
        while index in self._styles and index not in seen:
            seen.add(index)
            index, own = self._styles[index]
            inherited = own | inherited
        return inherited

    def _read_styles(self) -> Iterator[tuple[int, tuple[int, Properties]]]:
        sheet = self._part(_STYLES)
        header, count, fixed = struct.unpack_from("<3H", sheet)
        at = 2 + header
        for index in range(count):
            style = sheet[at + 2 : at + 2 + _unsigned(sheet, at, 2)]
            at += 2 + len(style)
            if style and style[2] & 15 == 1:
                start = fixed + 2 * _unsigned(style, fixed, 2) + 4
                end = start + 2 + _unsigned(style, start, 2)
                # Those of its paragraphs, and then, from an even offset, those of its characters.
                own = _properties(style[start + 4 : end]) | _properties(style[end + end % 2 + 2 :])
                if 1 <= _unsigned(style, 0, 2) & 0xFFF <= LEVELS:
                    own.setdefault(_OUTLINE_LEVEL, 0)
                yield index, (_unsigned(style, 2, 2) >> 4, own)

    def _read_lists(self) -> Iterator[tuple[int, dict[int, Level]]]:
        lists = self._part(_LISTS)
        count = _unsigned(lists, 0, 2)
        # The levels follow the table, outside the length that the header gives for it.
        at = self._offset(_LISTS) + 2 + 28 * count
        for entry in range(2, 2 + 28 * count, 28):
            levels = {}
            for depth in range(1 if lists[entry + 26] & 1 else LEVELS):
                levels[depth], at = _level(self._table, at)
            yield _unsigned(lists, entry, 4), levels

    def _read_list_uses(self) -> Iterator[ListInstance]:
        lists = dict(self._read_lists())
        uses = self._part(_LIST_USES)
        at = 4 + 16 * _unsigned(uses, 0, 4)
        for entry in range(4, at, 16):
            overrides, list_id = uses[entry + 12], _unsigned(uses, entry, 4)
            instance = ListInstance(list_id, dict(lists.get(list_id, {})))
            at += 4
            for _ in range(overrides):
                at = _override(instance, uses, at)
            yield instance

    def _offset(self, index: int) -> int:
        return _unsigned(self._document, 0x9A + 8 * index, 4)

    def _part(self, index: int) -> bytes:
        start = self._offset(index)
        return self._table[start : start + _unsigned(self._document, 0x9E + 8 * index, 4)]


def _page_runs(page: bytes, of_paragraphs: bool) -> Iterator[_Run]:
    count = page[-1]
    for index, end in enumerate(struct.unpack_from(f"<{count}I", page, 4)):
        at = 2 * page[4 * (count + 1) + index * (13 if of_paragraphs else 1)]
        if not at:
            yield _Run(end, b"")
        elif not of_paragraphs:
            yield _Run(end, page[at + 1 : at + 1 + page[at]])
        elif page[at]:
            yield _Run(end, page[at + 1 : at + 2 * page[at]])
        else:
            yield _Run(end, page[at + 2 : at + 2 + 2 * page[at + 1]])


def _deleted_ranges(runs: Iterator[_Run]) -> Iterator[tuple[int, int]]:
    start = 0
    for run in runs:
        if _properties(run.properties).get(_DELETED, 0) & 1:
            yield start, run.end
        start = run.end


def _run_at(runs: list[_Run], offset: int) -> bytes:
    index = bisect_right(runs, offset, key=lambda run: run.end)
    return runs[index].properties if offset >= 0 and index < len(runs) else b""


def _properties(data: bytes) -> Properties:
    found, at = {}, 0
    while at + 2 < len(data):
        code = _unsigned(data, at, 2)
        size = _OPERAND_SIZES[code >> 13] or 1 + _unsigned(data, at + 2, 1 + (code == _TABLE_DEFINITION))
        found[code] = _unsigned(data, at + 2, min(size, 4))
        at += 2 + size
    return found


def _level(data: bytes, at: int) -> tuple[Level, int]:
    """A list level, and the offset after it."""
    start, style, flags, character_size, paragraph_size, limit = struct.unpack_from("<IBB18x3B", data, at)
    at += 28 + character_size + paragraph_size
    end = at + 2 + 2 * _unsigned(data, at, 2)
    text = data[at + 2 : end].decode("utf-16-le", "replace")
    template = "".join(f"%{ord(char) + 1}" if ord(char) < LEVELS else char for char in text)
    restarted_above = limit if flags & 8 else LEVELS
    return Level(template, _NUMBER_STYLES.get(style, ""), start, bool(flags & 4), restarted_above), end


def _override(instance: ListInstance, data: bytes, at: int) -> int:
    start, flags = struct.unpack_from("<IB", data, at)
    depth, restarts, reformats = flags & 15, flags & 0x10, flags & 0x20
    at += 8
    if reformats:
        instance.levels[depth], at = _level(data, at)
    elif restarts and depth in instance.levels:
        instance.levels[depth] = instance.levels[depth]._replace(start=start)
    if restarts:
        instance.restarts.add(depth)
    return at


def _unsigned(data: bytes, at: int, size: int) -> int:
    return int.from_bytes(data[at : at + size], "little")
