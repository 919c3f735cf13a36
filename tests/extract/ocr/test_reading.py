from searchmcp.extract.ocr import Reading, blocks_of


def test_a_word_broken_at_the_end_of_a_line_is_kept_both_ways():
    flow, aside = blocks_of(Reading("the indem-\nnity"), "", "p. 2", 2)
    assert (flow.text, flow.page, flow.ocr, flow.aside) == ("the indem-nity", 2, True, False)
    assert (aside.text, aside.aside) == ("indemnity", True)


def test_a_typed_line_is_dropped_and_a_short_one_that_it_holds_by_chance_is_not():
    (block,) = blocks_of(Reading("Received by legal\nIt is not\nlegal"), "RECEIVED BY LEGAL", "", 1)
    assert block.text == "It is not\nlegal"
