"""The terminal commands, as processes."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from kit.client import SEARCHMCP, clean_environment
from kit.contracts import ACME_CLAUSE, write_contracts

from searchmcp.cli.parser import build_parser
from searchmcp.cli.terminal import as_commands
from tests.library import eventually

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX terminals and signals")


@pytest.fixture
def run(library):
    def command(line, status=0):
        arguments = [*SEARCHMCP, *shlex.split(line)]
        done = subprocess.run(arguments, cwd=library.documents, env=clean_environment(), capture_output=True)
        assert done.returncode == status, done.stderr
        return (done.stderr if status == 2 else done.stdout).decode()

    return command


def on_terminal(folder, *arguments, **variables):
    ours, theirs = os.openpty()
    environment = clean_environment(**{"TERM": "xterm", "NO_COLOR": ""} | variables)
    with subprocess.Popen([*SEARCHMCP, *arguments], cwd=folder, env=environment, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_the_life_of_an_index(library, run):
    write_contracts(library.documents)
    library.write({"contracts/broken.pdf": "%PDF-1.4 and no more"})
    assert "created" in run("create --index legal")
    assert "5 document(s) added" in run("index contracts --index legal --exclude '*.log'")
    assert re.search(r"broken\.pdf: damaged", run("info --index legal"))
    assert "3 of 5 document(s) match" in run("search termination penalty --index legal")
    assert ACME_CLAUSE in run("""fragments '"termination penalty"' --index legal --file-type pdf""")
    assert "0 of 5" in run("search zebrafinch --index legal", status=1)
    assert "12.2 Notice" in run("read contracts/acme.pdf --page 2 --index legal")
    assert "1 of 1 document(s)" in run("list --status unreadable --index legal")
    copy = Path(json.loads(run("info --index legal --json"))["indexFile"]).with_name("copy.sqlite")
    assert "copied" in run(f"backup {shlex.quote(str(copy))} --index legal") and "sound" in run("check --index copy")
    assert "1 document(s) removed" in run("remove contracts/acme.pdf --index legal")
    assert "0 added, 0 updated, 0 removed; 4" in run("update --index legal")
    assert "deleted" in run("delete --index legal")
    assert run("search fee --index legal", status=2).startswith("Search failed for 'legal': ")


def test_a_fault_of_our_own_is_an_error_and_quotes_nothing(library, tmp_path):
    library.index({"a.txt": "rent"})
    (tmp_path / "numpy.py").write_text("raise TypeError('the confidential words'.upper())")
    environment = clean_environment(PYTHONPATH=tmp_path)
    command = [*SEARCHMCP, "passages", "rent"]
    done = subprocess.run(command, cwd=library.documents, env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and "internal error (TypeError)" in done.stderr and "CONFIDENTIAL" not in done.stderr


def test_reviewing_a_folder(library, run, tmp_path):
    write_contracts(library.documents)
    run("index")
    assert f"[p. 2, §12.3] 12.3 {ACME_CLAUSE}" in run("passages what if the client ends it early --max-results 1")
    (tmp_path / "names.txt").write_text("Hooli\r\n\r\nZebrafinch\r\n", "utf-16")
    counted = run(f"count Acme --from-file {shlex.quote(str(tmp_path / 'names.txt'))}")
    assert re.findall(r"^ +(\d) +\d  (\w+)", counted, re.M) == [("1", "Acme"), ("1", "Hooli"), ("0", "Zebrafinch")]
    assert 'has "four" where the document has "three"' in run("check-quotes 'a penalty of four monthly fees'", status=1)
    written = json.loads(run(f"export penalty --format csv --json --export-path {shlex.quote(str(tmp_path / 'out'))}"))
    assert Path(written["file"]).parent == tmp_path / "out" and written["rows"] == 5


def test_advice_names_commands_and_leaves_the_users_names_alone():
    advice = (
        "'a add_to_index b' is gone. list_documents shows what is.\n- update_index\nTry \"innerPath\" or innerPath."
    )
    assert as_commands(advice).splitlines() == [
        "'a add_to_index b' is gone. `searchmcp list` shows what is.",
        "- update_index",
        'Try "innerPath" or --inner-path.',
    ]
    assert as_commands("offline: add_to_index.txt. Go on with offset=5.").endswith(
        "add_to_index.txt. Go on with --offset 5."
    )


def test_json_is_what_the_tool_replies(library, run, serve):
    write_contracts(library.documents)
    folder = f"--index-path {shlex.quote(str(library.indexes))}"
    assert json.loads(run(f"index --json {folder}"))["added"] == 5
    assert json.loads(run(f"search penalty --max-results 2 --json {folder}")) == serve().search("penalty", maxResults=2)


def test_every_example_in_the_help_is_a_valid_command(run):
    commands = re.findall(r"^    ([a-z-]+)\s", run("--help"), re.MULTILINE)
    assert len(commands) == 20
    for command in commands:
        examples = re.findall(r"^  searchmcp ([^>\n]+)", run(f"{command} --help"), re.MULTILINE)
        assert {build_parser().parse_args(shlex.split(example)).command for example in examples} == {command}


@posix
def test_colour_only_on_a_terminal_and_never_from_a_document(library, run):
    library.write({"a\x1b[2J.txt": "The fee \x1b]0;title\x07 is \x9b31m due \u202e now, " + "and then some. " * 9})
    assert "Looking" in on_terminal(library.documents, "index")
    coloured = on_terminal(library.documents, "search", "fee")
    assert "\x1b[1;31mfee\x1b[0m" in coloured
    outputs = [
        re.sub(r"\x1b\[[\d;]+m", "", coloured),
        on_terminal(library.documents, "search", "fee", NO_COLOR="1"),
        *map(run, ["search fee", "search fee --json", "list", "read 'a\x1b[2J.txt'"]),
    ]
    assert not re.search("[\x1b\x07\x9b\u202e]", "".join(outputs))


@posix
def test_ctrl_c_keeps_the_work_done(library, run, faults):
    library.write({f"{n}.txt": f"fee {n}" for n in range(79)} | {"gated.txt": "fee"})
    faults.set("gate")
    with subprocess.Popen([*SEARCHMCP, "index"], cwd=library.documents, stderr=subprocess.PIPE, text=True) as indexing:
        eventually(lambda: faults("wait"))
        eventually(lambda: json.loads(run("info --json"))["documentCount"])
        indexing.send_signal(signal.SIGINT)
        assert indexing.stderr.read().startswith("Stopped.") and indexing.wait() == 130
    faults.clear("gate")
    assert 0 < json.loads(run("update --json"))["added"] < 80
    assert json.loads(run("search fee --json"))["documentsFound"] == 80


@pytest.mark.parametrize(("typed", "offered"), [("sea", "search"), ("search fee --word", "--word-forms")])
def test_completion(run, tmp_path, typed, offered):
    assert all("searchmcp" in run(f"completion {shell}") for shell in ("bash", "zsh", "fish", "powershell"))
    line, answer = f"searchmcp {typed}", tmp_path / "completions"
    asked = {"_ARGCOMPLETE": 1, "COMP_LINE": line, "COMP_POINT": len(line), "_ARGCOMPLETE_STDOUT_FILENAME": answer}
    subprocess.run(SEARCHMCP, env=clean_environment(**asked), check=True)
    assert answer.read_text().strip() == offered


def test_a_search_loads_neither_the_sdk_nor_a_reader(library, run):
    library.write({"a.txt": "fee"})
    run("index")
    command = [sys.executable, "-X", "importtime", *SEARCHMCP[1:], "search", "fee"]
    imports = subprocess.run(command, cwd=library.documents, capture_output=True, text=True, check=True).stderr
    assert "searchmcp.search.run" in imports and not re.search(
        r"\| +(mcp|numpy|pymupdf|lxml|rich)$", imports, re.MULTILINE
    )
