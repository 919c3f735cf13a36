"""`searchmcp doctor` finds each fault, gives its mend, and exits with 0 only when searching will work."""

import json
import os

import pytest

from searchmcp.cli import clients
from searchmcp.extract import ocr
from tests.cli.user import User


@pytest.fixture
def user(tmp_path, monkeypatch):
    user = User(tmp_path, monkeypatch)
    (user.documents / "fee.txt").write_text("The fee is due.")
    return user


def faults(user, *flags, **variables):
    """The exit status, and the status and detail of each subject that is not ok."""
    done = user.run("doctor", "--json", *flags, SEARCHMCP_OCR_LANGUAGES="off", **variables)
    report = json.loads(done.stdout)
    found = [finding for finding in report["findings"] if finding["status"] != "ok"]
    assert all(finding["mend"] for finding in found) and report["ok"] == (done.returncode == 0)
    return done.returncode, {finding["subject"]: f"{finding['status']}: {finding['detail']}" for finding in found}


def test_a_sound_setup_passes_and_nothing_is_written(user):
    user.run("index")
    user.run("config", "codex", "--install")
    before = set(user.home.rglob("*searchmcp*"))
    done = user.run("doctor")
    assert done.returncode == 0 and done.stdout.endswith("Searching will work.\n"), done.stdout
    for line in ("Index 'default': 1 document(s)", "Client codex: configured", "Server: it started"):
        assert f"ok      {line}" in done.stdout
    assert ("it read a trial scan" in done.stdout) == bool(ocr.capabilities("auto"))
    assert set(user.home.rglob("*searchmcp*")) == before and os.listdir(user.documents) == ["fee.txt"]


def test_what_stops_searching_fails(user):
    clients.install("cursor", {"command": str(user.home / "gone" / "python"), "args": []})
    clients.install("vscode", {"command": "searchmcp", "args": ["serve", f"--documents={user.home / 'moved'}"]})
    clients.install("codex", {"command": "searchmcp", "args": ["serve"]})
    flags = ["--documents", ".", "--documents", "../unplugged", "--index-path", "fee.txt/index"]
    status, found = faults(user, *flags, SEARCHMCP_PASSWORDS_FILE=user.home / "none.txt")
    failed = {subject for subject, text in found.items() if text.startswith("failed")}
    assert status == 2 and "unplugged" in found["Documents folder"]
    assert failed == {
        *("Documents folder", "Index folder", "Passwords file"),
        *("Client cursor", "Folder of vscode", "Client codex"),
    }


def test_a_damaged_index_and_a_server_that_cannot_start_fail(user):
    (indexes := user.home / "indexes").mkdir()
    (indexes / "legal.sqlite").write_bytes(b"not a database" * 100)
    # A library that is there and does not load, as when a system file that it needs is missing.
    (user.home / "pymupdf.py").write_text("raise ImportError('DLL load failed')")
    status, found = faults(user, "--index-path", indexes, PYTHONPATH=user.home)
    assert status == 2 and found["Index 'legal'"].startswith("failed")
    assert found["Server"].startswith("failed") and "DLL load failed" in found["Server"]


def test_what_only_narrows_the_use_is_a_warning(user):
    clients.config_file("claude-code").write_text("{broken")
    (user.home / "sitecustomize.py").write_text("import sys; sys.modules['py7zr'] = None")
    status, found = faults(user, "--export-path", "fee.txt/exports", PYTHONPATH=user.home)
    assert status == 0 and set(found) == {"Export folder", "Formats", "OCR", "Client claude-code"}
