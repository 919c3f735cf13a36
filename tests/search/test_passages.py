"""Passages for plain words."""

import random

import pytest
from kit.contracts import write_pdf

from searchmcp import PassagesRequest
from searchmcp.errors import QueryError
from searchmcp.search.passages import seeds

FILLER = "Nothing of note is said in this sentence at all. "


def ask(library, text, **arguments):
    return library.service.find_passages(PassagesRequest(text, **arguments))


def test_no_word_is_required_or_an_operator_and_forms_count(library):
    clause = "4.2 The lease renews each year. Notice ends it."
    library.index({"a.txt": f"4.1 {FILLER * 3}\n\n{clause}\n\n4.3 {FILLER}", "b.txt": FILLER})
    result = ask(library, 'What happens (AND when) NOT "on renewal of leases*?')
    assert (result.passages[0].quote.text, result.passages[0].quote.location) == (clause, "line 3, §4.2")
    assert result.words_not_found == ["What", "happens", "AND", "when", "NOT", "on"]
    with pytest.raises(QueryError, match="no letters"):
        ask(library, "?!")


def test_a_heading_and_nearness_lift_a_passage(library):
    library.index(
        {
            "apart.txt": f"The source is open. {FILLER * 8}The dress code is strict.",
            "near.txt": f"{FILLER * 4}The source code is kept safe. {FILLER * 4}",
            "headed.txt": f"9. Source Code. {FILLER * 8}",
        }
    )
    assert [passage.file_path for passage in ask(library, "source code").passages] == [
        "headed.txt",
        "near.txt",
        "apart.txt",
    ]


def test_a_passage_goes_on_over_a_page_break(library):
    write_pdf(
        library.documents / "a.pdf", "3.1 Rent is due.\n\n3.2 The deposit is returned", "within a week.\n\n3.3 No pets."
    )
    library.index()
    [passage] = ask(library, "deposit").passages
    assert (passage.quote.text, passage.quote.location) == ("3.2 The deposit is returned within a week.", "p. 1, §3.2")


@pytest.mark.parametrize(
    ("clauses", "question"),
    [
        (
            ["ข้อ 1. ผู้เช่าต้องชำระค่าเช่าทุกเดือน", "ข้อ 2. หากชำระล่าช้า ต้องเสียค่าปรับวันละ 500 บาท", "ข้อ 3. ห้ามเลี้ยงสัตว์"],
            "จ่ายล่าช้ามีค่าปรับเท่าไร",
        ),
        (
            [
                "ماده ۱: اجاره هر ماه پرداخت می‌شود.",
                "ماده ۲: جریمه تأخیر روزی یک درصد است.",
                "ماده ۳: نگهداری حیوان ممنوع است.",
            ],
            "جريمه‌های تاخیر چقدر است؟",
        ),
        (["第一条 租金按月支付。", "第二条 逾期支付的，应当支付违约金。", "第三条 不得饲养宠物。"], "违约金是多少"),
    ],
)
def test_clauses_are_found_and_kept_apart_in_other_scripts(library, clauses, question):
    library.index({"a.txt": "\n".join(clauses)})
    best = ask(library, question).passages[0].quote
    assert best.text == clauses[1] and best.location == ("line 2" if "第" in best.text else "line 2, §2")


def test_filters_and_the_limit_for_each_document(library):
    fees = "".join(f"{n}.1 A fee is due.\n\n" for n in range(1, 8))
    library.index({"x/a.txt": fees, "x/b.txt": f"{fees}Zebra.", "y/c.md": fees})

    def files(**arguments):
        return sorted(passage.file_path for passage in ask(library, "fee", max_results=99, **arguments).passages)

    assert files(per_document=1) == ["x/a.txt", "x/b.txt", "y/c.md"] and len(files(per_document=99)) == 21
    assert files(within="zebra") == ["x/b.txt"] * 3 and files(file_type="md") == ["y/c.md"] * 3
    assert files(paths=["x/a.txt", "y"], per_document=1) == ["x/a.txt", "y/c.md"]
    assert ask(library, "fee zebra", path="y").words_not_found == ["zebra"]
    assert ask(library, "fee", within="lion").hint.startswith("No document matches within.")


def test_passages_of_random_documents_are_whole_apart_and_paged_once(library):
    rng, words = random.Random(1), ["fee", "rent", "notice", "term", *(f"word{n}" for n in range(30))]

    def sentence():
        return " ".join(["The", *rng.choices(words, k=rng.randint(4, 40))]) + "."

    clauses = {
        f"{file}.txt": [f"{n}.1 " + " ".join(sentence() for _ in range(rng.randint(1, 12))) for n in range(1, 15)]
        for file in range(6)
    }
    library.index({name: "\n\n".join(own) for name, own in clauses.items()})
    whole = ask(library, "fee notice", max_results=60, per_document=60).passages
    pages = [ask(library, "fee notice", max_results=20, offset=at, per_document=60).passages for at in (0, 20, 40)]
    assert len(whole) == 60 and [passage for page in pages for passage in page] == whole
    assert [passage.score for passage in whole] == sorted((passage.score for passage in whole), reverse=True)
    taken = set()
    for passage in whole:
        text, offset = passage.quote.text, passage.quote.offset
        assert len(text.split()) <= 120 and text.endswith(".") and (text[0].isdigit() or text.startswith("The "))
        [clause] = [clause for clause in clauses[passage.file_path] if text in clause]
        assert "§" not in passage.quote.location or passage.quote.location.endswith(f"§{clause.split()[0]}")
        assert "\n\n".join(clauses[passage.file_path]).startswith(text, offset)
        characters = {(passage.file_path, at) for at in range(offset, offset + len(text))}
        assert taken.isdisjoint(characters)
        taken |= characters


def test_a_search_for_a_question_or_a_misquoted_phrase_shows_the_way(library):
    library.index({"a.txt": "7.1 The tenant pays the rent within ten days of the invoice."})
    assert "find_passages" in library.search("When is the rent due?").hint
    assert "find_passages" in library.search("The tenant pays the rent?").hint
    hint = library.search('"the tenant pays the rent within five days"').hint
    assert "‘a.txt, line 1, §7.1’: “The tenant pays the rent within ten days”" in hint


def test_in_a_large_index_a_common_word_still_decides_among_equal_places(library, monkeypatch):
    files = {f"{n:02}.txt": f"The audit is due. {FILLER * 20}The fee is due. A fee." for n in range(60)}
    library.index(files | {f"other{n}.txt": FILLER for n in range(9)})
    library.index({"last.txt": f"{FILLER * 20}The audit fee is due."})
    monkeypatch.setattr(seeds, "_POSITIONS", 70)
    monkeypatch.setattr(seeds, "_SHORTLIST", 65)
    found = ask(library, "audit fee", max_results=99, per_document=1).passages
    assert found[0].file_path == "last.txt" and len(found) == 61
