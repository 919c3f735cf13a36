import io
import random
import struct
from datetime import datetime

import pytest
from PIL import ExifTags, Image, PngImagePlugin

from searchmcp.extract import limits, render
from searchmcp.extract.formats.media import image
from searchmcp.model import Status
from tests.extract.driving import flow, part, source

XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:p="urn:p" p:City="Lund">
<dc:title><rdf:Alt><rdf:li>Harbour &amp; crane</rdf:li></rdf:Alt></dc:title>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def blank(kind, size=(300, 200), **options):
    file = io.BytesIO()
    Image.new("RGB", size, "white").save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "JPEG2000"])
def test_a_picture_waits_for_ocr(kind):
    found = part("picture", blank(kind))
    assert (found.status, found.pages_without_text) == (Status.PAGES_WITHOUT_TEXT, 1)


@pytest.mark.parametrize("size", [(64, 64), (128, 96), (900, 2)])
def test_an_icon_is_no_scan(size):
    assert part("a.png", blank("PNG", size)).status == Status.INDEXED


def test_an_embedded_picture_goes_to_ocr_if_it_has_room_for_a_line():
    line = blank("PNG", (60, 14))
    assert image.embedded(line, "p. 2", 2).render() == line
    assert [image.embedded(data) for data in (blank("PNG", (48, 48)), b"<svg/>", b"")] == [None] * 3


@pytest.mark.parametrize(("kind", "pages"), [("TIFF", 3), ("GIF", 1)])
def test_only_the_frames_of_a_tiff_are_pages(kind, pages):
    more = [Image.new("RGB", (300, 200), colour) for colour in ("red", "blue")]
    assert part("a", blank(kind, save_all=True, append_images=more)).pages_without_text == pages


def test_exif_and_xmp_are_properties():
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Åsa Ängar".encode()
    exif[ExifTags.Base.XPSubject] = "Skåne\0".encode("utf-16-le")
    exif[ExifTags.Base.DateTime] = "2026:03:04 12:00:00"
    found = part("a.jpg", blank("JPEG", exif=exif, xmp=XMP))
    assert found.properties == {
        "author": "Åsa Ängar",
        "subject": "Skåne",
        "title": "Harbour & crane",
        "properties": "Lund",
    }
    assert found.modified == datetime(2026, 3, 4, 12).timestamp()


def test_iptc_is_properties():
    record = b"\x1c\x02\x78\0\x0cCrane lifted"
    resource = b"Photoshop 3.0\08BIM\x04\x04\0\0" + struct.pack(">I", len(record)) + record + b"\0"
    data = blank("JPEG")
    data = data[:2] + b"\xff\xed" + struct.pack(">H", len(resource) + 2) + resource + data[2:]
    assert part("a.jpg", data).properties == {"subject": "Crane lifted"}


def test_png_text_is_properties():
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Title", "Floor plan")
    assert part("a.png", blank("PNG", pnginfo=texts)).properties == {"title": "Floor plan"}


def test_emf_text_is_read():
    header = struct.pack("<II32x4s44x", 1, 88, b" EMF")
    text = struct.pack("<II36xIII20x", 84, 88, 6, 76, 0) + "Gebühr".encode("utf-16-le")
    assert flow(part("a.emf", header + text + struct.pack("<II12x", 14, 20))) == "Gebühr"
    assert part("a.emf", header + text).status == Status.PARTLY_READ


def test_wmf_text_is_read():
    text = struct.pack("<IHH6s4x", 9, 0x0521, 6, "Gebühr".encode("cp1252"))
    assert flow(part("a.wmf", struct.pack("<HH14x", 1, 9) + text + struct.pack("<IH", 3, 0))) == "Gebühr"


def test_transparency_is_white_and_sixteen_bits_keep_their_greys():
    assert image.as_seen(Image.new("RGBA", (2, 2)), "L").getpixel((0, 0)) == 255
    assert image.as_seen(Image.new("I;16", (2, 2), 0x4000), "L").getpixel((0, 0)) == 0x40


def test_a_fax_is_stretched_to_square_dots():
    assert image.as_seen(Image.open(io.BytesIO(blank("TIFF", dpi=(200, 100)))), "L").size == (300, 400)


def test_a_picture_of_too_many_pixels_stays_counted(monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 1000)
    found = part("a.png", blank("PNG"), "eng")
    assert found.pages_without_text == 1
    assert "too large" in found.reason


def test_a_noisy_picture_is_shown_within_the_size_limit():
    file = io.BytesIO()
    Image.frombytes("RGB", (1500, 1500), random.Random(1).randbytes(1500 * 1500 * 3)).save(file, "BMP")
    data, mime_type = render.page_image(source("a.bmp", file.getvalue()), "", 1, lambda _: [])
    assert len(data) < 700_000
    assert (mime_type, Image.open(io.BytesIO(data)).format) == ("image/jpeg", "JPEG")
