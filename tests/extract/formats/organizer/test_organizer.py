import base64
import random
from datetime import UTC, datetime

import pytest

from searchmcp.model import Status
from tests.extract.driving import flow, part, parts, pdf_of, picture_of

EVENT = """BEGIN:VCALENDAR
PRODID:-//Maker//EN
X-WR-CALNAME:House
BEGIN:VTIMEZONE
BEGIN:STANDARD
DTSTART:19701025T030000
END:STANDARD
END:VTIMEZONE
BEGIN:VEVENT
UID:1
DTSTART;TZID=Asia/Bangkok:20260304T090000
SUMMARY:Kitchen\\, again
ATTENDEE;CN="Lee: Ann";RSVP=TRUE:mailto:ann@example.com
BEGIN:VALARM
DESCRIPTION:Reminder
END:VALARM
DESCRIPTION:ผู้เช่าต้องชำระค่าปรับ\\nParking is behind.
END:VEVENT
BEGIN:VEVENT
SUMMARY:Away
DTSTART;VALUE=DATE:20260330
DTEND;VALUE=DATE:20260401
END:VEVENT
END:VCALENDAR
""".encode()


def entries(name, data):
    return [(block.place, block.text.strip().split("\n\n")) for block in part(name, data).blocks]


def test_events_are_read_as_a_calendar_shows_them():
    description = "ผู้เช่าต้องชำระค่าปรับ\nParking is behind."
    assert entries("a.ics", EVENT) == [
        (
            "Kitchen, again",
            ["Kitchen, again", "2026-03-04 09:00 Asia/Bangkok", "Lee: Ann <ann@example.com>", description],
        ),
        ("Away", ["Away", "2026-03-30", "2026-03-31"]),
    ]
    assert part("a.ics", EVENT).properties == {"title": "House"}


@pytest.mark.parametrize("seed", range(5))
def test_lines_may_be_folded_at_any_byte(seed):
    chance = random.Random(seed)
    first, rest = EVENT.split(b"\n", 1)
    folded = b"".join(bytes([byte]) + (b"\n " if byte != 10 and chance.random() < 0.2 else b"") for byte in rest)
    assert entries("a.ics", (first + b"\n" + folded).replace(b"\n", b"\r\n")) == entries("a.ics", EVENT)


def test_a_calendar_that_is_cut_short_keeps_its_text():
    found = part("a.ics", EVENT.partition(b"DTEND")[0])
    assert (found.status, found.blocks[-1].place) == (Status.PARTLY_READ, "Away")


def test_a_file_in_an_event_is_a_member():
    attached = b"ATTACH;ENCODING=BASE64;X-FILENAME=plan.pdf:%s\nUID:1" % base64.b64encode(pdf_of("dishwasher"))
    assert flow(parts("a.ics", EVENT.replace(b"UID:1", attached))["plan.pdf"]) == "dishwasher"


def test_cards_from_old_phones_and_new():
    old = (
        b"BEGIN:VCARD\r\nVERSION:2.1\r\nN;CHARSET=windows-1256;ENCODING=QUOTED-PRINTABLE:=D1=D6=\r\n=C7;=DA=E1=ED\r\n"
        b"TEL;CELL:555-0100\r\nPHOTO;JPEG;ENCODING=BASE64:\r\n %s\r\n\r\nEND:VCARD\r\n"
        % base64.b64encode(picture_of("a"))
    )
    new = b"BEGIN:VCARD\nN:Lee;Ann;;;\nFN:Ann Lee\nitem1.ADR;TYPE=home:;;1 High St\\; rear;Leeds\nEND:VCARD\n"
    assert entries("a.vcf", old + new) == [
        ("علي رضا", ["علي رضا", "555-0100"]),
        ("Ann Lee", ["Ann Lee", "1 High St; rear, Leeds"]),
    ]
    assert part("a.vcf", old + new).pages_without_text == 1


def notebook(*contents):
    notes = (
        f"<note><title>Kitchen/bath</title><content><![CDATA[<en-note>{content}</en-note>]]></content>"
        "<created>20260304T090000Z</created><tag>house</tag>"
        f"<resource><data>\n{base64.encodebytes(pdf_of('dishwasher')).decode()}</data>"
        "<resource-attributes><file-name>receipt.pdf</file-name></resource-attributes></resource></note>"
        for content in contents
    )
    return f'<!DOCTYPE en-export SYSTEM "absent.dtd"><en-export>{"".join(notes)}</en-export>'.encode()


def test_notes_and_their_files_are_members():
    found = parts("a.enex", notebook("<div>Geb<b>ühr</b>&nbsp;due</div>"))
    note = found["Kitchen-bath.html"]
    assert (flow(note), note.properties) == ("Gebühr due", {"title": "Kitchen/bath", "properties": "house"})
    assert note.modified == datetime(2026, 3, 4, 9, tzinfo=UTC).timestamp()
    assert (flow(found["Kitchen-bath/receipt.pdf"]), found[""].status) == ("dishwasher", Status.CONTAINER)


def test_encrypted_and_missing_notes_are_counted():
    found = parts("a.enex", notebook('Open <en-crypt cipher="AES">RU5DMA</en-crypt>text', "Second")[:-300])
    assert flow(found["Kitchen-bath.html"]) == "Open text"
    assert found["Kitchen-bath/encrypted text"].reason == "password-protected"
    assert found[""].status == Status.PARTLY_READ


def test_a_note_that_starts_like_an_address_is_text():
    (found,) = parts("a.vcf", b"BEGIN:VCARD\nFN:Ann\nNOTE:data: rent, fees\nEND:VCARD\n").values()
    assert flow(found) == "Ann data: rent, fees"
