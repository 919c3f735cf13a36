import bz2
import errno
import gzip
import io
import lzma
import os
import subprocess
import sys
import tempfile
from functools import partial

import pytest

from searchmcp.errors import DamagedError, OwnFaultError
from searchmcp.extract import driver, limits, table
from searchmcp.extract.draft import OWN_FAULT, UNEXPECTED
from searchmcp.extract.items import Member, Problem, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block, Status
from tests.extract.driving import flow, part, parts, source, tar_of, zip_of


@pytest.fixture
def reading(monkeypatch):
    """Reads a file whose reader yields these items, and raises those that are exceptions."""

    def run(*items):
        def read(_):
            for item in items:
                if isinstance(item, BaseException):
                    raise item
                yield item

        real = driver._read_function
        monkeypatch.setattr(driver, "_read_function", lambda name: read if name.endswith(".rtf") else real(name))
        return parts("a.rtf", rb"{\rtf1}")

    return run


def locked_zip():
    data = bytearray(zip_of(("secret.txt", "hidden")))
    data[6] |= 1
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def test_members_come_first_and_the_file_last():
    data = zip_of(("a.log", "alpha"), ("in/b.zip", zip_of(("c.txt", "gamma"))))
    found = list(driver.extract(source("x.zip", data)))
    assert [(one.inner_path, one.name, one.type, one.status) for one in found] == [
        ("a.log", "a.log", "log", Status.INDEXED),
        ("in/b.zip/c.txt", "c.txt", "txt", Status.INDEXED),
        ("in/b.zip", "b.zip", "zip", Status.CONTAINER),
        ("", "", "zip", Status.CONTAINER),
    ]
    assert (flow(found[1]), found[1].size) == ("gamma", 5)


def test_members_of_one_name_get_paths_of_their_own():
    found = parts("x.tar", tar_of(("a.txt", b"one"), ("a.txt", b"two"), ("a (2).txt", b"three")))
    assert {path: flow(one) for path, one in found.items() if path} == {
        "a.txt": "one",
        "a (2).txt": "two",
        "a (2) (2).txt": "three",
    }


def test_a_locked_member_costs_only_itself():
    found = parts("x.tgz", gzip.compress(tar_of(("locked.zip", locked_zip()), ("ok.txt", b"fine"))))
    assert flow(found["ok.txt"]) == "fine"
    locked = found["locked.zip/secret.txt"]
    assert (locked.status, locked.reason) == (Status.UNREADABLE, "password-protected")
    assert (found[""].status, found[""].type) == (Status.CONTAINER, "tar")


@pytest.mark.parametrize(("extension", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_is_one_document(extension, module):
    found = parts(f"a.txt.{extension}", module.compress("Gebühr".encode()))
    assert [(path, one.type, flow(one)) for path, one in found.items()] == [("", "txt", "Gebühr")]


def test_a_compressed_archive_is_decompressed_once_and_never_stored(monkeypatch):
    members = [(f"{number}.txt", b"word " * (number * 97)) for number in range(1, 200)]
    plain = tar_of(*members)
    monkeypatch.setattr(limits, "EXPANSION_RATIO", 0)
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", int(2.1 * len(plain)))
    monkeypatch.setattr(limits, "MEMBER_BYTES_IN_MEMORY", limits.MB)
    monkeypatch.setattr(tempfile, "TemporaryDirectory", None)
    found = parts("x.tar.gz", gzip.compress(plain, 1))
    assert (len(found), found[""].status) == (200, Status.CONTAINER)


def test_a_cut_compressed_file_keeps_its_start():
    packed = gzip.compress(" ".join(map(str, range(50_000))).encode())
    found = part("a.log.gz", packed[: len(packed) // 2])
    assert found.status == Status.PARTLY_READ
    assert found.reason.startswith("damaged")
    assert " 20000 " in flow(found)


def test_a_large_member_passes_through_a_temporary_file(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MEMBER_BYTES_IN_MEMORY", 10)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert flow(parts("x.zip", zip_of(("a.txt", "word " * 400_000 + "end")))["a.txt"]).endswith("word end")
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("error", "status", "reason"),
    [
        (KeyError("x"), Status.UNREADABLE, "damaged ('x')"),
        (OSError(errno.EINVAL, "bad seek"), Status.UNREADABLE, "damaged ([Errno 22] bad seek)"),
        (type("PanicException", (BaseException,), {})("oops"), Status.UNREADABLE, str(OwnFaultError("PanicException"))),
        (AttributeError("x"), Status.UNREADABLE, str(OwnFaultError("AttributeError"))),
        (MemoryError(), Status.UNREADABLE, "too large (not enough memory to read it)"),
        (
            ModuleNotFoundError(name="pypff"),
            Status.UNSUPPORTED,
            "unsupported type (needs the Python library pypff, which is not installed)",
        ),
    ],
)
def test_a_failure_becomes_a_reason(reading, error, status, reason):
    found = reading(error)[""]
    assert (found.status, found.reason) == (status, reason)
    assert set(found.readers) <= {*table.versions(), OWN_FAULT, UNEXPECTED}


def test_what_was_read_before_a_failure_is_kept(reading):
    found = reading(Block("start"), Problem("a chart was skipped"), DamagedError("cut"))[""]
    assert (found.status, flow(found)) == (Status.PARTLY_READ, "start")
    assert found.reason == "damaged (cut); a chart was skipped"


def test_repeated_properties_add_up(reading):
    found = reading(Property("to", "Ann"), Property("to", " Bo "), Property("to", "Ann"), Property("title", ""))
    assert found[""].properties == {"to": "Ann\nBo"}


def test_a_fault_of_the_disk_is_raised(reading, tmp_path):
    def failing():
        raise OSError(errno.EIO, "I/O error")

    with pytest.raises(FileNotFoundError):
        list(driver.extract(Source("a.txt", str(tmp_path / "gone"), 5)))
    with pytest.raises(OSError, match="I/O error"):
        reading(Member("a.txt", failing))


def test_text_past_the_limit_is_cut_and_reported(monkeypatch):
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 7)
    found = part("a.txt", b"one two three")
    assert (found.status, flow(found)) == (Status.PARTLY_READ, "one two")
    assert found.reason == "too large (only the first 7 characters were read)"


def test_nesting_is_limited():
    data = zip_of(("a.txt", "deep"))
    for _ in range(limits.NESTING):
        data = zip_of(("z.zip", data))
    deepest = next(iter(parts("x.zip", data).values()))
    assert (deepest.name, deepest.reason) == ("a.txt", "too large (nested more than 12 deep)")


def test_members_past_the_limit_are_reported(monkeypatch):
    monkeypatch.setattr(limits, "MEMBERS", 2)
    found = parts("x.zip", zip_of(*((f"{number}.txt", "word") for number in range(5))))
    assert list(found) == ["0.txt", "1.txt", ""]
    assert (found[""].status, found[""].reason) == (Status.PARTLY_READ, "too large (more than 2 members)")


def test_a_bomb_is_refused_unopened_and_its_small_members_are_read(monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", 3 * limits.MB)
    monkeypatch.setattr(limits, "EXPANSION_AFTER_REFUSAL", 1000)
    found = parts("x.zip", zip_of(("a.txt", "a" * 2**21), ("b.txt", "b" * 2**21), ("ok.txt", "fine")))
    assert [one.status for one in found.values()] == ["unreadable", "unreadable", "indexed", "partlyRead"]
    assert found[""].reason == "too large (it expands to over 3 MB and 100 times its size)"


def test_a_member_that_hides_its_size_is_stopped(reading, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", 1000)
    found = reading(*(Member(name, partial(io.BytesIO, b"a" * 2000)) for name in ("a.txt", "b.txt")))
    assert list(found) == ["a.txt", ""]
    assert all(one.reason.startswith("too large") for one in found.values())


def test_time_runs_out_with_the_start_kept(reading, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", -1)
    found = reading(Block("first"), Block("second"))[""]
    assert (found.status, flow(found)) == (Status.PARTLY_READ, "first")
    assert "time limit" in found.reason


def test_the_heart_beats_for_every_member():
    beats = []
    data = zip_of(*((f"{number}.txt", "word") for number in range(9)))
    list(driver.extract(source("x.zip", data), heartbeat=lambda: beats.append(1)))
    assert len(beats) >= 9


def test_names_that_are_read_alike_share_a_key():
    names = ("a.txt", "B.LOG", "a.txt.gz", "x.tgz", "x.tar.gz", "a.jpeg", "a.csv", "README", "a.xyz")
    assert [table.reading_key(name) for name in names] == [
        *("text", "text", "gzip+text", "gzip+tar", "gzip+tar", "jpg", "csv", "unknown", "unknown")
    ]
    assert part("a.txt", b"same") == part("B.LOG", b"same")


def test_what_the_table_says_of_a_name():
    assert [table.needs_whole_file(name) for name in ("a.MKV", "a.iso", "a.pdf", "a")] == [0, 0, 1, 1]
    assert 0 == table.ocr_priority("a.pdf") == table.ocr_priority("a.tiff") < table.ocr_priority("a.jpg")


def test_reading_text_loads_no_library():
    code = (
        "import sys; from searchmcp.extract import driver, ocr, render;"
        "list(driver.extract(driver.Source('a.txt', b'word', 4)));"
        "print({'pymupdf', 'PIL', 'lxml', 'chardet', 'subprocess'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
