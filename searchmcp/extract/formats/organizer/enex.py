"""A notebook exported from Evernote. Each note is a member, as a web page, and so is each attached file."""

import binascii
import io
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from html import escape
from typing import IO

from lxml import etree

from searchmcp.errors import DamagedError, PasswordError
from searchmcp.extract.items import Item, Member, Problem
from searchmcp.extract.source import Source

_META_NAMES = {"tag": "keywords", "note-attributes/author": "author", "note-attributes/source-url": "identifier"}


def read(source: Source) -> Iterator[Item]:
    with source.open() as stream:
        notes = etree.iterparse(stream, tag="note", recover=True, huge_tree=True, resolve_entities=False)
        try:
            for _, note in notes:
                yield from _members(note)
                note.clear()
        except etree.XMLSyntaxError as error:
            raise DamagedError("not an Evernote export") from error
        if faults := notes.error_log.filter_from_fatals():
            yield Problem(f"damaged (the XML is malformed at line {faults[0].line}, so notes may be missing)")


def _members(note: etree._Element) -> Iterator[Member]:
    title = note.findtext("title", "").strip().replace("/", "-").replace("\\", "-") or "Untitled"
    modified = _time(note.findtext("updated") or note.findtext("created", ""))
    page = _page(note).encode()
    yield Member(f"{title}.html", partial(io.BytesIO, page), len(page), modified)
    if b"<en-crypt" in page:
        yield Member(f"{title}/encrypted text", _refuse, modified=modified)
    for resource in note.iterfind("resource"):
        name = resource.findtext("resource-attributes/file-name") or "attachment"
        yield Member(f"{title}/{name}", partial(_decoded, resource.findtext("data", "")), modified=modified)


def _page(note: etree._Element) -> str:
    head = f'<meta charset="utf-8"><title>{escape(note.findtext("title", ""))}</title>'
    for path, name in _META_NAMES.items():
        head += "".join(f'<meta name="{name}" content="{escape(each.text or "")}">' for each in note.iterfind(path))
    # Commented out, the cipher text is not taken for words.
    body = note.findtext("content", "").replace("<en-crypt", "<!--<en-crypt").replace("</en-crypt>", "-->")
    tasks = "".join(f"<p>{escape(title.text or '')}</p>" for title in note.iterfind("task/title"))
    return head + body + tasks


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip())
    return None


def _decoded(encoded: str) -> IO[bytes]:
    try:
        return io.BytesIO(binascii.a2b_base64(encoded.encode()))
    except binascii.Error as error:
        raise DamagedError("the attached file is cut short") from error


def _refuse() -> IO[bytes]:
    raise PasswordError
