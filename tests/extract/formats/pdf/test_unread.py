"""What a page shows and its text does not say: it is read by OCR, or counted."""

import io
import string

import pymupdf
import pytest
from PIL import Image

from searchmcp.extract.formats.pdf import pdf
from searchmcp.extract.items import OcrPage
from searchmcp.model import Status
from tests.extract.driving import flow, has_phrase, needs_ocr, picture_of, source
from tests.extract.formats.pdf.typesetting import PROSE, Sheet

SENTENCE = "The insurance premium is due on the first of January."
ALL = string.ascii_letters + " ."
WRONG = {
    "shifted": {letter: chr(ord(letter) + 1) for letter in ALL},
    "glyph numbers": {letter: chr(ord(letter) - 29) for letter in ALL},
    "order of first use": {letter: chr(33 + at) for at, letter in enumerate(dict.fromkeys(SENTENCE))},
    "another code page": {letter: chr(0xC0 + at) for at, letter in enumerate(string.ascii_letters)},
}


def images(sheet):
    items = pdf.read(source("a.pdf", sheet.document.tobytes()))
    return [(item.page, Image.open(io.BytesIO(item.render()))) for item in items if isinstance(item, OcrPage)]


def with_wrong_font(letters, font="tiro"):
    sheet = Sheet().prose()
    sheet.put(72, 200, SENTENCE, font=font)
    return sheet.claim(letters, font)


@pytest.mark.parametrize("font", ["tiro", "cour"])
@pytest.mark.parametrize("kind", WRONG)
def test_text_that_is_not_what_the_page_shows_is_dropped_and_counted(kind, font):
    found = with_wrong_font(WRONG[kind], font).read()
    assert (flow(found), found.status) == (" ".join(PROSE), Status.PAGES_WITHOUT_TEXT)


def test_codes_that_look_like_nonsense_are_trusted():
    codes = "Key XKCDW-QRTZP-BNMHG, hash bcdfghjklm and <<<#!%&>>>"
    found = Sheet().line(100, codes).read()
    assert (flow(found), found.status) == (codes, Status.INDEXED)


@needs_ocr
def test_ocr_reads_what_the_text_has_wrong():
    assert has_phrase(with_wrong_font(WRONG["shifted"]).read("eng"), "insurance premium")
    assert has_phrase(with_wrong_font({"m": "\ufffd"}).read("eng"), "insurance premium")


@pytest.mark.parametrize(
    ("text", "pages"), [("Keep it conXdential", 1), ("A Xnal offer", 1), ("X Rent", 0), ("XRent", 0)]
)
def test_one_glyph_without_a_letter_counts_unless_it_is_a_bullet(text, pages):
    assert Sheet().line(100, text).claim({"X": "\ufffd"}).read().pages_without_text == pages


def test_a_logo_is_read_once_and_an_icon_not_at_all():
    sheet, logo = Sheet(), picture_of("Acme")
    for _ in range(3):
        sheet.page.insert_image((400, 20, 500, 51), stream=logo)
        sheet.page.insert_image((72, 300, 84, 304), stream=picture_of("tick"))
        sheet.prose().turn()
    sheet.prose().page.insert_image((72, 300, 492, 430), stream=picture_of("Demurrage"))
    assert [page for page, _ in images(sheet)] == [1, 4]


def test_a_picture_cut_into_strips_is_one_picture():
    sheet, whole = Sheet().prose(), Image.open(io.BytesIO(picture_of("Demurrage", dpi=72)))
    for top in range(0, 130, 5):
        strip = io.BytesIO()
        whole.crop((0, top, 420, top + 5)).save(strip, "PNG")
        sheet.page.insert_image((72, 300 + top, 492, 305 + top), stream=strip.getvalue())
    ((_, image),) = images(sheet)
    assert image.size == pytest.approx((420 * 200 / 72, 130 * 200 / 72), abs=2)


@pytest.mark.parametrize(("scanned_at", "read_at"), [(100, 200), (240, 240), (400, 300)])
def test_a_scan_is_read_at_a_resolution_that_suits_it(scanned_at, read_at):
    sheet, scan = Sheet(), io.BytesIO()
    Image.new("1", (595 * scanned_at // 72, 842 * scanned_at // 72), 1).save(scan, "PNG")
    sheet.page.insert_image(sheet.page.rect, stream=scan.getvalue())
    ((_, image),) = images(sheet)
    assert image.width * 72 / 595 == pytest.approx(read_at, abs=1)


def test_typed_text_over_a_picture_is_not_read_again():
    sheet = Sheet()
    sheet.page.insert_image((60, 60, 480, 190), stream=picture_of(""))
    ((_, image),) = images(sheet.prose())
    assert image.getextrema() == (255, 255)


@needs_ocr
@pytest.mark.parametrize("rotation", [0, 90])
def test_a_picture_on_a_typed_page_is_read(rotation):
    sheet = Sheet().prose()
    sheet.page.insert_image((72, 300, 492, 430), stream=picture_of("Demurrage is charged daily"), rotate=0)
    sheet.page.set_rotation(rotation)
    found = sheet.read("eng")
    assert has_phrase(found, "demurrage is charged") and found.status == Status.INDEXED


def test_a_heading_drawn_as_outlines_on_a_typed_page_is_counted_and_a_chart_is_not():
    drawing = Sheet().line(60, "Schedule of demurrage").page.get_svg_image()
    outlined = pymupdf.open(stream=pymupdf.open(stream=drawing.encode(), filetype="svg").convert_to_pdf())
    heading, chart = Sheet().prose(), Sheet().prose()
    heading.page.show_pdf_page(heading.page.rect, outlined)
    for at in range(20):
        chart.page.draw_rect((72 + 10 * at, 400 - 8 - at, 81 + 10 * at, 400), fill=(0, 0, 0))
    assert (heading.read().pages_without_text, chart.read().pages_without_text) == (1, 0)


@pytest.mark.parametrize(
    ("named", "word", "pages"),
    [("i", "defined", 0), ("f", "de ned", 1), ("fi", "defined", 0)],
    ids=["last", "first", "both"],
)
def test_a_ligature_that_names_one_letter_is_spelt_out_or_counted(named, word, pages):
    # An o is as wide as the ligature of f and i.
    found = Sheet().line(100, "If deoned in the lifetime").claim({"o": named}).read()
    assert (flow(found), found.pages_without_text) == (f"If {word} in the lifetime", pages)
