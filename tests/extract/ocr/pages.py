"""Small scans and photos made by code."""

import io

import pymupdf
import pytest
from PIL import Image

from searchmcp.extract import ocr
from searchmcp.extract.ocr import models, tesseract

needs_models = pytest.mark.skipif(not models.are_installed(), reason="the built-in OCR models are not installed")

CLAUSE = "The tenant shall pay the penalty within thirty days of the notice."
THAI = "ผู้เช่าต้องชำระค่าปรับทันทีเมื่อเลิกสัญญาก่อนกำหนด"


def needs_language(*languages):
    return pytest.mark.skipif(not tesseract.installed() >= {*languages}, reason=f"Tesseract lacks one of {languages}")


def scan(html, width=420, height=100, dpi=150):
    page = pymupdf.open().new_page(width=width, height=height)
    page.insert_htmlbox((15, 15, width - 15, height - 5), html)
    return page.get_pixmap(dpi=dpi, colorspace="gray").pil_image()


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def read(picture, languages="auto", kind="PNG"):
    return ocr.read_picture(saved(picture, kind), languages)


def scenery(size):
    return Image.effect_mandelbrot(size, (-0.8, 0.05, -0.7, 0.15), 60)
