import pytest

pytest.importorskip("cv2")

import numpy as np
from PIL import ImageOps

from searchmcp.extract.ocr import persian
from tests.extract.ocr.pages import scan


@pytest.mark.parametrize(
    ("digit", "language", "is_strange"), [("۲", "fa", False), ("۴", "fa", False), ("۴", "ur", True), ("٦", "ar", True)]
)
def test_a_digit_in_a_shape_that_tesseract_lacks_is_noticed(digit, language, is_strange):
    ink = ImageOps.invert(scan(f'<p lang="{language}">{digit}</p>', dpi=260))
    assert persian.has_strange_digit([np.asarray(ink.crop(ink.getbbox()))]) == is_strange
