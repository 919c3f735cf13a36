"""One mail message, as EML or in Apple Mail's EMLX wrapping."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import groupby
from typing import IO

from searchmcp.errors import ReadError
from searchmcp.extract.decode import decode
from searchmcp.extract.formats.mail.mime import Entity, from_uuencode
from searchmcp.extract.formats.mail.smime import signed_content
from searchmcp.extract.formats.markup.markup import decode_markup
from searchmcp.extract.items import Dates, Item, Member, Problem, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block

_FIELD_BY_HEADER = {
    "subject": "subject",
    "from": "from",
    "sender": "from",
    "to": "to",
    "cc": "cc",
    "bcc": "to",
    "reply-to": "properties",
    "keywords": "properties",
    "newsgroups": "properties",
    "x-gmail-labels": "properties",
}
_REPORTS = {"message/delivery-status", "message/disposition-notification", "message/feedback-report"}
_BODIES = {"text/plain", "text/html", "text/rtf", "text/enriched", "text/rfc822-headers", *_REPORTS}
# Signatures, resource forks, and renderings for watches and AMP that repeat the HTML.
_WITHOUT_OWN_TEXT = {
    "application/applefile",
    "application/pgp-signature",
    "application/pkcs7-signature",
    "application/x-pkcs7-signature",
    "text/watch-html",
    "text/x-amp-html",
}
_SMIME = {"application/pkcs7-mime", "application/x-pkcs7-mime"}
_SUFFIX_BY_SUBTYPE = {"plain": "txt", "rfc822": "eml", "global": "eml", "calendar": "ics", "jpeg": "jpg"}
_ENCRYPTED = Problem("password-protected (the message is encrypted)")

_EMLX_LENGTH = re.compile(rb"(\d{1,12})[ \t]*\r?\n")
_PGP_MESSAGE = re.compile(r"^-----BEGIN PGP MESSAGE-----.*?(?:-----END PGP MESSAGE-----|\Z)", re.M | re.S)
# Before MIME, and from some programs since, a file is attached in the text itself.
_UUENCODED_FILE = re.compile(r"^begin [0-7]{3,4} (?P<name>.+)\n(?:[ -`]{,86}\n)++end$", re.MULTILINE)
_WORD = re.compile(r"[^\W_]+")
# What mailers add when they write HTML out as plain text: link targets, picture names, list numbers.
_PLAIN_TEXT_EXTRAS = re.compile(r"(?:https?://|mailto:|cid:)\S+|\[image:|^ *\d+\. ", re.MULTILINE)


def read(source: Source) -> Iterator[Item]:
    return message_items(_unwrap(source.read()))


def message_items(data: bytes) -> Iterator[Item]:
    """The properties, text and attachments of a MIME message."""
    message = Entity(data)
    for header, field in _FIELD_BY_HEADER.items():
        for value in message.headers(header):
            yield Property(field, value)
    for date in message.headers("date")[:1]:
        with suppress(ValueError, OverflowError):
            sent = parsedate_to_datetime(date)
            yield Dates(sent, sent)
    yield from _content(message)


def attachment(part: Entity) -> Member:
    """A part as a document of its own."""
    name = re.split(r"[/\\]", part.file_name())[-1]
    subtype = part.type.partition("/")[2].removeprefix("x-")
    suffix = _SUFFIX_BY_SUBTYPE.get(subtype, subtype if subtype.isalnum() else "")
    if suffix and (not name or (suffix == "eml" and not name.lower().endswith(".eml"))):
        name = f"{name or 'attachment'}.{suffix}"
    return Member(name or "attachment", partial(_open, part))


def _unwrap(data: bytes) -> bytes:
    if emlx := _EMLX_LENGTH.match(data):
        # The stated length is wrong once line ends have been converted, so go by the list that follows.
        flags = data.rfind(b"<?xml", emlx.end() + int(emlx[1]) * 9 // 10)
        return data[emlx.end() : flags if flags >= 0 and b"<plist" in data[flags:] else None]
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode(data).encode()
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def _content(part: Entity) -> Iterator[Item]:
    if part.type == "multipart/encrypted":
        yield _ENCRYPTED
    elif part.type in _SMIME:
        signed = signed_content(part.body())
        yield from [_ENCRYPTED] if signed is None else _content(Entity(signed))
    elif part.type.startswith("multipart/"):
        yield from _multipart(part)
    elif part.type in _BODIES and not part.file_name() and part.keyword("content-disposition") != "attachment":
        yield from _body(part)
    elif part.type not in _WITHOUT_OWN_TEXT:
        yield attachment(part)


def _multipart(multipart: Entity) -> Iterator[Item]:
    parts = list(multipart.parts())
    if not parts:
        yield from _plain_body(multipart)
    elif multipart.type == "multipart/alternative":
        yield from _alternatives(parts)
    else:
        for part in parts:
            yield from _content(part)
    if multipart.is_cut_short:
        yield Problem("damaged (the message ends before its last part does)")


def _alternatives(parts: list[Entity]) -> Iterator[Item]:
    """The richest version whole, and of the others only the lines that add a word."""
    shown = ""
    for part in reversed(parts):
        items = list(_content(part))
        blocks = [item for item in items if isinstance(item, Block)]
        if shown:
            blocks = list(_additions(blocks, shown))
        shown += "".join(block.text for block in blocks)
        yield from blocks
        yield from (item for item in items if not isinstance(item, Block))


def _additions(blocks: list[Block], shown: str) -> Iterator[Block]:
    lines = "\n".join(block.text for block in blocks).split("\n")
    # The lines on either side come too, since a phrase may be wrapped onto them.
    wanted = sorted({near for index in _new_lines(lines, shown) for near in (index - 1, index, index + 1)})
    runs = groupby(enumerate(index for index in wanted if 0 <= index < len(lines)), lambda at: at[1] - at[0])
    if passages := ["\n".join(lines[index] for _, index in run).strip() for _, run in runs]:
        yield Block("\n\n".join(passages) + "\n\n", aside=True)


def _new_lines(lines: list[str], shown: str) -> list[int]:
    known = set(shown.lower().split())
    # Comparing what lies between spaces is quick, and settles most lines.
    doubtful = [index for index, line in enumerate(lines) if not known.issuperset(line.lower().split())]
    if doubtful:
        known = set(_WORD.findall(" ".join(known)))
    return [index for index in doubtful if not known.issuperset(_own_words(lines[index]))]


def _own_words(line: str) -> list[str]:
    return _WORD.findall(_PLAIN_TEXT_EXTRAS.sub(" ", line.lower()))


def _body(part: Entity) -> Iterator[Item]:
    if part.type == "text/html":
        from searchmcp.extract.formats.markup.html import html_blocks

        yield from html_blocks(decode_markup(part.body(), part.charset))
    elif part.type == "text/rtf":
        yield from _rtf_body(part.body())
    else:
        yield from _plain_body(part)


def _rtf_body(body: bytes) -> Iterator[Item]:
    from searchmcp.extract.formats.word import rtf

    try:
        items = rtf.read(Source("body.rtf", body, len(body)))
        yield from (item for item in items if not isinstance(item, Property | Dates))
    except ReadError as error:
        yield Problem(f"the message's body is {error}")


def _plain_body(part: Entity) -> Iterator[Item]:
    text = decode(part.body(), part.charset)
    files = []
    if "\nend" in text and (uuencoded := list(_UUENCODED_FILE.finditer(text))):
        files = [Member(file["name"].strip(), partial(_open_uuencoded, file[0])) for file in uuencoded]
        text = _UUENCODED_FILE.sub("", text)
    if part.parameter("delsp").lower() == "yes":
        # In this flowed form the space before a soft line break is not part of the text.
        text = text.replace(" \n", "")
    if "-----BEGIN PGP MESSAGE-----" in text:
        text, encrypted = _PGP_MESSAGE.subn("", text)
        if encrypted:
            yield _ENCRYPTED
    if text := text.strip():
        yield Block(text + "\n\n")
    yield from files


def _open_uuencoded(encoded: str) -> IO[bytes]:
    return io.BytesIO(from_uuencode(encoded.encode()))


def _open(part: Entity) -> IO[bytes]:
    body = part.body()
    # Apple Mail keeps large attachments in another folder and leaves their length behind.
    if part.type == "message/external-body" or (part.keyword("x-apple-content-length") and not body.strip()):
        raise ReadError("its content is not in the message, or cannot be taken out of it")
    return io.BytesIO(body)
