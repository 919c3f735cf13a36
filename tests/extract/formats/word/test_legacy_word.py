import struct

import pytest

from searchmcp.errors import PasswordError
from searchmcp.extract.formats.office.compound_file import compound_file
from searchmcp.extract.formats.word import docx, legacy_word
from tests.data import sample
from tests.extract.formats.office.office_files import Reading

TEXT_AT, PAGE = 1024, 512
HEADING = b"\x40\x26\x00"
DELETED = b"\x00\x08\x01"


def numbered(depth):
    return b"\x0b\x46\x01\x00\x0a\x26" + bytes([depth])


def page(runs, entry_size, wrap):
    """A page of properties for (text, properties) runs."""
    ends, at = [TEXT_AT], 256
    data = bytearray(PAGE)
    for index, (text, properties) in enumerate(runs):
        ends.append(ends[-1] + 2 * len(text))
        data[4 * (len(runs) + 1) + index * entry_size] = at // 2
        stored = wrap(properties)
        data[at : at + len(stored)] = stored
        at += 16
    struct.pack_into(f"<{len(ends)}I", data, 0, *ends)
    data[-1] = len(runs)
    return bytes(data)


def level(template):
    return struct.pack("<I24xH", 1, len(template)) + template.encode("utf-16-le")


def build(paragraphs, deleted="", flags=0):
    text = "".join(text for text, _ in paragraphs)
    before, struck, after = text.partition(deleted or "\0")
    characters = [run for run in [(before, b""), (struck, DELETED), (after, b"")] if run[0]]
    span = TEXT_AT, TEXT_AT + 2 * len(text)
    tables = {
        1: struct.pack("<3H14x", 18, 0, 10),
        12: struct.pack("<3I", *span, 4),
        13: struct.pack("<3I", *span, 5),
        33: struct.pack("<BI2IHIH", 2, 16, 0, len(text), 0, TEXT_AT, 0),
        74: struct.pack("<II12xI", 1, 77, 0),
        73: struct.pack("<HI24x", 1, 77),
    }
    header, table = bytearray(TEXT_AT), b""
    struct.pack_into("<2H6xH20xH28xH12xI", header, 0, 0xA5EC, 0xC1, 0x1204 | flags, 14, 22, len(text))
    struct.pack_into("<H", header, 0x98, 93)
    for index, content in tables.items():
        struct.pack_into("<2I", header, 0x9A + 8 * index, len(table), len(content))
        table += content
    table += level("\0.") + level("\0.\1") * 8
    pages = page(characters, 1, lambda own: bytes([len(own)]) + own)
    pages += page(paragraphs, 13, lambda own: bytes([len(own) // 2 + 2, 0, 0]) + own)
    document = bytes(header) + text.encode("utf-16-le").ljust(2 * PAGE, b"\0") + pages
    return compound_file({"WordDocument": document, "1Table": table})


def test_headings_numbers_and_tracked_deletions():
    paragraphs = [
        ("Lease\r", HEADING),
        ("Term\r", numbered(0)),
        ("Fees\r", numbered(0)),
        ("Fee is 500900\r", numbered(1)),
        ("A non\x1ecompete indem\x1fnity.\r", b""),
    ]
    assert Reading(legacy_word, build(paragraphs, deleted="500")).flow == [
        ("Lease", "Lease"),
        ("§1", "1. Term"),
        ("§2", "2. Fees"),
        ("§2.1", "2.1 Fee is 900\n\nA non\u2011compete indemnity."),
    ]


def test_password():
    with pytest.raises(PasswordError):
        Reading(legacy_word, build([("x\r", b"")], flags=0x100))


def test_a_document_is_numbered_as_its_docx_twin():
    old = Reading(legacy_word, sample("formats/files/doc/testWORD_numbered_list.doc").read_bytes())
    new = Reading(docx, sample("formats/files/docx/testWORD_numbered_list.docx").read_bytes())
    # Only the DOCX has a list in Greek letters, which goes without numbers.
    assert [block for block in old.flow if "Greek" not in block[1]] == [
        block for block in new.flow if "Greek" not in block[1]
    ]


def test_text_outside_the_flow():
    found = Reading(legacy_word, sample("formats/files/doc/testWORD_various.doc").read_bytes())
    assert dict(found.asides) == {
        "struck out": "italic\n\nitalic\n\nunderline",
        "text box": "Here is a text box",
        "footnote": "This is a footnote.",
        "header": "This is the header text.",
        "footer": "This is the footer text.",
    }
    assert ("subject", "Subject is here") in found.properties


def test_word_6():
    found = Reading(legacy_word, sample("formats/files/doc/testWORD6.doc").read_bytes())
    assert [text for _, text in found.flow] == ["The quick brown fox jumps over the lazy dog"]


def test_notes_comments_and_text_boxes_count_their_own_lists():
    asides = dict(Reading(legacy_word, sample("formats/files/doc/testWORD_numbered_list.doc").read_bytes()).asides)
    assert "1. Short\n\n2. Stout\n\na. 2 a" in asides["text box"]
    assert "1. Footnote list 1" in asides["footnote"]
    assert "1. comment list 1" in asides["comment"]
