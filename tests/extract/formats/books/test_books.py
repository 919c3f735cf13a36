import struct

import pymupdf
import pytest

from searchmcp.extract.formats.books.mobi_compression import Huffman, unpack_palmdoc
from searchmcp.model import Status
from tests.extract.driving import flow, part, picture_of, zip_of


def mobi(text, *others, encryption=0):
    """Each text record ends with an empty letter overlap, and a trailer of three bytes."""
    pieces = [text[start : start + 16] + b"\0" + b"xx\x83" for start in range(0, len(text), 16)]
    first = bytearray(struct.pack(">H2xLHHH2x4sLLL", 1, len(text), len(pieces), 16, encryption, b"MOBI", 232, 2, 65001))
    first = first.ljust(248, b"\0") + b"EXTH" + struct.pack(">4L", 23, 1, 100, 11) + b"Ann" + b"Leases"
    first[84:92], first[240:244] = struct.pack(">LL", len(first) - 6, 6), struct.pack(">L", 3)
    records = [bytes(first), *pieces, *others]
    head, position = bytes(60) + b"BOOKMOBI" + bytes(8) + struct.pack(">H", len(records)), 78 + 8 * len(records)
    for record in records:
        head += struct.pack(">L4x", position)
        position += len(record)
    return head + b"".join(records)


BOOK = "<html><body><h1>Rent</h1><p>ผู้เช่าต้องชำระค่าปรับ</p></body></html>".encode()


def test_a_book_has_its_text_headings_and_properties():
    found = part("a.prc", mobi(BOOK))
    assert (found.status, flow(found), found.blocks[0].place) == (Status.INDEXED, "Rent ผู้เช่าต้องชำระค่าปรับ", "Rent")
    assert found.properties == {"title": "Leases", "author": "Ann"}


def test_a_repeated_picture_is_counted_once():
    assert part("a.mobi", mobi(BOOK, picture_of("rent"), picture_of("rent"))).pages_without_text == 1


def test_a_locked_or_cut_book_says_so():
    assert part("a.azw", mobi(BOOK, encryption=2)).reason == "password-protected (the book has DRM)"
    assert part("a.mobi", mobi(BOOK)[:-20]).reason.startswith("damaged")


def test_palmdoc_has_spaces_literals_and_overlapping_copies():
    assert unpack_palmdoc(b"ab\x80\x12\xe3\x02\xc3\xbc") == "abababa cü".encode()


def test_huffman_phrases_may_hold_phrases():
    # Every code is a byte, and 255 stands for the first phrase.
    huff = struct.pack(">4sLLL256L", b"HUFF", 16, 16, 1040, *[255 << 8 | 0x88] * 256) + bytes(256)
    cdic = struct.pack(">4sLLL2H", b"CDIC", 16, 2, 8, 4, 8) + b"\x80\x02ab" + b"\x00\x02\xff\xff"
    assert Huffman(huff, [cdic]).unpack(b"\xfe\xff") == b"ababab"


def xps(*pages, font="f.otf"):
    space = 'xmlns="http://schemas.microsoft.com/xps/2005/06"'
    link = (
        '<Relationship Id="a" Type="http://schemas.microsoft.com/xps/2005/06/fixedrepresentation" Target="/s.fdseq"/>'
    )
    glyphs = f'<Glyphs FontUri="/{font}" FontRenderingEmSize="16" OriginX="96" OriginY="300" Fill="#000000"'
    listed = "".join(f'<PageContent Source="/{number}.fpage"/>' for number in range(len(pages)))
    return zip_of(
        ("[Content_Types].xml", "<Types/>"),
        ("_rels/.rels", f"<Relationships>{link}</Relationships>"),
        ("s.fdseq", f'<FixedDocumentSequence {space}><DocumentReference Source="/d.fdoc"/></FixedDocumentSequence>'),
        ("d.fdoc", f"<FixedDocument {space}>{listed}</FixedDocument>"),
        ("f.otf", pymupdf.Font("helv").buffer),
        *(
            (
                f"{at}.fpage",
                f'<FixedPage {space} Width="816" Height="1056">{glyphs} UnicodeString="{text}"/></FixedPage>',
            )
            for at, text in enumerate(pages)
        ),
    )


@pytest.mark.parametrize("name", ["a.xps", "a.oxps", "a.zip"])
def test_xps_is_cited_by_page(name):
    found = part(name, xps("The rent is due.", "Kündigung folgt."))
    assert [(block.place, block.text.strip()) for block in found.blocks] == [
        ("p. 1", "The rent is due."),
        ("p. 2", "Kündigung folgt."),
    ]
    assert found.status == Status.INDEXED


def test_xps_text_in_a_missing_font_is_reported(capfd):
    assert "font" in part("a.xps", xps("The rent is due.", font="absent.ttf")).reason
    assert capfd.readouterr() == ("", "")
