"""Folding, tokens, segments, sentences and clause numbers."""

import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchmcp.indexing.segments import segments_of
from searchmcp.model import Block, Part
from searchmcp.store.tokenizer import needs_folded_copy, sqlite_tokens
from searchmcp.text.clauses import clause_at
from searchmcp.text.fold import fold, fold_keeping_case
from searchmcp.text.sentences import sentence_around
from searchmcp.text.tokens import Passage, count_tokens, tokens

TRICKY = "aZ9 .\n’é\u0301\u0306ийßİﬁ™½\u00ad\u200c\u200dกา\u0e49\u0e4dำ合か\u3099한\u1112\u1161ﻋعَﷺ٣काम\x01\x02\uf0b7😀"
texts = st.text(TRICKY, max_size=30) | st.text("aZ9 .é\u0301ß™½\u00ad", max_size=30) | st.text(max_size=30)


@settings(max_examples=1500)
@given(texts)
def test_fts5_and_our_code_give_the_same_tokens(text):
    assert sqlite_tokens(fold(text) if needs_folded_copy(text) else text) == tokens(text)
    assert count_tokens(text) == len(tokens(text))


def test_every_character_folds_to_what_fts5_leaves_alone():
    assigned = [
        chr(code) for code in range(sys.maxunicode) if unicodedata.category(chr(code)) not in ("Cs", "Cn", "Co")
    ]
    text = " ".join(f"a{character}b" for character in assigned)
    assert sqlite_tokens(fold(text)) == tokens(text)


@settings(max_examples=1500)
@given(texts)
def test_a_token_is_found_by_its_number(text):
    passage = Passage(text, first_token=7)
    for number, token in enumerate(tokens(text), 7):
        assert passage.folded[slice(*passage.folded_span(number, number))] == token
        start, end = passage.span(number, number)
        assert token in tokens(text[start:end])
        assert passage.tokens_before(start) <= number < passage.tokens_before(end)


@settings(max_examples=40)
@given(st.text(TRICKY, min_size=1, max_size=12), st.integers(300, 900))
def test_segments_have_the_tokens_of_their_text_joined(unit, times):
    segments = segments_of(Part(blocks=[Block(unit * times)]))
    joined = "".join(segment.text for segment in segments)
    assert sqlite_tokens("".join(segment.folded or segment.text for segment in segments)) == tokens(joined)
    assert sum(segment.tokens for segment in segments) == len(tokens(joined))
    assert "".join(joined.split()) == "".join((unit * times).split())


def test_english_with_typography_needs_no_second_copy():
    assert not needs_folded_copy("The tenant’s “café” — § 12\u00a0• naïve")
    assert needs_folded_copy("Straße")


def test_case_can_be_kept():
    assert fold_keeping_case("École ﬁNE") == "Ecole fiNE"


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (
            "One ends. Acme Inc. Europe pays the FEE to Dr. J. Smith. Next one.",
            "Acme Inc. Europe pays the FEE to Dr. J. Smith.",
        ),
        (
            "A wrapped\nline has the FEE of 1.5 percent\nin it. Other.",
            "A wrapped line has the FEE of 1.5 percent in it.",
        ),
        ("Title\n\nThe FEE is\n\ndouble-spaced here\n\nNext", "The FEE is double-spaced here"),
        ("no stop here\n4.2 The FEE is due\n4.3 Other", "4.2 The FEE is due"),
        ('See Exhibit A. He said "pay the FEE." Then left.', 'He said "pay the FEE."'),
        ("第一句。支付FEE违约金。第三句。", "支付FEE违约金。"),
    ],
)
def test_sentences(text, sentence):
    start = text.index("FEE")
    assert " ".join(text[slice(*sentence_around(text, start, start + 3))].split()) == sentence


@pytest.mark.parametrize(
    ("text", "clause"),
    [
        ("12.2 Notice.\n\n12.3 Penalty. One sentence.\nThe FEE applies.", "12.3"),
        ("Section 4. Fees\n\n(a) The FEE applies.", "4"),
        ("12.3 Penalty. As set out in Section\n4.1 The FEE applies.", ""),
        ("12.3 Penalty.\n\nEXHIBIT B\n\nThe FEE applies.", ""),
        ("12.3 Penalty applies. 12.4 Notice. The FEE applies.", ""),
        ("12.3 Steps:\n\n1. Write.\n\n2. Pay the FEE.", ""),
        ("The rate is\n2.5 percent of the FEE.", ""),
        ("No numbers, only a FEE.", ""),
    ],
)
def test_a_clause_number_is_right_or_absent(text, clause):
    assert clause_at(text, text.index("FEE"), text.index("FEE") + 3) == clause
