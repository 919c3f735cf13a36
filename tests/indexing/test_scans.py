"""OCR as the second pass of a job."""

import pytest
from kit.client import Client

from tests.extract.driving import needs_tesseract, pdf_document, picture_of
from tests.library import Library

pytestmark = needs_tesseract


def half_scanned():
    document = pdf_document("The typed page names the landlord.", [(780, "EXHIBIT 4")])
    document[1].insert_image((40, 40, 560, 400), stream=picture_of("The scanned page names the guarantor."))
    return document.tobytes()


def test_a_scan_is_read_once_after_all_typed_text_and_its_quotes_are_marked(tmp_path, faults):
    pdf = half_scanned()
    with Library(tmp_path, ocr_languages="eng", workers=1) as library:
        files = {"a photo.png": picture_of("A receipt for the deposit."), "b.pdf": pdf, "c.pdf": pdf, "z.txt": "typed"}
        assert library.index(files).gaps.coverage == {"documentsSearched": 4}
        typed, scanned = faults("extract")[:3], faults("extract")[3:]
        assert (sorted(typed), scanned) == (["a photo.png", "b.pdf", "z.txt"], ["b.pdf", "a photo.png"])
        assert library.found("guarantor") == ["b.pdf", "c.pdf"] and library.found("deposit") == ["a photo.png"]
        assert {f.location for f in library.fragments("landlord OR guarantor", path="c.pdf")} == {"p. 1", "p. 2, OCR"}
        (library.documents / "b.pdf").rename(library.documents / "moved.pdf")
        library.update()
        assert library.found("guarantor") == ["c.pdf", "moved.pdf"] and len(faults("extract")) == 5


@pytest.mark.parametrize(
    ("without", "advice"), [({"PATH": ""}, "tesseract"), ({"SEARCHMCP_OCR_LANGUAGES": "off"}, "OCR is off")]
)
def test_scans_are_counted_until_ocr_can_read_them(library, without, advice):
    library.write({"lease.pdf": half_scanned()})
    with Client.serving(library.documents, library.indexes, **without) as client:
        reply = client.text("add_to_index")
        assert "1 pagesWithoutText" in reply and advice in reply
        found = client.search("guarantor")
        assert (found["documentsFound"], found["coverage"]["pagesWithoutText"]) == (0, 1)
    with Client.serving(library.documents, library.indexes) as client:
        assert "pagesWithoutText" not in client.text("update_index")
        assert client.search("guarantor")["documentsFound"] == 1
