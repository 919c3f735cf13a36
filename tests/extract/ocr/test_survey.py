import pytest

cv2 = pytest.importorskip("cv2")

import numpy as np

from searchmcp.extract.ocr import detector
from searchmcp.extract.ocr.lines import Line
from searchmcp.extract.ocr.survey import Survey

ABOVE, BELOW = Line(400, 100, 0, 300, 20), Line(400, 132, 0, 300, 20)
WORD = Line(400, 116, 0, 50, 20)


def surveyed(monkeypatch, page, *looks):
    """The y of each line, if the detector sees these in turn."""
    seen = iter(looks)
    monkeypatch.setattr(detector, "lines_at", lambda *_: next(seen, []))
    return sorted(round(line.y) for line in Survey(page).lines_in(page))


def test_a_short_word_between_close_set_lines_is_kept_and_accents_are_not(monkeypatch):
    accents = Line(300, 86, 0, 16, 7)
    assert surveyed(monkeypatch, np.full((600, 800), 255, np.uint8), [ABOVE, BELOW, WORD, accents]) == [100, 116, 132]


def test_a_word_that_was_passed_over_between_close_set_lines_gets_a_closer_look(monkeypatch):
    page = np.full((600, 800), 255, np.uint8)
    assert len(surveyed(monkeypatch, page, [ABOVE, BELOW], [WORD])) == 2
    cv2.putText(page, "450", (385, 120), cv2.FONT_HERSHEY_SIMPLEX, 0.4, 0)
    assert len(surveyed(monkeypatch, page, [ABOVE, BELOW], [WORD])) == 3
