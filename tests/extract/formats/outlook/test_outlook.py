import struct
from datetime import UTC, datetime

import pytest

from searchmcp.extract.formats.outlook.compressed_rtf import decompress_rtf
from searchmcp.model import Status
from tests.data import sample
from tests.extract.formats.outlook.outlook_files import PstWriter, msg_file
from tests.extract.reading import only_part, parts_by_path, text_of, texts_by_path

SUBJECT, BODY, RTF, HTML, FILE_NAME = 0x0037001F, 0x1000001F, 0x10090102, 0x10130102, 0x3707001F
METHOD, CONTENT, KIND = 0x37050003, 0x37010102, 0x0C150003
SENT = datetime(2015, 3, 4, 5, 6, 7, tzinfo=UTC)


def wide(text):
    return text.encode("utf-16-le")


def number(value):
    return struct.pack("<L", value)


def attached_file(name, content):
    return {FILE_NAME: wide(name), METHOD: number(1), CONTENT: content}


def letter():
    forwarded = {BODY: wide("Inner text"), "attachments": [attached_file("deep.txt", b"Deep text")]}
    return {
        SUBJECT: wide("Gebühr"),
        BODY: wide("Outer text"),
        0x0042001F: wide("Ann Lee"),
        0x0065001F: wide("ann@example.com"),
        0x00390040: struct.pack("<Q", (int(SENT.timestamp()) + 11_644_473_600) * 10**7),
        "recipients": [
            {0x3001001F: wide("Bob"), 0x3003001F: wide("bob@example.com"), KIND: number(1)},
            {0x3001001F: wide("Cy"), 0x3003001F: wide("/O=ACME/CN=CY"), KIND: number(3)},
            {0x3001001F: wide("Di"), 0x3003001F: wide("Di"), KIND: number(2)},
        ],
        "attachments": [
            attached_file("Übersicht.txt", b"Attached text"),
            {0x3001001F: wide("Re: terms"), METHOD: number(5), "message": forwarded},
        ],
    }


def assert_is_letter(parts, path):
    inside = f"{path}/" if path else ""
    assert parts[path].properties == {
        "subject": "Gebühr",
        "from": "Ann Lee <ann@example.com>",
        "to": "Bob <bob@example.com>\nCy",
        "cc": "Di",
    }
    assert parts[path].created == SENT.timestamp()
    assert text_of(parts[path]) == "Outer text"
    assert text_of(parts[f"{inside}Übersicht.txt"]) == "Attached text"
    assert text_of(parts[f"{inside}Re: terms.eml"]) == "Inner text"
    assert text_of(parts[f"{inside}Re: terms.eml/deep.txt"]) == "Deep text"


def test_msg_with_attachments_and_an_attached_message():
    assert_is_letter(parts_by_path("letter.msg", msg_file(letter())), "")


@pytest.mark.parametrize(
    ("tag", "value", "encoding", "word"),
    [
        (0x3FFD0003, 1251, "cp1251", "Да"),
        (0x3FF10003, 0x0404, "big5", "合約"),
        (0x3FF10003, 0x041E, "cp874", "ค่า"),
        (0x3FDE0003, 28597, "iso-8859-7", "ναι"),
    ],
)
def test_msg_code_pages(tag, value, encoding, word):
    part = only_part("old.msg", msg_file({tag: number(value), 0x0037001E: word.encode(encoding) + b"\0"}))
    assert part.properties["subject"] == word


def test_html_body_is_read_in_the_internet_code_page():
    item = {HTML: "<p style='font:Arial'>Да".encode("koi8-r"), 0x3FDE0003: number(20866)}
    assert text_of(only_part("a.msg", msg_file(item))) == "Да"


# The examples in the specification of the packing; the second repeats bytes that it has yet to write.
PACKED_RTF = bytes.fromhex(
    "2d0000002b0000004c5a4675f1c5c7a703000a007263706731323542320af32068656c090020627705b06c647d0a800fa0"
)
PACKED_RUN = bytes.fromhex("1a0000001c0000004c5a4675e2d44b51410004205758595a0d6e7d010eb0")


def test_compressed_rtf():
    assert decompress_rtf(PACKED_RTF) == b"{\\rtf1\\ansi\\ansicpg1252\\pard hello world}\r\n"
    assert decompress_rtf(PACKED_RUN) == b"{\\rtf1 " + b"WXYZ" * 5 + b"}"


def test_rtf_only_body():
    assert text_of(only_part("a.msg", msg_file({RTF: PACKED_RTF}))) == "hello world"


def test_a_body_or_attachment_that_cannot_be_read_is_reported():
    linked = {FILE_NAME: wide("on server.doc"), METHOD: number(2)}
    item = {RTF: PACKED_RTF[:30], "attachments": [linked, attached_file("ok.txt", b"fine")]}
    parts = parts_by_path("a.msg", msg_file(item))
    assert parts["body"].status == parts["on server.doc"].status == Status.UNREADABLE
    assert text_of(parts["ok.txt"]) == "fine"


def test_a_contact_is_found_by_its_fields():
    contact = {0x001A001F: wide("IPM.Contact"), 0x3A16001F: wide("Acme"), 0x8010001F: wide("ann@example.com")}
    assert only_part("ann.msg", msg_file(contact)).properties == {"properties": "Acme, ann@example.com"}


def test_an_appointment_and_a_birthday_have_their_dates():
    def stored(*moment):
        return int((datetime(*moment) - datetime(1601, 1, 1)).total_seconds() * 10**7).to_bytes(8, "little")

    times = {0x00600040: stored(2026, 3, 4, 9), 0x3A420040: stored(1980, 5, 16, 17), 0x3A410040: stored(4501, 1, 1)}
    found = only_part("a.msg", msg_file({0x001A001F: wide("IPM.Appointment")} | times))
    assert found.properties == {"properties": "2026-03-04 09:00 UTC, 1980-05-17"}


def test_a_signed_message_is_read_from_its_attachment():
    signed = b"Content-Type: multipart/signed; boundary=b\r\n\r\n--b\r\n\r\nSigned text\r\n--b--\r\n"
    attachment = attached_file("smime.p7m", signed) | {0x370E001F: wide("multipart/signed")}
    assert texts_by_path("a.msg", msg_file({SUBJECT: wide("s"), "attachments": [attachment]})) == {"": "Signed text"}


def test_a_file_dropped_into_the_body_as_an_object():
    packaged = b"\0\0\0\0\x02\0note.txt\0C:\\note.txt\0\0\0\x03\0" + number(1) + b"\0" + number(7) + b"Dropped"
    item = {SUBJECT: wide("s"), "attachments": [{METHOD: number(6), "object": {"\x01Ole10Native": packaged}}]}
    writer = PstWriter()
    writer.message(item, writer.ROOT)
    assert texts_by_path("a.msg", msg_file(item)) == {"note.txt": "Dropped"}
    assert texts_by_path("a.pst", writer.finish()) == {"message 1025.eml/note.txt": "Dropped"}


@pytest.mark.parametrize(("version", "cipher"), [(14, 1), (23, 0), (23, 1), (23, 2), (36, 0)])
def test_pst_versions(version, cipher):
    writer = PstWriter(version, cipher)
    folder = writer.folder("2015/16", writer.folder("Inbox"))
    writer.message(letter(), folder)
    writer.message({SUBJECT: wide("\x01\x05Re: long"), BODY: wide("word " * 5000 + "zebrafinch")}, folder)
    parts = parts_by_path("mail.pst", writer.finish())
    assert parts[""].status == Status.CONTAINER
    assert_is_letter(parts, "Inbox/2015-16/message 1027.eml")
    (long,) = (part for part in parts.values() if part.properties.get("subject") == "Re: long")
    assert text_of(long) == "word " * 5000 + "zebrafinch"


def plain_mailbox(count):
    writer = PstWriter(cipher=0)
    for index in range(count):
        writer.message({BODY: wide(f"text {index}")}, writer.ROOT)
    return writer.finish()


def test_a_damaged_pst_item_costs_only_itself():
    parts = parts_by_path("mail.pst", plain_mailbox(3).replace(wide("text 1"), wide("tXXt 1")))
    assert [text_of(part) for part in parts.values()] == ["text 0", "", "text 2", ""]
    assert parts["message 1026.eml"].reason.startswith("damaged")


def test_a_damaged_pst_index_is_reported_and_the_rest_is_read():
    parts = parts_by_path("mail.pst", plain_mailbox(20).replace(b"\x81\x81\0\0", bytes(4), 1))
    assert parts[""].status == Status.PARTLY_READ
    assert [text_of(part) for part in parts.values()][:-1] == [f"text {index}" for index in range(7, 20)]


def test_a_pst_cut_before_its_index_is_unreadable():
    assert only_part("mail.pst", plain_mailbox(1)[:4200]).status == Status.UNREADABLE


def test_real_pst_with_a_document_in_an_attached_message():
    texts = texts_by_path("mail.pst", sample("formats/files/pst/testPST.pst").read_bytes())
    (path,) = (path for path, text in texts.items() if "This is a docx attachment" in text)
    assert path.endswith(".eml/First email.eml/attachment.docx")
