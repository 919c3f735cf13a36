import struct
from datetime import UTC, datetime
from email.message import EmailMessage

from searchmcp.model import Status
from tests.extract.driving import flow, parts

MESSAGE, ATTACHMENT = 1, 2


def tnef(*attributes):
    packed = (struct.pack("<BLL", level, name, len(value)) + value + b"\0\0" for level, name, value in attributes)
    return b"\x78\x9f\x3e\x22\x01\0" + b"".join(packed)


def properties(values):
    packed = struct.pack("<L", len(values))
    for tag, value in values.items():
        if isinstance(value, int):
            packed += struct.pack("<LL", tag, value)
        else:
            data = value.encode("utf-16-le") if isinstance(value, str) else value
            packed += struct.pack("<LLL", tag, 1, len(data)) + data + bytes(-len(data) % 4)
    return packed


FORWARDED = tnef((MESSAGE, 0x9003, properties({0x1000001F: "Inner text"})))
LETTER = tnef(
    (MESSAGE, 0x9007, struct.pack("<LL", 1251, 0)),
    (MESSAGE, 0x8004, "Да\0".encode("cp1251")),
    (MESSAGE, 0x8005, struct.pack("<7H", 2015, 3, 4, 5, 6, 7, 3)),
    (MESSAGE, 0x9004, struct.pack("<L", 1) + properties({0x3001001F: "Ann", 0x0C150003: 2})),
    (MESSAGE, 0x9003, properties({0x1000001F: "Outer"})),
    (ATTACHMENT, 0x9002, bytes(14)),
    (ATTACHMENT, 0x8010, b"BERSIC~1.TXT\0"),
    (ATTACHMENT, 0x800F, b"Attached text"),
    (ATTACHMENT, 0x9005, properties({0x3707001F: "Übersicht.txt"})),
    (ATTACHMENT, 0x9002, bytes(14)),
    (ATTACHMENT, 0x9005, properties({0x3001001F: "Terms", 0x37050003: 5, 0x3701000D: bytes(16) + FORWARDED})),
)


def test_winmail_in_a_mail_gives_its_body_and_attachments():
    mail = EmailMessage()
    mail.add_attachment(LETTER, "application", "ms-tnef", filename="winmail.dat")
    found = parts("a.eml", mail.as_bytes())
    assert {path: flow(each) for path, each in found.items() if path} == {
        "winmail.dat": "Outer",
        "winmail.dat/Übersicht.txt": "Attached text",
        "winmail.dat/Terms.eml": "Inner text",
    }
    assert found["winmail.dat"].properties == {"subject": "Да", "cc": "Ann"}
    assert found["winmail.dat"].created == datetime(2015, 3, 4, 5, 6, 7, tzinfo=UTC).timestamp()


def test_a_cut_file_keeps_what_came_first():
    found = parts("winmail.dat", LETTER[:-30])
    assert (found[""].status, flow(found["Übersicht.txt"])) == (Status.PARTLY_READ, "Attached text")
