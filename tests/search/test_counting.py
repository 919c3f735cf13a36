"""Many queries in one call, and what is shown of mails and copies."""

import pytest

from searchmcp import CountRequest
from searchmcp.errors import ArgumentError
from tests.search.mailbox import mailbox


def count(library, *queries, **arguments):
    return library.service.count_matches(CountRequest(queries, **arguments))


def test_each_count_is_what_search_gives_and_a_bad_query_costs_its_row(library):
    library.index({"a.txt": "fee fee rent", "b.txt": "Fee notice", "c.txt": "rent", "d.txt": "other"})
    queries = ["fee", "fee OR rent", "fee AND NOT rent", "rent NEAR/2 fee", "notise", '"Fee notice"']
    result = count(library, *queries, "modified:soon", case_sensitive=True)
    for query, row in zip(queries, result.counts, strict=False):
        found = library.search(query, case_sensitive=True)
        assert (row.documents_found, row.total_occurrences) == (found.documents_found, found.total_occurrences)
        assert row.hint == ("" if found.documents_found else found.hint)
    assert result.counts[1].examples == (("a.txt", ""), ("c.txt", ""))
    assert result.counts[-1].error and result.counts[-1].documents_found is None
    assert result.documents_with_any == 3
    with pytest.raises(ArgumentError, match="from 1 to 500"):
        count(library, *["fee"] * 501)


def test_groups(library):
    library.index({"mail/box.mbox": mailbox(), "a.txt": "fee"})

    def groups(by, **arguments):
        return count(library, "fee", group_by=by, **arguments).counts[0].groups

    assert groups("folder") == {"mail": 4, ".": 1} and groups("fileType") == {"eml": 3, "txt": 2}
    assert groups("from") == {"ann@example.org": 3, "cy@example.org": 1, "(none)": 1}
    assert groups("year", path="mail") == {"2025": 1, "2026": 3}


def test_a_mail_and_its_attachment_show_sender_subject_and_date(library):
    library.index({"box.mbox": mailbox(), "a.txt": "zebra"})
    offer = ("Ann Lee <ann@example.org>", "Offer", 1_772_614_800)
    assert {d.file_path: d.mail for d in library.search("zebra").documents} == {"box.mbox": offer, "a.txt": None}
    assert [document.mail for document in library.listed()].count(offer) == 2


def test_a_document_with_an_earlier_ones_text_names_it_on_any_page(library):
    text = "The fee is due."
    library.index({"a.txt": text, "b.txt": text.encode("utf-16"), "c.txt": "The fee is low.", "d.txt": text})
    found = library.search("fee", sort="path").documents
    assert [document.same_as for document in found] == [None, ("a.txt", ""), None, ("a.txt", "")]
    assert library.search("fee", sort="path", offset=3).documents[0].same_as == ("a.txt", "")
