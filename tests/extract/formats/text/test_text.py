import json

import pytest

from searchmcp.extract.decode import decode
from searchmcp.extract.formats.text import text
from searchmcp.model import Status
from tests.extract.driving import flow, part

FRENCH = "Le loyer est dû à la fin du mois ; les pénalités s’élèvent à 5 %.\nFin\n"
RUSSIAN = "Арендатор обязан уплатить штраф за досрочное расторжение договора.\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"], ids=repr)
@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        *((FRENCH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        *((RUSSIAN, name) for name in ("cp1251", "cp866", "utf-16")),
        ("Plain English without a mark.\n", "utf-16-le"),
        ("ผู้เช่าต้องชำระค่าปรับทันทีเมื่อเลิกสัญญาก่อนกำหนด\n", "cp874"),
        ("賃借人は契約を解除する場合、違約金を支払わなければならない。\n", "cp932"),
        ("賃借人は違約金を支払う。\n", "iso2022_jp"),
    ],
)
def test_any_encoding_and_line_end_reads_alike(content, encoding, end):
    found = part("a.txt", content.replace("\n", end).encode(encoding))
    assert [(block.text, block.line) for block in found.blocks] == [(content, 1)]


def test_a_declared_encoding_counts_only_if_the_bytes_fit():
    assert decode("€5 für".encode("cp1252"), "ISO-8859-1") == "€5 für"
    assert decode("штраф".encode("koi8-r"), "koi8-r") == "штраф"
    assert decode("für".encode(), "iso-8859-1") == "für"
    assert decode(RUSSIAN.encode("cp1251"), "utf-8") == RUSSIAN
    assert decode(RUSSIAN.encode("cp1251"), "no-such-encoding") == RUSSIAN


def test_utf8_that_is_cut_inside_a_letter_is_still_utf8():
    assert decode((RUSSIAN + "я").encode()[:-1]) == RUSSIAN + "\ufffd"


def test_twenty_megabytes_are_read_to_the_end():
    found = part("a.txt", b"some ordinary words\n" * 1_050_000 + b"zebrafinch")
    last = found.blocks[-1]
    assert found.status == Status.INDEXED
    assert last.text.endswith("zebrafinch")
    assert last.line + last.text.count("\n") == 1_050_001


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("content", ["één twee\r\n" * 99, "woord " * 99, "合同" * 99], ids=["lines", "words", "run"])
def test_chunks_lose_nothing(monkeypatch, content, encoding):
    monkeypatch.setattr(text, "_CHUNK", 50)
    blocks = part("a.txt", content.encode(encoding)).blocks
    assert "".join(block.text for block in blocks) == content.replace("\r", "")
    if "woord" in content:
        assert {word for block in blocks for word in block.text.split()} == {"woord"}


def test_a_log_with_a_run_of_nuls_is_text():
    assert flow(part("a.log", b"before the crash\n" + bytes(500) + b"after it\n")) == "before the crash after it"


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv", "a.json", "a"])
def test_an_empty_file_is_indexed(name):
    assert (part(name, b"").status, part(name, b"").blocks) == (Status.INDEXED, [])


def test_markdown_is_cited_by_heading():
    found = part("a.md", b"intro\n# Fees\n```\n# a comment\n```\n## C# ##\nlast\n")
    assert [(block.place, block.line) for block in found.blocks] == [("", 1), ("Fees", 2), ("C#", 6)]


def test_markdown_tables_are_rows():
    table = "| Item | Debit | Credit |\n|:--|--:|---|\n| Bolt \\| nut | | 500 |\n"
    found = part("a.md", f"# Costs\n{table}\nAfter\na | b\n---\n```\n{table}```\n".encode())
    _, header, row, rest = found.blocks
    assert (header.text, row.header) == ("Item\tDebit\tCredit\n", "Item\tDebit\tCredit")
    assert (row.text, row.unit, row.place) == ("Bolt | nut\t\t500\n\n", "row", "Costs")
    assert (rest.line, rest.unit, rest.text.count("|:--|")) == (5, "line", 1)


def test_json_escapes_are_undone():
    data = json.dumps({"note": "Gebühr\nfällig 😀", "path": "C:\\new"}).encode()
    assert flow(part("a.json", data)) == '{"note": "Gebühr fällig 😀", "path": "C:\\new"}'


def test_colour_codes_in_a_log_are_no_part_of_its_words():
    assert flow(part("a.log", b"job \x1b[1;31mfailed\x1b[0m twice")) == "job failed twice"


def test_a_stray_byte_costs_utf8_text_only_its_own_word():
    assert decode(b"caf\xe9 " + RUSSIAN.encode()) == f"caf\ufffd {RUSSIAN}"


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("ค่าปรับ สัญญา", "cp874"),
        ("قرارداد اجاره", "cp1256"),
        ("Müller", "cp1252"),
        ("don’t pay £5 – “yet”", "cp1252"),
        ("the café took £1,200 “…”", "cp1252"),
        ("Michał Wałęsa of Gdańsk", "cp1250"),
        ("Jiří Dvořák", "cp1250"),
    ],
)
def test_a_few_foreign_words_in_english_text(words, encoding):
    content = "The tenant shall pay the rent on the first day of each month.\n" * 20 + f"name,{words},paid\n"
    assert decode(content.encode(encoding)) == content


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv", "a.json"])
def test_a_guess_from_one_word_is_reported(name):
    found = part(name, "Paid by Иван today".encode("cp1251"))
    assert (found.status, "save it as UTF-8" in found.reason) == (Status.PARTLY_READ, True)
    assert part(name, "Paid by Müller – that’s £5".encode("cp1252")).status == Status.INDEXED


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("Paid by card: £1,200 and £350, under § 4 – 5.", "cp1252"),
        ("Najemca zapłaci karę umowną w ciągu trzydziestu dni od doręczenia wezwania.", "cp1250"),
        ("Nájemce zaplatí smluvní pokutu do třiceti dnů od doručení výzvy.", "cp1250"),
        ("Kiracı, cezai şartı bildirimden itibaren otuz gün içinde ödeyecektir.", "cp1254"),
    ],
)
def test_one_sentence_in_a_latin_code_page(content, encoding):
    assert decode(content.encode(encoding)) == content
