import gzip

import pytest

from searchmcp.extract.detect import detect
from searchmcp.extract.formats.office.compound_file import compound_file
from searchmcp.model import Status
from tests.extract.driving import flow, part, parts, pdf_of, picture_of, source, tar_of, zip_of

MAIL = b"From: a@example.org\r\nTo: b@example.org\r\nSubject: Lease\r\n\r\nThe rent is due.\r\n"
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
PAGE = b"<html><body><p>The rent is due.</p></body></html>"


def package(part_name):
    return zip_of(("[Content_Types].xml", "<Types/>"), (part_name, "<a/>"))


CASES = [
    ("LEASE.PDF", pdf_of("rent"), "pdf"),
    ("a.txt", pdf_of("rent"), "pdf"),
    ("a.pdf", b"junk before\n" + pdf_of("rent"), "pdf"),
    ("a.ppt", package("ppt/presentation.xml"), "pptx"),
    ("a.zip", package("word/document.xml"), "docx"),
    ("a.docm", package("word/document.xml"), "docm"),
    ("a.xls", package("xl/workbook.xml"), "xlsx"),
    ("a.xlsx", package("xl/workbook.bin"), "xlsb"),
    ("a.doc", zip_of(("mimetype", "application/vnd.oasis.opendocument.text")), "odt"),
    ("a", zip_of(("mimetype", "application/epub+zip")), "epub"),
    ("a.zip", zip_of(("word/list.txt", "one")), "zip"),
    ("a.docx", compound_file({"WordDocument": b"x"}), "doc"),
    ("a.doc", compound_file({"Workbook": b"x"}), "xls"),
    ("a.doc", rb"{\rtf1 rent}", "rtf"),
    ("a.doc", PAGE, "html"),
    ("a.xls", PAGE.decode().encode("utf-16"), "html"),
    ("a.xls", b'<?xml version="1.0"?><Workbook/>', "xml"),
    ("a.xls", b"name\tfee\n", "csv"),
    ("a.doc", b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n", "mhtml"),
    ("a.jpg", picture_of("rent"), "png"),
    ("1234", MAIL, "eml"),
    ("a.msg", MAIL, "eml"),
    ("Inbox", b"From a@example.org Mon Jan  5 10:00:00 2026\n" + MAIL, "mbox"),
    ("README", b"From here on, the rent is due.", "txt"),
    ("a.txt", b"BM is a firm. ID3 is a tag.", "txt"),
    ("a.txt", PAGE, "txt"),
    ("a.zip", b"Rar!\x1a\x07\0", "rar"),
    ("winmail.dat", b"\x78\x9f\x3e\x22", "tnef"),
    ("attachment", b"BEGIN:VCALENDAR\r\n", "ics"),
    ("genome.vcf", b"##fileformat=VCFv4.2\n", "txt"),
    ("backup", tar_of(("a.txt", b"one")), "tar"),
    ("a.tar", gzip.compress(b"one"), "gz"),
]


@pytest.mark.parametrize(("name", "data", "kind"), CASES, ids=[f"{case[0]}-{case[2]}" for case in CASES])
def test_a_file_is_taken_for_what_it_is(name, data, kind):
    assert detect(source(name, data)) == kind


@pytest.mark.parametrize("data", [rb"{\rtf1\ansi The rent is due.}", PAGE], ids=["rtf", "html"])
def test_a_misnamed_file_is_read(data):
    assert flow(part("lease.doc", data)) == "The rent is due."


def test_a_misnamed_member_gets_its_true_type():
    assert parts("x.zip", zip_of(("lease.doc", pdf_of("rent"))))["lease.doc"].type == "pdf"


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xlsx", "a.zip", "a.png"])
@pytest.mark.parametrize("data", [b"", b"this is not a document", bytes(range(256))], ids=len)
def test_garbage_is_damaged(name, data):
    found = part(name, data)
    assert (found.status, found.reason[:7], found.blocks) == (Status.UNREADABLE, "damaged", [])


def test_an_encrypted_office_file_needs_a_password():
    found = part("a.docx", compound_file({"EncryptionInfo": b"x", "EncryptedPackage": b"x"}))
    assert (found.status, found.reason, found.type) == (Status.UNREADABLE, "password-protected", "docx")


@pytest.mark.parametrize(
    ("name", "data", "detail"),
    [
        ("setup.exe", b"MZ", ".exe"),
        ("a.gdoc", b"{}", ".gdoc is only a link to a document on the web: download the document to search it"),
        ("a.csv", LFS_POINTER, "it only points to a file in Git LFS: run git lfs pull to search it"),
        ("a.xyz", bytes(range(256)) * 9, "binary data of an unknown kind"),
        ("a.txt", bytes(range(256)) * 9, "binary data, not text"),
    ],
    ids=["exe", "gdoc", "lfs", "unknown", "text"],
)
def test_other_binaries_are_unsupported(name, data, detail):
    found = part(name, data)
    assert (found.status, found.reason) == (Status.UNSUPPORTED, f"unsupported type ({detail})")
    assert "unsupported" in found.readers
