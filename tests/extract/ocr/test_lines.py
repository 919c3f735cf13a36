import pytest

pytest.importorskip("cv2")

from searchmcp.extract.ocr.lines import Line, rejoined


def test_a_letter_that_overlaps_the_end_of_a_line_is_part_of_it():
    line, first_digit, next_cell = Line(100, 50, 0, 100, 20), Line(44, 51, 0, 16, 18), Line(180, 50, 0, 16, 18)
    assert rejoined([first_digit, line, next_cell]) == [Line(93, 50, 0, 114, 20), next_cell]
