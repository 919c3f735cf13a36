"""Amounts, dates and spellings, from typed text to a real index."""

import sqlite3
from contextlib import closing

import pytest

from searchmcp.errors import QueryError
from searchmcp.store import analysis, census
from tests.library import Library


def on(*days):
    return [f"daterange({day})" for day in days]


# A file's type, its text, queries that find it, and queries that must not.
CASES = [
    ("txt", "$1,000,000 or $2,500,000", ["$1,000,000", "1000000", "$2.5 million"], ["$1,000", "$500,000", "1", "500"]),
    ("txt", "at 7.5% in 5 days", ["7.5%", "7.50", "5", '"in 5 days"', "5% ~~ 10%"], ['"5%"', "7", "4% ~~ 6%", "$5"]),
    ("txt", "a fee of $4,750.00 is due", ["4750", '"fee of 4750 is"', "USD 4,750", ">=4750"], [">4750", "€4750"]),
    ("txt", "pay $1000 now", ["$1,000", '"pay 1,000 dollars now"', "<1001", "$1,000 ~~ $2,000"], ["<1000", "1000%"]),
    ("txt", "pay $1,000,000 now", ['"pay $1 million now"'], ['"pay $1,000"', '"pay 1"', '"000 now" $1,000']),
    ("txt", "pay US$ 500 or CAD 700", ["$500", "USD 500", '"US $500 or"', "$700"], ["USD 700", "CAD 500"]),
    ("txt", "Kaufpreis 250.000 €", ["200000 ~~ 300000", "250.000 €", "250.000", "€250,000"], ["200 ~~ 300", "250"]),
    ("txt", "Der Wert ist 1,250 und nicht mehr", ["1.25", "1,250"], ["1250"]),
    ("txt", "The value is 1.250 and no more", ["1.25", "1.250"], ["1250"]),
    ("txt", "$.75 or .5%", ["0.5 ~~ 1", "0.5%", "$0.75"], ["4 ~~ 6", "75", "5%"]),
    ("txt", "net $-1,500", ["-2000 ~~ -1000", "$1,500", '"-1500"', "<0"], ["1000 ~~ 2000"]),
    ("csv", 'item,amount\nrent,"2,400.00"\nloss,"(1,500)"\n', ["-2000 ~~ -1000"], ["1000 ~~ 2000", "-2 ~~ 2"]),
    ("txt", "One Thousand Dollars ($1,000)\nand thirty (30) days", ["$1,000 ~~ $1,000", '"30 days"'], ["<0"]),
    ("txt", "USD1,500", ["1000 ~~ 2000", "$1500"], ["500"]),
    ("txt", "1500EUR", ["1000 ~~ 2000", "1500 EUR", "€1,500", "1000 € ~~ 2000 €"], ["$1500"]),
    ("json", '{"sizes": [100,250]}', ["200 ~~ 300", "100"], ["100000 ~~ 200000"]),
    (
        "txt",
        "$1.5 million",
        ["1000000 ~~ 2000000", "$1,500,000", "1.5 million", "1.5", "$1m ~~ $2m"],
        ["1 ~~ 2", "$1.50", "5"],
    ),
    ("txt", "ราคา1.5 ล้านบาท", ["1000000 ~~ 2000000", "฿1,500,000", "ราคา1.5ล้าน"], ["1 ~~ 2"]),
    ("txt", "۵۰۰/۰۰۰/۰۰۰ ریال", ["400000000 ~~ 600000000", "۵۰۰ میلیون ریال"], ["500"]),
    ("txt", "۲ میلیون و ۵۰۰ هزار تومان", ["2500000"], ["2000000", "500000"]),
    ("txt", "ดอกเบี้ยร้อยละ 7.5 ต่อปี", ["7.5%", "ร้อยละ 7.5", "ดอกเบี้ยร้อยละ"], ["5%"]),
    ("txt", "a 5 % rise to 250 £", ['"5 % rise"', "250 £"], ["250 €", '"to 250 %"']),
    ("txt", "lots 45 $95 $30, at $10-20 million", ["$95", "$30", "$10 million", "$20 million"], ["$45", "$10"]),
    ("txt", "100 200 300 400 500 600 700", ["100", "400", "700", "1 ~~ 99999999999999999999"], [">700"]),
    ("txt", "令和6年3月4日、平成31年4月1日", on("2024-03-04", "2019-04-01"), on("2031")),
    ("txt", "Date: 04/13/2026", ["Date: 04/13/2026", "modified: (1999 OR >2020)"], ["date: 1999"]),
    ("txt", 'נקנה ב-500 ש"ח', ["400 ~~ 600", "₪500"], ["<0"]),
    ("txt", "مبلغ۵۰۰ریال برای ۳۰روز", ["400 ~~ 600", "30"], []),
    ("txt", "月額1万5000円", ["15000", "¥15,000"], ["5000 ~~ 5001", "10000"]),
    ("txt", "a rise of 10-20% and five (5) percent", ["10%", "20%", "5%"], ["15%"]),
    ("txt", "5kg within 45 days", ["4 kg ~~ 6 kg", "30 days ~~ 60 days", '"within 30 ~~ 60 days"'], ["4 g ~~ 6 g"]),
    ("txt", "PO-4471 to 02134, firmware 3.2.10", ["4471", "02134", "3.2.10"], ["4000 ~~ 5000", "2134", "3.2", "10"]),
    ("txt", "see Section 1.10 now", ['"section 1.10"', "1\\.10"], ['"section 1.1"', "1\\.1", '"section 1"']),
    ("csv", "a,b,c\nx,1,250\ny,5,million\n", ["250", "5"], ["1250", "5000000"]),
    ("txt", "Invoice 25/02/2026, due 04/03/2026", [*on("2026-03-04"), "2026", "2025 ~~ 2027"], on("2026-04-03")),
    ("txt", "Invoice 02/25/2026, due 04/03/2026", on("2026-04-03"), [*on("2026-03-04"), "1000 ~~ 3000", "3"]),
    ("txt", "La facture est due le 04/03/2026", on("2026-03-04"), on("2026-04-03")),
    ("txt", "Dated January 9, 2026, due 04/03/2026", [*on("2026-04-03"), "January 9"], on("2026-03-04")),
    ("txt", "5/4/2567", [*on("2024-04-05"), "daterange(2567-04-01 ~~ 2567-04-30)"], on("2024-04-06")),
    ("txt", "วันที่ 5/4/2567", on("2024-04-05"), on("2024-05-04")),
    ("txt", "30 เม.ย. 68", on("2025-04-30"), on("1968-04-30")),
    ("txt", "۲۰ اردیبهشت ۱۴۰۳", [*on("2024-05-09"), "daterange(1403-02-01 ~~ 1403-02-31)"], on("1403-03-20")),
    ("txt", "تاریخ پرداخت ۱۴۰۳/۰۲/۲۰", [*on("2024-05-09"), "daterange(1400-01-01 ~~ 2026-01-01)"], on("1982")),
    ("txt", "في 15 رمضان 1445 هـ", on("2024-03-25", "1445-09-15"), []),
    ("txt", "01.01.2026-31.12.2026", on("2026-01-01", "2026-12-31"), on("2026-01-31")),
    ("txt", "as of1 August 2019", on("2019-08-01"), []),
    ("txt", "04/Mar/2026", on("2026-03-04", "2026-03", "2026"), on("2026-04")),
    ("txt", "4 Mar 26", [*on("2026-03-04"), ">2026-03-03"], [">2026-03-04"]),
    ("txt", "March 4-6, 2026", on("2026-03-04", "2026-03-05", "2026-03-06"), on("2026-03-07")),
    ("txt", "30 December to 2 January 2027", on("2026-12-30", "2027-01-02"), on("2027-12-30")),
    ("txt", "3 out of 2000 chose the MacBook Pro 13 2019", [], ["daterange(1900-01-01 ~~ 2100-01-01)"]),
    ("txt", "Buyer may audit the factory.", ["audit NOT w/5 financial", "audit NOT NEAR/5 financial"], []),
    ("txt", "Buyer may audit the financial records.", ["audit NOT w/0 financial"], ["audit NOT w/5 financial"]),
    (
        "csv",
        "name,note\nAnn,paid late\nfee,5\ndays,ค่า\nปรับ,x\n",
        ['"paid late"', '"ann paid"', '"fee 5"', "late NEAR/1 fee", 'NOT "late fee"', 'ann -"late fee"'],
        ['"late fee"', '"paid *1 fee"', '"5 days"', "ค่าปรับ", 'ann "late fee"', '"note ann"'],
    ),
]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("values")) as library:
        library.index({f"n{number}x.{case[0]}": case[1] for number, case in enumerate(CASES)})
        yield library


@pytest.mark.parametrize("number", range(len(CASES)), ids=[ascii(case[1])[:40] for case in CASES])
def test_what_finds_a_document(cases, number):
    kind, _, finds, misses = CASES[number]
    results = {query: cases.search(query, path=f"n{number}x.{kind}") for query in finds + misses}
    assert {query: bool(result.documents) for query, result in results.items()} == {q: q in finds for q in results}
    for query, result in results.items():
        assert result.total_occurrences == sum(document.occurrences for document in result.documents), query
        assert bool(cases.found(result.interpreted_as, path=f"n{number}x.{kind}")) == (query in finds), query


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("NOT w/5 financial", "audit NOT NEAR/5 financial"),
        ("audit AND NOT w/5 financial", "audit NOT NEAR/5 financial"),
        ("audit NEAR/5 NOT financial", "audit NOT NEAR/5 financial"),
        ("audit NEAR/5", "audit NEAR/5 financial"),
        ('"audit w/5 financial records"', "outside quotes"),
        ("audit w/s financial", "NEAR/5"),
        ('"late fee"~5', "NEAR/5"),
        ("apple ~~ pear", "1000 ~~ 2000"),
        ("1000 ~~", "1000 ~~ 2000"),
        ("5% ~~ $10", "same unit"),
        ("notice *1~~5 days", "between quotes"),
        ("fee AND ^inv[0-9]+", "whole query"),
        ("indemnity~2", "set fuzzy"),
        ("has:pdf", "has:attachment"),
        ("date:march", "2026-03"),
        ("daterange(2026-02-30 ~~ 2026-03-01)", "not a date"),
    ],
)
def test_an_operator_that_cannot_be_honoured_is_an_error_with_the_right_form(cases, query, advice):
    with pytest.raises(QueryError, match=advice):
        cases.search(query)


def test_the_hint_counts_the_documents_that_rest_on_a_doubtful_reading(library):
    library.index({"open.txt": "due 04/03/2026", "sure.txt": "due 4 March 2026", "both.txt": "04/03/2026, 2026-03-04"})
    result = library.search("due OR daterange(2026-03-04)")
    assert "ambiguous" not in result.hint
    result = library.search("daterange(2026-03-04)")
    assert (result.documents_found, result.total_occurrences) == (3, 4)
    assert result.hint.startswith("1 document(s) match only by one reading")
    result = library.search("daterange(2026-01-01 ~~ 2026-12-31)")
    assert (result.total_occurrences, result.hint) == (4, "")


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("Walmart", "Wal-Mart"),
        ("Wal-Mart", "Walmart"),
        ("wal mart", "Walmart"),
        ('"the non-compete clause"', "noncompete"),
        ("Krüger", "KRUEGER"),
        ("Krueger", "Krüger"),
        ("GB29NWBK60161331926819", "GB29 NWBK 6016 1331 9268 19"),
        ("GB29 NWBK 6016 1331 9268 19", "GB29NWBK60161331926819"),
        ("0812345678", "081 234 5678"),
        ("AB-1234", "AB1234"),
    ],
)
def test_another_spelling_is_named_with_its_count(library, typed, written):
    library.index({"other/a.txt": f"the {written} clause", "same/b.txt": "the " + typed.strip('"') + " clause"})
    for path in (None, "other"):
        assert f'Also written "{written}": 1 more' in library.search(typed, path=path).hint
    assert library.found(f'"{written}"') == ["other/a.txt"]
    assert library.search(typed, path="same").hint.count("Also") == 0


def test_more_hints(library):
    library.index({"th.txt": "หากชำระล่าช้า ต้องชำระค่าปรับ", "a.csv": "fee (USD)\n1000\n", "b.txt": "the fee of the day"})
    assert "Try ค่าปรับ AND ล่าช้า: 1 document" in library.search("ค่าปรับล่าช้า").hint
    assert "With no currency beside the figure: 1 more" in library.search("$1,000").hint
    library.index({"c.txt": "on 4 March 2026"})
    for typed in ("2026-03-04", '"March 4, 2026"'):
        assert "use daterange(2026-03-04): 1 more" in library.search(typed).hint
    hint = library.search('"The day of the fee, the day"').hint
    assert hint.startswith("Documents with each word: The: 1, day: 1, of: 1, fee,: 2. Try The AND day AND of AND fee,:")


def test_values_in_names(library):
    library.index({"minutes_2026-03-04.txt": "a", "refund $1,000.txt": "b", "loan $1,000,000.txt": "c"})
    assert library.found("daterange(2026-03)") == library.found("filename: 2026") == ["minutes_2026-03-04.txt"]
    assert library.found("$1000") == library.found("900 ~~ 1100") == ["refund $1,000.txt"]
    assert library.found("content: 900 ~~ 1100") == []


def test_text_that_is_not_yet_analysed_gives_no_false_match(library, monkeypatch):
    library.index({"a.txt": "McKay owes $1,000", "b.txt": "Mckay owes $1,000,000", "c.csv": "a,b\nx,late\nfee,y\n"})
    monkeypatch.setattr(census, "unanalysed", lambda snapshot: frozenset({1, 2, 3}))
    assert library.found("$1000") == library.found('"owes 1,000"') == ["a.txt"]
    assert library.found("McKay", case_sensitive=True) == ["a.txt"]
    assert (library.found('"late fee"'), library.found('"x late"')) == ([], ["c.csv"])
    assert library.search("1 ~~ 2000").coverage["valuesPending"] == 3
    assert library.found("NOT 1 ~~ 2000") == library.found("owes NOT >5") == []
    assert "valuesPending" not in library.search("owes").coverage


def test_each_place_of_a_repeated_cell_is_counted_and_quoted(library):
    rows = [f"item{number},{'7.50' if number % 3 else '04/03/2026'},paid" for number in range(900)]
    library.index({"sales.csv": "item,price,state\n" + "\n".join(rows)})
    assert library.search("7 ~~ 8").total_occurrences == library.search('"7.5 paid"').total_occurrences == 600
    assert library.search("daterange(2026-03-04)").total_occurrences == 300
    assert (library.found('"item899 7 ~~ 8"'), library.found('"item897 7 ~~ 8"')) == (["sales.csv"], [])
    with closing(sqlite3.connect(library.index_file)) as database:
        sql = "SELECT count(DISTINCT token) FROM document_values WHERE number = 7.5"
        assert database.execute(sql).fetchone() == (600,)


def test_a_part_that_fills_many_blocks_is_counted_and_dropped_whole(library, monkeypatch):
    monkeypatch.setattr(analysis, "BLOCK_ROWS", 1000)
    rows = 12_000
    library.index({"a.txt": "only 7", "orders.csv": "order\n" + "\n".join(map(str, range(rows))), "z.txt": "just 9"})
    found = library.search("5 ~~ 99999999").documents
    assert {d.file_path: d.occurrences for d in found} == {"a.txt": 1, "orders.csv": rows - 5, "z.txt": 1}
    assert library.search("10000 ~~ 10009", path="orders.csv").total_occurrences == 10
    library.remove("orders.csv")
    with closing(sqlite3.connect(library.index_file)) as database:
        sql = "SELECT path, number FROM document_values WHERE number BETWEEN 5 AND 99999 ORDER BY 1"
        assert database.execute(sql).fetchall() == [("a.txt", 7), ("z.txt", 9)]
        assert database.execute("SELECT count(*) FROM text_values").fetchone() == (2,)
