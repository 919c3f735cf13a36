import pytest

pytest.importorskip("cv2")

import cv2
import numpy as np

from searchmcp.extract.ocr import detector
from searchmcp.extract.ocr.lines import Line
from searchmcp.extract.ocr.survey import Survey

ABOVE, BELOW = Line(400, 100, 0, 300, 20), Line(400, 132, 0, 300, 20)
WORD = Line(400, 116, 0, 50, 20)


def test_a_short_word_between_close_set_lines_is_kept_and_accents_are_not(monkeypatch):
    page, accents = np.full((600, 800), 255, np.uint8), Line(300, 86, 0, 16, 7)
    monkeypatch.setattr(detector, "lines_at", lambda *_: [ABOVE, BELOW, WORD, accents])
    assert sorted(round(line.y) for line in Survey(page).lines_in(page)) == [100, 116, 132]


def test_a_word_that_was_passed_over_between_close_set_lines_gets_a_closer_look(monkeypatch):
    page = np.full((600, 800), 255, np.uint8)
    looks = []
    monkeypatch.setattr(detector, "lines_at", lambda *_: looks.append(1) or [ABOVE, BELOW])
    Survey(page).lines_in(page)
    assert len(looks) == 1
    cv2.putText(page, "450", (385, 120), cv2.FONT_HERSHEY_SIMPLEX, 0.4, 0)
    looks.clear()
    Survey(page).lines_in(page)
    assert len(looks) > 1
