"""The query language, row by row, and words in every script."""

import os
from datetime import datetime

import pytest
from kit.contracts import write_pdf
from PIL import Image, ImageDraw

from searchmcp.errors import QueryError
from searchmcp.query import expand
from searchmcp.query.parser import MAX_DEPTH
from tests.library import Library

# A document's text, queries that find it, and queries that must not.
CASES = [
    (
        "提前终止合同须支付违约金",
        ["合同", "违约金", "终?合同", "终止*违约金", "合同 NEAR/3 违约金"],
        ["同合", "终?同须"],
    ),
    ("理论与实践结合，同时发展", ["结合", '"结合，同时"'], ["合同"]),
    ("ผู้เช่าต้องชำระค่าปรับทันที", ["ค่าปรับ", "ชำระ", "ช\u0e4d\u0e32ระ"], ["ทันท"]),
    ("ข้าว काम", ["ข้าว", "काम"], ["ข่าว", "कम"]),
    ("ສັນຍາເຊົ່າ កិច្ចសន្យាជួល စာချုပ်ကို", ["ສັນຍາ", "សន្យា", "စာချုပ်"], []),
    ("계약을 해지한다 ｶﾞｲﾄﾞ", ["계약", "해지", "ガイド"], ["약계", "カイト"]),
    ("شركت", ["شرکت"], []),
    ("نامه\u200cها", ["نامهها", "نامه ها", "نامه\u200cها", "نامه"], []),
    ("این نامهها رسید", ["نامهها", "نامه ها", "نامه\u200cها", '"نامه ها رسید"'], []),
    ("کشور پهناور", ["کشور"], ["شور"]),
    ("\ufecb\ufed8\ufeaa", ["عقد"], []),
    ("الْعَقْد", ["العقد"], []),
    ("وقعت الشركة وبالعقد شروطه", ["عقد", "العقد", "شروط", '"الشركة وبالعقد شروط"'], ["عقود"]),
    ("חתמנו על הַחוֹזֶה", ["חוזה", "החוזה"], []),
    ("con\ufb01dential Straße", ["confidential", "strasse", "STRASSE"], []),
    ("indem\u00adnity", ["indemnity"], ["indem"]),
    ("Café Ångström Łódź İzmir Ёлка Acme™ penalty²", ["cafe angstrom lodz izmir елка acme penalty"], []),
    ("мой дом", ["мои\u0306"], ["мои"]),
    (
        "order PO-4471 for tenant’s deposit",
        ["PO-4471", "po-4471", "tenant's", "PO-44*"],
        ["PO-447", "4471-PO"],
    ),
    ("loyer de 1\u00a0250,50 € et -2 000 000", ["1250 ~~ 1251", "-2000000 ~~ -2000000"], ["1251 ~~ 9999999"]),
    ("items -\n7 of them", ["6 ~~ 8"], ["-8 ~~ -6"]),
    ("dose 1.2505E+03 or 5e-2 or 2e6", ["1250 ~~ 1251", "0.05 ~~ 0.05", "2000000 ~~ 2000000"], ["1 ~~ 1.5", "4 ~~ 6"]),
    ("firmware 3.2.10", ["3.2.10", '"firmware 3.2.10"'], ["NOT 3.2.10"]),
    ("see 3, 2, 10 items", ["items NOT 3.2.10", "NOT 3.2.10"], ["3.2.10"]),
    ("written in C++ at 5 % more", ["C++", "5%", '"in C++"'], ["C#"]),
    ("plan C has 5 steps", ["c"], ["C++", "5%"]),
    ("R&D per § 12.3(b). Re: lease", ["R&D", "§ 12.3(b)", "Re: lease", "(lease", '"re lease', "lease)"], []),
    ("mail a@b.example or https://b.example/x?y=1", ["a@b.example", "https://b.example/x?y=1"], []),
    ('in C:\\share\\users is a 5" pipe, Portland OR', ["C:\\share\\users", '5" pipe', "OR", "pipe AND"], []),
    (
        "force majeure",
        ["“force majeure”", "«force majeure»", "force\\smajeure", "\\u0066orce"],
        ['"majeure force"'],
    ),
    (
        "alpha beta",
        ["alpha & beta", "alpha | zeta", "zeta || beta", "!zeta", "-zeta", "alpha NOT zeta"],
        ["alpha -beta"],
    ),
    (
        "alpha gamma",
        ["zeta OR NOT beta", "zeta beta OR gamma", "NOT zeta gamma", "*"],
        ["zeta (beta OR gamma)", "alpha or zeta"],
    ),
    (
        "terminate effect principal",
        ["terminat?", "?ffect", "princip?(2~4)", "*ate", "t*m*n*t*"],
        ["effect?", "princip?(3~4)"],
    ),
    ("why not", ["why\\?", "\\(why"], ["why?"]),
    (
        "law of motion",
        ['"law *1 motion"', '"law * motion"', '"la* *0~~2 motion"'],
        ['"law *2 motion"', '"motion *1 law"'],
    ),
    (
        "notice one two three terminate",
        ["terminate NEAR/3 notice", "(zeta OR not*) w/3 terminate"],
        ["terminate NEAR/2 notice"],
    ),
    (
        "a fee of $1,250.00",
        ["1000 ~~ 2000", "$1,250.00 ~~ $1,250.00", "fee NEAR/1 1200~~1300"],
        ["200 ~~ 300", "0 ~~ 2"],
    ),
    ("مبلغ ۱۲۰ تومان", ["100 ~~ 500", "120", "۱۰۰ ~~ ۵۰۰"], ["121 ~~ 500"]),
    ("Betrag 1.250,50 bei -7 Grad", ["1250.4 ~~ 1250.6", "-10 ~~ -5"], ["1 ~~ 60"]),
    ("ref inv2041 and invoice", ["^inv[0-9]+", "^.*voic", "^INV\\d{4}$"], ["^inv[0-9]{5}", "^voice"]),
    ("due 13/04/2026", ["daterange(2026-04-13 ~~ 2026-04-13)"], []),
    ("version 3.4.26 of May 4, 26 people", [], ["daterange(2026-01-01 ~~ 2026-12-31)"]),
]
DATES = [
    *(
        "2026-03-04",
        "04.03.2026",
        "03/04/2026, not 01/31/2020,",
        "March 4, 2026",
        "4 Mar. 2026",
        "4th day of March, 2026",
        "3/4/26, not 1/31/20,",
    ),
    *("MARCH 4th,\n2026", "the fourth day of March 2026", "4-Mar-26", "2026-03-04T10:00", "4. März 2026"),
    *("2026年3月4日", "4 มีนาคม พ.ศ. 2569", "4 de marzo de 2026", "۲۰۲۶/۰۳/۰۴"),
]
CASES += [
    (
        f"signed on {date} here",
        ["daterange(2026-03-04 ~~ 2026-03-04)"],
        ["daterange(2026-03-05 ~~ 2026-12-31)"],
    )
    for date in DATES
]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("cases")) as library:
        library.index({f"case_n{number}x.txt": case[0] for number, case in enumerate(CASES)})
        yield library


@pytest.mark.parametrize("number", range(len(CASES)), ids=[ascii(case[0])[:40] for case in CASES])
def test_what_finds_a_document(cases, number):
    text, finds, misses = CASES[number]
    outcomes = {query: bool(cases.found(query, path=f"case_n{number}x.txt")) for query in finds + misses}
    assert outcomes == {query: query in finds for query in outcomes}
    for query in finds:
        assert all(quote in " ".join(text.split()) for quote in cases.quotes(query, path=f"case_n{number}x.txt"))


def test_thai_is_quoted_unchanged(cases):
    assert cases.quotes("ค่าปรับ") == ["ผู้เช่าต้องชำระค่าปรับทันที"]


@pytest.mark.parametrize(
    ("typed", "interpreted"),
    [
        ("termination penalty", "termination AND penalty"),
        ('(a | b "c d', 'a OR b AND "c d"'),
        ("a w/5 b NOT c", "a NEAR/5 b AND NOT c"),
        ("FileName:(a OR b)", "filename: (a OR b)"),
        ("creationdate: 2024~~2026", "created: 2024 ~~ 2026"),
    ],
)
def test_the_reply_shows_how_a_query_was_read(cases, typed, interpreted):
    assert cases.search(typed).interpreted_as == interpreted


def test_pdf_hyphens_and_page_breaks(library):
    footer = "\n" * 30 + "Confidential draft, page {}"
    write_pdf(library.documents / "wrapped.pdf", "Early termi-\nnation ends the non-\ncompete duty.")
    pages = [
        "One page.\nThe client owes a termination",
        "penalty applies to all.\nMore text.",
        "Third page.\nThe end.",
    ]
    write_pdf(library.documents / "paged.pdf", *(text + footer.format(n) for n, text in enumerate(pages, 1)))
    library.index()
    assert library.found("termination non-compete") == ["wrapped.pdf"]
    [fragment] = library.fragments('"termination penalty"')
    assert (fragment.location, fragment.text) == (
        "p. 1",
        "The client owes a termination penalty applies to all.",
    )
    assert library.found('"confidential draft"') == ["paged.pdf"]


def test_options(library):
    library.index(
        {
            "a.txt": "Apple renews in 2026",
            "b.txt": "apple renewal, indemnification",
            "c.txt": "Die Verträge und",
        }
    )
    assert library.found("Apple", case_sensitive=True) == ["a.txt"]
    assert library.found("^App", case_sensitive=True) == ["a.txt"]
    assert library.found("renew") == []
    assert library.found("renew", word_forms=True) == ["a.txt", "b.txt"]
    assert library.found("Vertrag", word_forms=True) == ["c.txt"]
    assert library.found('"aplpe renews"', fuzzy=True) == ["a.txt"]
    assert library.found("indemnifcaton", fuzzy=True) == ["b.txt"]
    assert library.found("apl OR appxx OR 2025", fuzzy=True) == []


def test_fields(library):
    mail = (
        "From: Ann <ann@x.example>\nTo: bob@x.example\nSubject: Lease terms\nDate: 4 Mar 2021 10:00 +0000\n\nHello Bob"
    )
    library.write({"m.eml": mail, "lease.txt": "Ann and Bob", "t.html": "<title>Rent</title><p>A lease"})
    os.utime(library.documents / "lease.txt", (0, datetime(2019, 6, 30, 23, 59).timestamp()))
    library.index()
    assert library.found("lease") == ["lease.txt", "m.eml", "t.html"]
    assert library.found("filename: lease") == ["lease.txt"]
    assert library.found("content: (lease OR rent)") == ["t.html"]
    assert library.found("TITLE: rent") == ["t.html"]
    assert library.found("subject: lease from: ann to: bob") == ["m.eml"]
    assert library.found("from: bob") == []
    assert library.found("modified: daterange(2019-01-01 ~~ 2019-06-30)") == ["lease.txt"]
    assert library.found("bob AND created: 2020 ~~ 2021") == ["m.eml"]
    assert library.found("bob NOT modificationdate: 2019") == ["m.eml"]


def test_filters_and_sorts(library):
    library.write({"a/x.txt": "fee", "a/b/y.md": "fee fee", "ab/z [1].TXT": "fee", "a/broken.pdf": b"%PDF-\0\1"})
    os.utime(library.documents / "a/x.txt", (0, 4e9))
    library.index()
    assert library.found("fee", path="a") == library.found("fee", path="a\\") == ["a/b/y.md", "a/x.txt"]
    assert library.found("fee", path="*.txt") == library.found("fee", file_type=".TXT") == ["a/x.txt", "ab/z [1].TXT"]
    assert library.found("fee", path="ab/z [1].TXT") == ["ab/z [1].TXT"]
    assert library.found("fee", path="a/**", file_type="pdf,md") == ["a/b/y.md"]
    assert library.search("fee", path="a").coverage == {"documentsSearched": 2, "unreadable": 1}
    assert library.search("fee", path="ab").coverage == {"documentsSearched": 1}
    firsts = [library.search("fee", sort=sort).documents[0].file_path for sort in ("relevance", "path", "modified")]
    assert firsts == ["a/b/y.md", "a/b/y.md", "a/x.txt"]


def test_what_was_not_read_is_found_by_name_but_never_by_not(library):
    library.index({"broken lease.pdf": b"%PDF-\0\1", "fine.txt": "text"})
    assert library.found("lease") == library.found("lease NOT penalty") == ["broken lease.pdf"]
    assert library.found("NOT penalty") == library.found("*") == ["fine.txt"]


def test_a_scan_that_was_not_read_is_not_said_to_lack_a_word(library):
    page = Image.new("L", (1200, 1600), 255)
    for line in range(20):
        ImageDraw.Draw(page).text((80, 80 + 70 * line), "This draft is not to be relied upon", font_size=48)
    page.save(library.documents / "scan.pdf")
    library.index({"fine.txt": "text"})
    assert library.found("NOT draft") == ["fine.txt"]
    assert library.found("*") == library.found("NOT filename: draft") == ["fine.txt", "scan.pdf"]


def test_wide_patterns_are_whole_or_refused_with_their_count(library, monkeypatch):
    library.index({f"{n}.txt": " ".join(f"w{n}x{m}" for m in range(100)) for n in range(3)})
    assert library.search("w*").total_occurrences == library.search("*x* NOT filename: z").total_occurrences - 3 == 300
    monkeypatch.setattr(expand, "MAX_EXPANSION", 250)
    assert library.search("w*").total_occurrences == 300
    with pytest.raises(QueryError, match="too broad: it stands for 300 different words"):
        library.search("w?x*")


def test_a_regular_expression_cannot_run_away(library, monkeypatch):
    monkeypatch.setattr(expand, "PATTERN_SECONDS", 0.2)
    library.index({"a.txt": "a" * 300 + "x"})
    for pattern, cause in [
        ("^(a|aa)+$", "took more than"),
        ("^((a{999}){999}){999}", "repeats too much"),
        ("^(", "not valid"),
    ]:
        with pytest.raises(QueryError, match=cause):
            library.search(pattern)


def test_limits_on_length_and_nesting(cases):
    deepest = "alpha"
    for level in range(MAX_DEPTH):
        deepest = f"beta gamma (zeta OR {deepest}) -x{level} OR alpha"
    assert len(cases.found(deepest)) == 2
    assert len(cases.found(" OR ".join(f"w{n}" for n in range(1000)) + " OR alpha")) == 2
    for query, cause in [
        (f"({deepest})", "nested too deeply"),
        ("a " * 6000, "too long"),
        (" ", "must not be empty"),
    ]:
        with pytest.raises(QueryError, match=cause):
            cases.search(query)
