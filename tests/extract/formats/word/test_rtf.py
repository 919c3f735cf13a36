import struct
from datetime import datetime

import pytest

from searchmcp.extract.formats.word import rtf
from searchmcp.extract.items import Dates, OcrPage
from tests.extract.formats.office.office_files import Reading, packager, picture


def read(body, code_page=1252):
    return Reading(rtf, rf"{{\rtf1\ansi\ansicpg{code_page} {body}}}".encode())


def test_text_outside_the_flow():
    found = read(
        r"{\header\pard Draft\par}{\footerf\pard Acme\par}\pard termination{\footnote\pard Net}"
        r"{\*\atnauthor Ann}{\*\annotation\pard Too high} penalty\par"
    )
    assert found.flow == [("", "termination penalty")]
    assert dict(found.asides) == {
        "header": "Draft",
        "footer": "Acme",
        "footnote": "Net",
        "comment": "Too high",
    }


def test_old_text_boxes_and_watermarks():
    found = read(r"Body{\*\do\dptxbx{\dptxbxtext Boxed\par}}{\shp{\*\shpinst{\sp{\sn gtextUNICODE}{\sv DRAFT}}}}\par")
    assert found.flow == [("", "Body")]
    assert found.asides == [("text box", "Boxed"), ("text box", "DRAFT")]


def test_properties_are_in_the_files_code_page():
    found = read(r"{\info{\title \'c4\'ee\'ec}{\author Ann}{\creatim\yr2011\mo9\dy17\hr8\min42}}x\par", 1251)
    assert found.properties == [("title", "Дом"), ("author", "Ann")]
    assert found.of(Dates) == [Dates(datetime(2011, 9, 17, 8, 42))]


def test_numbers_are_those_that_the_writer_printed():
    found = read(r"{\listtext\pard\plain 2.1\tab}\pard Penalty\par{\listtext\pard\plain \'b7\tab}\pard cash\par")
    assert found.flow == [("§2.1", "2.1 Penalty\n\ncash")]


def test_numbers_that_the_writer_did_not_print_are_counted_out():
    level = r"{\listlevel\levelnfc4\levelstartat2{\leveltext\'03(\'00);}{\levelnumbers\'02;}}"
    lists = rf"{{\*\listtable{{\list{level}\listid7}}}}{{\*\listoverridetable{{\listoverride\listid7\ls1}}}}"
    assert read(lists + r"\pard\ls1 Fees\par\pard\ls1 Rent\par").flow == [("", "(b) Fees\n\n(c) Rent")]


def test_tracked_deletions_are_left_out():
    assert read(r"{\b\i Fee} {\v is} {\deleted 500}{\revised 900}\par").flow == [("", "Fee is 900")]


def test_marks_and_struck_text_do_not_join_their_neighbours():
    found = read(
        r"$450\super 2\nosupersub  for H{\sub 2}O{\up6 3} in {\strike 30}60\par"
        r"\pard\dropcapt1 {\dn10 W\par}\pard ho\par"
    )
    assert found.flow == [("", "$450 for H₂O in 60\n\nWho")]
    assert found.asides == [("struck out", "30")]


def test_a_table_keeps_its_shape():
    row = r"\trowd\cellx1000\cellx2000\cellx3000\pard\intbl {}\cell {}\cell {}\cell\row"
    rows = read(row.format("Name", "Debit", "Credit") + row.format("Bolt", "", "500")).items[-1]
    assert (rows.text, rows.header) == ("Bolt\t\t500\n\n", "Name\tDebit\tCredit")


@pytest.mark.parametrize(
    "document",
    [
        rb"\mac K\'9fndigung f\'9fr",
        rb"\mac\ansicpg10000 K\uc1\u252\'9fndigung f" + b"\x9fr",
        rb"\ansi{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset77 Geneva;}}\f0 {\f1 K\'9fndigung} f\'fcr",
        rb"\pc K\'81ndigung f\'81r",
    ],
)
def test_code_pages_of_the_mac_and_dos(document):
    assert Reading(rtf, rb"{\rtf1%b\par}" % document).flow == [("", "Kündigung für")]


def test_a_file_cut_short_keeps_its_text_and_says_so():
    found = Reading(rtf, rb"{\rtf1\ansi First\par{\b Second")
    assert found.flow == [("", "First\n\nSecond")]
    assert found.problems == ["the file is cut short"]


def test_an_embedded_file_is_a_member():
    stored = struct.pack("<3I8s8x", 0x501, 2, 8, b"Package") + packager(b"terms.txt", b"zebrafinch")
    assert read(rf"x{{\object{{\*\objdata {stored.hex()}}}}}").members == {"terms.txt": b"zebrafinch"}


def test_a_pasted_scan_goes_to_ocr():
    assert len(read(rf"{{\pict\pngblip {picture(1200, 1600).hex()}}}\par").of(OcrPage)) == 1
