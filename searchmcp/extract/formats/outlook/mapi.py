"""Outlook items, which are bags of numbered properties, written out as MIME messages.

MSG and PST files hold the same items in different containers. Going through MIME lets one reader
decide what is text, what is a property and what is an attachment for every kind of mail.
"""

import base64
import hashlib
import struct
import zlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from email.utils import format_datetime
from urllib.parse import quote

from searchmcp.errors import ReadError
from searchmcp.extract.decode import decode
from searchmcp.extract.formats.archives.archives import utc_time
from searchmcp.extract.formats.outlook.compressed_rtf import decompress_rtf
from searchmcp.extract.formats.text.code_pages import charset_of_code_page, charset_of_locale
from searchmcp.extract.items import Member

# Property types, the low half of a tag.
INTEGER, OBJECT, ANSI, UNICODE, TIME, BINARY = 0x03, 0x0D, 0x1E, 0x1F, 0x40, 0x102

# Property ids, the high half. Where there are several, the first that is present counts.
DISPLAY_NAME, ATTACHED = 0x3001, 0x3701
_CLASS, _SUBJECT, _PLAIN_BODY, _RTF_BODY, _HTML_BODY = 0x001A, 0x0037, 0x1000, 0x1009, 0x1013
_MESSAGE_CODE_PAGE, _LOCALE, _INTERNET_CODE_PAGE = 0x3FFD, 0x3FF1, 0x3FDE
_SENT_TIMES = (0x0039, 0x0E06, 0x3007)
_START_AND_END, _BIRTHDAY_AND_WEDDING = (0x0060, 0x0061), (0x3A42, 0x3A41)
_SENDERS = (((0x0042,), (0x5D02, 0x0065)), ((0x0C1A,), (0x5D01, 0x0C1F)))
_RECIPIENT = ((DISPLAY_NAME,), (0x39FE, 0x3003))
_RECIPIENT_KIND = 0x0C15
_HEADER_BY_RECIPIENT_KIND = {1: "To", 2: "Cc", 3: "Bcc"}
# The names as Outlook displays them, which is all that some items keep.
_RECIPIENT_LISTS = {"To": 0x0E04, "Cc": 0x0E03, "Bcc": 0x0E02}
_FILE_NAMES = (0x3707, 0x3704, DISPLAY_NAME)
_ATTACH_METHOD, _ATTACHED_TYPE = 0x3705, 0x370E
_CONTACT_DETAILS = range(0x3A00, 0x3B00)
_FIRST_NAMED_PROPERTY = 0x8000

_ATTACHED_MESSAGE = 5
SECONDS_FROM_1601_TO_1970 = 11_644_473_600
# Outlook writes 1 January 4501 for a date that is not set.
_YEAR_OF_NO_DATE = 4500
_DEEPEST_NESTING = 32
# How damage shows itself while a container's structures are followed.
DAMAGE = (ReadError, LookupError, OSError, ValueError, struct.error, zlib.error)


class Record(ABC):
    """A message, recipient, attachment or folder."""

    @property
    @abstractmethod
    def tags(self) -> Collection[int]:
        """The properties present: each id shifted left 16 bits, with its type."""

    @abstractmethod
    def value(self, tag: int) -> bytes: ...

    def get(self, property_id: int, property_type: int) -> bytes:
        tag = property_id << 16 | property_type
        return self.value(tag) if tag in self.tags else b""

    def number(self, property_id: int) -> int:
        return int.from_bytes(self.get(property_id, INTEGER)[:4], "little")

    def text(self, *property_ids: int, charset: str | None = None) -> str:
        """The first of these properties that has any text."""
        for property_id in property_ids:
            if text := self.get(property_id, UNICODE).decode("utf-16-le", "replace").rstrip("\0"):
                return text
            if data := self.get(property_id, ANSI).rstrip(b"\0"):
                return decode(data, charset)
        return ""


class OutlookItem(Record):
    """A record that has others below it: a message, or an attachment of one."""

    @abstractmethod
    def recipients(self) -> Iterator[Record]: ...

    @abstractmethod
    def attachments(self) -> Iterator["OutlookItem"]: ...

    @abstractmethod
    def attached_message(self) -> "OutlookItem": ...

    @abstractmethod
    def attached_object(self) -> bytes:
        """An attached OLE object, as a compound file."""


def as_mime(message: OutlookItem, depth: int = 0, outer_charset: str | None = None) -> bytes:
    """The message with its bodies and attachments. What cannot be read becomes an external-body part."""
    charset = _ansi_charset(message) or outer_charset
    parts = [_multipart("alternative", list(_bodies(message, charset)))]
    parts += [_attachment(attachment, depth, charset) for attachment in message.attachments()]
    headers = "".join(_header(name, value) for name, value in _headers(message, charset) if value)
    return f"MIME-Version: 1.0\r\n{headers}".encode() + _multipart("mixed", parts)


def _ansi_charset(message: Record) -> str | None:
    return (
        charset_of_code_page(message.number(_MESSAGE_CODE_PAGE))
        or charset_of_locale(message.number(_LOCALE))
        or charset_of_code_page(message.number(_INTERNET_CODE_PAGE))
    )


def _headers(message: OutlookItem, charset: str | None) -> Iterator[tuple[str, str]]:
    subject = message.text(_SUBJECT, charset=charset)
    # A PST starts the subject with U+0001 and the length of its "Re: ".
    yield "Subject", subject[2:] if subject.startswith("\x01") else subject
    senders = (_person(message, *ids, charset) for ids in _SENDERS)
    yield "From", ", ".join(dict.fromkeys(filter(None, senders)))
    yield from _recipient_headers(message, charset)
    yield "Date", next(map(format_datetime, _times(message, _SENT_TIMES)), "")
    yield "Keywords", ", ".join(_details(message, charset))


def _recipient_headers(message: OutlookItem, charset: str | None) -> list[tuple[str, str]]:
    people: dict[str, list[str]] = {}
    for recipient in message.recipients():
        # The high bits are flags about delivery.
        header = _HEADER_BY_RECIPIENT_KIND.get(recipient.number(_RECIPIENT_KIND) & 0xF, "To")
        if person := _person(recipient, *_RECIPIENT, charset):
            people.setdefault(header, []).append(person)
    if people:
        return [(header, ", ".join(names)) for header, names in people.items()]
    return [(header, message.text(names, charset=charset)) for header, names in _RECIPIENT_LISTS.items()]


def _person(record: Record, name_ids: tuple[int, ...], address_ids: tuple[int, ...], charset: str | None) -> str:
    name, address = record.text(*name_ids, charset=charset), record.text(*address_ids, charset=charset)
    # An Exchange address such as /O=ACME/CN=RECIPIENTS/CN=ANN means nothing to a person.
    return f"{name} <{address}>".strip() if "@" in address and address != name else name


def _times(message: Record, property_ids: tuple[int, ...]) -> Iterator[datetime]:
    for property_id in property_ids:
        ticks = int.from_bytes(message.get(property_id, TIME), "little")
        if ticks and (time := utc_time(ticks / 1e7 - SECONDS_FROM_1601_TO_1970)) and time.year < _YEAR_OF_NO_DATE:
            yield time


def _details(message: Record, charset: str | None) -> list[str]:
    """The fields of a contact, appointment or task. In mail, these ids hold only transport data."""
    kind = message.text(_CLASS).lower()
    if not kind or kind.startswith(("ipm.note", "report")):
        return []
    ids = sorted(tag >> 16 for tag in message.tags if tag & 0xFFFF in (ANSI, UNICODE))
    wanted = (each for each in ids if each in _CONTACT_DETAILS or each >= _FIRST_NAMED_PROPERTY)
    details = [message.text(each, charset=charset) for each in wanted]
    details += [f"{time:%Y-%m-%d %H:%M} UTC" for time in _times(message, _START_AND_END)]
    # A day is stored as its start where the user lives, which in UTC may be the evening before.
    details += [f"{time + timedelta(hours=12):%Y-%m-%d}" for time in _times(message, _BIRTHDAY_AND_WEDDING)]
    return list(dict.fromkeys(filter(None, details)))


def _header(name: str, value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        value = f"=?utf-8?b?{base64.b64encode(' '.join(value.split()).encode()).decode()}?="
    return f"{name}: {value}\r\n"


def _bodies(message: Record, charset: str | None) -> Iterator[bytes]:
    try:
        if plain := message.text(_PLAIN_BODY, charset=charset).strip():
            yield _part("text/plain; charset=utf-8", plain.encode())
        if html := message.get(_HTML_BODY, BINARY).rstrip(b"\0"):
            html_charset = charset_of_code_page(message.number(_INTERNET_CODE_PAGE))
            yield _part(f"text/html; charset={html_charset}" if html_charset else "text/html", html)
        elif markup := message.text(_HTML_BODY, charset=charset):
            yield _part("text/html; charset=utf-8", markup.encode())
        elif not plain and (rtf := message.get(_RTF_BODY, BINARY)):
            yield _part("text/rtf", decompress_rtf(rtf))
    except DAMAGE:
        yield _unread("body")


def _attachment(attachment: OutlookItem, depth: int, charset: str | None) -> bytes:
    name = "attachment"
    try:
        name = attachment.text(*_FILE_NAMES, charset=charset) or name
        if attachment.number(_ATTACH_METHOD) == _ATTACHED_MESSAGE and depth < _DEEPEST_NESTING:
            message = as_mime(attachment.attached_message(), depth + 1, charset)
            return _part("message/rfc822", message, name.removesuffix(".msg").replace("/", " "))
        if ATTACHED << 16 | BINARY in attachment.tags:
            return _attached_file(attachment, name)
        return _multipart("mixed", list(_attached_documents(attachment, name)))
    except DAMAGE:
        return _unread(name)


def _attached_file(attachment: Record, name: str) -> bytes:
    content, content_type = attachment.get(ATTACHED, BINARY), attachment.text(_ATTACHED_TYPE).lower()
    # Outlook keeps the whole of a signed or encrypted message as its one attachment.
    if content_type == "multipart/signed":
        return content
    is_smime = "pkcs7-mime" in content_type or name.lower() == "smime.p7m"
    return _part("application/pkcs7-mime" if is_smime else "application/octet-stream", content, name)


def _attached_documents(attachment: OutlookItem, name: str) -> Iterator[bytes]:
    from searchmcp.extract.formats.office.embedded import ole_object

    for item in ole_object(name, attachment.attached_object()):
        if isinstance(item, Member):
            with item.open() as stream:
                yield _part("application/octet-stream", stream.read(), item.name)
        else:
            yield _unread(name)


def _unread(name: str) -> bytes:
    return _part("message/external-body", b"", name)


def _part(content_type: str, content: bytes, name: str = "") -> bytes:
    headers = f"Content-Type: {content_type}\r\nContent-Transfer-Encoding: binary\r\n"
    if name:
        headers += f"Content-Disposition: attachment; filename*=utf-8''{quote(name, safe='')}\r\n"
    return f"{headers}\r\n".encode() + content


def _multipart(subtype: str, parts: list[bytes]) -> bytes:
    if len(parts) <= 1:
        return parts[0] if parts else _part("text/plain", b"")
    # Made from the content, the boundary is the same on every reading and differs from those inside.
    boundary = hashlib.sha256(b"".join(b"%d %b" % (len(part), part[:512]) for part in parts)).hexdigest()
    delimiter = f"\r\n--{boundary}".encode()
    pieces = [piece for part in parts for piece in (delimiter, b"\r\n", part)]
    head = f"Content-Type: multipart/{subtype}; boundary={boundary}\r\n".encode()
    return b"".join([head, *pieces, delimiter, b"--\r\n"])
