import io

import pytest
from PIL import Image

from searchmcp.extract import ocr
from searchmcp.extract.driver import extract
from searchmcp.model import Status
from tests.extract.driving import flow, needs_tesseract, part, parts, pdf_document, picture_of, source, zip_of

CLAUSES = "\n".join(["The tenant shall pay the penalty within thirty days of the notice."] * 5)


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def stamped_scan():
    document = pdf_document("Typed first page", [(700, "RECEIVED BY LEGAL")], "Typed last page")
    document[1].insert_image((0, 0, 595, 190), stream=picture_of("The scanned penalty clause"))
    return document.tobytes()


def test_without_ocr_a_scanned_page_is_counted():
    found = part("a.pdf", stamped_scan())
    assert (found.status, found.pages_without_text) == (Status.PAGES_WITHOUT_TEXT, 1)
    assert "OCR" in found.reason


@needs_tesseract
def test_a_scanned_page_is_read_in_its_place_and_its_stamp_once():
    found = part("a.pdf", stamped_scan(), "eng")
    assert [(block.text, block.page, block.ocr) for block in found.blocks] == [
        ("Typed first page", 1, False),
        ("RECEIVED BY LEGAL", 2, False),
        ("The scanned penalty clause", 2, True),
        ("Typed last page", 3, False),
    ]
    assert (found.status, found.pages_without_text, found.readers) == (Status.INDEXED, 0, ("pdf", "ocr"))


@needs_tesseract
def test_pages_read_on_several_cores_keep_their_order():
    first, *rest = (Image.open(io.BytesIO(picture_of(f"The {word} page"))) for word in ("red", "green", "blue"))
    (found,) = extract(source("a.tif", saved(first, "TIFF", save_all=True, append_images=rest), cores=2), "eng")
    assert [(block.text, block.place) for block in found.blocks] == [
        ("The red page", "p. 1"),
        ("The green page", "p. 2"),
        ("The blue page", "p. 3"),
    ]


@needs_tesseract
def test_a_picture_in_an_archive_is_read():
    found = parts("x.zip", zip_of(("a.png", picture_of("Receipt for the deposit"))), "eng")
    assert flow(found["a.png"]) == "Receipt for the deposit"


@needs_tesseract
def test_a_picture_without_text_is_not_counted_after_ocr():
    found = part("a.png", saved(Image.radial_gradient("L").resize((400, 300))), "eng")
    assert (found.status, found.blocks) == (Status.INDEXED, [])


@needs_tesseract
def test_an_upside_down_page_is_read():
    if "osd" not in ocr.tesseract.installed():
        pytest.skip("Tesseract's orientation data is not installed")
    turned = Image.open(io.BytesIO(picture_of(CLAUSES))).rotate(180)
    assert "within thirty days" in flow(part("a.png", saved(turned), "eng"))


@needs_tesseract
def test_a_page_in_another_language_stays_counted():
    document = pdf_document([])
    document[0].insert_htmlbox((20, 20, 400, 120), "ผู้เช่าต้องชำระค่าปรับทันทีเมื่อเลิกสัญญาก่อนกำหนด<br>" * 3)
    picture = document[0].get_pixmap(dpi=150, clip=(0, 0, 420, 130)).tobytes("png")
    found = part("a.png", picture, "eng")
    assert (found.status, found.pages_without_text) == (Status.PAGES_WITHOUT_TEXT, 1)
    assert "SEARCHMCP_OCR_LANGUAGES" in found.reason
    if ocr.usable_languages("tha"):
        assert "ค่าปรับ" in flow(part("a.png", picture, "tha"))


def test_a_page_that_ocr_fails_on_stays_counted():
    found = part("a.png", picture_of("Rent"), "no_such_language")
    assert (found.status, found.pages_without_text) == (Status.PAGES_WITHOUT_TEXT, 1)
    assert found.reason.startswith("OCR failed")


@needs_tesseract
def test_only_installed_languages_are_used():
    assert (ocr.usable_languages("eng+xyz"), ocr.usable_languages("xyz")) == ("eng", None)
    assert ocr.missing_advice("eng") == ""
    assert "language data for xyz" in ocr.missing_advice("eng+xyz")


def test_without_tesseract_the_advice_is_to_install_it(monkeypatch):
    monkeypatch.setattr(ocr.tesseract, "_program", lambda: None)
    assert ocr.usable_languages("eng") is None
    assert "install Tesseract (" in ocr.missing_advice("eng")
    assert (ocr.usable_languages("off"), ocr.missing_advice("off")) == (None, "")
