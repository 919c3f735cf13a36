import pytest
from PIL import ExifTags, Image, ImageChops, ImageFilter, ImageOps

from searchmcp.extract import ocr
from searchmcp.extract.ocr import Reading, models, tesseract
from searchmcp.model import Status
from tests.extract.driving import flow, part, parts, pdf_document, picture_of, zip_of
from tests.extract.ocr.pages import CLAUSE, THAI, needs_language, needs_models, read, saved, scan, scenery

pytestmark = needs_models


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setattr(tesseract, "program", lambda: None)


def test_a_scanned_page_is_counted_and_then_read_with_its_stamp_once():
    document = pdf_document("Typed first page", [(700, "RECEIVED BY LEGAL")], "Typed last page")
    document[1].insert_image((0, 0, 595, 190), stream=picture_of("The scanned penalty clause"))
    assert part("a.pdf", document.tobytes()).pages_without_text == 1
    found = part("a.pdf", document.tobytes(), "auto")
    assert [(block.text, block.page, block.ocr) for block in found.blocks] == [
        ("Typed first page", 1, False),
        ("RECEIVED BY LEGAL", 2, False),
        ("The scanned penalty clause", 2, True),
        ("Typed last page", 3, False),
    ]
    assert (found.status, found.pages_without_text) == (Status.INDEXED, 0)


def test_each_page_of_a_tiff_in_an_archive_is_read():
    tiff = saved(scan("The red page"), "TIFF", save_all=True, append_images=[scan("The green page")])
    found = parts("x.zip", zip_of(("a.tif", tiff)), "auto")["a.tif"]
    assert [(block.text, block.place) for block in found.blocks] == [
        ("The red page", "p. 1"),
        ("The green page", "p. 2"),
    ]
    assert flow(found) == "The red page The green page"


@pytest.mark.parametrize(
    "text", ["Die Kündigung ist spätestens im März fällig", "承租人应当按时支付租金", "Total: $1,250.05"]
)
def test_no_program_is_needed(no_tesseract, text):
    assert read(scan(text)) == Reading(text)


@pytest.mark.parametrize("degrees", [4, 90, 180, 268])
def test_a_turned_page_is_read_in_order(degrees):
    turned = scan(f"{CLAUSE}<br>Signed in Lund").rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    assert read(turned) == Reading(f"{CLAUSE}\nSigned in Lund")


def test_a_blurred_page_in_uneven_light_is_read():
    page = scan(CLAUSE, dpi=200).filter(ImageFilter.GaussianBlur(1.2))
    shadow = Image.linear_gradient("L").rotate(90).resize(page.size).point(lambda shade: 70 + shade * 0.7)
    assert read(ImageChops.multiply(page, shadow)) == Reading(CLAUSE)


def test_typewritten_words_stay_apart_and_numbers_whole():
    text = "Happy New Year 2003 to all 1111 of you"
    assert read(scan(f'<pre style="font-size: 16px">{text}</pre>', dpi=300)) == Reading(text)


def test_a_picture_that_comes_again_is_read_once(monkeypatch):
    logo = scan("Acme Freight")
    assert read(logo) == Reading("Acme Freight")
    monkeypatch.setattr(models, "run", None)
    assert read(logo) == Reading("Acme Freight")


def test_a_photo_in_heic_is_read_upright():
    pillow_heif = pytest.importorskip("pillow_heif")
    pillow_heif.register_heif_opener()
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Ann Lee"
    found = part("a.heic", saved(scan(CLAUSE).rotate(90, expand=True), "HEIF", exif=exif.tobytes()), "auto")
    assert (flow(found), found.properties, found.status) == (CLAUSE, {"author": "Ann Lee"}, Status.INDEXED)


def test_light_print_on_dark_is_read():
    assert read(ImageOps.invert(scan(CLAUSE))) == Reading(CLAUSE)


def test_a_table_keeps_its_rows_and_its_lone_digits():
    rows = [("Item", "Qty", "Price"), ("Pallet", "1", "45.00"), ("Fuel surcharge", "7", "120.50")]
    cell = '<td style="border: 1px solid; padding: 3px 25px; background: #ccc">{}</td>'
    html = "".join(f"<tr>{''.join(map(cell.format, row))}</tr>" for row in rows)
    assert read(scan(f"<table>{html}</table>", 595, 842)) == Reading("\n".join(map("\t".join, rows)))


def test_a_photo_without_text_is_neither_read_nor_counted():
    assert read(scenery((1200, 900)), kind="JPEG") == Reading("")


def test_a_small_paper_in_a_large_photo_is_read():
    photo = scenery((400, 300)).resize((4000, 3000), Image.Resampling.BICUBIC)
    photo.paste(scan(f"{CLAUSE}<br>" * 4, height=110, dpi=110), (2500, 700))
    assert read(photo, kind="JPEG") == Reading("\n".join([CLAUSE] * 4))


def test_both_ends_of_a_very_long_screenshot_are_read():
    long, paragraph = Image.new("L", (800, 24_000), 255), scan(f"{CLAUSE}<br>" * 5, height=120, dpi=90)
    for top in (100, 23_000):
        long.paste(paragraph, (0, top))
    assert read(long).text.count(CLAUSE) == 10


@needs_language("eng")
def test_prose_read_by_both_engines_keeps_its_amounts_and_its_foreign_words():
    lines = [CLAUSE] * 8 + ["Under section 2.3 the rent of $1,250.75 goes to Frau Müller in Zürich."]
    lines += ["Der schnelle braune Fuchs springt über den faulen Hund hinweg."]
    assert read(scan("<br>".join(lines), height=180)) == Reading("\n".join(lines))


@needs_language("tha", "osd")
@pytest.mark.parametrize(("languages", "degrees"), [("auto", 0), ("auto", 180), ("tha", 0)])
def test_thai_is_read_where_tesseract_has_it(languages, degrees):
    reading = read(scan(f'<div style="line-height: 1.6">{THAI}</div>' * 3, dpi=200).rotate(degrees), languages)
    assert reading == Reading("\n".join([THAI] * 3))


@needs_language("fas", "osd")
def test_persian_is_not_taken_for_arabic():
    text = "مستأجر باید پیش از پایان این قرارداد جریمه را به گونه کامل پرداخت کند"
    assert "پایان این قرارداد" in read(scan(f'<p dir="rtl">{text}</p>' * 2, dpi=200)).text


@needs_language("osd")
def test_a_script_that_is_not_at_hand_is_counted_and_named():
    reading = read(scan(f"{THAI}<br>" * 3, dpi=200), "eng")
    assert reading.text == ""
    assert "Thai script" in reading.gap


@pytest.mark.parametrize(
    "unread", [THAI, "The tenant shall pay the неустойку within thirty days.", "Người thuê nhà phải thanh toán"]
)
def test_words_that_no_engine_reads_are_counted_among_those_that_are_read(no_tesseract, unread):
    reading = read(scan(f"{CLAUSE}<br>{CLAUSE}<br>{unread}"))
    assert reading.text.startswith(CLAUSE)
    assert reading.gap


def test_a_row_of_equals_signs_is_no_unread_text():
    assert read(scan(f"<pre>Total 12.50\n{'=' * 40}\nThank you</pre>")).gap == ""


@pytest.mark.parametrize("file", [b"", b"no picture", saved(scan(CLAUSE))[:900]], ids=["empty", "text", "cut"])
def test_a_damaged_picture_is_a_gap(file):
    assert ocr.read_picture(file, "auto").gap.startswith("a picture could not be read: damaged")


@needs_language("eng")
def test_a_failing_tesseract_costs_nothing_that_the_models_read(monkeypatch):
    tesseract.installed()

    def fail(*_):
        raise tesseract.OcrError("it took too long")

    monkeypatch.setattr(tesseract, "_run", fail)
    reading = read(scan(f"{CLAUSE}<br>" * 10 + THAI, height=200), "eng")
    assert reading == Reading("\n".join([CLAUSE] * 10), "OCR failed (it took too long)")
