import io
from importlib.util import find_spec

import djvu_rs
import pytest
from PIL import Image

from searchmcp.extract.formats.media import djvu
from searchmcp.extract.source import Source
from searchmcp.model import Block, Status
from tests.data import sample
from tests.extract.formats.archives.test_archives import zipped
from tests.extract.formats.office.office_files import picture
from tests.extract.reading import only_part, text_of

needs_chm = pytest.mark.skipif(not find_spec("pylibmspack"), reason="pylibmspack has no wheel for this Python")
PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
<metadata><dc:title>Tales</dc:title><dc:creator>Ann Lee</dc:creator></metadata>
<manifest><item id="a" href="A.xhtml"/><item id="z" href="text/z%20z.xml"/></manifest>
<spine><itemref idref="z"/><itemref idref="a"/></spine></package>"""
BOOK = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
    "OPS/book.opf": PACKAGE,
    "OPS/a.xhtml": "<title>Dusk</title><p>It ended.",
    "OPS/notes.xhtml": "<p>A note.",
    "OPS/text/z z.xml": "<title/><h1>Dawn</h1><p>It began.",
}


def encrypting(name):
    return {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{name}"/></encryption>'}


def test_epub_chapters_come_in_spine_order():
    part = only_part("a.epub", zipped(BOOK | encrypting("OPS/font.otf")))
    assert (part.status, part.properties) == (Status.INDEXED, {"title": "Tales", "author": "Ann Lee"})
    assert part.blocks == [
        Block("Dawn\n\nIt began.\n\n", "Dawn"),
        Block("It ended.\n\n", "Dusk"),
        Block("A note.\n\n", "section 3"),
    ]


def test_epub_drm_is_reported():
    part = only_part("a.epub", zipped(BOOK | encrypting("OPS/a.xhtml")))
    assert "DRM" in part.reason
    assert "ended" not in text_of(part)


def test_a_missing_chapter_costs_only_itself():
    part = only_part("a.epub", zipped({name: text for name, text in BOOK.items() if name != "OPS/a.xhtml"}))
    assert part.status == Status.PARTLY_READ
    assert text_of(part) == "Dawn\n\nIt began.\n\nA note."


def test_an_epub_of_pictures_counts_as_scans():
    pages = {
        "OPS/a.xhtml": "<img src=1.png>",
        "OPS/text/z z.xml": "<img src=2.png>",
        "1.png": picture(600, 800),
        "2.png": picture(600, 801),
    }
    assert only_part("a.epub", zipped(BOOK | pages)).pages_without_text == 2


@needs_chm
def test_chm_topics_are_cited_by_title():
    part = only_part("help.chm", sample("formats/files/chm/DotZLib.chm").read_bytes())
    assert part.status == Status.INDEXED
    assert any(
        "the Object is reclaimed" in block.text for block in part.blocks if block.place == "AdlerChecksum Members"
    )


@needs_chm
def test_a_truncated_chm_keeps_its_first_topics():
    part = only_part("help.chm", sample("formats/files/chm/DotZLib.chm").read_bytes()[:40_000])
    assert part.status == Status.PARTLY_READ
    assert "DotZLib Namespace" in text_of(part)


def test_djvu_pages_without_a_text_layer_are_scans():
    editor = djvu_rs.Editor.from_bytes(sample("formats/files/djvu/cable_1973_100133.djvu").read_bytes())
    editor.remove_page_text_layer(1)
    editor.set_metadata({"title": "Cable"})
    data = editor.to_bytes()
    first, second, title = djvu.read(Source("a.djvu", data, len(data)))
    assert (first.place, first.page, second.place, second.page) == ("p. 1", 1, "p. 2", 2)
    assert "Department of State" in first.text
    assert Image.open(io.BytesIO(second.render())).getextrema() == (0, 255)
    assert title == ("title", "Cable")


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.djvu", b"AT&TFORM\0\0"), pytest.param("a.chm", b"ITSF\x03\0\0\0", marks=needs_chm), ("a.epub", b"PK\x03\x04")],
)
def test_damaged_books_say_so(name, data):
    assert only_part(name, data).reason.startswith("damaged")
