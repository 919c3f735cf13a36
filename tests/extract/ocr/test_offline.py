"""OCR makes no connection. The kernel is the judge, since Python's hooks do not see an engine's native code."""

import platform
import signal
import subprocess
import sys

import pytest
from kit.client import clean_environment

from tests.extract.ocr.pages import CLAUSE, THAI, needs_models, scan

_SOCKET_CALL = {"x86_64": 41, "aarch64": 198}.get(platform.machine())
pytestmark = pytest.mark.skipif(sys.platform != "linux" or not _SOCKET_CALL, reason="it needs Linux's seccomp")

# Runs Python with the arguments given. It and all that it starts are killed on opening any socket but a local one.
_OFFLINE = f"""
import ctypes, os, socket, struct, sys
LOAD, SKIP_IF_EQUAL, RETURN, KILL, ALLOW = 0x20, 0x15, 0x06, 0x80000000, 0x7FFF0000
NO_NEW_PRIVILEGES, SECCOMP, FILTER, CALL, FIRST_ARGUMENT = 38, 22, 2, 0, 16
steps = [
    (LOAD, 0, 0, CALL),
    (SKIP_IF_EQUAL, 0, 3, {_SOCKET_CALL}),
    (LOAD, 0, 0, FIRST_ARGUMENT),
    (SKIP_IF_EQUAL, 1, 0, socket.AF_UNIX),
    (RETURN, 0, 0, KILL),
    (RETURN, 0, 0, ALLOW),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
prctl = ctypes.CDLL(None).prctl
assert prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) == prctl(SECCOMP, FILTER, program, 0, 0) == 0
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""


def offline(home, *arguments):
    environment = clean_environment(HOME=home, XDG_CACHE_HOME=home, SEARCHMCP_OCR_LANGUAGES="auto")
    environment.pop("ORT_DISABLE_TELEMETRY", None)
    command = [sys.executable, "-c", _OFFLINE, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, cwd=home.parent)


def test_the_guard_stops_a_process_that_opens_a_socket(tmp_path):
    assert offline(tmp_path, "-c", "import socket; socket.socket()").returncode == -signal.SIGSYS


@needs_models
def test_ocr_opens_no_socket_and_leaves_no_identifier_behind(tmp_path):
    documents, home = tmp_path / "documents", tmp_path / "home"
    documents.mkdir()
    home.mkdir()
    # Thai has no built-in model, so this is where one might be fetched.
    scan(f"{CLAUSE}<br>{THAI}").save(documents / "scan.png")
    folders = ("--documents", documents, "--index-path", tmp_path / "indexes")
    assert offline(home, "-m", "searchmcp", "index", *folders).returncode == 0
    assert "thirty days" in offline(home, "-m", "searchmcp", "search", "penalty", *folders).stdout
    assert not list(home.iterdir())
