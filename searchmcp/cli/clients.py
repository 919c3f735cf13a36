"""Each client's own configuration file: where it is, and how our entry is read from it and merged into it."""

import itertools
import json
import os
import shutil
import sys
import tomllib
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from searchmcp.errors import SettingsError

Entry = dict[str, Any]
_Table = MutableMapping[str, Any]

_NAME = "searchmcp"
# An earlier entry's folders must not outlive it: the user is told what the new entry gives access to.
_FOLDER_VARIABLES = (
    "SEARCHMCP_DOCUMENTS_PATH",
    "SEARCHMCP_MORE_FOLDERS",
    "SEARCHMCP_INDEX_PATH",
    "GROUPDOCS_MCP_STORAGE_PATH",
    "GROUPDOCS_MCP_INDEX_PATH",
    "GROUPDOCS_MCP_OUTPUT_PATH",
)


def config_file(client: str, system: str = sys.platform) -> Path:
    """The file that holds the user's own servers. A project's file is shared, and would show others their paths."""
    home = Path.home()
    if client == "claude-desktop":
        return _claude_desktop_file(system)
    if client == "claude-code":
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or home, ".claude.json")
    if client == "codex":
        return Path(os.environ.get("CODEX_HOME") or home / ".codex", "config.toml")
    if client == "vscode":
        return _application_data(system) / "Code" / "User" / "mcp.json"
    return home / ".cursor" / "mcp.json"


def _application_data(system: str) -> Path:
    """Where programs built on Electron keep their settings."""
    if system == "win32":
        return Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")
    if system == "darwin":
        return Path.home() / "Library" / "Application Support"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _claude_desktop_file(system: str) -> Path:
    """Windows gives a packaged program its own copy of AppData, and shows it the real file only where that has none.

    So a file that exists comes first: a new one in the package's copy would hide the servers in the real one.
    """
    folders = [_application_data(system)]
    if system == "win32":
        packages = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local", "Packages")
        folders = [package / "LocalCache" / "Roaming" for package in sorted(packages.glob("Claude_*"))] + folders
    files = [folder / "Claude" / "claude_desktop_config.json" for folder in folders]
    return next(filter(os.path.exists, files), files[0])


def has_bundle() -> bool:
    """Whether Claude Desktop has the desktop bundle, which it keeps outside its configuration file."""
    return any(config_file("claude-desktop").parent.glob(f"Claude Extensions/*{_NAME}"))


def render(client: str, entry: Entry) -> str:
    """A whole configuration that has only our entry."""
    return _serialize(client, _with_entry(client, {}, entry))


def installed_entry(client: str) -> Entry | None:
    entry = _load(client, config_file(client)).get(_servers_key(client), {}).get(_NAME)
    return entry if isinstance(entry, dict) else None


def install(client: str, entry: Entry) -> Path | None:
    """Merge the entry into the client's file. Returns the backup, if a file was there and has changed."""
    # People link these files into a repository of their settings, and the link must stay.
    file = config_file(client).resolve()
    configuration = _load(client, file)
    earlier = configuration.get(_servers_key(client), {}).get(_NAME)
    merged = _keeping_additions(earlier, entry)
    if merged == earlier:
        return None
    before = _serialize(client, configuration)
    after = _serialize(client, _with_entry(client, configuration, merged))
    # After a dotted key such as `mcp_servers.other.command`, tomlkit moves the keys that follow into our table.
    if client == "codex" and tomllib.loads(after) != _with_entry(client, tomllib.loads(before), merged):
        raise SettingsError(f"'{file}' is laid out so that adding a server would change its other settings.")
    # Half of a surrogate pair, which Claude Code's history can hold, goes back as the escape that it was.
    content = after.encode(errors="backslashreplace")
    try:
        backup = _back_up(file) if file.exists() else None
        _replace(file, content)
    except OSError as error:
        raise SettingsError(f"'{file}' could not be written: {error.strerror}.") from error
    return backup


def _servers_key(client: str) -> str:
    return {"vscode": "servers", "codex": "mcp_servers"}.get(client, "mcpServers")


def _with_entry(client: str, configuration: _Table, entry: Entry) -> _Table:
    key = _servers_key(client)
    if key in configuration:
        configuration[key][_NAME] = entry
    else:
        configuration[key] = {_NAME: entry}
    return configuration


def _load(client: str, file: Path) -> _Table:
    configuration: object
    try:
        content = file.read_bytes() if file.exists() else b""
        if client == "codex":
            configuration = tomlkit.parse(content.decode("utf-8-sig"))
        else:
            configuration = json.loads(content) if content.strip() else {}
    except OSError as error:
        raise SettingsError(f"'{file}' could not be read: {error.strerror}.") from error
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        kind = "TOML" if client == "codex" else "plain JSON, without comments"
        raise SettingsError(f"'{file}' is not {kind} ({error}).") from error
    key = _servers_key(client)
    if not isinstance(configuration, dict) or not isinstance(configuration.get(key, {}), dict):
        raise SettingsError(f"'{file}' does not hold servers by name under '{key}'.")
    return configuration


def _serialize(client: str, configuration: _Table) -> str:
    if client == "codex":
        return tomlkit.dumps(configuration)
    return json.dumps(configuration, indent=2, ensure_ascii=False) + "\n"


def _keeping_additions(earlier: object, entry: Entry) -> Entry:
    """The new entry, with what the user added to the earlier one, such as a timeout or a variable."""
    if not isinstance(earlier, dict) or "command" not in earlier:
        return entry
    merged = dict(earlier) | entry
    if isinstance(variables := earlier.get("env"), dict):
        kept = {name: value for name, value in variables.items() if name not in _FOLDER_VARIABLES}
        merged["env"] = kept | entry.get("env", {})
    return merged


def _back_up(file: Path) -> Path:
    names = (file.with_name(f"{file.name}.before-{_NAME}-{number}") for number in itertools.count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    _write_private(backup, file.read_bytes())
    return backup


def _replace(file: Path, content: bytes) -> None:
    """In one step, so that neither a running client nor a full disk meets half a file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.{_NAME}-{os.getpid()}")
    try:
        _write_private(draft, content)
        if file.exists():
            shutil.copymode(file, draft)
        os.replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)


def _write_private(file: Path, content: bytes) -> None:
    """These files hold other servers' keys."""
    file.touch(0o600, exist_ok=False)
    file.write_bytes(content)
