"""`searchmcp config`: a real server starts from what it prints and from what it installs."""

import csv
import json
import os
import sys
import tomllib

import pytest
from kit.client import Client, clean_environment
from kit.contracts import tell_story

from searchmcp.cli import clients
from searchmcp.cli.parser import CLIENTS
from tests.cli.user import User


@pytest.fixture
def user(tmp_path, monkeypatch):
    return User(tmp_path, monkeypatch)


def printed_entry(user, client, *flags, **options):
    done = user.run("config", client, *flags, **options)
    assert done.returncode == 0 and f"Merge this into {clients.config_file(client)}" in done.stderr
    [servers] = (tomllib.loads if client == "codex" else json.loads)(done.stdout).values()
    return servers["searchmcp"]


def start(user, entry):
    assert os.path.isabs(entry["command"])
    environment = clean_environment(PATH="", **entry.get("env", {}))
    return Client([entry["command"], *entry["args"]], environment, cwd=user.home)


@pytest.mark.parametrize("client", CLIENTS)
def test_what_is_installed_is_what_is_printed(user, client):
    entry = printed_entry(user, client, SEARCHMCP_OCR_LANGUAGES="off")
    assert entry["env"] == {"SEARCHMCP_OCR_LANGUAGES": "off"} and not clients.config_file(client).exists()
    assert user.run("config", client, "--install", SEARCHMCP_OCR_LANGUAGES="off").returncode == 0
    assert clients.installed_entry(client) == entry and os.listdir(user.documents) == []


def test_a_server_starts_from_the_printed_configuration(user):
    (user.home / "searchmcp.py").write_text("raise SystemExit('imported from the current folder')")
    entry = printed_entry(user, "codex")
    tell_story(lambda: start(user, entry), user.documents)


def test_the_server_gets_every_folder_and_the_terminals_index(user, monkeypatch):
    for folder in ("a=b", "old/a=b"):
        (user.home / folder).mkdir(parents=True)
        (user.home / folder / "fee.txt").write_text(f"The fee in {folder}")
    flags = ["--documents", ".", "--documents", "../a=b", "--documents", "old=../old/a=b"]
    data_home = {"XDG_DATA_HOME": user.home / "data"}
    assert user.run("index", *flags, **data_home).returncode == 0
    with start(user, printed_entry(user, "cursor", *flags, **data_home)) as client:
        found = client.search("fee")["documents"]
    assert sorted(document["filePath"] for document in found) == ["@a=b/fee.txt", "@old/fee.txt"]


def test_a_client_gets_no_more_than_was_asked_for(user):
    (below := user.documents / "below").mkdir()
    assert user.run("create").returncode == 0
    assert str(below) in printed_entry(user, "cursor", cwd=below)["args"]
    refused = user.run("config", "cursor", "--install", cwd=user.home)
    assert refused.returncode == 2 and "--documents" in refused.stderr
    missing = user.run("config", "cursor", "--install", "--documents", ".", "--documents", "../gone")
    assert missing.returncode == 2 and "does not exist" in missing.stderr
    assert not clients.config_file("cursor").exists()


def test_the_docker_configuration_is_offline_and_cannot_write_documents(user):
    (mail := user.home / "mail").mkdir()
    (passwords := user.home / "passwords.txt").touch()
    flags = ["--docker", "--documents", ".", "--documents", f"post={mail}"]
    arguments = printed_entry(user, "cursor", *flags, SEARCHMCP_PASSWORDS_FILE=passwords)["args"]
    assert list(csv.reader(arguments[at + 1] for at, flag in enumerate(arguments) if flag == "--mount")) == [
        ["type=bind", f"source={user.documents}", "target=/data", "readonly"],
        ["type=volume", "source=searchmcp-index", "target=/index"],
        ["type=bind", f"source={user.home / 'exports'}", "target=/export"],
        ["type=bind", f"source={passwords}", "target=/run/passwords", "readonly"],
        ["type=bind", f"source={mail}", "target=/folders/post", "readonly"],
    ]
    assert (user.home / "exports").is_dir() and "SEARCHMCP_PASSWORDS_FILE=/run/passwords" in arguments
    assert arguments[-5:] == ["serve", "--documents", "/data", "--documents", "/folders/post"]
    assert arguments[arguments.index("--network") + 1] == "none" and "--name" not in arguments
    if hasattr(os, "getuid"):
        assert arguments[arguments.index("--user") + 1] == f"{os.getuid()}:{os.getgid()}"


def test_docker_is_never_taken_from_the_current_folder(user):
    name = "docker.exe" if sys.platform == "win32" else "docker"
    for folder in (user.documents, user.home):
        (folder / name).touch(0o755)
    path = os.pathsep.join([".", "", str(user.home)])
    assert printed_entry(user, "cursor", "--docker", PATH=path)["command"] == str(user.home / name)
