"""Words that are drawn in pieces, and what stands beside them."""

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymupdf import mupdf

from searchmcp.extract.formats.pdf.layout import Layout
from tests.extract.driving import asides, flow, has_phrase
from tests.extract.formats.pdf.typesetting import PROSE, Sheet


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (["The fee is $450", ("2", 4), " a month."], "The fee is $450 a month."),
        (["The fee is $450", ("2", -2), " a month."], "The fee is $450 a month."),
        (["Within 30", ("12", 4), " days."], "Within 30 days."),
        (["An indemnity", ("a", 4), " is owed."], "An indemnity is owed."),
        (["An indemnity", ("3", -2), " is owed."], "An indemnity is owed."),
        (["On the 1", ("st", 4), " of May"], "On the 1st of May"),
        (["Pure H", ("2", -2), "O in 80 m", ("3", 4), " tanks"], "Pure H₂O in 80 m³ tanks"),
    ],
)
def test_a_mark_joins_its_neighbour_only_where_it_is_part_of_the_word(runs, text):
    assert Sheet().line(100, *runs).flow() == text


def test_a_phrase_runs_past_the_footnotes_to_the_next_page():
    sheet = Sheet().line(100, "The tenant", ("1", 4), " is liable for gross")
    sheet.line(700, ("1", 4)).put(77, 700, "Or the guarantor, if there is one.", size=9)
    found = sheet.turn().line(100, "negligence alone.").read()
    assert flow(found) == "The tenant is liable for gross negligence alone."
    assert [block.place for block in found.blocks if "guarantor" in block.text] == ["p. 1, footnote"]


@pytest.mark.parametrize(
    ("height", "text", "struck"), [(3, "Pay within 60 days", ["30"]), (-1.5, "Pay within 3060 days", [])]
)
def test_what_is_struck_out_leaves_the_flow_and_what_is_underlined_stays(height, text, struck):
    sheet = Sheet()
    start = sheet.put(72, 100, "Pay within ")
    end = sheet.put(start, 100, "30")
    sheet.put(end, 100, "60 days")
    found = sheet.rule((start, 100 - height), (end, 100 - height)).read()
    assert flow(found) == text
    assert [block.text.strip() for block in found.blocks if block.place == "p. 1, struck out"] == struck


def test_a_line_under_a_word_does_not_end_the_paragraph():
    sheet = Sheet().line(100, "Notice is").rule((72, 102), (100, 102)).line(114, "given in writing.")
    assert sheet.read().blocks[0].text == "Notice is\ngiven in writing."


@pytest.mark.parametrize("accent_first", [True, False])
def test_an_accent_goes_on_the_letter_under_it(accent_first):
    sheet = Sheet()
    x = sheet.put(72, 100, "The tenant´s K")
    for text in ("¨", "u") if accent_first else ("u", "¨"):
        sheet.put(x + (1.2 if text == "¨" else 0), 100, text)
    sheet.put(x + 6.1, 100, "ndigung")
    assert sheet.flow() == "The tenant´s Kündigung"


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.text("abdeghmnoSTUW", min_size=2, max_size=8), min_size=2, max_size=4),
    st.floats(2, 7),
    st.booleans(),
)
def test_letter_spaced_words_are_whole(words, spacing, has_spaces):
    sheet, x = Sheet(), 72
    for character in " ".join(words):
        end = sheet.put(x, 100, character) if has_spaces or character != " " else x + 3
        x = end + spacing
    assert sheet.flow() == " ".join(words)


def test_letters_typed_with_spaces_are_found_both_ways():
    found = Sheet().line(100, "W I T N E S S E T H:").line(130, "Take plan A a step on.").read()
    assert (flow(found), asides(found)) == ("WITNESSETH: Take plan A a step on.", [(1, "W I T N E S S E T H")])


def test_words_that_are_set_tightly_are_apart():
    sheet, x = Sheet(), 72
    for word in ["medical", "history", "of", "diabetes", "and", "asthma"]:
        x = sheet.put(x, 100, word) + 1.3
    assert sheet.flow() == "medical history of diabetes and asthma"


@pytest.mark.parametrize("drawn_first", [True, False])
def test_a_drop_capital_joins_its_word(drawn_first):
    sheet = Sheet()
    pieces = [(100, 100, "ermination needs notice"), (100, 114, "in writing, which is"), (100, 128, "sent by post.")]
    pieces.insert(0 if drawn_first else 3, (72, 128, "T", 44))
    for piece in pieces:
        sheet.put(*piece)
    assert sheet.flow() == "Termination needs notice in writing, which is sent by post."


@pytest.mark.parametrize(("x", "step"), [(40, 1), (520, 1), (40, 5)])
def test_line_numbers_in_a_margin_part_no_phrase(x, step):
    sheet = Sheet()
    for number, text in enumerate(PROSE * 4, 1):
        if number % step == 0:
            sheet.put(x, 100 + 14 * number, str(number), size=9)
        sheet.put(72, 100 + 14 * number, text)
    assert sheet.flow() == " ".join(PROSE * 4)


@pytest.mark.parametrize("next_number", [1, 5], ids=["start again", "go on"])
def test_the_few_line_numbers_of_a_short_page_part_no_phrase(next_number):
    sheet = Sheet()
    for first, texts in ((1, PROSE), (next_number, ["That is agreed by the two sides, who", "sign below."])):
        for at, text in enumerate(texts):
            sheet.put(40, 100 + 14 * at, str(first + at), size=9)
            sheet.put(72, 100 + 14 * at, text)
        sheet.turn()
    assert sheet.flow() == " ".join([*PROSE, "That is agreed by the two sides, who sign below."])


def test_a_page_that_is_drawn_out_of_order_is_read_from_its_top():
    sheet = Sheet()
    for at in (1, 3, 0, 2):
        sheet.line(100 + 30 * at, PROSE[at])
    assert sheet.flow() == " ".join(PROSE)


def test_widely_spaced_columns_whose_lines_take_turns_down_the_page_are_not_mixed():
    sheet = Sheet()
    for at, text in enumerate(PROSE):
        sheet.put(*((40, 100 + 30 * at) if at < 2 else (310, 55 + 30 * at)), text, size=7)
    assert sheet.flow() == " ".join(PROSE)


def test_the_rest_of_a_footnote_from_the_page_before_leaves_the_flow():
    sheet = Sheet().line(100, "The tenant", ("2", 4), " is liable for gross").rule((72, 675), (200, 675))
    sheet.put(72, 688, "as the court held in the first case.", size=9)
    sheet.line(700, ("2", 4)).put(77, 700, "Or the guarantor, if there is one.", size=9)
    assert sheet.turn().line(100, "negligence alone.").flow() == "The tenant is liable for gross negligence alone."


def test_line_numbers_that_are_typed_part_no_phrase():
    sheet = Sheet()
    for number, text in enumerate(PROSE * 3, 1):
        sheet.put(40, 100 + 20 * number, f"{number:2}  {text}", font="cour", size=10)
    assert sheet.flow() == " ".join(PROSE * 3)


def test_the_numbers_of_a_table_are_not_line_numbers():
    sheet = Sheet()
    for number, item in enumerate(("Bolt", "Nut", "Washer", "Screw"), 1):
        sheet.cells(100 + 14 * number, (72, 120, 300), str(number), item, f"{number}0.50")
    assert has_phrase(sheet.read(), "2 Nut 20.50")


def test_a_line_feed_in_the_text_of_a_glyph_keeps_lines_in_step():
    sheet = Sheet().line(100, "q").line(200, "It costs $450", ("2", 4), " now")
    first = sheet.page.get_contents()[0]
    marked = b"/Span <</ActualText (one\\n\\ntwo)>> BDC " + sheet.document.xref_stream(first) + b" EMC"
    sheet.document.update_stream(first, marked)
    assert sheet.flow() == "one two It costs $450 now"


def test_the_structures_read_from_memory_are_those_that_pymupdf_reports():
    sheet = Sheet().prose().line(200, "Fee", ("2", 4)).rule((72, 300), (200, 300))
    sheet.page.insert_text((300, 500), "Turned", rotate=90)
    layout = Layout(mupdf.fz_load_page(sheet.document.this, 0))
    reported = [line for block in sheet.page.get_text("rawdict", flags=0)["blocks"] for line in block["lines"]]
    assert [line.box.direction for line in layout.lines] == [line["dir"] for line in reported]
    assert layout.drawings == [pytest.approx((72, 300, 200, 300), abs=0.6)]
    for line, theirs in zip(layout.lines[:-1], reported, strict=False):
        characters = [(one, span["size"]) for span in theirs["spans"] for one in span["chars"]]
        assert [(glyph.text, glyph.left, glyph.right, glyph.baseline, glyph.size) for glyph in line.glyphs] == [
            (one["c"], one["bbox"][0], one["bbox"][2], one["origin"][1], size) for one, size in characters
        ]
        assert pymupdf.Rect(line.area).intersects(theirs["bbox"]) and line.glyphs[0].is_visible
