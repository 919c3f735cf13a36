import random

import pytest

from searchmcp.extract import passwords, tables


def cells(text):
    return [line.split("|") for line in text.split("\n")]


def headers_by_row(text):
    """The header that each filled row of a sheet is given, by the row's number."""
    found = {}
    for block in tables.sheet_blocks(enumerate(cells(text), 1)):
        for number, line in enumerate(block.text.split("\n"), block.line):
            if line:
                found[number] = block.header.replace("\t", "|")
    return found


def test_empty_cells_keep_their_place_under_the_header():
    names, body = tables.table_blocks(cells("Name|Debit|Credit\nAcme|300|\nBolt||500"), "p. 2", 2)
    assert (names.text, names.header) == ("Name\tDebit\tCredit\n", "")
    assert body.text == "Acme\t300\nBolt\t\t500\n\n"
    assert (body.header, body.unit, body.line, body.place, body.page) == ("Name\tDebit\tCredit", "row", None, "p. 2", 2)


@pytest.mark.parametrize(
    ("sheet", "header"),
    [
        ("Ledger\n\nMarch|\nName|Debit|Credit\nBolt||500", "Name|Debit|Credit"),
        ("Name|Debit|Credit\n\nBolt||500", "Name|Debit|Credit"),
        ("Name|City|Role\nAnn|Oslo|Clerk", "Name|City|Role"),
        ("Item|Price\nBolt|$4.50", "Item|Price"),
        ("|2023|2024\nSales|1,200|1,500", "|2023|2024"),
        ("Item|Q1|Q2\nBolt|1|2", "Item|Q1|Q2"),
        ("Item|North||South|\n|In|Out|In|Out\nBolt|1|2|3|4", "Item|North In|North Out|South In|South Out"),
        ("ชื่อ|จำนวน\nสมชาย|๕๐๐ บาท", "ชื่อ|จำนวน"),
        ("Name|Debit|Credit\nAcme|1|2\n\nNorth\n\nBolt||500", "Name|Debit|Credit"),
        ("Name|Debit|Credit\nAcme|1|2\n\nCity|Staff|Rent\nOslo|4|900", "City|Staff|Rent"),
        ("Name|City|Role|Note\n\nAnn|Oslo|Clerk\n\nBo|Rome|Cook", "Name|City|Role|Note"),
        ("Acme|300|\nBolt||500", ""),
        ("Acme|2026-03-04|paid\nBolt|2026-03-05|due", ""),
        ("Ann|ann@example.org|Oslo\nBo|bo@example.org|Rome", ""),
        ("Ann|Oslo|Clerk\nBo|Oslo|Cook", ""),
        ("Tenant:|Ann Lee\nRent:|900", ""),
        ("Tenant|Ann Lee\nCity|Oslo\nRent|900", ""),
        ("Name|Debit\nAcme|1\n\nOslo|4|900|7", ""),
    ],
)
def test_the_header_of_the_last_row(sheet, header):
    assert headers_by_row(sheet)[sheet.count("\n") + 1] == header


def test_a_marked_header_needs_no_other_sign():
    assert list(tables.table_blocks(cells("Term|Meaning\nDay|A weekday"), marked=True))[-1].header == "Term\tMeaning"


def test_prose_side_by_side_is_a_layout():
    assert tables.is_layout([["1.", "word " * 80, "Wort " * 80]])
    assert tables.is_layout([["one"], ["", "two"]])
    assert not tables.is_layout(cells("Name|Debit|Credit\nBolt||500"))


def test_any_sheet_keeps_every_cell_in_its_row_and_column():
    chance = random.Random(1)
    for _ in range(200):
        numbers = sorted(chance.sample(range(1, 90), chance.randrange(40)))
        values = ("", "", "a", "b c", "12", "d\ne", "f\tg", "2024")
        rows = {number: chance.choices(values, k=chance.randrange(6)) for number in numbers}
        wanted = {(n, i): " ".join(cell.split()) for n, row in rows.items() for i, cell in enumerate(row) if cell}
        found = {
            (number, index): cell
            for block in tables.sheet_blocks(rows.items())
            for number, line in enumerate(block.text.split("\n"), block.line)
            for index, cell in enumerate(line.split("\t"))
            if cell
        }
        assert found == wanted


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_passwords_as_editors_save_them(tmp_path, monkeypatch, encoding):
    monkeypatch.setenv(passwords.VARIABLE, str(tmp_path / "passwords"))
    assert passwords.candidates() == ()
    (tmp_path / "passwords").write_bytes("first\r\n\r\nรหัส \r\nfirst".encode(encoding))
    assert passwords.candidates() == ("first", "รหัส ", "รหัส")
