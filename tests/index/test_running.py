"""What happens to jobs and servers: hangs, kills, lost drives, and edits behind their backs."""

import shutil
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from kit.client import ToolError

from searchmcp.errors import NotWritableError, QueryError, StorageError
from searchmcp.index import coordinator, freshness
from searchmcp.index.handle import Watcher
from searchmcp.indexing import indexer
from searchmcp.indexing.discover import stamps, walk
from searchmcp.paths import usual
from searchmcp.requests import InfoRequest, UpdateRequest
from searchmcp.store.snapshot import ConnectionPool, Snapshot
from tests.extract.driving import zip_of
from tests.library import Library, eventually

# A job on these stores the first half, and then waits for as long as the test keeps the gate shut.
GATED_FILES = {f"{'a' if n < 30 else 'gated'}{n}.txt": f"fee number{n}" for n in range(60)}


@pytest.fixture
def watched(tmp_path, monkeypatch):
    """A library that refreshes by itself, at every call."""
    monkeypatch.setattr(freshness, "FRESH_SECONDS", 0)
    monkeypatch.setattr(freshness, "FRESH_FACTOR", 0)
    with Library(tmp_path, auto_refresh=True) as library:
        yield library


@pytest.mark.parametrize(("name", "reason"), [("hangs.txt", "hung"), ("crashes.txt", "crashed")])
def test_a_reader_that_fails_costs_one_file_and_waits_for_a_change(tmp_path, faults, name, reason):
    with Library(tmp_path, stall_seconds=3) as library:
        result = library.index({"a.txt": "fee", name: "fee?", "z.txt": "fee!"})
        assert (result.added, result.gaps.coverage) == (2, {"documentsSearched": 2, "unreadable": 1})
        assert reason in result.gaps.examples[0].reason and library.found(name) == [name]
        tries = faults("open").count(name)
        library.update()
        assert faults("open").count(name) == tries
        (library.documents / name).rename(library.documents / "mended.txt")
        assert library.update() == (1, 0, 0)


def test_a_passing_failure_keeps_the_earlier_text_and_is_tried_again(library, faults):
    library.index({"locked.txt": "old"})
    library.write({"locked.txt": "new text", "locked too.txt": "other"})
    faults.set("lock")
    library.update()
    assert library.found("old") == ["locked.txt"] and library.found("too") == ["locked too.txt"]
    assert library.coverage() == {"documentsSearched": 1, "unreadable": 2}
    faults.clear("lock")
    assert library.update() == (1, 1, 0)
    assert library.found("new OR other") == ["locked too.txt", "locked.txt"]


def test_a_file_that_changes_while_it_is_read_is_read_again(library, faults):
    assert library.index({"rewritten.txt": "the first"}).added == 1
    assert (library.found("first"), library.found("second")) == ([], ["rewritten.txt"])


@pytest.mark.parametrize("how", ["missing", "empty mount point", "unreadable"])
def test_an_unmounted_folder_keeps_its_documents(library, faults, monkeypatch, how):
    library.index({"nas/a.txt": "fee", "nas/sub/b.txt": "the fee"}, "nas")
    folder, away, opened = library.documents / "nas", library.documents / "away", walk._opened

    def refusing(path, held):
        if usual(path) == str(folder):
            raise PermissionError(13, "Permission denied")
        return opened(path, held)

    with monkeypatch.context() as patch:
        patch.setattr(walk, "_opened", refusing) if how == "unreadable" else folder.rename(away)
        if how == "empty mount point":
            folder.mkdir()
        assert library.update() == library.update() == (0, 0, 0)
    result = library.search("fee")
    assert (result.documents_found, result.coverage["offline"]) == (
        2,
        2,
    ) and "remove_from_index" in result.hint
    if away.exists():
        shutil.rmtree(folder, ignore_errors=True)
        away.rename(folder)
    assert library.update() == (0, 0, 0)
    assert library.coverage() == {"documentsSearched": 2} and len(faults("open")) == 2


def test_offline_documents_can_be_dropped(library):
    library.index({"nas/a.txt": "fee"}, "nas")
    shutil.rmtree(library.documents)
    assert library.update() == (0, 0, 0)
    assert library.remove("nas").removed == 1 and library.coverage() == {"documentsSearched": 0}


@pytest.mark.parametrize("indexed", ["", "c", "c/last.txt"])
def test_deleting_the_last_file_removes_it(library, indexed):
    library.index({"c/last.txt": "fee"}, indexed)
    (library.documents / "c/last.txt").unlink()
    assert library.update() == (0, 0, 1) and library.coverage() == {"documentsSearched": 0}


def test_a_cloud_placeholder_is_never_opened_and_keeps_its_text(library, faults, monkeypatch):
    class Recalled:
        st_file_attributes = 0x400000

    class Dataless:
        st_flags = 0x40000000

    assert stamps.is_placeholder(Recalled) and stamps.is_placeholder(Dataless)
    library.index({"evicted.txt": "fee", "old style.txt": "the fee"})
    library.write({"evicted.txt": "", "never here.txt": ""})
    (library.documents / "old style.txt").rename(library.documents / ".old style.txt.icloud")
    monkeypatch.setattr(stamps, "HAS_FLAGS", True)
    monkeypatch.setattr(stamps, "is_placeholder", lambda status: status.st_size == 0)
    assert library.update() == (0, 0, 0) and len(faults("open")) == 2
    assert len(library.found("fee")) == 2 and library.coverage()["offline"] == 3


def test_a_search_sees_an_edit_made_two_seconds_before(library, serve):
    library.write({"a.txt": "30 days", "b.txt": "30 days!"})
    client = serve()
    client.text("add_to_index")
    assert client.search("30")["documentsFound"] == 2
    library.write({"a.txt": "60 days", "c.txt": "60 nights"})
    (library.documents / "b.txt").unlink()
    time.sleep(2)
    reply = client.search("60 NOT 30")
    assert reply["documentsFound"] == 2 or reply["coverage"]["pending"]
    eventually(lambda: client.search("30")["documentsFound"] == 0)
    eventually(lambda: not psutil.Process(client.process.pid).children())


def test_without_auto_refresh_nothing_changes_and_the_reply_gives_its_age(library):
    library.index({"a.txt": "30 days"})
    library.write({"a.txt": "60 days"})
    assert library.found("30") == ["a.txt"] and library.search("30").checked_seconds_ago is not None


def test_two_callers_wait_and_the_job_goes_on_when_one_cancels(library, faults):
    library.write(GATED_FILES)
    faults.set("gate")
    library.index(wait_seconds=0)
    cancelled, ticks = threading.Event(), [threading.Event(), threading.Event()]
    watchers = Watcher(lambda _: ticks[0].set(), cancelled), Watcher(lambda _: ticks[1].set(), threading.Event())
    with ThreadPoolExecutor() as threads:
        first, second = (threads.submit(library.service.update_index, UpdateRequest(600), one) for one in watchers)
        assert all(tick.wait(60) for tick in ticks)
        cancelled.set()
        assert not first.result().finished
        faults.clear("gate")
        assert second.result().finished and second.result().document_count == 60


def test_our_own_failure_is_named_logged_and_tried_again(library, faults, caplog):
    faults.set("bug")
    result = library.index({"buggy.txt": "fee", "box.zip": zip_of(("buggy.txt", "a fee"), ("fine.txt", "the fee"))})
    assert result.gaps.coverage == {"documentsSearched": 1, "unreadable": 2}
    assert all("searchmcp failed" in one.reason and "damaged" not in one.reason for one in result.gaps.examples)
    assert "Traceback" in caplog.text and "AttributeError" in caplog.text and "CONFIDENTIAL" not in caplog.text
    faults.clear("bug")
    assert library.update() == (2, 0, 0) and faults("extract").count("fine.txt") == 1
    opened = len(faults("open"))
    assert library.update() == (0, 0, 0) and len(faults("open")) == opened


def test_an_index_that_cannot_be_written_counts_what_it_is_behind(watched, monkeypatch):
    def refuse(path):
        raise NotWritableError("it is not writable.")

    watched.index({"a.txt": "30 days", "b.txt": "other"})
    monkeypatch.setattr(coordinator, "writer_lock", refuse)
    watched.write({"a.txt": "60 days", "c.txt": "new"})
    result = watched.search("30")
    assert (result.documents_found, result.coverage["pending"]) == (1, 2) and "not writable" in result.hint


def test_every_search_names_the_failure_that_left_files_pending(watched, monkeypatch):
    def fail(*arguments):
        raise StorageError("the disk is full.")

    watched.index({"a.txt": "30 days"})
    monkeypatch.setattr(freshness, "FRESH_SECONDS", 600)
    monkeypatch.setattr(indexer, "ProcessPool", fail)
    watched.write({"a.txt": "60 days"})
    eventually(lambda: "the disk is full" in watched.search("30").hint)
    assert "the disk is full" in watched.search("30").hint


def test_a_search_never_swaps_the_index_for_another_folder(watched, tmp_path):
    watched.index({"a.txt": "fee"})
    with Library(tmp_path, tmp_path / "other", auto_refresh=True) as mistaken:
        mistaken.write({"private.txt": "fee"})
        result = mistaken.search("fee")
        assert [document.file_path for document in result.documents] == ["a.txt"] and result.coverage["offline"] == 1
        assert mistaken.update() == (1, 0, 1)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        # It ended between the two questions.
        return False


@pytest.mark.parametrize("ending", ["kill", "terminate", "close stdin", "cancel"])
def test_a_job_replies_early_and_goes_on_after_its_server_ends(library, serve, faults, ending):
    library.write(GATED_FILES)
    faults.set("gate")
    client = serve()
    assert client.text("add_to_index", waitSeconds=0).startswith("Indexing '.' into index 'default': 0 of ")
    waiting = client.start("tools/call", {"name": "update_index", "arguments": {}, "_meta": {"progressToken": 1}})
    reply = eventually(lambda: (reply := client.search("fee"))["documentsFound"] and reply)
    assert reply["documentsFound"] + reply["coverage"]["pending"] == 60
    assert client.json("get_index_info")["status"] == "Indexing"
    eventually(lambda: any(note["params"].get("total") == 60 for note in client.notifications))
    workers = psutil.Process(client.process.pid).children(recursive=True)
    if ending == "cancel":
        client.send({"method": "notifications/cancelled", "params": {"requestId": waiting}})
        eventually(lambda: client.json("get_index_info")["status"] == "Incomplete")
    else:
        {"kill": client.process.kill, "terminate": client.process.terminate}.get(ending, client.process.stdin.close)()
        client.process.wait(20)
    eventually(lambda: not any(map(is_alive, workers)))
    faults.clear("gate")
    successor = serve()
    eventually(lambda: successor.search("fee")["documentsFound"] == 60)
    done_before = {document["filePath"] for document in reply["documents"]}
    assert all(faults("extract").count(name) == 1 for name in done_before)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_worker_killed_from_outside_costs_no_file(library, serve, faults):
    library.write(GATED_FILES)
    faults.set("gate")
    client = serve()
    client.text("add_to_index", waitSeconds=0)
    eventually(lambda: faults("wait"))
    psutil.Process(client.process.pid).children()[0].send_signal(signal.SIGKILL)
    faults.clear("gate")
    assert client.text("update_index").endswith("60 document(s) in the index.")


def test_a_second_server_reports_progress_waits_and_can_remove(library, serve, faults):
    library.write(GATED_FILES)
    faults.set("gate")
    first, second = serve(), serve()
    first.text("add_to_index", waitSeconds=0)
    eventually(lambda: faults("wait"))
    eventually(lambda: second.search("fee")["documentsFound"])
    assert " of 60 file(s) done" in second.text("update_index", waitSeconds=0.1)
    second.text("remove_from_index", documentPath="a9.txt")
    faults.clear("gate")
    assert second.text("update_index").endswith("59 document(s) in the index.")
    assert first.search("number9")["documentsFound"] == 0


def test_eight_processes_open_a_new_index_at_once(library, serve):
    library.write({f"{n}.txt": "fee" for n in range(50)})
    barrier = threading.Barrier(8)

    def use(number):
        client = serve()
        barrier.wait()
        client.text("add_to_index" if number == 0 else "create_index")
        return eventually(lambda: client.search("fee")["documentsFound"] == 50)

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(use, range(8))) == [True] * 8


def test_a_server_notices_its_file_being_replaced_or_deleted(library, serve, tmp_path):
    library.index({"a.txt": "alpha"})
    shutil.copy(library.index_file, tmp_path / "saved")
    client = serve(SEARCHMCP_AUTO_REFRESH=0)
    library.index({"b.txt": "alpha beta"})
    assert client.search("alph*")["documentsFound"] == 2
    shutil.copyfile(tmp_path / "saved", library.index_file)
    assert client.search("alph*")["documentsFound"] == 1
    library.index_file.unlink()
    with pytest.raises(ToolError, match="does not exist"):
        client.search("alpha")
    library.index(path="b.txt")
    assert client.search("alph*")["documents"][0]["filePath"] == "b.txt"


def test_a_long_read_holds_up_no_other_reader_and_loses_no_write(library):
    library.index({"a.txt": "fee"})
    with ConnectionPool(str(library.index_file)).snapshot():
        assert not library.index({"b.txt": "fee!"}, wait_seconds=1).finished
        assert library.found("fee") == ["a.txt"]
        assert library.service.get_index_info(InfoRequest()).status == "Indexing"
    eventually(lambda: len(library.found("fee")) == 2)


def test_a_query_past_its_time_is_refused(library, monkeypatch):
    library.index({"a.txt": "fee"})
    with monkeypatch.context() as patch:
        patch.setattr(Snapshot, "is_late", lambda snapshot: True)
        with pytest.raises(QueryError, match="took more than"):
            library.search("fee")
    assert library.found("fee") == ["a.txt"]
