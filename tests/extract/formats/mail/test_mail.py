import base64
import gzip
import random
import tracemalloc
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

from searchmcp.extract.formats.mail import mbox
from searchmcp.extract.source import Resume, Source
from searchmcp.model import Status
from tests.extract.driving import picture_of
from tests.extract.reading import only_part, parts_by_path, text_of, texts_by_path


def mail(body="Plain text", **headers):
    message = EmailMessage()
    for name, value in headers.items():
        message[name] = value
    message.set_content(body)
    return message


def multipart(subtype, *parts):
    body = b"".join(b"--b\n" + part + b"\n" for part in parts)
    return b"Content-Type: multipart/%s; boundary=b\n\n%s--b--\n" % (subtype.encode(), body)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_headers_body_and_attachments(line_end):
    message = mail(Subject="Gebühr " * 20, From="Jörg <j@example.com>", To="a@example.com", Cc="b@example.com")
    message["Bcc"], message["Date"] = "c@example.com", "Wed, 4 Mar 2015 06:06:07 +0100"
    message.add_attachment(b"Attached", "application", "octet-stream", filename="договор " * 9 + "1.txt")
    message.add_attachment(mail("Forwarded", Subject="Old"))
    parts = parts_by_path("a.eml", message.as_bytes().replace(b"\n", line_end))
    assert parts[""].properties == {
        "subject": ("Gebühr " * 20).strip(),
        "from": "Jörg <j@example.com>",
        "to": "a@example.com\nc@example.com",
        "cc": "b@example.com",
    }
    assert parts[""].created == datetime(2015, 3, 4, 5, 6, 7, tzinfo=UTC).timestamp()
    assert {path: text_of(part) for path, part in parts.items()} == {
        "": "Plain text",
        "договор " * 9 + "1.txt": "Attached",
        "attachment.eml": "Forwarded",
    }


def test_html_only_mail_has_its_words_and_not_its_styles():
    data = b'Content-Type: text/html\n\n<p style="font-family:Arial">Geb&#252;hr</p>'
    assert text_of(only_part("a.eml", data)) == "Gebühr"


@pytest.mark.parametrize(
    ("plain", "text"),
    [
        (b"1. Pay the *fee* <https://example.com/pay>\ntoday", "Pay the fee today"),
        (b"Pay the\n\nfee\nor else\n\ntoday", "Pay the fee today\n\nfee\nor else"),
    ],
)
def test_alternatives_are_not_doubled_and_lose_nothing(plain, text):
    data = multipart("alternative", b"\n" + plain, b"Content-Type: text/html\n\nPay the <b>fee</b> today")
    assert text_of(only_part("a.eml", data)) == text


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        (b"=?utf-8?q?Geb=C3?=\n =?UTF-8?B?vGhy?= due", "Gebühr due"),
        (b"=?x-unknown?q?plain_words?=", "plain words"),
        ("Да".encode("koi8-r") + b"\nContent-Type: text/plain; charset=koi8-r", "Да"),
        ("契約".encode("iso-2022-jp") + b"\nContent-Type: text/plain; charset=iso-2022-jp", "契約"),
    ],
)
def test_header_encodings(header, subject):
    assert only_part("a.eml", b"Date: never\nSubject: " + header + b"\n\ntext").properties["subject"] == subject


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"Content-Transfer-Encoding: base64\n\nb25lIA==\ndHdv\n", "one two"),
        (b"Content-Transfer-Encoding: base64\n\nb25lIA==\n-- \nList footer", "one"),
        (b"Content-Transfer-Encoding: base64\n\nb25ld", "one"),
        (b"Content-Transfer-Encoding: x-uuencode\n\nbegin 644 a\n#;VYE\n`\nend\n", "one"),
        (b"Content-Transfer-Encoding: Quoted-Printable\n\nindem=\r\nnity", "indemnity"),
        (b"Content-Type: text/plain; format=flowed; delsp=yes\n\nindem \r\nnity", "indemnity"),
        (b"Content-Type: multipart/mixed; boundary=absent\n\nStill here", "Still here"),
        (b"Subject: a\nNo blank line\n\nbefore", "No blank line\n\nbefore"),
        (b"No headers at all", "No headers at all"),
        (multipart("mixed", b"\none\n--bb\ntwo"), "one\n--bb\ntwo"),
        ("Subject: a\n\nGebühr".encode("utf-16"), "Gebühr"),
    ],
)
def test_untidy_messages(data, text):
    assert text_of(only_part("a.eml", data)) == text


def test_a_file_attached_in_the_text_is_a_member():
    data = b"Subject: a\n\nSee this.\nbegin 644 note.txt\n#;VYE\n`\nend\n"
    assert texts_by_path("a.eml", data) == {"": "See this.", "note.txt": "one"}


def test_a_picture_in_the_body_is_counted():
    message = mail()
    message.add_alternative('<p>Plain text</p><img src="cid:1">', subtype="html")
    message.get_payload()[1].add_related(picture_of("guarantor"), "image", "png", cid="<1>")
    assert parts_by_path("a.eml", message.as_bytes())["attachment.png"].pages_without_text == 1


def test_a_message_cut_short_keeps_its_text_and_says_so():
    part = only_part("a.eml", multipart("mixed", b"\none", b"\ntwo three")[:-12])
    assert (text_of(part), part.status) == ("one\n\ntwo", Status.PARTLY_READ)


@pytest.mark.parametrize(
    "data",
    [
        multipart("encrypted", b"Content-Type: application/pgp-encrypted\n\nVersion: 1"),
        b"Content-Type: application/pkcs7-mime; smime-type=enveloped-data; name=smime.p7m\n\nMIAG",
        b"\n-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----\n",
    ],
)
def test_encrypted_mail_is_reported(data):
    part = only_part("a.eml", b"Subject: Secret\n" + data)
    assert (part.status, part.blocks, part.properties) == (Status.PARTLY_READ, [], {"subject": "Secret"})
    assert "encrypted" in part.reason


def test_text_packed_in_a_signature_is_read():
    packed = bytes.fromhex("308006092a864886f70d010702a08030800201013100308006092a864886f70d010701a0802480")
    packed += b"\x04\x05\r\nSig" + b"\x04\x81\x03ned" + bytes(6)
    data = b"Content-Type: application/pkcs7-mime\nContent-Transfer-Encoding: base64\n\n" + base64.b64encode(packed)
    assert text_of(only_part("a.eml", data)) == "Signed"


def test_emlx_leaves_out_its_flags_and_reports_attachments_kept_elsewhere():
    stub = b"Content-Type: application/pdf; name=big.pdf\nX-Apple-Content-Length: 9000\n\n"
    message = b"Subject: a\n" + multipart("mixed", b"\nText", stub)
    parts = parts_by_path("1.emlx", b"%d  \n%s<?xml?><plist>flags</plist>" % (len(message), message))
    assert text_of(parts[""]) == "Text"
    assert "not in the message" in parts["big.pdf"].reason


def test_mhtml_has_the_page_and_its_frames_but_not_its_styles():
    page = b"Content-Type: text/html; charset=cp1252\n\n<title>Top</title>Geb\xfchr"
    frame = b"Content-Type: text/html\n\n<title>Advert</title>Framed"
    part = only_part("a.mht", multipart("related", page, b"Content-Type: text/css\n\np{}", frame))
    assert (text_of(part), part.properties) == ("Gebühr\n\nFramed", {"title": "Top"})


def mailbox(*bodies, separator="From ann@example.com Wed Mar  4 05:06:07 2015"):
    return "".join(f"{separator}\nSubject: s\n\n{body}\n\n" for body in bodies).encode()


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("separator", ["From - Wed Mar 04 05:06:07 2015", "From ", "From MAILER-DAEMON"])
def test_mbox_messages(separator, line_end):
    data = mailbox("a\n>From here", "b\n\nFrom now on\nNote: c", separator=separator).replace(b"\n", line_end)
    assert texts_by_path("mail.mbox", data) == {
        "message 1.eml": "a\nFrom here",
        "message 2.eml": "b\n\nFrom now on\nNote: c",
    }


@pytest.mark.parametrize(
    "lines",
    [
        "From 9:00 on\nRoom: 4",
        "From Monday\nSubject: maths\nDate: 4 March",
        "From ann@example.com\nPhone: 123",
        "From Wed Mar 4 9:00\nTo: Fri Mar 6 17:00",
    ],
)
def test_a_body_line_that_starts_with_from_is_no_separator(lines):
    assert texts_by_path("a.mbox", mailbox(f"Hello\n\n{lines}")) == {"message 1.eml": f"Hello\n\n{lines}"}


@pytest.mark.parametrize(
    "separator",
    [
        "From 1789@xxx Wed Mar 04 05:06:07 +0000 2015\nX-GM-THRID: 1",
        "From ann@example.com  Wed Mar  4 05:06 EST 2015 remote from hub",
        "From ann@example.com 2015-03-04 05:06:07\nX-Seen: yes\n and folded\nMessage-ID: <1@example.com>",
        "From ann\nFrom: ann@example.com",
    ],
)
def test_other_mailers_separators(separator):
    assert list(texts_by_path("a.mbox", mailbox("a", "b", separator=separator)).values()) == ["a", "b"]


def test_mbox_reading_can_start_again_at_any_message(monkeypatch):
    monkeypatch.setattr(mbox, "_WINDOW", 997)
    chance = random.Random(1)
    data = b"\xef\xbb\xbf\n" + mailbox(*(">From me\n" * chance.randrange(4000) for _ in range(12)))

    def messages(resume):
        source = Source("a.mbox", data, len(data))
        source.resume = resume
        return [(member.name, member.resume_at, member.open().read()) for member in mbox.read(source)]

    whole = messages(None)
    assert len(whole) == 12
    for before, (_, offset, content) in enumerate(whole):
        assert b">From" not in content
        assert messages(Resume(offset, before)) == whole[before:]


@pytest.mark.parametrize(
    ("charset", "encoded", "text"),
    [
        ("ISO-2022-JP", b"\x1b$B-!7@Ls-jy!\x1b(I1\x1b(B", "①契約㈱纊ｱ"),
        ("EUC-JP", b"\xad\xa1\xb7\xc0\xcc\xf3", "①契約"),
        ("Shift_JIS", "①契約".encode("cp932"), "①契約"),
        ("UTF-7", "Gebühr".encode("utf-7"), "Gebühr"),
        ("unicode-1-1-utf-7", "契約".encode("utf-7"), "契約"),
        ("HZ-GB-2312", "合同".encode("hz"), "合同"),
        ("ISO-2022-KR", "계약".encode("iso2022_kr"), "계약"),
        ("x-mac-cyrillic", "Да".encode("mac-cyrillic"), "Да"),
        ("windows-874", "ค่า".encode("cp874"), "ค่า"),
        ("ISO-2022-JP", "契約".encode(), "契約"),
        ("base64", b"plain", "plain"),
    ],
)
def test_charsets_as_mailers_label_them(charset, encoded, text):
    head = b"Subject: =?%s?B?%s?=\n" % (charset.encode(), base64.b64encode(encoded))
    part = only_part("a.eml", head + b"Content-Type: text/plain; charset=%s\n\n%s" % (charset.encode(), encoded))
    assert (part.properties["subject"], text_of(part)) == (text, text)


def test_mbox_separators_are_found_across_windows(monkeypatch):
    monkeypatch.setattr(mbox, "_WINDOW", 61)
    bodies = [f"{'x' * 23 * size} end" for size in range(1, 100)]
    assert list(texts_by_path("mail.mbox.gz", gzip.compress(mailbox(*bodies))).values()) == bodies


def test_mbox_memory_does_not_grow_with_the_file(tmp_path):
    path = tmp_path / "mail.mbox"
    path.write_bytes(mailbox("line of text\n" * 8000) * 300)
    tracemalloc.start()
    members = sum(1 for _ in mbox.read(Source(path.name, str(path), path.stat().st_size)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert members == 300
    assert peak < path.stat().st_size / 5
