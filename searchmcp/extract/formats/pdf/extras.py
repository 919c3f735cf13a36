"""What a PDF holds beside its pages: properties, bookmarks, comments, form values and attached files."""

import html
import io
import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any

import pymupdf
from pymupdf import mupdf

from searchmcp.extract.formats.pdf.file import entry, storable, string
from searchmcp.extract.items import Dates, Item, Member, Property
from searchmcp.model import Block

_FIELDS = {"title": "title", "author": "author", "subject": "subject", "keywords": "properties"}
_XMP_FIELDS = {"title": "title", "creator": "author", "description": "subject", "subject": "properties"}
_XMP_ELEMENT = re.compile(r"<dc:(title|creator|description|subject)\b[^>/]*>(.*?)</dc:\1>", re.DOTALL)
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})?(?:(Z)|([+-]\d\d)'?(\d\d)?)?")
_HEX_STRING = re.compile(r"<(FEFF[0-9A-F]*)>", re.IGNORECASE)
_TAG = re.compile(r"<[^>]*>")
_XFA_TEXT = re.compile(r"<(text|exData)\b[^>]*(?<!/)>(.*?)</\1\s*>", re.DOTALL)
_XFA_DATA = re.compile(r"<xfa:data\b.*?</xfa:data\s*>", re.DOTALL)
_ENCODED_PICTURE = re.compile(r"(?:[A-Za-z0-9+/=]{60,}\s*){3,}")


def document_items(document: pymupdf.Document) -> Iterator[Item]:
    pdf = mupdf.pdf_document_from_fz_document(document.this)
    root = entry(mupdf.pdf_trailer(pdf), "Root")
    yield from _properties(document.metadata or {}, root)
    if entry(root, "Outlines/First").m_internal:
        for _, title, page in document.get_toc():
            yield Block(storable(title) + "\n\n", "bookmark", page if page > 0 else None, aside=True)
    if (form := entry(root, "AcroForm/XFA")).m_internal:
        yield Block(_xfa_text(form, mupdf.pdf_to_bool(entry(root, "NeedsRendering"))), "form", aside=True)
    if entry(root, "Names/EmbeddedFiles").m_internal:
        files = mupdf.pdf_load_name_tree(pdf, mupdf.pdf_new_name("EmbeddedFiles"))
        for index in range(mupdf.pdf_dict_len(files)):
            yield from _attached(mupdf.pdf_dict_get_val(files, index))


def page_labels(document: pymupdf.Document, numbers: list[int]) -> dict[int, str]:
    """The labels that a viewer shows for these pages, where the file gives any."""
    trailer = mupdf.pdf_trailer(mupdf.pdf_document_from_fz_document(document.this))
    if not entry(trailer, "Root/PageLabels").m_internal:
        return {}
    try:
        return {number: _label_text(document[number - 1].get_label()) for number in numbers}
    except (mupdf.FzErrorBase, LookupError, ValueError):
        return {}


def _label_text(label: str) -> str:
    # PyMuPDF leaves a prefix in UTF-16 as the file spells it.
    spelt = _HEX_STRING.sub(lambda match: bytes.fromhex(match[1]).decode("utf-16", "replace"), label)
    return " ".join(storable(spelt).replace("\0", "").split())


def page_attachments(document: pymupdf.Document, number: int) -> Iterator[Member]:
    page = mupdf.pdf_page_from_fz_page(mupdf.fz_load_page(document.this, number - 1))
    for annotation in _items(entry(page.obj(), "Annots")):
        yield from _attached(entry(annotation, "FS"))


def annotations(page: Any, shown: str) -> tuple[list[str], bool]:
    """The comments and form values of a page, less those that its text shows, and whether files are pinned to it."""
    # MuPDF has listed all but the links while it loaded the page. Most pages have nothing else.
    loaded = mupdf.ll_pdf_page_from_fz_page(page.m_internal)
    if loaded.annots is None and loaded.widgets is None:
        return [], False
    texts: list[str] = []
    has_files = False
    for annotation in _items(entry(mupdf.pdf_page_from_fz_page(page).obj(), "Annots")):
        kind = mupdf.pdf_to_name(entry(annotation, "Subtype"))
        if kind == "Widget":
            value = mupdf.pdf_dict_gets_inheritable(annotation, "V")
            texts += map(_value_text, _items(value) or [value])
        elif kind not in ("Link", "Popup"):
            texts.append(string(annotation, "Contents") or _untagged(_value_text(entry(annotation, "RC"))))
            has_files = has_files or bool(entry(annotation, "FS").m_internal)
    if not any(texts):
        return [], has_files
    shown = f" {' '.join(shown.split())} "
    unseen = [text for text in dict.fromkeys(texts) if text.strip() and f" {' '.join(text.split())} " not in shown]
    return unseen, has_files


def _value_text(value: Any) -> str:
    if mupdf.pdf_is_stream(value):
        return storable(mupdf.pdf_load_stream_or_string_as_utf8(value))
    if mupdf.pdf_is_dict(value):
        return " ".join(string(value, key) for key in ("Name", "Reason", "Location"))
    return storable(mupdf.pdf_to_text_string(value))


def _items(array: Any) -> list[Any]:
    return [mupdf.pdf_array_get(array, index) for index in range(mupdf.pdf_array_len(array))]


def _properties(information: dict[str, str], root: Any) -> Iterator[Item]:
    values = {field: storable(information.get(key) or "") for key, field in _FIELDS.items()}
    # PDF 2.0 keeps its properties in XMP alone.
    for name, content in _XMP_ELEMENT.findall(_stream_text(entry(root, "Metadata"))):
        values[_XMP_FIELDS[name]] = values[_XMP_FIELDS[name]] or _untagged(content)
    yield from (Property(field, value) for field, value in values.items() if value)
    yield Dates(_date(information.get("creationDate")), _date(information.get("modDate")))


def _date(written: str | None) -> datetime | None:
    if not (match := _DATE.match(written or "")):
        return None
    day, time, utc, hours, minutes = match.groups("")
    try:
        return datetime.fromisoformat(f"{day}T{time or '000000'}{utc}{hours}{minutes}")
    except ValueError:
        return None


def _xfa_text(form: Any, dynamic: bool) -> str:
    """An XFA form's values. A dynamic form's wording too: its one page only says to use Adobe Reader."""
    packets = "".join(map(_stream_text, _items(form) or [form]))
    wording = [content for _, content in _XFA_TEXT.findall(packets)] if dynamic else []
    return "\n\n".join(_ENCODED_PICTURE.sub("", _untagged(xml)) for xml in wording + _XFA_DATA.findall(packets))


def _stream_text(stream: Any) -> str:
    if not mupdf.pdf_is_stream(stream):
        return ""
    return _stream_bytes(stream).decode(errors="replace")


def _stream_bytes(stream: Any) -> bytes:
    data: bytes = mupdf.pdf_load_stream(stream).fz_buffer_extract()
    return data


def _untagged(xml: str) -> str:
    return " ".join(html.unescape(_TAG.sub(" ", xml)).split())


def _attached(specification: Any) -> Iterator[Member]:
    streams = (entry(specification, "EF/UF"), entry(specification, "EF/F"))
    if found := [stream for stream in streams if stream.m_internal]:
        name = string(specification, "UF") or string(specification, "F") or "attachment"
        size = mupdf.pdf_to_int64(entry(found[0], "Params/Size"))
        yield Member(name, partial(_opened_stream, found[0]), size if size > 0 else None)


def _opened_stream(stream: Any) -> io.BytesIO:
    return io.BytesIO(_stream_bytes(stream))
