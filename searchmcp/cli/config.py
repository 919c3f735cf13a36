"""A ready configuration for each client. Paths are absolute, since clients start servers with a bare PATH."""

import csv
import io
import json
import os
import shutil
import sys

from searchmcp.cli import terminal
from searchmcp.index.catalog import Catalog
from searchmcp.settings import Settings

_IMAGE, _VOLUME = "searchmcp", "searchmcp-index"
_CLAUDE_DESKTOP_FOLDERS = {"darwin": "~/Library/Application Support/Claude", "win32": "%APPDATA%/Claude"}
_PLACES = {
    "claude-desktop": _CLAUDE_DESKTOP_FOLDERS.get(sys.platform, "~/.config/Claude") + "/claude_desktop_config.json",
    "claude-code": ".mcp.json in your project's folder",
    "cursor": "~/.cursor/mcp.json, or .cursor/mcp.json in a project",
    "vscode": '.vscode/mcp.json in a workspace, or the file that "MCP: Open User Configuration" opens',
    "codex": "~/.codex/config.toml",
}


def print_config(client: str, settings: Settings, *, docker: bool) -> None:
    documents, indexes = Catalog(settings).folders()
    chosen_indexes = None if indexes == os.path.join(documents, ".searchmcp") else indexes
    if docker:
        command, *arguments = _in_docker(documents, chosen_indexes, settings)
    else:
        # -P keeps the folder that the client starts in off the import path.
        command, *arguments = sys.executable, "-P", "-m", "searchmcp", "serve", "--documents", documents
        arguments += ["--index-path", chosen_indexes] if chosen_indexes else []
    print(_render(client, command, arguments, {} if docker else _variables(settings)))
    terminal.warn(f"Merge this into {_PLACES[client]}, then restart the client.\nIt gives access to {documents}.")
    if docker:
        terminal.warn(f"Build the image first, in a clone of searchmcp: docker build -t {_IMAGE} .")


def _variables(settings: Settings) -> dict[str, str]:
    languages = {} if settings.ocr_languages == "eng" else {"SEARCHMCP_OCR_LANGUAGES": settings.ocr_languages}
    return languages | ({} if settings.auto_refresh else {"SEARCHMCP_AUTO_REFRESH": "0"})


def _in_docker(documents: str, indexes: str | None, settings: Settings) -> list[str]:
    # No --name: some clients start a server twice.
    command = [shutil.which("docker") or "docker", "run", "-i", "--rm", "--network", "none"]
    if sys.platform != "win32":
        command += ["--user", f"{os.getuid()}:{os.getgid()}"]
    index_source = ("type=bind", f"source={indexes}") if indexes else ("type=volume", f"source={_VOLUME}")
    command += _mount("type=bind", f"source={documents}", "target=/data", "readonly")
    command += _mount(*index_source, "target=/index")
    for name, value in (
        {"SEARCHMCP_INDEX_PATH": "/index/" + _folder_name(documents, indexes)} | _variables(settings)
    ).items():
        command += ["-e", f"{name}={value}"]
    return [*command, _IMAGE]


def _folder_name(documents: str, indexes: str | None) -> str:
    """In the shared volume, each documents folder keeps its indexes apart from the others'."""
    import xxhash

    return "" if indexes else xxhash.xxh32_hexdigest(os.fsencode(documents))


def _mount(*fields: str) -> list[str]:
    """Docker reads the value as CSV, so a comma in a folder's name must be quoted."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(fields)
    return ["--mount", line.getvalue()]


def _render(client: str, command: str, arguments: list[str], variables: dict[str, str]) -> str:
    if client == "codex":
        # JSON's strings and lists are TOML's too.
        values = {"command": command, "args": arguments} | {f"env.{name}": value for name, value in variables.items()}
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
        return "\n".join(["[mcp_servers.searchmcp]", *lines])
    server = {"command": command, "args": arguments} | ({"env": variables} if variables else {})
    if client == "vscode":
        return json.dumps({"servers": {"searchmcp": {"type": "stdio", **server}}}, indent=2)
    return json.dumps({"mcpServers": {"searchmcp": server}}, indent=2)
