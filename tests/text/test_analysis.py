"""What the analyse pass finds lies where FTS5 counts it, whatever the text."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from searchmcp.indexing.segments import segments_of
from searchmcp.model import Block, Part
from searchmcp.text import capitals
from searchmcp.text.analysis import analyse
from searchmcp.text.fold import fold_for_analysis, fold_keeping_case
from searchmcp.text.tokens import tokens
from searchmcp.text.values.model import LABEL
from searchmcp.text.values.scan import values_in
from tests.text.test_text import TRICKY

PIECES = [
    *"0123456789" * 2,
    *" .,-/:()[]%$€\t\n'\u00a0e",
    " ",
    "000",
    "2026",
    "March ",
    "th",
    "USD",
    " million",
    "万",
    " to ",
]
PIECES += ["1403", "ریال", "มี.ค.", "฿", "²", "۵", "A", "x"]


@settings(max_examples=400)
@given(st.text("aA0 ", max_size=30) | st.text(TRICKY + "AaЖж€?", max_size=30))
def test_a_token_is_spelt_again_from_its_style(text):
    analysis = analyse(segments_of(Part(blocks=[Block(text)])))
    folded, spellings = tokens(text), json.loads(analysis.spellings or "{}")
    assert len(capitals.shape_of(fold_for_analysis(text)).split()) == len(folded)
    styles = capitals.unpack(analysis.capitals, len(folded))
    spelt = [spellings.get(str(n)) or capitals.spelt(token, int(styles[n])) for n, token in enumerate(folded)]
    cased = fold_keeping_case(text)
    assert "".join(spelt) == "".join(c for c in cased if c.isalnum() or not c.isascii())


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_a_value_covers_tokens_that_have_its_digits(text):
    folded = tokens(text)
    for value in values_in(text):
        covered = folded[value.position : value.position + value.tokens]
        assert value.position >= 0
        assert len(covered) == value.tokens
        assert any(map(str.isdigit, "".join(covered)))
        assert value.kind != LABEL or str(int(value.value)) in covered[0]


CELLS = st.lists(st.sampled_from([piece for piece in PIECES if piece not in "\t\n"]), max_size=4).map("".join)


@settings(max_examples=300)
@given(st.lists(CELLS, min_size=1, max_size=4), st.lists(st.lists(st.integers(0, 3), max_size=4), max_size=6))
def test_cells_that_repeat_have_the_values_that_reading_each_gives(cells, rows):
    text = "".join("\t".join(cells[number % len(cells)] for number in row) + "\t\n" for row in rows)
    analysis = analyse(segments_of(Part(blocks=[Block("\t\n" + text, unit="row")])))
    stored = {
        (kind, value, position + step, *rest)
        for kind, value, position, *rest, repeats in analysis.each_value()
        for step in [0, *json.loads(repeats or "[]")]
    }
    assert stored == set(values_in("\t\n" + text))
