"""What an index takes in, and that an updated one is as good as a fresh one."""

import os
import shutil
import sys
import zipfile
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from searchmcp.errors import PathError
from searchmcp.requests import InfoRequest, ReadRequest
from searchmcp.text import fold
from tests.library import Library, run_sql

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def test_only_what_changed_is_opened_and_only_new_content_extracted(library, faults):
    library.index({"a.txt": "alpha", "b.txt": "beta", "c.txt": "30 days", "d.txt": "delta"})
    folder, before = library.documents, len(faults("open"))
    assert library.update() == (0, 0, 0) and len(faults("open")) == before
    (folder / "a.txt").rename(folder / "renamed.txt")
    shutil.copy(folder / "b.txt", folder / "copy.txt")
    os.utime(folder / "b.txt", (1, 1))
    assert library.update() == (2, 0, 1)
    assert sorted(faults("open")[before:]) == ["b.txt", "copy.txt", "renamed.txt"]
    assert len(faults("extract")) == 4
    assert library.found("alpha OR beta") == ["b.txt", "copy.txt", "renamed.txt"]
    assert library.found("filename: a") == []


@posix
def test_a_same_size_edit_with_its_time_put_back_counts(library):
    library.index({"a.txt": "30 days"})
    before = os.stat(library.documents / "a.txt")
    library.write({"a.txt": "60 days"})
    os.utime(library.documents / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert library.update() == (0, 1, 0)
    assert library.found("60") == ["a.txt"]


def test_a_removed_file_stays_out_until_it_is_itself_added(library):
    library.index({"c/a.txt": "fee", "c/drafts/b.txt": "fee", "c/drafts/d.txt": "fee"}, "c")
    assert library.remove("c/drafts")[2:4] == (2, 1)
    library.update()
    library.index(path="c")
    library.index()
    assert library.found("fee") == ["c/a.txt"] and (library.documents / "c/drafts/b.txt").exists()
    library.index(path="c/drafts/b.txt")
    assert library.found("fee") == ["c/a.txt", "c/drafts/b.txt"]
    library.index(path="c/drafts")
    assert len(library.found("fee")) == 3


def test_hidden_and_excluded_files(library):
    names = [
        "a.txt",
        ".hidden/a.txt",
        "node_modules/a.txt",
        "~$a.txt",
        "c/x.log",
        "c/old/a.txt",
        "c/new/old/a.txt",
    ]
    library.write(dict.fromkeys(names, "fee"))
    library.index(path="c", exclude=("*.log", "/old"))
    library.index()
    assert library.found("fee") == ["a.txt", "c/new/old/a.txt"]
    library.index(path=".hidden")
    library.index(path="c/x.log")
    library.update()
    assert library.found("fee") == [".hidden/a.txt", "a.txt", "c/new/old/a.txt", "c/x.log"]
    assert library.service.get_index_info(InfoRequest()).excluded_paths == ("*.log", "/old")


def test_the_index_folder_is_never_indexed(tmp_path):
    with Library(tmp_path, documents=tmp_path) as library:
        library.index({"a.txt": "fee"})
        library.update()
        assert library.statuses() == {"a.txt": "indexed"}
        with pytest.raises(PathError, match="index folder"):
            library.index(path="indexes")


def test_indexes_never_mix(library):
    library.index({"a.txt": "fee"}, "a.txt", index_name="legal/2026")
    library.index({"b.txt": "fee"}, "b.txt")
    assert (library.found("fee", index_name="legal/2026"), library.found("fee")) == (["a.txt"], ["b.txt"])
    assert (library.indexes / "legal" / "2026.sqlite").is_file()


def test_members_are_documents(library):
    def pack(**members):
        with zipfile.ZipFile(library.documents / "bundle.zip", "w") as archive:
            for name, text in members.items():
                archive.writestr(f"inner/{name}.txt", text)

    pack(lease="rent is due", note="hello")
    assert library.index().added == 2
    assert library.found("rent") == library.found("filename: lease") == ["bundle.zip/inner/lease.txt"]
    assert library.found("bundle") == ["bundle.zip"] and len(library.found("*")) == 2
    assert library.service.read_document(ReadRequest("bundle.zip", "inner/note.txt")).pieces[0].text.strip() == "hello"
    pack(lease="rent is late", memo="new")
    assert library.update() == (1, 1, 1)


def test_the_end_of_a_long_text_is_found(library):
    library.index({"long.txt": "Some ordinary words fill this line up.\n" * 520_000 + "A zebrafinch"})
    assert library.quotes("zebrafinch") == ["A zebrafinch"]
    assert library.coverage() == {"documentsSearched": 1}


@posix
def test_links_pipes_and_loops(library, tmp_path):
    library.write({"c/a.txt": "inside", "elsewhere/b.txt": "linked"})
    (tmp_path / "secret.txt").write_text("outside")
    folder = library.documents / "c"
    links = {
        "out.txt": tmp_path / "secret.txt",
        "up": tmp_path,
        "loop": folder,
        "self": "self",
        "ok": "../elsewhere",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.txt")
    library.index(path="c")
    assert library.found("inside OR linked OR outside") == ["c/a.txt", "c/ok/b.txt"]
    reasons = {document.file_path: document.reason for document in library.listed() if document.reason}
    assert sorted(reasons) == ["c/loop", "c/out.txt", "c/pipe.txt", "c/self", "c/up"]
    assert "outside" in reasons["c/up"] and "loop" in reasons["c/loop"] and "pipe" in reasons["c/pipe.txt"]
    assert library.update() == (0, 0, 0)
    (folder / "a.txt").unlink()
    (folder / "a.txt").symlink_to(tmp_path / "secret.txt")
    assert library.update() == (0, 0, 1) and library.found("inside OR outside") == []


def test_a_new_reader_reads_its_documents_again_and_keeps_the_scope(library, faults):
    library.index({"a.txt": "fee", "b.txt": "fee!", "c.html": "<p>fee"})
    library.remove("b.txt")
    before = len(faults("extract"))
    library.forget_reader("text")
    library.update()
    assert faults("extract")[before:] == ["a.txt"] and library.found("fee") == ["a.txt", "c.html"]


def test_a_new_folding_is_made_from_stored_text(library, faults):
    library.index({"Straße.txt": "Die Straße kostet 1,500 ค่าปรับ", "b.txt": "other"})
    expected = library.answers(["strasse", "1000 ~~ 2000", "ค่าปรับ"])
    # As if an earlier folding had left the sharp s alone.
    run_sql(library.index_file, "UPDATE segments SET folded = NULL")
    run_sql(library.index_file, "UPDATE documents SET name = replace(name, 'ss', 'ß')")
    run_sql(library.index_file, "INSERT INTO documents_fts (documents_fts) VALUES ('rebuild')")
    run_sql(library.index_file, "UPDATE parts SET folding = ?", fold.VERSION - 1)
    before = len(faults("open"))
    library.update()
    assert library.answers(["strasse", "1000 ~~ 2000", "ค่าปรับ"]) == expected and len(faults("open")) == before
    assert library.service.check("default") == []


@posix
def test_the_index_is_private_and_out_of_git(library):
    library.index({"a.txt": "fee"})
    assert sorted(path.name for path in library.indexes.iterdir()) == [".gitignore", "default.sqlite"]
    assert (library.indexes.stat().st_mode & 0o777, library.index_file.stat().st_mode & 0o777) == (
        0o700,
        0o600,
    )
    assert (library.indexes / ".gitignore").read_text() == "*\n"


NAMES = st.sampled_from(["a.txt", "b.txt", "a.html", "d/a.txt", "d/e/fee.txt", "d/x.pdf"])
TEXTS = st.sampled_from(["", "the fee", "the <b>fee</b> is due", "due due fee", "合同 due"])
STEPS = st.one_of(
    st.tuples(st.just("write"), NAMES, TEXTS),
    st.tuples(st.sampled_from(["rename", "copy"]), NAMES, NAMES),
    st.tuples(st.sampled_from(["delete", "remove", "add"]), NAMES | st.just("d")),
    st.just(("update",)),
)
QUERIES = ["fee", "due OR 合同", "NOT due", "b", "filename: a", '"the fee"', "f*"]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=4, max_size=12))
def test_an_updated_index_answers_as_a_fresh_one(tmp_path, steps):
    folder = next(path for n in count() if not (path := tmp_path / str(n)).exists())
    with Library(folder) as library, Library(folder / "fresh", library.documents) as fresh:
        library.index({"a.txt": "the fee", "d/a.txt": "the fee", "d/keep.txt": "due"})
        choices = [step for step in steps if _take(library, *step)]
        library.update()
        fresh.index()
        for action, path in choices:
            if action == "remove":
                fresh.remove(path) if _is_held(fresh, path) else None
            elif (fresh.documents / path).exists():
                fresh.index(path=path)
        assert library.answers(QUERIES) == fresh.answers(QUERIES)
        assert library.service.check("default") == []


def _is_held(library, path):
    return bool(library.listed(path=path))


def _take(library, action, name=None, other=None):
    """Carry out a step. True if it changed what the index is asked to hold."""
    path = library.documents / (name or "")
    if action == "write":
        library.write({name: other})
    elif action == "update":
        library.update()
    elif action == "remove" and _is_held(library, name):
        return bool(library.remove(name))
    elif action == "add" and path.exists():
        return bool(library.index(path=name))
    elif action == "delete" and path.is_file():
        path.unlink()
    elif action in ("rename", "copy") and path.is_file() and name != other:
        (library.documents / other).parent.mkdir(parents=True, exist_ok=True)
        (os.replace if action == "rename" else shutil.copy)(path, library.documents / other)
    return False
