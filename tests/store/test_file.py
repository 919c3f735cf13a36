"""The index file: faults while writing it, damage, versions, copies and backups."""

import shutil
import zipfile
from contextlib import closing
from itertools import count

import apsw
import pytest
from kit.client import Client

from searchmcp import errors
from searchmcp.requests import CreateRequest, DeleteRequest
from searchmcp.store import compaction, connection, schema, transactions, writer
from tests.library import Library, eventually, run_sql

QUERIES = ["fee", "old OR new", "NOT fee", "filename: txt"]


def pack(library, word):
    with zipfile.ZipFile(library.documents / "box.zip", "w") as archive:
        for number in range(4 if word == "old" else 2):
            archive.writestr(zipfile.ZipInfo(f"{number}.txt"), f"{word if number else 'same'} fee {number}")
    with open(library.documents / "in.mbox", "a") as mailbox:
        mailbox.write(f"From ann Wed Mar  4 10:00:00 2026\nTo: bo\n\n{word} fee\n\n")


def test_a_failure_at_each_write_leaves_a_sound_index_that_heals(library, tmp_path, monkeypatch):
    pack(library, "old")
    library.index({"edited.txt": "old fee", "deleted.txt": "old", "moved.txt": "fee", "removed.txt": "old fee!"})
    shutil.copy(library.index_file, tmp_path / "start")
    pack(library, "new")
    library.write({"edited.txt": "new fee", "added.txt": "new"})
    (library.documents / "deleted.txt").unlink()
    (library.documents / "moved.txt").rename(library.documents / "there.txt")
    with Library(tmp_path / "fresh", library.documents) as fresh:
        fresh.index()
        fresh.remove("removed.txt")
        expected = fresh.answers(QUERIES)
    # Every row that can be is then a transaction of its own.
    monkeypatch.setattr(writer, "BATCH_BYTES", 1)
    monkeypatch.setattr(compaction, "_PARTS_AT_ONCE", 1)
    for step in count():
        shutil.copyfile(tmp_path / "start", library.index_file)
        with monkeypatch.context() as patch:
            patch.setattr(connection.Database, "run", _failing_at(step))
            try:
                library.update()
                library.remove("removed.txt")
                break
            except errors.StorageError as error:
                assert "is full" in str(error)
        assert library.service.check("default") == [], step
        library.update()
        library.remove("removed.txt")
        assert library.answers(QUERIES) == expected, step
        assert run_sql(library.index_file, "SELECT count(*) FROM segments") == [(9,)], step
    assert step > 25


def _failing_at(step):
    run, commits = connection.Database.run, count()

    def failing(database, sql, *values):
        if sql == "COMMIT" and next(commits) == step:
            raise apsw.FullError("database or disk is full")
        return run(database, sql, *values)

    return failing


def test_a_full_disk_leaves_the_last_committed_state(library, monkeypatch):
    library.index({"a.txt": "fee"})
    library.write({"big.txt": "fee and more words " * 100_000})

    def open_small(path):
        database = schema.open_current(path)
        database.run("PRAGMA max_page_count = 50")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(transactions, "open_current", open_small)
        with pytest.raises(errors.StorageError, match="is full"):
            library.update()
    assert library.found("fee") == ["a.txt"] and library.coverage()["pending"] == 1
    assert library.update() == (1, 0, 0)


@pytest.mark.parametrize("kind", ["garbage", "truncated", "foreign", "newer"])
def test_a_file_that_is_not_usable_is_named_and_never_overwritten_unasked(library, kind):
    library.index({"a.txt": "fee"})
    file = library.index_file
    if kind == "newer":
        run_sql(file, "PRAGMA user_version = 99")
    else:
        file.write_bytes(
            {"garbage": b"not a database" * 99, "truncated": file.read_bytes()[:40_000], "foreign": b""}[kind]
        )
    if kind == "foreign":
        run_sql(file, "CREATE TABLE recipes (dish)")
    before = file.read_bytes()
    error = {"foreign": errors.ForeignFileError, "newer": errors.NewerFormatError}.get(kind, errors.DamagedIndexError)
    calls = [
        library.index,
        library.update,
        library.coverage,
        lambda: library.service.create_index(CreateRequest()),
    ]
    for call in calls + [lambda: library.service.delete_index(DeleteRequest("default"))] * (kind == "foreign"):
        with pytest.raises(error):
            call()
    assert file.read_bytes() == before
    library.service.create_index(CreateRequest(recreate=True))
    assert library.index().added == 1


def test_a_lock_is_never_taken_for_damage(library, monkeypatch):
    library.index({"a.txt": "fee"})
    library.service.close()
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0)
    with closing(apsw.Connection(str(library.index_file))) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(errors.BusyError, match="locked"):
            library.search("fee")
    assert library.found("fee") == ["a.txt"]


def test_a_plain_copy_works_beside_a_moved_documents_folder(library, serve, tmp_path, faults):
    library.write({"c/a.txt": "the fee", "c/b.txt": "other"})
    client = serve()
    client.text("add_to_index", documentsPath="c")
    client.search("fee")
    assert sorted(path.name for path in library.indexes.iterdir()) == [".gitignore", "default.sqlite"]
    moved = shutil.copytree(library.documents, tmp_path / "moved")
    (moved / ".searchmcp").mkdir()
    shutil.copy(library.index_file, moved / ".searchmcp" / "copy.sqlite")
    with Client.serving(moved) as other:
        assert other.search("fee", indexName="copy")["documents"][0]["snippet"] == "the fee"
        assert "0 added, 0 updated, 0 removed; 2 document(s)" in other.text("update_index", indexName="copy")
    assert len(faults("extract")) == 2


def test_a_backup_during_indexing_is_a_working_index(library, faults):
    faults.set("gate")
    library.index({f"{name}{n}.txt": f"fee {name} {n}" for n in range(15) for name in ("a", "gated")}, wait_seconds=0)
    eventually(lambda: library.found("fee"))
    library.service.backup("default", library.indexes / "saved.sqlite")
    assert library.service.check("saved") == []
    coverage = library.search("fee", index_name="saved").coverage
    assert coverage["documentsSearched"] + coverage["pending"] == 30
    with pytest.raises(errors.PathError, match="exists"):
        library.service.backup("default", library.documents / "a0.txt")


def test_check_finds_text_that_no_longer_agrees_with_the_index(library):
    library.index({"a.txt": "the fee"})
    run_sql(library.index_file, "UPDATE segments SET text = 'the fie'")
    assert library.service.check("default") == ["the full-text table does not agree with the stored text"]


def test_the_file_does_not_grow_with_editing(library):
    def edit(turn):
        library.index({f"{n}.txt": " ".join(f"w{turn}x{n * m % 997}" for m in range(900)) for n in range(100)})
        return library.index_file.stat().st_size

    sizes = [edit(turn) for turn in range(6)]
    assert max(sizes) < sizes[0] * 1.15
