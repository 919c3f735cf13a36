import io
import struct

import pytest
from PIL import Image

from searchmcp.extract.formats.media import metafile
from searchmcp.extract.items import OcrPage, Problem
from searchmcp.extract.source import Source


def emf_items(kind, body):
    records = ((1, bytes(32) + b" EMF"), (kind, body), (14, b""))
    data = b"".join(struct.pack("<II", kind, 8 + len(body)) + body for kind, body in records)
    return list(metafile.read(Source("a.emf", data, len(data))))


@pytest.mark.parametrize(("kind", "fields"), [(77, 76), (81, 40)], ids=["StretchBlt", "StretchDIBits"])
def test_a_bitmap_in_a_drawing_goes_to_ocr(kind, fields):
    file = io.BytesIO()
    Image.new("RGB", (200, 20), "white").save(file, "DIB")
    start, bitmap = 8 + fields + 16, file.getvalue()
    items = emf_items(kind, bytes(fields) + struct.pack("<IIII", start, 40, start + 40, len(bitmap) - 40) + bitmap)
    [page] = (item for item in items if isinstance(item, OcrPage))
    assert Image.open(io.BytesIO(page.render())).size == (200, 20)


@pytest.mark.parametrize("is_dual", [False, True])
def test_a_drawing_that_is_only_in_emf_plus_is_counted(is_dual):
    items = emf_items(70, struct.pack("<I4sHH", 8, b"EMF+", 0x4001, is_dual))
    assert any(isinstance(item, Problem) for item in items) != is_dual
