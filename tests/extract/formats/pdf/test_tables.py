import random

import pytest

from searchmcp.extract.formats.pdf import pdf
from tests.extract.driving import flow
from tests.extract.formats.pdf.typesetting import PROSE, Sheet, rows

NAMES = "Item\tDebit\tCredit"
COLUMNS = (72, -300, -400)


def ledger(*lines, y=200, sheet=None):
    sheet = sheet or Sheet()
    for at, line in enumerate(lines):
        sheet.cells(y + 14 * at, COLUMNS, *line.split("|"))
    return sheet


def test_an_empty_cell_keeps_its_column():
    found = ledger("Item|Debit|Credit", "Nut|20.00|", "Bolt||500.00", sheet=Sheet().prose()).prose(260).read()
    assert rows(found) == [("", NAMES), (NAMES, "Nut\t20.00"), (NAMES, "Bolt\t\t500.00")]
    assert [block.unit for block in found.blocks] == ["line", "row", "row", "line"]


@pytest.mark.parametrize(
    "lines",
    [("Annual boiler|180.00|", "inspection||"), ("Annual boiler||", "inspection|180.00|")],
    ids=["amount on the first line", "amount on the last line"],
)
def test_a_wrapped_cell_is_one_cell(lines):
    found = ledger("Item|Debit|Credit", "Nut|20.00|", *lines, "Bolt||500.00").read()
    assert rows(found)[2] == (NAMES, "Annual boiler inspection\t180.00")


def test_a_heading_inside_a_table_is_not_the_end_of_the_cell_above():
    found = ledger("Item|Debit|Credit", "Cash at the bank|20.00|", "Tax|7.00|", "Liabilities||", "Loan||500.00").read()
    assert [line for _, line in rows(found)[2:4]] == ["Tax\t7.00", "Liabilities"]


def test_rules_part_cells_that_nearly_touch_and_join_a_name_to_its_amounts():
    sheet = Sheet().cells(100, (74, 204), "Paid", "To").cells(120, (-198, 204), "20.00", "Ann")
    sheet.cells(140, (-198, 204), "35.00", "Bob")
    for x in (70, 201, 300):
        sheet.rule((x, 88), (x, 145))
    assert rows(sheet.read())[1:] == [("Paid\tTo", "20.00\tAnn"), ("Paid\tTo", "35.00\tBob")]


def test_a_table_typed_with_spaces_has_columns():
    sheet = Sheet()
    for at, line in enumerate(("Item        Debit     Credit", "Nut         20.00", "Bolt                  500.00")):
        sheet.put(72, 100 + 14 * at, line, font="cour")
    assert rows(sheet.read())[1:] == [(NAMES, "Nut\t20.00"), (NAMES, "Bolt\t\t500.00")]


def test_a_caption_names_no_column_and_a_name_may_stand_over_two():
    sheet = Sheet().cells(172, (72, 130), "Table 3:", "Movements on the current account during the year")
    sheet.put(275, 186, "Amounts in euros, net")
    found = ledger("Item|Debit|Credit", "Nut|20.00|", "Bolt||500.00", sheet=sheet).read()
    assert rows(found)[-1][0].split("\t")[-1] == "Amounts in euros, net Credit"


@pytest.mark.parametrize("pages_before", [0, 2, 3, 4])
def test_a_table_keeps_its_names_and_its_cut_row_on_the_next_page(monkeypatch, pages_before):
    monkeypatch.setattr(pdf, "_PAGES_TOGETHER", 5)
    monkeypatch.setattr(pdf, "_PAGES_HELD_BACK", 1)
    sheet = Sheet()
    for text in PROSE[:pages_before]:
        sheet.line(100, text).turn()
    ledger("Item|Debit|Credit", "Nut|20.00|", "Annual boiler||180.00", y=700, sheet=sheet).turn()
    found = ledger("inspection||", "Bolt||500.00", "Screw||7.00", "Rivet||9.00", y=100, sheet=sheet).read()
    assert rows(found)[2:4] == [(NAMES, "Annual boiler inspection\t\t180.00"), (NAMES, "Bolt\t\t500.00")]
    assert flow(found).count("inspection") == 1


def test_columns_that_are_drawn_row_by_row_are_read_in_turn():
    left = [
        "The court finds that the defendant",
        "acted with the most gross and plain",
        "negligence when he left the gate",
    ]
    right = [
        "open overnight, and so it holds",
        "that the tenant is to be paid for all",
        "the sheep that were lost that week.",
    ]
    sheet = Sheet()
    for at, texts in enumerate(zip(left, right, strict=True)):
        sheet.cells(100 + 14 * at, (72, 300), *texts)
    found = sheet.read()
    assert (flow(found), rows(found)) == (" ".join(left + right), [])


def test_numbered_lists_signature_blocks_and_justified_lines_are_no_tables():
    sheet = Sheet()
    for at, line in enumerate(("By: Ann Lee|By: Bob Roy", "Title: Director|Title: Owner", "Place: Leeds|Place: York")):
        sheet.cells(500 + 14 * at, (72, 300), *line.split("|"))
    for at, text in enumerate(PROSE):
        sheet.cells(100 + 14 * at, (40, 72), f"{at + 1}.1", text)
    for at, words in enumerate(
        (("rent", "falls", "due", "monthly"), ("rent", "falls", "due", "weekly"), ("rent", "falls", "due", "daily"))
    ):
        x = 72
        for word in words:
            x = sheet.put(x, 300 + 14 * at, word) + 15
    assert rows(sheet.read()) == []


def scattered(seed):
    """Two pages of pieces in rough rows and columns, with rules among them, and the words that they hold."""
    chance, sheet, words = random.Random(seed), Sheet(), []
    for _ in range(2):
        y, columns = 60, sorted(chance.sample(range(40, 480, 70), chance.randint(2, 5)))
        for _ in range(chance.randint(1, 14)):
            y += chance.choice((6, 13, 13, 13, 20, 50))
            for x in chance.sample(columns, chance.randint(1, len(columns))):
                words.append(chance.choice(("item{}e", "Item{}e", "{}.50")).format(100 + len(words)))
                text = chance.choice(("{}", "{}", "$ {}", "{} and so", "{}:")).format(words[-1])
                sheet.put(x + chance.choice((0, 0, 4)), y + chance.choice((0, 0, 0, 3)), text, chance.choice((8, 8, 6)))
            if chance.random() < 0.3:
                sheet.rule((30, y + 4), (560, y + 4))
        for x in columns if chance.random() < 0.5 else ():
            sheet.rule((x - 2, 55), (x - 2, y + 4))
        sheet.turn()
    return sheet, words


@pytest.mark.parametrize("seed", range(15))
def test_whatever_the_layout_each_word_is_kept_once(seed):
    sheet, words = scattered(seed)
    found = sheet.read()
    text = " ".join(block.text for block in found.blocks)
    assert (found.status, [word for word in words if text.count(word) != 1]) == ("indexed", [])


def test_an_amount_in_the_first_row_keeps_a_column_that_no_other_row_fills():
    sheet = ledger("Item|Debit|Credit", "Nut|20.00|", "Tax||3.00", y=700).turn()
    found = ledger("Bolt|500.00|", "Screw||7.00", "Rivet||9.00", y=100, sheet=sheet).read()
    assert rows(found)[3:5] == [(NAMES, "Bolt\t500.00"), (NAMES, "Screw\t\t7.00")]


@pytest.mark.parametrize("rows_before", [1, 4], ids=["the header", "the last row"])
def test_a_row_that_a_page_break_leaves_alone_stays_in_its_table(rows_before):
    lines = ["Item|Debit|Credit|Note", "Nut|20.00||Paid", "Tax||3.00|Due", "Pin|4.00||Paid", "Bolt||500.00|Due"]
    sheet = Sheet().prose(640)
    for at, line in enumerate(lines):
        if at == rows_before:
            sheet.turn()
        sheet.cells((710 if at < rows_before else 50) + 14 * at, (*COLUMNS, 450), *line.split("|"))
    names, *body = (line.replace("|", "\t") for line in lines)
    assert rows(sheet.read()) == [("", names), *((names, line) for line in body)]


def test_typed_dashes_do_not_part_a_table_from_its_header():
    sheet = ledger("Item|Debit|Credit").line(214, "-" * 90)
    assert rows(ledger("Nut|20.00|", "Bolt||500.00", y=228, sheet=sheet).read())[-1] == (NAMES, "Bolt\t\t500.00")


@pytest.mark.parametrize(
    ("start", "end", "cell"),
    [
        ("1,234,5", "67.25", "1,234,567.25"),
        ("$12,", "500", "$12,500"),
        ("12,5", "30", "12,5"),
        ("1,200", "300", "1,200"),
    ],
)
def test_an_amount_that_is_too_wide_for_its_cell_is_whole_unless_it_may_be_two(start, end, cell):
    found = ledger("Item|Debit|Credit", "Nut||20.00", f"Bolt||{start}", f"||{end}", "Pin|4.00|").read()
    assert rows(found)[2] == (NAMES, f"Bolt\t\t{cell}")


def test_a_cell_that_overflows_into_the_row_above_stays_in_its_own():
    # A sheet draws its amounts first, and then the cells that wrap.
    sheet = ledger("Item|Debit|Credit", "|20.00|", "||180.00", "|4.00|")
    for y, text in ((214, "Copper nut"), (217, "Annual"), (228, "boiler"), (242, "Pin")):
        sheet.put(72, y, text)
    found = sheet.read()
    assert [line for _, line in rows(found)[1:3]] == ["Copper nut\t20.00", "Annual boiler\t\t180.00"]


def test_a_capital_at_the_start_of_a_later_column_goes_on_with_the_cut_row():
    sheet = Sheet()
    for at, line in enumerate(("Paid|To", "$20|Ann Lee", "$35|Bob Roy", "$12|Royal Mail")):
        sheet.cells(700 + 14 * at, (72, 200), *line.split("|"))
    assert rows(sheet.turn().line(100, "Group", x=200).read())[-1][1] == "$12\tRoyal Mail Group"
