"""Work in proportion to the change: what a mailbox, an archive or a log keeps, and how a stopped reading goes on."""

import random
import time
from zipfile import ZipInfo

import pytest

from searchmcp.indexing.passes.read_file import LONG_LOG_BYTES
from tests.extract.driving import zip_of
from tests.library import Library, eventually, run_sql

QUERIES = ["*", "fee", "word1 OR word2 OR word3", "filename: 2", "1 ~~ 3", "subject: about"]


def mail(number, filler=0):
    body = f"The fee for word{number} is {number}.\n" + "Some more ordinary text.\n" * filler
    return f"From ann@example.org Wed Mar  4 10:00:00 2026\nSubject: About {number}\n\n{body}\n"


def append(library, name, text):
    with open(library.documents / name, "ab") as file:
        file.write(text.encode())


def assert_as_fresh(library, folder, queries=QUERIES):
    with Library(folder, library.documents) as fresh:
        fresh.index()
        assert library.answers(queries) == fresh.answers(queries)
    assert run_sql(library.index_file, "SELECT id FROM parts EXCEPT SELECT part_id FROM documents") == []
    assert library.service.check("default") == []


def messages_read(faults):
    return [name for name in faults("extract") if name.endswith(".eml")]


def test_a_mailbox_that_grew_is_read_from_where_it_ended(library, faults, tmp_path):
    library.index({"in.mbox": "".join(map(mail, (1, 2, 2, 3)))})
    append(library, "in.mbox", mail(2))
    assert library.update() == (1, 0, 0) and messages_read(faults)[4:] == ["message 5.eml"]
    append(library, "in.mbox", "A postscript to the last one.\n")
    assert library.update() == (0, 1, 0) and messages_read(faults)[5:] == ["message 5.eml"]
    assert_as_fresh(library, tmp_path / "fresh", [*QUERIES, "postscript"])


def test_an_edit_before_the_end_of_a_mailbox_is_seen_and_the_other_messages_keep_their_text(library, faults, tmp_path):
    library.index({"in.mbox": "".join(map(mail, (1, 2, 3)))})
    library.index({"in.mbox": "".join(map(mail, (7, 2, 3, 4)))})
    assert messages_read(faults)[3:] == ["message 1.eml", "message 4.eml"]
    library.index({"in.mbox": "".join(map(mail, (2, 3, 4)))})
    assert len(messages_read(faults)) == 5 and library.found("word3") == ["in.mbox/message 2.eml"]
    assert_as_fresh(library, tmp_path / "fresh")


@pytest.mark.parametrize("seed", range(2))
def test_changed_archives_and_mailboxes_answer_as_fresh_ones(library, tmp_path, seed):
    rng, numbers = random.Random(seed), []

    def member(number):
        return zip_of((f"{number}.txt", f"fee word{number}")) if number % 2 else f"the fee {number}"

    members = {number: member(number) for number in range(6)}
    for turn in range(5):
        numbers = numbers + rng.choices(range(6), k=2) if turn % 2 else rng.choices(range(6), k=rng.randint(1, 6))
        named = ((f"{at}.{'zip' if n % 2 else 'txt'}", members[n]) for at, n in enumerate(numbers))
        files = {"in.mbox": "".join(map(mail, numbers)), "box.zip": zip_of(*named)}
        library.index(files | ({"copy.mbox": files["in.mbox"]} if rng.random() < 0.3 else {}))
    assert_as_fresh(library, tmp_path / "fresh")


@pytest.mark.parametrize("kind", ["mbox", "zip"])
def test_a_stopped_reading_keeps_its_members_and_goes_on(library, faults, tmp_path, kind):
    held_up = "Subject: x\nContent-Type: text/plain; name=gated.txt\n\nword3\n"
    if kind == "mbox":
        data = mail(1, 25_000) + mail(2) + f"From bo Wed Mar  4 10:00:00 2026\n{held_up}"
    else:
        data = zip_of(("message 1.eml", mail(1, 25_000).partition("\n")[2]), ("last.eml", held_up))
    faults.set("gate")
    library.index({f"in.{kind}": data}, wait_seconds=0)
    assert eventually(lambda: library.found("word1")) and library.coverage()["pending"]
    library.service.close()
    faults.clear("gate")
    library.update()
    assert faults("extract").count("message 1.eml") == 1
    assert_as_fresh(library, tmp_path / "fresh")


def test_a_kept_member_takes_its_new_time_unless_it_has_a_date_of_its_own(library):
    for year in (2020, 2024):
        members = {"a.txt": "fee", "b.eml": "Date: Wed, 4 Mar 2015 10:00:00 +0000\nTo: bo\n\nfee"}
        library.index(
            {"box.zip": zip_of(*((ZipInfo(name, (year, 6, 1, 0, 0, 0)), text) for name, text in members.items()))}
        )
    assert [time.gmtime(document.modified).tm_year for document in library.listed()] == [2024, 2015]


def test_a_log_that_grew_keeps_its_stored_text(library, faults):
    line = "Nothing happened on this day at all.\n"
    lines = LONG_LOG_BYTES // len(line) + 1
    library.index({"app.log": "A fee of 1,500.\n" + line * lines + "\n"})
    stored = run_sql(library.index_file, "SELECT id, text FROM segments")
    for word in ("quokka", "wombat"):
        append(library, "app.log", f"A {word} paid 2,500.\n")
        assert library.update() == (0, 1, 0)
    assert run_sql(library.index_file, "SELECT id, text FROM segments")[:-2] == stored
    assert [fragment.location for fragment in library.fragments("wombat")] == [f"line {lines + 4}"]
    assert library.search("1000 ~~ 3000").total_occurrences == 3 and library.service.check("default") == []
    # Its start has changed, though it has grown.
    library.index({"app.log": (library.documents / "app.log").read_text().replace("A fee", "A tax") + line})
    assert (library.found("fee"), library.found("tax wombat")) == ([], ["app.log"])
