"""An index that a released version wrote opens, whole, in this one."""

import gzip
import json
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import apsw
import pytest
from kit.client import Client

from searchmcp import InfoRequest, errors
from searchmcp.index import coordinator
from searchmcp.model import FIELD_COLUMNS
from searchmcp.store import connection, schema
from tests.extract.driving import needs_ocr
from tests.library import Library, files_holding, run_sql
from tests.store.released.write import answers

RELEASED = Path(__file__).parent / "released"
ANSWERS = json.loads((RELEASED / "format1.json").read_text("utf-8"))
FORMAT_1 = gzip.decompress((RELEASED / "format1.sqlite.gz").read_bytes())
# Ends the process as SIGKILL would, at the given one of SQLite's statements.
KILLED_UPGRADE = """
import itertools, os, sys, apsw
from searchmcp.store import schema
steps = itertools.count()
def trace(cursor, sql, values):
    return next(steps) != int(sys.argv[2]) or os._exit(9)
apsw.connection_hooks.append(lambda connection: setattr(connection, "exec_trace", trace))
apsw.connection_hooks.append(lambda connection: connection.pragma("cache_size", 2))
schema.open_current(sys.argv[1])
"""


@pytest.fixture
def released(library, monkeypatch):
    # On a slow machine the first reply would else come before the values are worked out, and say so.
    monkeypatch.setattr(coordinator, "WAIT_SECONDS", 120)
    library.indexes.mkdir()
    library.index_file.write_bytes(FORMAT_1)
    return library


def with_documents(library):
    with zipfile.ZipFile(RELEASED / "format1-documents.zip") as archive:
        archive.extractall(library.documents)


def version_of(file):
    return run_sql(file, "PRAGMA user_version")[0][0]


def test_a_released_index_gives_its_answers_without_its_documents(released, faults):
    released.documents.rmdir()
    assert answers(released.service) == ANSWERS
    assert version_of(released.index_file) == len(schema.migrations()) and released.service.check("default") == []
    assert released.service.get_index_info(InfoRequest()).excluded_paths == ("removed.txt", "*.log")
    assert faults("open") == faults("ocr") == []
    assert run_sql(
        released.index_file, "SELECT inner_path, parent_path FROM parts WHERE inner_path <> '' ORDER BY 1"
    ) == [
        ("in/mail.eml", ""),
        ("in/mail.eml/bill.txt", "in/mail.eml"),
        ("in/terms.txt", ""),
    ]


def test_an_upgraded_index_has_the_schema_of_a_new_one(released, tmp_path):
    released.search("fee")
    schema.create(str(tmp_path / "new"))
    definitions = "SELECT name, sql FROM sqlite_master ORDER BY 1"
    assert run_sql(released.index_file, definitions) == run_sql(tmp_path / "new", definitions)
    columns = run_sql(tmp_path / "new", "SELECT name FROM pragma_table_info('documents_source')")
    assert [name for (name,) in columns[1:]] == list(FIELD_COLUMNS.values())


def test_a_kill_at_each_step_leaves_the_old_index_or_the_new(released):
    file, versions = released.index_file, []
    for step in count():
        for leftover in released.indexes.iterdir():
            leftover.unlink()
        file.write_bytes(FORMAT_1)
        status = subprocess.call([sys.executable, "-c", KILLED_UPGRADE, file, str(step)])
        assert status in (0, 9)
        versions.append(version_of(file))
        assert run_sql(file, "PRAGMA integrity_check") == [("ok",)], step
        assert run_sql(file, "SELECT count(*) FROM documents_fts WHERE documents_fts MATCH 'guarantor'") == [(1,)], step
        schema.open_current(str(file)).close()
        assert sorted(path.name for path in released.indexes.iterdir()) == [file.name, f"{file.name}.format1.bak"]
        assert version_of(f"{file}.format1.bak") == 1
        if status == 0:
            break
    assert step > 25 and set(versions) == {1, 2} and answers(released.service) == ANSWERS


def test_a_migration_that_fails_changes_nothing(released, tmp_path, monkeypatch):
    script = tmp_path / "003_next.sql"
    script.write_text("CREATE TABLE notes (text); INSERT INTO meta VALUES (NULL, NULL);")
    scripts = (*schema.migrations(), (str(script),))
    with monkeypatch.context() as patch:
        patch.setattr(schema, "migrations", lambda: scripts)
        with pytest.raises(errors.StorageError):
            released.search("fee")
    assert version_of(released.index_file) == 1


def test_processes_that_upgrade_at_once_leave_a_backup_in_the_older_format(released, serve):
    clients = [serve(SEARCHMCP_AUTO_REFRESH=0) for _ in range(3)]
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(lambda client: Client.search(client, "penalty")["documentsFound"], clients)) == [2] * 3
    assert version_of(f"{released.index_file}.format1.bak") == 1


def test_an_older_index_that_cannot_be_written_is_searched_in_a_copy(released, tmp_path, monkeypatch):
    real = apsw.Connection

    def as_on_a_read_only_mount(path, flags=apsw.SQLITE_OPEN_READWRITE):
        return real(path, flags=apsw.SQLITE_OPEN_READONLY if path == str(released.index_file) else flags)

    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(connection.apsw, "Connection", as_on_a_read_only_mount)
    assert answers(released.service) == ANSWERS and released.service.check("default") == []
    with pytest.raises(errors.NotWritableError):
        released.update()
    assert os.listdir(released.indexes) == ["default.sqlite"] and released.index_file.read_bytes() == FORMAT_1
    released.service.close()
    assert os.listdir(tmp_path / "temporary") == []


def test_an_update_keeps_the_scope_and_the_ocr_text(released):
    with_documents(released)
    released.update()
    assert released.found("quokka OR wombat") == [] and released.found("cc: carol") == ["box.zip/in/mail.eml"]
    assert [fragment.location for fragment in released.fragments("guarantor")] == ["p. 2, OCR"]
    assert released.coverage() == {"documentsSearched": 7, "unreadable": 1}
    assert released.service.check("default") == []


@needs_ocr
def test_an_update_reads_old_scans_with_todays_ocr(released, faults):
    with_documents(released)
    with Library(released.documents.parent, ocr_languages="eng") as library:
        library.update()
        library.update()
        assert faults("ocr") == ["lease.pdf/#1"] and library.search("guarantor").total_occurrences == 1


@pytest.mark.parametrize("secret", ["by name", "by content"])
def test_an_older_index_loses_its_secrets_without_its_documents(released, secret):
    # The released version would have stored these as it does any text.
    key = "Pay: " + "-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYDK2VwBCIEIHq7zKx0Wm3LtR9uVbN1cYdXeF4gJ8aPoS2iT6hUw5Ek\n"
    if secret == "by name":
        run_sql(released.index_file, "UPDATE files SET path = 'prod.env' WHERE path = 'thai.txt'")
    else:
        run_sql(released.index_file, "UPDATE segments SET text = ?, folded = NULL WHERE text LIKE 'ผู้%'", key)
    released.documents.rmdir()
    released.update()
    assert files_holding(released.indexes, "ค่าปรับ") == files_holding(released.indexes, "hq7zkx0wm3") == []
    assert released.found("penalty") == ["copy.txt", "note.txt"]
