import re

import pytest

from searchmcp.extract import marks


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("a fee of $450^{2} is due", "a fee of $450 is due"),
        ("a fee of $10^{2}.", "a fee of $10."),
        ("indemnity^{3,4} clause", "indemnity clause"),
        ("the tenant's^{(a)} goods", "the tenant's goods"),
        ("the tenant's^{2} goods", "the tenant's goods"),
        ("clause 1.^{2}5 days", "clause 1. 5 days"),
        ("^{1}See above", "1 See above"),
        ("the 21^{st} day", "the 21st day"),
        ("M^{me} Roux", "Mme Roux"),
        ("80 m^{2} and 3 × 10^{-6}", "80 m² and 3 × 10⁻⁶"),
        ("5 см^{2}, 9 ซม.^{3}", "5 см², 9 ซม.³"),
        ("3^{1}/_{2} inches", "3 1/2 inches"),
        ("Acme^{TM} glue", "Acme TM glue"),
        ("H_{2}O and Ca(OH)_{2}", "H₂O and Ca(OH)₂"),
        ("indemnity_{2} of 450_{3}", "indemnity of 450"),
    ],
)
def test_a_mark_joins_its_neighbour_only_where_it_is_part_of_the_word(typed, written):
    while run := re.search(r"([\^_])\{(.*?)\}", typed):
        before, after = typed[: run.start()], typed[run.end() :]
        typed = before + (marks.raised if run[1] == "^" else marks.lowered)(before, run[2], after) + after
    assert typed == written
