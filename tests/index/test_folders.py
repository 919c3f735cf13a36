"""Several documents folders, where an index is kept, and folders that the system refuses."""

import errno
import json
import os
import shutil
import subprocess
import sys

import pytest
from kit.client import SEARCHMCP

from searchmcp import DeleteRequest, InfoRequest, ReadRequest, Settings
from searchmcp.errors import ArgumentError, PathError, SettingsError
from searchmcp.indexing.discover import shared_walk, walk
from tests.library import Library


@pytest.fixture
def both(tmp_path):
    (tmp_path / "hr").mkdir()
    (tmp_path / "hr" / "pay.txt").write_text("the fee is a salary, with indemnities")
    with Library(tmp_path, more_folders=(("hr", str(tmp_path / "hr")),)) as library:
        library.index({"a.txt": "the fee, and indemnity"})
        yield library


def test_a_further_folder_has_paths_of_its_own_and_the_same_boundary(both, tmp_path):
    assert both.found("fee") == ["@hr/pay.txt", "a.txt"] and both.found("fee", path=str(tmp_path / "hr")) == [
        "@hr/pay.txt"
    ]
    assert both.service.get_index_info(InfoRequest()).folders == (str(both.documents), str(tmp_path / "hr"))
    with pytest.raises(PathError, match="outside"):
        both.index(path="@hr/../..")
    if sys.platform != "win32":
        (tmp_path / "hr" / "out.txt").symlink_to(tmp_path / "indexes" / ".gitignore")
        assert "leads outside" in both.index().gaps.examples[0].reason
    both.remove("@hr")
    both.index()
    assert both.found("fee") == ["a.txt"]


def test_a_server_shows_and_drops_nothing_of_a_folder_that_it_was_not_given(both, library):
    assert library.update() == (0, 0, 0) and library.coverage() == {"documentsSearched": 1}
    queries = ["*", "fee", "salary", "salar", "salry", "indemnity", "NOT fee", "fee salary", '"a salary"', "pay"]
    seen = [library.search(query, **narrowing)[3:] for query in queries for narrowing in ({}, {"path": "@hr"})]
    seen += [library.listed(), library.service.get_index_info(InfoRequest())]
    assert not any(word in str(seen) for word in ("@hr", "indemnities", "salary: 1", "Try salary"))
    assert library.search("salary").documents_found == 0
    for call in (
        lambda: library.service.read_document(ReadRequest("@hr/pay.txt")),
        lambda: library.remove("@hr/pay.txt"),
    ):
        with pytest.raises(PathError, match="was not found"):
            call()
    with pytest.raises(ArgumentError, match="was not given"):
        library.service.delete_index(DeleteRequest("default"))
    library.index(exclude=("pay.*",))
    assert library.remove(".").removed == 1 and both.found("fee") == ["@hr/pay.txt"]


def test_a_folder_that_is_given_later_joins_an_index_of_everything(library, tmp_path):
    library.index({"a.txt": "fee"})
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "b.txt").write_text("fee!")
    with Library(tmp_path, auto_refresh=True, more_folders=(("more", str(tmp_path / "more")),)) as later:
        assert later.coverage() != {"documentsSearched": 1}
        later.update()
        assert later.found("fee") == ["@more/b.txt", "a.txt"]


def test_another_folder_under_the_same_name_is_refused_and_a_moved_one_is_followed(both, tmp_path, faults):
    shutil.copytree(tmp_path / "hr", tmp_path / "moved")
    with Library(tmp_path, more_folders=(("hr", str(tmp_path / "moved")),)) as other:
        assert other.found("fee") == ["a.txt"]
        with pytest.raises(SettingsError, match="another folder"):
            other.index()
        shutil.rmtree(tmp_path / "hr")
        other.index()
        assert other.found("fee") == ["@hr/pay.txt", "a.txt"] and faults("extract") == []


def test_a_further_folder_that_was_never_there_is_counted_until_it_comes(tmp_path):
    with Library(tmp_path, more_folders=(("nas", str(tmp_path / "nas")),)) as library:
        assert library.index({"a.txt": "fee"}).gaps.coverage == {"documentsSearched": 1, "offline": 1}
        assert library.update() == (0, 0, 0) and library.statuses()["@nas"] == "offline"
        (tmp_path / "nas").mkdir()
        (tmp_path / "nas" / "b.txt").write_text("fee")
        library.update()
        assert library.coverage() == {"documentsSearched": 2}


def test_a_walk_that_is_shared_among_processes_sees_what_one_process_sees(library, monkeypatch):
    library.index({f"d{n}/in/{name}": f"fee {n}" for n in range(60) for name in ("a.txt", "b.log")}, exclude=["*.log"])
    for number in range(60):
        library.write({f"d{number}/in/a.txt": "changed", f"d{number}/.c.txt.icloud": "", f"d{number}/d.log": "out"})
    monkeypatch.setattr(shared_walk, "FILES_PER_PROCESS", 10)
    assert library.update() == (0, 60, 0)
    assert library.coverage() == {"documentsSearched": 60, "offline": 60}
    monkeypatch.undo()
    assert library.update() == (0, 0, 0) and library.coverage() == {"documentsSearched": 60, "offline": 60}


def test_a_folder_inside_another_is_counted_once(tmp_path):
    inner = tmp_path / "all" / "contracts"
    with Library(tmp_path, inner, more_folders=(("all", str(inner.parent)),)) as library:
        library.index({"a.txt": "fee", "../b.txt": "fee!"})
        assert library.found("fee") == ["@all/b.txt", "a.txt"]
    assert Settings.resolve(inner.parent, more_folders=[inner]).more_folders == ()


def test_further_folders_are_named_by_their_last_part_or_as_given(tmp_path):
    variables = {"SEARCHMCP_MORE_FOLDERS": os.pathsep.join([str(tmp_path / "b"), f"c={tmp_path / 'x' / 'b'}"])}
    assert [name for name, _ in Settings.resolve(tmp_path / "a", environment=variables).more_folders] == ["b", "c"]
    with pytest.raises(SettingsError, match="NAME=PATH"):
        Settings.resolve(tmp_path / "a", more_folders=[tmp_path / "b", tmp_path / "x" / "b"])


def test_exports_are_never_indexed(tmp_path):
    with Library(tmp_path, tmp_path) as library:
        library.index({"a.txt": "fee", "exports/table.csv": "fee"})
        assert library.found("fee") == ["a.txt"]


def test_a_new_index_goes_to_the_data_folder_and_is_found_from_a_subfolder(library, tmp_path):
    def run(*arguments, cwd):
        done = subprocess.run([*SEARCHMCP, *arguments], cwd=cwd, capture_output=True, encoding="utf-8", check=True)
        return done.stdout

    library.write({"a.txt": "fee", "sub/b.txt": "the fee"})
    run("index", cwd=library.documents)
    assert sorted(os.listdir(library.documents)) == ["a.txt", "sub"]
    assert json.loads(run("search", "fee", "--json", cwd=library.documents / "sub"))["documentsFound"] == 2
    assert "the fee" in run("read", "b.txt", cwd=library.documents / "sub")
    shutil.rmtree(library.documents)
    assert str(library.documents) in run("info", cwd=tmp_path)
    run("delete", "--index", "default", "--documents", library.documents, cwd=tmp_path)
    assert str(library.documents) not in run("info", cwd=tmp_path)


def test_an_index_folder_beside_the_documents_is_used_where_it_is(tmp_path):
    assert not Settings.resolve(tmp_path, environment={}).index_folder.startswith(str(tmp_path))
    beside = str(tmp_path / ".searchmcp")
    assert Settings.resolve(environment={"GROUPDOCS_MCP_STORAGE_PATH": str(tmp_path)}).index_folder == beside
    os.mkdir(beside)
    assert Settings.resolve(tmp_path, environment={}).index_folder == beside


@pytest.mark.parametrize(("number", "said"), [(errno.ENOENT, "cannot be listed"), (errno.EPERM, "Privacy & Security")])
def test_a_folder_that_is_listed_and_cannot_be_opened_is_counted(library, monkeypatch, number, said):
    def refusing(path, held):
        if path.endswith("closed"):
            raise OSError(number, os.strerror(number))
        return opened(path, held)

    opened = walk._opened
    monkeypatch.setattr(walk, "_opened", refusing)
    monkeypatch.setattr("searchmcp.errors.sys", type("macOS", (), {"platform": "darwin"}))
    gaps = library.index({"closed/a.txt": "fee"}).gaps
    assert gaps.coverage == {"documentsSearched": 0, "unreadable": 1} and said in gaps.examples[0].reason


def test_long_paths_and_names_that_end_in_a_dot_are_read(library):
    for name in ("Acme Inc./a.txt", "/".join(["a long name for a folder"] * 12) + "/b.txt"):
        location = Settings.resolve(library.documents, library.indexes).folders().on_disk(name)
        os.makedirs(os.path.dirname(location))
        with open(location, "w") as file:
            file.write("fee")
    assert library.index().gaps.coverage == {"documentsSearched": 2} and len(library.found("fee")) == 2
