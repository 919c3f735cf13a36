import io
import json
import re
import subprocess
import sys
from datetime import UTC, datetime

import pymupdf
import pytest
from PIL import Image, ImageChops

from searchmcp.errors import ReadError
from searchmcp.extract import render
from searchmcp.extract.driver import extract
from searchmcp.extract.formats.pdf import sharing, thai
from searchmcp.model import Status
from tests.data import sample
from tests.extract.driving import (
    asides,
    flow,
    has_phrase,
    part,
    parts,
    pdf_document,
    pdf_of,
    picture_of,
    source,
    zip_of,
)
from tests.extract.formats.pdf.typesetting import Sheet

SENTENCE = "The tenant shall keep the premises in good repair at all times and shall"


def read(*pages):
    return part("a.pdf", pdf_of(*pages))


def with_glyphs(letters, codes):
    """A PDF that draws these codes from left to right, in a font that says they stand for `letters`."""
    return Sheet().line(100, codes).claim(letters).read()


def test_each_page_is_a_block_with_its_printed_label():
    document = pdf_document("Preface", "Rent", "Notice")
    document.set_page_labels([{"startpage": 0, "style": "r"}, {"startpage": 2, "style": "D", "firstpagenum": 3}])
    assert [block[:3] for block in part("a.pdf", document.tobytes()).blocks] == [
        ("Preface", "p. 1 (printed i)", 1),
        ("Rent", "p. 2 (printed ii)", 2),
        ("Notice", "p. 3", 3),
    ]


@pytest.mark.parametrize("footer_first", [False, True])
def test_a_phrase_runs_past_the_footer(footer_first):
    pages = [
        [(40, "Acme Lease"), (100, body), (800, f"Confidential, page {number} of 2")]
        for number, body in enumerate(("There is a termination", "penalty applies"), 1)
    ]
    found = read(*([page[2], *page[:2]] if footer_first else page for page in pages))
    assert flow(found) == "There is a termination penalty applies"
    assert has_phrase(found, "Confidential, page 2 of 2")
    assert {page for page, _ in asides(found)} == {1, 2}


def test_pages_from_one_template_keep_their_body():
    found = read(*([(100, f"Invoice {n}"), (200, f"Pay {n}0 euros"), (800, f"Page {n}")] for n in (1, 2, 3)))
    assert flow(found).startswith("Invoice 1 Pay 10 euros Invoice 2")
    assert flow(read("Same", "Same")) == "Same Same"


def test_both_readings_of_a_broken_word_are_found():
    found = read("An early termi-\nnation ends the non-\ncompete clause.")
    assert flow(found) == "An early termination ends the non-compete clause."
    assert asides(found) == [(1, "termi-nation"), (1, "noncompete")]


def test_the_document_settles_a_hyphen():
    found = read("A co-\nowner may re-\nnew. Each co-owner must renew.")
    assert (flow(found), asides(found)) == ("A co-owner may renew. Each co-owner must renew.", [])


def test_a_word_broken_by_a_page_break_is_whole():
    assert flow(read("An early termi-", "nation fee")) == "An early termination fee"


def test_wide_line_spacing_does_not_end_a_sentence():
    found = read([(100, SENTENCE), (140, "Pay Rent."), (180, "Heading"), (220, "Next")])
    assert found.blocks[0].text == f"{SENTENCE}\nPay Rent.\n\nHeading\n\nNext"


def test_ligatures_become_letters():
    assert flow(with_glyphs({"X": "\ufb01"}, "conXdential")) == "confidential"


def test_arabic_is_in_the_order_of_reading():
    letters = {"a": "خ", "b": "لا", "c": "ل", "1": "١", "4": "٤"}
    assert flow(with_glyphs(letters, "14 cba")) == "خلال ١٤"
    assert flow(with_glyphs(letters, "Hello cba World")) == "Hello خلال World"


def test_thai_marks_are_mended():
    assert thai.mended("ก าหนด น\u0e4d\u0e49า ป\uf701 ผู \u0e49") == "กำหนด น้ำ ปิ ผู้"


def test_a_page_of_unknown_glyphs_needs_ocr():
    found = with_glyphs(dict.fromkeys("abc", "\ufffd"), "abc cab bca")
    assert (found.status, found.pages_without_text) == (Status.PAGES_WITHOUT_TEXT, 1)


def test_all_that_is_beside_the_pages_is_read():
    document = pdf_document("Body")
    page = document[0]
    page.add_text_annot((200, 200), "Check the deposit")
    page.add_file_annot((300, 300), b"pinned words", "pinned.txt", desc="Pinned")
    field = pymupdf.Widget()
    field.field_type, field.field_name, field.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, "name", "Zoe Tenant"
    field.rect = pymupdf.Rect(72, 400, 300, 420)
    page.add_widget(field)
    document.set_toc([[1, "Schedule of fees", 1]])
    document.embfile_add("inner", pdf_of("Inner words"), filename="inner.pdf")
    document.set_metadata({"title": "Lease", "author": "Ann", "creationDate": "D:20260304120000+01'00'"})
    found = parts("a.pdf", document.tobytes())
    own = found[""]
    assert (flow(found["inner.pdf"]), flow(found["pinned.txt"])) == ("Inner words", "pinned words")
    assert {(1, "Check the deposit"), (1, "Schedule of fees")} <= set(asides(own))
    assert sum(block.text.count("Zoe Tenant") for block in own.blocks) == 1
    assert (own.status, own.properties) == (Status.INDEXED, {"title": "Lease", "author": "Ann"})
    assert own.created == datetime(2026, 3, 4, 11, tzinfo=UTC).timestamp()


def test_only_a_password_to_open_keeps_a_file_unread():
    locked = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner", "permissions": 0}
    assert flow(part("a.pdf", pdf_document("Rent").tobytes(**locked))) == "Rent"
    found = part("a.pdf", pdf_document("Rent").tobytes(user_pw="user", **locked))
    assert (found.status, found.reason) == (Status.UNREADABLE, "password-protected")


def test_each_listed_password_is_tried(monkeypatch, tmp_path):
    (tmp_path / "passwords.txt").write_text("wrong\nรหัสลับ\n", "utf-8")
    monkeypatch.setenv("SEARCHMCP_PASSWORDS_FILE", str(tmp_path / "passwords.txt"))
    locked = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner"}
    assert flow(part("a.pdf", pdf_document("Net pay").tobytes(user_pw="รหัสลับ", **locked))) == "Net pay"
    assert part("a.pdf", pdf_document("Net pay").tobytes(user_pw="other", **locked)).reason == "password-protected"


def test_a_cut_file_is_reported():
    data = pdf_of(*(f"Clause {letter}" for letter in "abcdefgh"))
    found = part("a.pdf", data[: len(data) // 2])
    assert (found.status, found.reason) == (Status.PARTLY_READ, "damaged (the end of the file is missing)")
    assert flow(found).startswith("Clause a")


def test_a_damaged_page_costs_only_itself():
    document = pdf_document("First", "Second", "Third")
    contents = document[1].get_contents()[0]
    document.update_stream(contents, b"not deflated at all", compress=False)
    document.xref_set_key(contents, "Filter", "/FlateDecode")
    found = part("a.pdf", document.tobytes())
    assert (flow(found), found.reason) == ("First Third", "damaged (page 2 could not be read in full)")


def test_scans_are_decided_page_by_page():
    document = pdf_document("Typed, with a logo", [], "RECEIVED", [], [])
    picture = picture_of("Scanned words")
    document[0].insert_image((400, 20, 480, 50), stream=picture)
    for page in document.pages(2, 5):
        page.insert_image(page.rect, stream=picture, keep_proportion=False, overlay=False)
    document[4].insert_text((72, 100), "Scanned words", render_mode=3)
    found = part("a.pdf", document.tobytes())
    assert (found.status, found.pages_without_text) == (Status.PAGES_WITHOUT_TEXT, 2)


def test_letters_drawn_as_outlines_need_ocr():
    drawing = pdf_document("These words were turned into outlines")[0].get_svg_image()
    outlined = pymupdf.open(stream=drawing.encode(), filetype="svg").convert_to_pdf()
    assert part("a.pdf", outlined).pages_without_text == 1


def test_nothing_is_printed_and_no_model_is_loaded(tmp_path):
    document = pdf_document("Rent")
    contents = document[0].get_contents()[0]
    document.update_stream(contents, document.xref_stream(contents) + b" 1 2 nonsense ")
    document.save(tmp_path / "a.pdf")
    code = (
        "import sys; from searchmcp.extract.driver import *; path = sys.argv[1];"
        "part, = extract(Source(path, path, 999));"
        "print(part.status, part.blocks[0].text, 'onnxruntime' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "a.pdf"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("indexed Rent False\n", "")


@pytest.mark.parametrize("others_fail", [False, True])
def test_shared_pages_arrive_whole_and_in_order(monkeypatch, others_fail):
    data = pdf_of(*([(100, f"Clause {number}"), (800, str(number))] for number in range(1, 131)))
    read_here = []
    real = sharing.read_page
    monkeypatch.setattr(sharing, "read_page", lambda *given: read_here.append(1) or real(*given))
    monkeypatch.setattr(sharing, "PAGES_FOR_EACH_PROCESS", 50)
    if others_fail:
        monkeypatch.setattr(sharing, "_BatchReader", lambda path: sys.exit)
    (found,) = extract(source("a.pdf", data, cores=2))
    assert flow(found) == " ".join(f"Clause {number}" for number in range(1, 131))
    assert len(read_here) == (130 if others_fail else 75)


def test_quotations_from_real_contracts_are_found():
    def words(text):
        return re.findall(r"[^\W_]+", text.casefold())

    texts, found = {}, []
    for line in sample("contracts/clauses.jsonl").read_text(encoding="utf-8").splitlines():
        clause = json.loads(line)
        if clause["pdf"] not in texts:
            blocks = part("a.pdf", sample(f"contracts/pdf/{clause['pdf']}").read_bytes()).blocks
            stored = " ".join(block.text for block in sorted(blocks, key=lambda block: block.aside))
            texts[clause["pdf"]] = f" {' '.join(words(stored))} "
        for quoted in map(words, clause["text"].split("<omitted>")):
            runs = (" ".join(quoted[start : start + 8]) for start in range(0, len(quoted) - 7, 8))
            found += (f" {run} " in texts[clause["pdf"]] for run in runs)
    assert sum(found) / len(found) >= 0.997


def highlighted(data, word, inner_path="", name="a.pdf"):
    """The box, in points, of what changes in the image of page 1 when the word is highlighted."""
    finders = (lambda _: [], lambda text: [match.span() for match in re.finditer(word, text)])
    images = [render.page_image(source(name, data), inner_path, 1, find)[0] for find in finders]
    plain, marked = (Image.open(io.BytesIO(image)) for image in images)
    return [side * 842 / max(plain.size) for side in ImageChops.difference(plain, marked).getbbox()]


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_match_is_highlighted_where_it_stands(rotation):
    document = pdf_document("The penalty is due")
    document[0].set_rotation(rotation)
    where = document[0].search_for("penalty")[0] * document[0].rotation_matrix
    assert highlighted(document.tobytes(), "penalty") == pytest.approx(list(where), abs=2)


def test_a_broken_word_in_a_member_is_highlighted():
    data = zip_of(("in.zip", zip_of(("a.pdf", pdf_of("termi-\nnation")))))
    _, top, _, bottom = highlighted(data, "termination", "in.zip/a.pdf", "x.zip")
    assert bottom - top > 25


@pytest.mark.parametrize(
    ("name", "inner_path", "page", "said"),
    [
        ("a.pdf", "", 2, "no page 2"),
        ("a.txt", "", 1, "only PDF pages"),
        ("a.pdf", "gone.pdf", 1, "no longer"),
    ],
)
def test_what_cannot_be_shown_says_why(name, inner_path, page, said):
    data = pdf_of("Rent") if name == "a.pdf" else b"Rent"
    with pytest.raises(ReadError, match=said):
        render.page_image(source(name, data), inner_path, page, lambda _: [])
