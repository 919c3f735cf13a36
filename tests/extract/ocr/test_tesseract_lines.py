import pytest

pytest.importorskip("cv2")

import numpy as np

from searchmcp.extract.ocr import tesseract, tesseract_lines
from searchmcp.extract.ocr.lines import Line


@pytest.mark.parametrize(
    ("number", "confidence", "is_kept"), [("۲۵,۱۸۵", 90, True), ("۲۵,۱۸۵", 50, False), ("21۸", 90, False)]
)
def test_a_doubtful_number_is_counted_and_not_stored(monkeypatch, number, confidence, is_kept):
    words = [tesseract.Word("اجاره", 0, 200, 95), tesseract.Word(number, 200, 500, confidence)]
    monkeypatch.setattr(tesseract, "recognise", lambda *_, **__: [tesseract.Page([f"اجاره {number}"], words)])
    stripes = np.tile(np.array([0, 0, 255, 255, 255, 255], np.uint8), (60, 80))
    (attempt,) = tesseract_lines.read(stripes, [Line(240, 30, 0, 400, 40)], "fas")
    assert (attempt.text, attempt.has_hole) == (f"اجاره {number}" if is_kept else "اجاره", not is_kept)
