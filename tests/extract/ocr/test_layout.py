import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("cv2")

from searchmcp.extract.ocr.layout import text_of
from searchmcp.extract.ocr.lines import Line


def at(left, row, length, text):
    return Line(left + length / 2, row * 12, 0, length, 10), text


def two_columns():
    left = [at(0, row, 200, f"left {row}") for row in range(2, 6)]
    right = [at(220, row, 200, f"right {row}") for row in range(2, 6)]
    return [at(100, 0, 220, "title"), *left, *right, at(0, 7, 420, "footer")]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.permutations(two_columns()), st.floats(-math.pi, math.pi))
def test_columns_are_read_one_after_the_other_however_the_page_lies(read, angle):
    cos, sin = math.cos(angle), math.sin(angle)
    turned = [
        (line._replace(x=line.x * cos - line.y * sin, y=line.x * sin + line.y * cos, angle=angle), text)
        for line, text in read
    ]
    assert text_of(turned).split() == " ".join(text for _, text in two_columns()).split()


def test_a_table_is_read_by_rows():
    cells = [cell for row in range(4) for cell in (at(0, row, 200, f"item {row}"), at(300, row, 40, f"{row}.50"))]
    assert text_of(cells) == "\n".join(f"item {row}\t{row}.50" for row in range(4))


def test_a_persian_row_is_read_from_the_right():
    assert text_of([at(0, 0, 40, "۵۰۰"), at(100, 0, 60, "اجاره")]) == "اجاره\t۵۰۰"


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 12), st.sampled_from([10, 90, 100, 400])), max_size=30))
def test_every_line_comes_out_once(places):
    read = [at(*place, str(number)) for number, place in enumerate(places)]
    assert sorted(map(int, text_of(read).split())) == list(range(len(places)))
