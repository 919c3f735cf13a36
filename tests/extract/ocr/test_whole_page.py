"""Tesseract alone, as on a system for which the built-in models have no wheels."""

import re

import pytest
from PIL import Image, ImageChops

from searchmcp.extract.ocr import Reading, models
from tests.extract.ocr.pages import CLAUSE, THAI, needs_language, read, scan

pytestmark = needs_language("eng", "osd")


@pytest.fixture(autouse=True)
def no_models(monkeypatch):
    monkeypatch.setattr(models, "are_installed", lambda: False)


def test_a_page_in_uneven_light_is_read():
    page = scan(CLAUSE, dpi=200)
    shadow = Image.linear_gradient("L").rotate(90).resize(page.size).point(lambda shade: 70 + shade * 0.7)
    assert read(ImageChops.multiply(page, shadow)) == Reading(CLAUSE)


def test_an_upside_down_page_is_read():
    assert CLAUSE in read(scan(f"{CLAUSE}<br>" * 3).rotate(180), "eng").text


def test_a_picture_without_text_is_not_counted():
    assert read(Image.radial_gradient("L")) == Reading("")


@needs_language("tha")
def test_another_script_is_read_or_named():
    page = scan(f"{THAI}<br>" * 3)
    assert "ค่าปรับ" in read(page).text
    assert "Thai script" in read(page, "eng").gap


@needs_language("tha")
def test_digits_that_nothing_can_check_are_withheld():
    reading = read(scan(f"{THAI} ๒๕๖๗<br>{THAI} 4500", dpi=200), "tha")
    assert (re.findall(r"\d+", reading.text), bool(reading.gap)) == (["4500"], True)
