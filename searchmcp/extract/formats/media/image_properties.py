"""What cameras and editors write into a picture: EXIF, IPTC, XMP and comments."""

from collections.abc import Iterator
from datetime import datetime

from PIL import ExifTags, IptcImagePlugin
from PIL.ImageFile import ImageFile

from searchmcp.extract.decode import decode
from searchmcp.extract.items import Dates, Item, Problem, Property

_Tag = ExifTags.Base
_EXIF_FIELDS = {
    _Tag.DocumentName: "title",
    _Tag.ImageDescription: "subject",
    _Tag.Artist: "author",
    _Tag.Copyright: "properties",
    _Tag.Make: "properties",
    _Tag.Model: "properties",
    _Tag.Software: "properties",
}
# Written by Windows Explorer, in UTF-16.
_WINDOWS_FIELDS = {
    _Tag.XPTitle: "title",
    _Tag.XPAuthor: "author",
    _Tag.XPSubject: "subject",
    _Tag.XPComment: "properties",
    _Tag.XPKeywords: "properties",
}
# By data set in the IPTC application record. The rest are keywords, places, credits and the writer.
_IPTC_FIELDS = {5: "title", 105: "title", 80: "author", 120: "subject"} | dict.fromkeys(
    (25, 90, 92, 95, 101, 110, 115, 116, 122), "properties"
)
# XMP properties and PNG text keys, in lower case.
_NAMED_FIELDS = {
    "title": "title",
    "headline": "title",
    "creator": "author",
    "author": "author",
    "description": "subject",
} | dict.fromkeys(
    (
        *("subject", "keywords", "comment", "usercomment", "label", "rights", "copyright", "credit"),
        *("creatortool", "software", "city", "state", "country", "location", "personinimage", "layertext"),
    ),
    "properties",
)
_IPTC_APPLICATION_RECORD = 2
_PHOTOSHOP_XMP = 1060


def read(picture: ImageFile) -> Iterator[Item]:
    for name, reader in (("EXIF", _exif), ("IPTC", _iptc), ("XMP", _xmp), ("text", _comments)):
        try:
            yield from reader(picture)
        except (OSError, SyntaxError, ValueError, TypeError, LookupError):
            yield Problem(f"its {name} properties are damaged")


def _exif(picture: ImageFile) -> Iterator[Item]:
    # Pillow would decode a whole PNG to look for EXIF after its pixels.
    if picture.format == "PNG" and "exif" not in picture.info:
        return
    exif = picture.getexif()
    details = exif.get_ifd(ExifTags.IFD.Exif)
    for tag, field in _EXIF_FIELDS.items():
        if isinstance(value := exif.get(tag), str):
            # Pillow takes these for Latin-1, and most programs write UTF-8.
            yield Property(field, decode(value.encode("latin-1", "replace").rstrip(b"\0"), "latin-1"))
    for tag, field in _WINDOWS_FIELDS.items():
        if isinstance(value := exif.get(tag), bytes | tuple):
            yield Property(field, bytes(value).decode("utf-16-le", "replace"))
    if isinstance(comment := details.get(_Tag.UserComment), bytes):
        yield Property("properties", _user_comment(comment, exif.endian))
    yield Dates(_date(details.get(_Tag.DateTimeOriginal)), _date(exif.get(_Tag.DateTime)))


def _user_comment(comment: bytes, endian: str | None) -> str:
    if comment.startswith(b"UNICODE"):
        return decode(comment[8:], "utf-16-be" if endian == ">" else "utf-16-le")
    return decode(comment[8:].strip(b"\0"))


def _date(written: object) -> datetime | None:
    try:
        return datetime.strptime(str(written)[:19], "%Y:%m:%d %H:%M:%S")
    except ValueError:
        return None


def _iptc(picture: ImageFile) -> Iterator[Item]:
    for (record, number), values in (IptcImagePlugin.getiptcinfo(picture) or {}).items():
        if record == _IPTC_APPLICATION_RECORD and number in _IPTC_FIELDS:
            for value in values if isinstance(values, list) else [values]:
                yield Property(_IPTC_FIELDS[number], decode(value or b"", "latin-1"))


def _xmp(picture: ImageFile) -> Iterator[Item]:
    resources = {number: data for number, _, data in getattr(picture, "resources", ())}
    packet = picture.info.get("xmp") or resources.get(_PHOTOSHOP_XMP)
    if not isinstance(packet, bytes):
        return
    from lxml import etree

    root = etree.fromstring(packet.strip(b"\0"), etree.XMLParser(recover=True, resolve_entities=False))
    for element in root.iter("*") if root is not None else ():
        if field := _named_field(str(element.tag)):
            yield from (Property(field, text) for text in element.itertext())
        for name, value in element.items():
            if field := _named_field(name):
                yield Property(field, value)


def _named_field(name: str) -> str | None:
    # `rdf:Description` is the wrapper around all properties, and not `dc:description`.
    return None if "rdf-syntax" in name else _NAMED_FIELDS.get(name.rpartition("}")[2].lower())


def _comments(picture: ImageFile) -> Iterator[Item]:
    for key, value in picture.info.items():
        if (field := _named_field(str(key))) and isinstance(value, str | bytes):
            yield Property(field, value if isinstance(value, str) else decode(value.rstrip(b"\0")))
