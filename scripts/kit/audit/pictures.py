"""Pictures of text: those pasted into documents, and clean and poor scans of whole pages."""

import io
import random

import pymupdf
from PIL import Image, ImageChops, ImageFilter

WIDTH_CM, LINE_CM = 11, 0.9
_POINTS_IN_CM = 72 / 2.54


def pasted(picture, script):
    """A PNG file of the lines."""
    with pymupdf.open() as document:
        page = document.new_page(width=WIDTH_CM * _POINTS_IN_CM, height=LINE_CM * _POINTS_IN_CM * len(picture.lines))
        direction = "rtl" if script.from_right else "ltr"
        html = f'<div dir="{direction}" style="font-size:12pt">{"<br>".join(picture.lines)}</div>'
        page.insert_htmlbox(page.rect + (4, 2, -4, 0), html)  # noqa: RUF005
        return page.get_pixmap(dpi=200).tobytes("png")


def scan(typed, target, poor):
    """Writes a PDF that has only a picture of each page of another."""
    with pymupdf.open(typed) as source, pymupdf.open() as scanned:
        for page in source:
            pixels = page.get_pixmap(dpi=150 if poor else 300, colorspace=pymupdf.csGRAY)
            image = Image.frombytes("L", (pixels.width, pixels.height), pixels.samples)
            if poor:
                image = _spoilt(image, random.Random(f"{target.name} {page.number}"))
            file = io.BytesIO()
            image.save(file, "JPEG", quality=50 if poor else 85)
            sheet = scanned.new_page(width=page.rect.width, height=page.rect.height)
            sheet.insert_image(sheet.rect, stream=file.getvalue())
        scanned.save(target)


def _spoilt(image, chance):
    """Turned, blurred, grainy and unevenly lit, like a photo taken at a desk."""
    image = image.rotate(chance.choice((-2, 2)), Image.Resampling.BICUBIC, fillcolor=255)
    image = image.filter(ImageFilter.GaussianBlur(0.7))
    light = Image.linear_gradient("L").rotate(chance.choice((0, 90, 180, 270))).resize(image.size)
    image = ImageChops.multiply(image, light.point(lambda level: 110 + level * 145 // 255))
    grain = Image.frombytes("L", image.size, chance.randbytes(image.width * image.height))
    return Image.blend(image, grain, 0.06)
