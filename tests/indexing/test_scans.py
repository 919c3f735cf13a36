"""OCR as a pass of a job: a page at a time, after all typed text."""

import io

import pytest
from kit.client import Client
from PIL import Image

from searchmcp import ReadRequest, errors
from searchmcp.text import fold
from tests.extract.driving import needs_ocr, pdf_document, picture_of, zip_of
from tests.library import Library, eventually, run_sql

pytestmark = needs_ocr


def half_scanned():
    document = pdf_document("The typed page names the landlord.", [(780, "EXHIBIT 4")], "A fee of 1,500 is due.")
    document[1].insert_image((40, 40, 560, 400), stream=picture_of("The scanned page names the guarantor."))
    return document.tobytes()


def tiff_of(*words):
    first, *rest = (Image.open(io.BytesIO(picture_of(f"The {word} page of the lease"))) for word in words)
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=rest)
    return file.getvalue()


@pytest.fixture
def reading(tmp_path):
    with Library(tmp_path, ocr_languages="eng", workers=1) as library:
        yield library


def test_a_scan_is_read_once_after_all_typed_text_and_its_quotes_are_marked(reading, faults):
    pdf = half_scanned()
    files = {"a photo.png": picture_of("A receipt for the deposit."), "b.pdf": pdf, "c.pdf": pdf, "z.txt": "typed"}
    assert reading.index(files).gaps.coverage == {"documentsSearched": 4}
    assert [page.partition("/")[0][-3:] for page in faults("ocr")] == ["pdf", "png"]
    assert reading.found("guarantor") == ["b.pdf", "c.pdf"] and reading.found("deposit") == ["a photo.png"]
    quotes = reading.fragments("landlord OR guarantor OR 1000 ~~ 2000", path="c.pdf")
    assert {fragment.location for fragment in quotes} == {"p. 1", "p. 2, OCR", "p. 3"}
    pieces = reading.service.read_document(ReadRequest("b.pdf")).pieces
    assert [piece.location for piece in pieces] == ["p. 1", "p. 2", "p. 2, OCR", "p. 3"]
    (reading.documents / "b.pdf").rename(reading.documents / "moved.pdf")
    reading.update()
    assert reading.found("guarantor") == ["c.pdf", "moved.pdf"] and len(faults("ocr")) == 2
    assert reading.service.check("default") == []


def test_ocr_text_outlives_a_new_folding_a_new_reader_and_a_changed_archive(reading, faults, monkeypatch):
    scan = ("scan.pdf", half_scanned())
    reading.index({"box.zip": zip_of(scan, ("note.txt", "old"))})
    with monkeypatch.context() as patch:
        patch.setattr(fold, "VERSION", fold.VERSION + 1)
        reading.update()
    reading.forget_reader("pdf")
    assert reading.update()[1] == 2
    reading.index({"box.zip": zip_of(("note.txt", "new"), ("renamed.pdf", scan[1]))})
    assert reading.found("guarantor") == ["box.zip/renamed.pdf"] and faults("ocr") == ["box.zip/scan.pdf#1"]
    assert reading.coverage() == {"documentsSearched": 2} and reading.service.check("default") == []


def test_pages_are_searchable_as_they_are_read_and_none_is_read_twice(library, serve, faults):
    library.write({"long.tif": tiff_of("red", "green", "blue")})
    faults.set("gate")
    client = serve(SEARCHMCP_OCR_LANGUAGES="eng")
    client.text("add_to_index", waitSeconds=0)
    reply = eventually(lambda: (reply := client.search("red"))["documentsFound"] and reply)
    assert reply["coverage"] == {"documentsSearched": 1, "pagesWithoutText": 2}
    progress = client.json("get_index_info")["progress"]
    assert (progress["done"], progress["total"], progress["ocr"]) == (1, 3, True)
    client.process.kill()
    client.process.wait()
    faults.clear("gate")
    successor = serve(SEARCHMCP_OCR_LANGUAGES="eng")
    eventually(lambda: successor.search("blue")["coverage"] == {"documentsSearched": 1})
    assert faults("ocr").count("long.tif/#1") == 1
    assert [piece.text.split()[1] for piece in library.service.read_document(ReadRequest("long.tif")).pieces] == [
        *("red", "green", "blue")
    ]


def test_a_page_that_was_read_and_not_yet_put_in_its_document_is_not_read_again(reading, faults):
    reading.index({"a.tif": tiff_of("red", "green")}, ocr_languages="off")
    run_sql(reading.index_file, """UPDATE ocr_pages SET reading = '["The saved page", ""]' WHERE number = 1""")
    assert reading.index(ocr_languages="eng").gaps.coverage == {"documentsSearched": 1}
    assert reading.found("saved green") == ["a.tif"] and faults("ocr") == ["a.tif/#2"]


def test_scans_are_counted_until_ocr_is_on(library):
    library.write({"lease.pdf": half_scanned()})
    with Client.serving(library.documents, library.indexes, SEARCHMCP_OCR_LANGUAGES="off") as client:
        reply = client.text("add_to_index")
        assert "1 pagesWithoutText" in reply and "OCR is off" in reply
        found = client.search("guarantor")
        assert (found["documentsFound"], found["coverage"]["pagesWithoutText"]) == (0, 1)
    with Client.serving(library.documents, library.indexes) as client:
        assert "pagesWithoutText" not in client.text("update_index")
        assert client.search("guarantor")["documentsFound"] == 1


def test_an_index_remembers_its_languages(reading):
    assert reading.index({"lease.pdf": half_scanned()}, ocr_languages="off").gaps.coverage["pagesWithoutText"] == 1
    reading.update()
    assert reading.found("guarantor") == []
    with pytest.raises(errors.ArgumentError, match="ocrLanguages"):
        reading.index(ocr_languages="--psm")
    assert reading.index(ocr_languages="eng").gaps.coverage == {"documentsSearched": 1}
