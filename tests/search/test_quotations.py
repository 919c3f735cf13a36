"""Verdicts on quotations."""

import random

import pytest
from kit.contracts import write_pdf

from searchmcp import QuotesRequest
from tests.library import Library

LEASE = """\
5.1 This Agreement shall not be assigned without the Landlord’s “written consent”, and any non-
exclusive use is unlawful.

5.2 The Tenant pays $1,000,000 within 30 days, plus 1.5% a month — or -5 points if late.

5.3 He cannot sublet the flat to anyone at all.
"""
THAI = "ผู้เช่าต้องไม่นำทรัพย์สินออกให้เช่าช่วง และต้องชำระค่าปรับวันละ ๕๐๐ บาท"
PERSIAN = "مستأجر نمی‌تواند ملک را به دیگری واگذار کند و باید ۳۰ روز زودتر خبر دهد."


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("quotations")) as library:
        write_pdf(library.documents / "two.pdf", "Cover.\n\n8.1 The deposit is returned", "within one week of leaving.")
        copies = dict.fromkeys(("copies/b.txt", "copies/a.txt"), "Time is of the essence here.")
        library.index({"lease.txt": LEASE, "thai.txt": THAI, "persian.txt": PERSIAN} | copies)
        yield lambda quote, **arguments: library.service.check_quotes(QuotesRequest([quote], **arguments)).quotes[0]


@pytest.mark.parametrize(
    "quote",
    [
        "“This   Agreement shall\nnot be assigned without the Landlord's 'written consent'.”",
        "[t]his Agreement shall not be assigned",
        "this Agreement shall not be assign[able] without",
        "This Agreement . . . without the Landlord’s […] consent",
        "any non-exclusive use is unlawful",
        "any nonexclusive use is unlawful",
        "pays $1,000,000 within 30 days, plus 1.5% a month - or -5 points",
        "[The Tenant] cannot sublet the flat [sic] to anyone",
        "The deposit is returned within one week",
        "ต้องไม่นำทรัพย์สินออกให้เช่าช่วงและต้องชำระค่าปรับวันละ 500 บาท",
        "مستأجر نمی تواند ملك را به ديگري واگذار کند و باید 30 روز",
    ],
)
def test_exact(check, quote):
    assert check(quote).verdict == "exact", check(quote).differences


@pytest.mark.parametrize(
    ("quote", "ours", "theirs"),
    [
        ("This Agreement shall be assigned without", "", "not"),
        ("This Agreement shall [b]e assigned without the Landlord", "[b]e", "not be"),
        ("The Tenant pays $1,000", "1,000", "1,000,000"),
        ("The Tenant pays €1,000,000 within", "€", "$"),
        ("pays $1,000,000 within [45] days, plus", "[45]", "30"),
        ("within 30 days, plus 15% a month", "15", "1.5"),
        ("within 30 days, plus 1,5% a month", "1,5", "1.5"),
        ("within 30 days, plus 1.5 a month", "", "%"),
        ("within 3 0 days, plus 1.5% a month", "3 0", "30"),
        ("5% a month — or -5 points", "5", "1.5"),
        ("a month — or 5 points if late", "5", "-5"),
        ("any non-exclusive use is lawful", "lawful", "unlawful"),
        ("He can[] sublet the flat to anyone", "can[]", "cannot"),
        ("The Tenant [never] pays $1,000,000 within", "[never]", ""),
        ("This agreement shall not be assigned", "agreement", "Agreement"),
        ("He cannot sublet the flat … This Agreement", "This Agreement", ""),
        ("مستأجر می‌تواند ملک را به دیگری واگذار کند", "می", "نمی"),
    ],
)
def test_close(check, quote, ours, theirs):
    checked = check(quote)
    assert checked.verdict == "close"
    assert (ours, theirs) in checked.differences


def test_a_dropped_thai_negation_is_shown_among_its_neighbours(check):
    [(ours, theirs)] = check("ผู้เช่าต้องนำทรัพย์สินออกให้เช่าช่วง").differences
    assert "ต้องไม่นำ" in theirs and "ต้องนำ" in ours


@pytest.mark.parametrize("quote", ["The moon is made of the finest cheese", "", "…", "Tenant zebra"])
def test_not_found(check, quote):
    assert check(quote)[1:5] == ("notFound", "", "", None)


def test_the_documents_own_text_shows_what_an_ellipsis_hides(check):
    checked = check("This Agreement shall … be assigned")
    assert (checked.verdict, checked.edits) == ("exact", (("…", "not"),))
    assert (checked.passage.text, checked.passage.location) == ("This Agreement shall not be assigned", "line 1, §5.1")
    assert LEASE.startswith("This Agreement", checked.passage.offset)


def test_the_source_is_the_first_by_path_or_the_one_named(check):
    quote = "Time is of the essence"
    assert (check(quote).file_path, check(quote).also_in) == ("copies/a.txt", 1)
    assert check(quote, path="copies/b.txt").file_path == "copies/b.txt"
    assert check(quote, paths=["lease.txt", "two.pdf"]).verdict == "notFound"


def test_any_run_of_random_text_is_exact_and_any_change_to_it_is_named(library):
    rng = random.Random(2)
    words = rng.choices(
        ["the", "of", "not", "shall", "fee,", "12", "3.5", *(f"term{chr(97 + n)}" for n in range(26))], k=3000
    )
    library.index({"a.txt": " ".join(words)})
    for _ in range(60):
        start, length = rng.randrange(2900), rng.randint(12, 90)
        run, at = words[start : start + length], rng.randrange(length)
        quotes = [" ".join(run), " ".join([*run[:at], "77", *run[at + 1 :]])]
        same, changed = library.service.check_quotes(QuotesRequest(quotes)).quotes
        assert same.verdict == "exact" and same.passage.text == quotes[0].rstrip(",")
        assert changed.verdict == "close" and any("77" in difference.quote for difference in changed.differences)


def test_a_row_is_checked_as_our_replies_quote_it(library):
    library.index({"a.csv": "Item,Debit,Credit\nNut,200,\nBolt,,500\nScrew,30,\n"})
    quotes = ["Item: Bolt | Credit: 500", "Item: Bolt | Debit: 500", "Bolt 500"]
    right, wrong, bare = library.service.check_quotes(QuotesRequest(quotes)).quotes
    assert right.verdict == "exact" and bare.passage.text == quotes[0]
    assert (wrong.verdict, wrong.differences) == ("close", (("Debit: 500", "Credit: 500"),))
