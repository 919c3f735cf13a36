import re

import pytest

pytest.importorskip("cv2")

import numpy as np

from searchmcp.extract.ocr import foreign, tesseract
from searchmcp.extract.ocr.lines import Line
from tests.extract.ocr.pages import THAI, needs_language, needs_models, read, scan

pytestmark = needs_models


@pytest.mark.parametrize(
    ("first", "confidence", "again", "stored"),
    [
        ("२५१८", 90, "२५१८", "२५१८"),
        ("२५१८", 50, "२५१८", "[?]"),
        ("२५१८", 90, "२५९८", "[?]"),
        ("२५१", 90, "२५१", "[?]"),
        ("२५१8", 90, "२५१8", "[?]"),
        ("२५१क", 90, "२५१क", "[?]क"),
    ],
    ids=["sound", "doubted", "read otherwise", "more ink than digits", "two kinds of digits", "touching a letter"],
)
def test_a_number_is_stored_only_if_every_check_agrees(monkeypatch, first, confidence, again, stored):
    def page(text):
        return tesseract.Page([text], [tesseract.Word(text, 0, 200, confidence)])

    runs = iter([[page(first)], [page(first), page(again), page(first)]])
    monkeypatch.setattr(tesseract, "recognise", lambda *_, **__: next(runs))
    four_blots = np.full((60, 200), 255, np.uint8)
    for left in (20, 60, 100, 140):
        four_blots[20:40, left : left + 10] = 0
    assert foreign.read(four_blots, [Line(100, 30, 0, 200, 40)], "hin")[0].text == stored


@needs_language("tha", "osd")
def test_thai_keeps_its_stacked_marks_and_its_amounts_but_not_digits_that_tesseract_lacks():
    reading = read(scan(f"{THAI}<br>ซื้อน้ำประปาจากร้านค้า 1,520.75 บาท<br>ลงวันที่ในปี ๒๕๖๗ ตามสัญญา", dpi=200), "tha")
    assert "ซื้อน้ำประปาจากร้านค้า 1,520.75 บาท" in reading.text
    assert re.findall(r"\d[\d,.]*", reading.text) == ["1,520.75"]
    assert "number" in reading.gap


@needs_language("fas", "osd")
def test_persian_figures_in_a_table_are_read_or_withheld_and_never_taken_for_latin():
    amounts = ["۹۹۹", "۱۳,۲۸۵", "۹۱,۵۳۲", "۲۸۱"]
    row = '<tr><td style="padding: 4px 40px">{}</td><td>پرداخت اجاره ساختمان به مالک</td></tr>'
    reading = read(scan(f"<table>{''.join(map(row.format, amounts))}</table>", height=150, dpi=200), "fas")
    stored = re.findall(r"\d[\d,.]*", reading.text)
    assert set() < set(stored) <= set(amounts)
    assert bool(reading.gap) == (len(stored) < len(amounts))
    assert "شماره" not in reading.text
