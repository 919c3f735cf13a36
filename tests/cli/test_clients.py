"""Finding each client's file, and merging our entry into it without losing anything."""

import json
import os
import sys
import tomllib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from searchmcp.cli import clients
from searchmcp.errors import SettingsError
from tests.cli.user import User

ENTRY = {"command": "C:\\Users\\สมชาย\\python.exe", "args": ["serve", "--documents", 'D:\\"new" اسناد 📁']}
OTHER = {"command": "other", "env": {"KEY": "secret"}}


@pytest.fixture
def home(tmp_path, monkeypatch):
    return User(tmp_path, monkeypatch).home


def existing(client, content):
    file = clients.config_file(client)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return file


@pytest.mark.parametrize(
    ("client", "system", "expected"),
    [
        ("claude-desktop", "darwin", "Library/Application Support/Claude/claude_desktop_config.json"),
        ("claude-desktop", "win32", "Roaming/Claude/claude_desktop_config.json"),
        ("claude-desktop", "linux", ".config/Claude/claude_desktop_config.json"),
        ("claude-code", "win32", ".claude.json"),
        ("cursor", "darwin", ".cursor/mcp.json"),
        ("vscode", "darwin", "Library/Application Support/Code/User/mcp.json"),
        ("vscode", "win32", "Roaming/Code/User/mcp.json"),
        ("codex", "linux", ".codex/config.toml"),
    ],
)
def test_each_clients_file_is_the_users_own(home, client, system, expected):
    assert clients.config_file(client, system) == home / expected


def test_a_clients_variable_moves_its_file(home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "a"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "b"))
    assert list(map(clients.config_file, ("codex", "claude-code"))) == [home / "a/config.toml", home / "b/.claude.json"]


def test_packaged_claude_desktop_reads_its_own_copy_unless_only_the_real_file_exists(home):
    packaged = home / "Local/Packages/Claude_abc123/LocalCache/Roaming/Claude/claude_desktop_config.json"
    real = home / "Roaming/Claude/claude_desktop_config.json"
    packaged.parent.mkdir(parents=True)
    real.parent.mkdir(parents=True)
    assert clients.config_file("claude-desktop", "win32") == packaged
    real.touch()
    assert clients.config_file("claude-desktop", "win32") == real
    packaged.touch()
    assert clients.config_file("claude-desktop", "win32") == packaged


# With halves of surrogate pairs, which JavaScript writes where it cuts a string inside an emoji.
texts = st.text(st.characters(exclude_categories=()) | st.just("\ud83d"), max_size=5)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rest=values, encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_everything_else_in_a_json_file_is_kept_and_so_is_each_backup(home, rest, encoding):
    before = json.dumps({"projects": rest, "mcpServers": {"other": OTHER}}).encode(encoding)
    file = existing("claude-code", before)
    earlier_backups = set(home.glob("*.before-*"))
    backup = clients.install("claude-code", ENTRY)
    assert backup not in earlier_backups and backup.read_bytes() == before
    expected = json.loads(before) | {"mcpServers": {"other": OTHER, "searchmcp": ENTRY}}
    assert json.loads(file.read_text("utf-8")) == expected


@pytest.mark.parametrize(
    "servers",
    [
        '[mcp_servers.other] # mine\ncommand = "other"\n',
        '[mcp_servers.other]\r\ncommand = "other"\r\n[tui]\r\nx = 1\r\n[mcp_servers.third]\r\ncommand = "third"',
        'mcp_servers = { other = { command = "other" } }\n',
        '[mcp_servers.searchmcp]\ncommand = "old"\n[mcp_servers.searchmcp.env]\nSEARCHMCP_MORE_FOLDERS = "/x"\n[tui]\n',
        "",
    ],
)
def test_codexs_file_keeps_its_comments_and_values(home, servers):
    before = f'# my settings\nmodel = "m"\n{servers}'
    file = existing("codex", before.encode())
    entry = ENTRY | {"env": {"SEARCHMCP_OCR_LANGUAGES": "off"}}
    clients.install("codex", entry)
    expected = tomllib.loads(before)
    expected.setdefault("mcp_servers", {})["searchmcp"] = entry
    after = file.read_text("utf-8")
    assert tomllib.loads(after) == expected and after.count("#") == before.count("#")
    assert clients.install("codex", entry) is None


@pytest.mark.parametrize(
    ("client", "content"),
    [
        ("vscode", b'{\n // mine\n "servers": {}}'),
        ("cursor", b'{"mcpServers": {"a": {}},}'),
        ("cursor", b"[]"),
        ("cursor", b'{"mcpServers": []}'),
        ("cursor", '{"a": "é"}'.encode("cp1252")),
        ("codex", b"[mcp_servers"),
        ("codex", b'mcp_servers.other.command = "other"\nlater = 1\n'),
        ("codex", b"[a]\nb = 1\nb = 2"),
    ],
)
def test_a_file_that_cannot_be_parsed_or_merged_is_left_alone(home, client, content):
    file = existing(client, content)
    with pytest.raises(SettingsError, match=file.name):
        clients.install(client, ENTRY)
    assert file.read_bytes() == content and list(file.parent.iterdir()) == [file]


def test_an_empty_file_is_filled_and_a_second_install_changes_nothing(home):
    file = existing("vscode", b"\n")
    assert clients.install("vscode", ENTRY) and clients.install("vscode", ENTRY) is None
    assert json.loads(file.read_bytes()) == {"servers": {"searchmcp": ENTRY}}
    assert len(list(file.parent.iterdir())) == 2


def test_the_users_additions_outlive_an_earlier_entry_and_its_folders_do_not(home):
    variables = {"SEARCHMCP_MORE_FOLDERS": "/private", "SEARCHMCP_OCR_LANGUAGES": "tha"}
    existing("cursor", {"mcpServers": {"searchmcp": {"command": "old", "timeout": 5, "env": variables}}})
    clients.install("cursor", ENTRY)
    assert clients.installed_entry("cursor") == ENTRY | {"timeout": 5, "env": {"SEARCHMCP_OCR_LANGUAGES": "tha"}}
    existing("cursor", {"mcpServers": {"searchmcp": {"url": "http://127.0.0.1:8765/mcp"}}})
    clients.install("cursor", ENTRY)
    assert clients.installed_entry("cursor") == ENTRY


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege, and files have no mode")
def test_a_link_and_a_mode_are_kept_and_the_backup_is_private(home):
    (target := home / "dotfiles.json").write_text("{}")
    target.chmod(0o640)
    clients.config_file("claude-code").symlink_to(target)
    backup = clients.install("claude-code", ENTRY)
    assert clients.config_file("claude-code").is_symlink() and "searchmcp" in target.read_text("utf-8")
    assert [os.stat(file).st_mode & 0o777 for file in (target, backup)] == [0o640, 0o600]
