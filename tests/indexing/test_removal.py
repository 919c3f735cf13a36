"""Keeping nothing that should be gone: removals, exclusions, secrets and temporary text."""

import gzip
import random
import shutil
import string

import pytest

from searchmcp import CreateRequest, DeleteRequest, InfoRequest
from searchmcp.errors import PathError
from searchmcp.extract import limits
from tests.extract.driving import tar_of, zip_of
from tests.library import Library, eventually, files_holding

KEY = "-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYDK2VwBCIEIHq7zKx0Wm3LtR9uVbN1cYdXeF4gJ8aPoS2iT6hUw5Ek\n"
ORDINARY = {f"{n}.txt": f"ordinary text {n} " * 300 for n in range(40)}


@pytest.mark.parametrize("how", ["remove", "exclude", "withhold", "delete, then remove", "recreate", "delete index"])
def test_no_word_of_what_was_removed_is_left_in_any_file(library, how):
    library.index(ORDINARY | {"s.txt": "Quokkasecret " * 900})
    library.index({"s.txt": "edited Quokkasecret"})
    shutil.copy(library.index_file, f"{library.index_file}.format1.bak")
    # FTS5 stores a word without the start that it shares with the one before.
    assert len(files_holding(library.indexes, "uokkasecret")) == 2
    if how == "exclude":
        library.index(path="1.txt", exclude=("s.*",))
    elif how == "withhold":
        library.index({"s.txt": f"Quokkasecret\n{KEY}"})
    elif how == "delete, then remove":
        (library.documents / "s.txt").unlink()
        library.update()
    if how.endswith("remove"):
        library.remove("s.txt")
    elif how == "recreate":
        library.service.create_index(CreateRequest(recreate=True))
    elif how == "delete index":
        library.service.delete_index(DeleteRequest("default"))
    assert files_holding(library.indexes, "uokkasecret") == []


def test_no_copy_of_deleted_text_is_left_after_rows_have_moved(library):
    rng = random.Random(0)
    words = {f"{n}.txt": "".join(rng.choices(string.ascii_lowercase, k=16)) for n in range(900)}
    library.index({name: f"{word} {word.title()}-x " * rng.choice([1, 3, 20, 70]) for name, word in words.items()})
    for turn in range(6):
        gone = [words.pop(name) for name in names] if (names := rng.sample(sorted(words), 25)) else []
        if turn % 2:
            library.remove(*names)
            traces = [word[4:] for word in gone]
        else:
            for name in names:
                (library.documents / name).unlink()
            library.update()
            traces = [f"{word} {word}" for word in gone]
        data = library.index_file.read_bytes().lower()
        assert [trace for trace in traces if trace.encode() in data] == [], turn


def test_an_edited_files_sentences_leave_in_the_update_that_notices(library):
    library.index(ORDINARY | {"s.txt": "Ann earns a good deal."})
    library.index({"s.txt": "Nothing here."})
    assert files_holding(library.indexes, "earns a good deal") == []


def test_a_removal_takes_many_paths_and_those_that_are_gone_or_excluded(library):
    library.index({"a.txt": "fee", "b.log": "fee!", "c/d.txt": "fee?", "e.txt": "fee."}, exclude=("*.log",))
    shutil.rmtree(library.documents / "c")
    library.update()
    with pytest.raises(PathError, match=r"'typo\.txt' was not found"):
        library.remove("a.txt", "typo.txt")
    assert library.found("fee") == ["a.txt", "e.txt"]
    result = library.remove("a.txt", "b.log", "c", "c/d.txt")
    assert (result.removed, result.document_count, result.paths) == (1, 1, ("a.txt", "b.log", "c", "c/d.txt"))


@pytest.mark.parametrize("removed", ["hr/pay/salaries.txt", "hr/pay", "hr"])
@pytest.mark.parametrize("how", ["renamed", "edited and renamed", "copied and deleted"])
def test_a_removal_outlives_the_renaming_of_its_folder(library, removed, how):
    library.index({"hr/pay/salaries.txt": "Ann earns 90,000", "hr/rules.txt": "be kind", "a.txt": "other"})
    library.remove(removed)
    if how == "edited and renamed":
        library.write({"hr/pay/salaries.txt": "Ann now earns 95,000"})
    if how == "copied and deleted":
        shutil.copytree(library.documents / "hr", library.documents / "people")
        shutil.rmtree(library.documents / "hr")
    else:
        (library.documents / "hr").rename(library.documents / "people")
    library.update()
    (library.documents / "people").rename(library.documents / "staff")
    library.update()
    assert library.found("earns") == [] and library.found("kind") == ([] if removed == "hr" else ["staff/rules.txt"])
    excluded = library.service.get_index_info(InfoRequest()).excluded_paths
    library.index(path=next(path for path in excluded if "staff/pay/salaries.txt".startswith(path)))
    assert library.found("earns") == ["staff/pay/salaries.txt"]


def test_a_copy_of_a_removed_file_that_is_still_there_is_a_document_like_any_other(library):
    library.index({"a.txt": "the fee"})
    library.remove("a.txt")
    library.index({"b.txt": "the fee"})
    assert library.found("fee") == ["b.txt"]


def test_secrets_are_withheld_and_only_the_user_can_have_them_indexed(tmp_path):
    files = {
        "id_rsa": "quokka",
        "server.pem": KEY,
        "prod.env": "quokka=1",
        "export.csv": "name,url,username,password\nBank,https://bank.example,ann,quokka-Tr0ub4dor\n",
        "home.tgz": gzip.compress(tar_of(("ann/.ssh/config", b"Host quokka"), ("ann/notes.txt", b"notes"))),
        "policy.txt": "Choose a long password, and never share your private key.",
    }
    with Library(tmp_path) as library:
        assert library.index(files).gaps.coverage == {"documentsSearched": 2, "withheld": 5}
        assert library.found("id_rsa") == ["id_rsa"] and library.found("password") == ["policy.txt"]
        assert files_holding(library.indexes, "uokka") == files_holding(library.indexes, "Hq7zKx0") == []
    with Library(tmp_path, index_secrets=True) as allowed:
        allowed.update()
        assert allowed.coverage() == {"documentsSearched": 7} and len(allowed.found("quokka")) == 4
    with Library(tmp_path) as library:
        library.update()
        assert library.coverage() == {"documentsSearched": 2, "withheld": 5}
        assert files_holding(library.indexes, "uokka") == files_holding(library.indexes, "Hq7zKx0") == []


def test_the_passwords_file_is_never_indexed(tmp_path):
    with Library(tmp_path, passwords_file=str(tmp_path / "documents" / "words.txt")) as library:
        assert library.index({"words.txt": "quokka", "a.txt": "fee"}).gaps.coverage["withheld"] == 1
        assert files_holding(library.indexes, "uokka") == []


def test_the_next_start_clears_what_a_killed_server_unpacked(library, serve, faults, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    library.write({"box.zip": zip_of(("gated.txt", "quokka " * (limits.MEMBER_BYTES_IN_MEMORY // 6)))})
    faults.set("gate")
    client = serve(TMPDIR=temporary)
    client.text("add_to_index", waitSeconds=0)
    eventually(lambda: faults("wait"))
    serve(TMPDIR=temporary).close()
    assert files_holding(temporary, "quokka")
    client.process.kill()
    client.process.wait()
    serve(TMPDIR=temporary)
    assert files_holding(temporary, "quokka") == []
