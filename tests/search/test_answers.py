"""Ranking, quotes and hints."""

import random
import re

import openpyxl
from kit.contracts import write_pdf

from searchmcp.requests import FragmentsRequest
from searchmcp.search import ranking
from searchmcp.store import lengths

FILLER = "Nothing of note is said in this sentence at all. "


def test_a_word_in_every_document_still_ranks_them(library):
    library.index({f"{n}.txt": "licence " * n + FILLER * 5 for n in range(1, 6)})
    documents = library.search("licence").documents
    relevances = [document.relevance for document in documents]
    assert [document.file_path for document in documents] == [f"{n}.txt" for n in range(5, 0, -1)]
    assert relevances[0] == 1 and relevances[-1] > 0 and len(set(relevances)) == 5


def test_bare_words_rank_the_phrase_first(library):
    library.index({"apart.txt": "No penalty on termination. " * 9, "phrase.txt": "termination penalty. " + FILLER * 40})
    result = library.search("termination penalty")
    assert [document.file_path for document in result.documents] == ["phrase.txt", "apart.txt"]
    assert result.hint == 'Searched for both words anywhere in a document. The phrase "termination penalty" is in 1.'


def test_pages_cover_equal_scores_once(library):
    library.index({f"{n:02}.txt": "same" for n in range(25)})
    pages = [library.search("same", max_results=10, offset=offset).documents for offset in (0, 10, 20)]
    assert [document.file_path for page in pages for document in page] == [f"{n:02}.txt" for n in range(25)]


def test_the_best_sentence_has_more_of_the_words_and_is_the_snippet(library):
    best = "The buyer may audit the books and records each year."
    text = f"Records are kept. {FILLER * 9}An audit may happen. {FILLER * 200}{best} {FILLER}"
    library.index({"a.txt": text, "b.txt": "records", "c.txt": "records"})
    query = "audit OR books OR records"
    assert library.quotes(query, path="a.txt") == [best, "An audit may happen.", "Records are kept."]
    assert library.search(query).documents[0].fragments[0].text == best


def test_the_typed_form_and_a_match_in_the_heading_lift_a_sentence(library):
    best = "Neither party may assign it."
    library.index({"a.txt": f"Staff are assigned to it. {FILLER * 9}We assign staff. {FILLER * 9}Assignment. {best}"})
    assert library.quotes("assign", word_forms=True)[0].endswith(best)
    assert library.quotes("assign", word_forms=True)[1] == "We assign staff."


def test_a_table_of_contents_comes_after_the_clause_and_has_no_clause_number(library):
    contents = "3.1 Escrow Agent 7\n3.2 Cost of Escrow 8 Escrow Term 9\n\n"
    library.index({"a.txt": f"{contents}{FILLER * 9}\n\n3.2 The buyer pays for the escrow.\n"})
    first, *rest = library.fragments("escrow")
    assert first.location.endswith("§3.2") and rest and not any("§" in fragment.location for fragment in rest)


def test_a_range_is_named_as_typed_among_the_terms(library):
    library.index({"a.txt": "Cover of $5,000,000."})
    assert library.search("1000 ~~ 9000000").documents[0].fields[0].terms == ["1000 ~~ 9000000"]


def test_a_rare_word_beside_a_common_one_is_found_late_in_a_long_document(library):
    library.index({"a.txt": f"The fee is due. {FILLER}" * 2000 + "The zebra fee is waived."})
    assert library.quotes("fee zebra")[0] == "The zebra fee is waived."


def test_long_sentences_are_cut_around_the_match(library):
    library.index({"a.txt": "before " * 300 + "needle " + "after " * 300})
    [quote] = library.quotes("needle")
    assert re.fullmatch(r"…(before )+needle( after)+…", quote) and 70 <= len(quote.split()) <= 80
    assert library.quotes("needle", terms_before=2, terms_after=1) == ["…before before needle after…"]


def test_every_match_is_quoted_when_enough_fragments_are_asked_for(library):
    library.index({"a.txt": "".join(f"Item {n} has a fee. " for n in range(150))})
    assert sorted(library.quotes("fee", max_fragments_per_document=999)) == sorted(
        f"Item {n} has a fee." for n in range(150)
    )


def test_locations(library):
    write_pdf(library.documents / "a.pdf", "Cover", "7.1 Terms. One.\n\n7.2 The needle is here.")
    library.index(
        {
            "b.txt": "line\n" * 3000 + "A needle.",
            "c.csv": "name,what\nann,pin\nbob,needle\n",
            "needle.txt": "x",
        }
    )
    found = {d.file_path: d.fragments[0][:2] for d in library.search("needle").documents}
    assert found["a.pdf"] == ("content", "p. 2, §7.2")
    assert found["b.txt"] == ("content", "line 3001")
    assert found["c.csv"][1].endswith(" 3")
    assert found["needle.txt"] == ("filename", "")


def test_marks_are_on_the_matches(library):
    library.index({"a.txt": "The  tenant’s\n ﬁne is a FINE, 违约金 too."})
    request = FragmentsRequest("fine OR 违约 OR tenant's")
    [fragment] = library.service.get_text_fragments(request, with_marks=True).documents[0].fragments
    assert [fragment.text[start:end] for start, end in fragment.marks] == ["tenant’s", "ﬁne", "FINE", "违约"]


def test_hints_offer_queries_that_match_with_their_counts(library):
    library.index({"a.txt": "The penalty renews.", "b.txt": "A renewal has a Penalty.", "c.txt": "We renew a lease."})
    assert library.search("renew").hint == "renews, renewal: 2 more, set wordForms."
    assert library.search("penalyt").hint == "Try penalty: 2 document(s)."
    assert library.search("penalty lease").hint.startswith("Documents with each word: penalty: 2, lease: 1.")
    assert "Without caseSensitive: 2" in library.search("PENALTY", case_sensitive=True).hint
    assert "Without path and fileType: 1" in library.search("lease", path="a.txt").hint
    assert "No indexed document fits" in library.search("lease", path="nowhere").hint
    for query in [
        "penalty lease",
        '"renews penalty"',
        "penalty? has",
        "renews NEAR/0 the",
        "title: lease",
        "leasse we",
    ]:
        suggestion, count = re.search(r"Try (.*): (\d+) document", library.search(query).hint).groups()
        assert len(library.found(suggestion)) == int(count) > 0


def test_a_heading_is_quoted_with_its_clause_and_before_a_mention(library):
    survival = f"8.1 Section 9 (Choice of Venue) survives the end of this contract.\n\n{FILLER * 9}"
    clause = "9. Choice of Venue; Waiver of Jury Trial; Service of Process.\n\n9.1 Suits are brought in Paris."
    library.index(
        {"a.txt": f"{survival}\n\n{clause}\n\n9.2 Notice. Write.", "b.txt": "7.1 Left Blank.\n\n7.2 Fees are due."}
    )
    [snippet] = library.search('"choice of venue"').documents[0].fragments
    assert snippet.text == " ".join(clause.split()) and snippet.location.endswith("§9")
    assert library.quotes("blank") == ["7.1 Left Blank."]


def test_a_line_of_capitals_heads_the_sentences_under_it(library):
    library.index({"a.txt": "It ends.\nVENUE AND NOTICES\nWrite to us.\nSuits go to court.\nPRICES\nThey are fixed."})
    assert library.quotes("venue") == ["VENUE AND NOTICES Write to us. Suits go to court."]


def test_a_match_that_spans_two_clauses_comes_last_and_is_cited_as_neither(library):
    text = f"8.2 A waiver is void by statute.\n\n9. Venue\n\n{FILLER * 3}\n\n10. Other\n\nThe venue is set by statute."
    library.index({"a.txt": text})
    first, second = library.fragments("venue NEAR/5 statute")
    assert first.location.endswith("§10") and second.text.startswith("8.2") and "§" not in second.location


def test_a_row_is_quoted_with_the_names_of_its_columns(library):
    rows = "Item,Debit,Credit\nNut,200,\nBolt,,500\nScrew,30,\n"
    library.index({"named.csv": rows, "bare.csv": "1,200,\n77,,500\n3,30,\n"})
    request = FragmentsRequest("bolt AND 500")
    [row] = library.service.get_text_fragments(request, with_marks=True).documents[0].fragments
    assert row.text == "Item: Bolt | Credit: 500" and [row.text[a:b] for a, b in row.marks] == ["Bolt", "500"]
    assert library.quotes("500", path="named.csv", terms_before=0, terms_after=1) == ["…Credit: 500 / Item: Screw…"]
    assert library.quotes("77") == ["77 |  | 500"] and library.quotes("debit") == ["Item | Debit | Credit"]


def test_ruling_out_most_matches_of_a_common_word_changes_no_result(library, monkeypatch):
    rng = random.Random(3)
    library.index(
        {f"{n}.txt": "fee " * rng.randint(1, 30) + "x " * int(rng.paretovariate(0.7) % 900) for n in range(200)}
    )
    asked = [{"max_results": n, "sort": sort} for n in (1, 7, 40) for sort in ("relevance", "path")]
    plain = [library.search("fee", **arguments).documents for arguments in asked]
    monkeypatch.setattr(ranking, "_MANY", 50)
    monkeypatch.setattr(lengths, "_SHORTEST", 30)
    assert [library.search("fee", **arguments).documents for arguments in asked] == plain


def test_a_line_of_thai_is_a_sentence_and_a_wrapped_reference_is_no_clause(library):
    rent, late = "ผู้เช่าตกลงชำระค่าเช่าภายในวันที่ห้าของทุกเดือนโดยโอนเข้าบัญชี", "หากผู้เช่าชำระล่าช้าผู้เช่ายินยอมเสียค่าปรับจนกว่าจะชำระครบถ้วน"
    library.index({"a.txt": f"ข้อ ๖. {rent}\nข้อ ๗. {rent}\n{late}", "b.txt": f"ข้อ ๗. {rent}ตาม\nข้อ ๒ {late}"})
    [fragment] = library.fragments("ค่าปรับ", path="a.txt")
    assert (fragment.text, fragment.location) == (late, "line 3, §7")
    assert library.fragments("ค่าปรับ", path="b.txt")[0].location == "line 2"


def test_a_stored_value_is_quoted_with_its_row_as_the_sheet_shows_it(library):
    book = openpyxl.Workbook()
    for row in [("Vendor", "Discount"), ("Acme", 0.35), ("Globex", 0.2), ("Hooli", 0.15)]:
        book.active.append(row)
    for cell in book.active["B"][1:]:
        cell.number_format = "0%"
    book.save(library.documents / "a.xlsx")
    library.index()
    assert library.quotes("0.2") == ["Vendor: Globex | Discount: 20% (stored: Discount: 0.2)"]
