"""The `docker run` command that serves the user's folders from the image."""

import csv
import io
import os
import sys

import xxhash

from searchmcp.programs import find_program
from searchmcp.settings import Settings

IMAGE = "searchmcp"
_VOLUME = "searchmcp-index"
_PASSWORDS_FILE = "/run/passwords"


def command(settings: Settings, defaults: Settings, variables: dict[str, str]) -> list[str]:
    """Also makes the folders that the container writes to, since Docker mounts only what exists."""
    folders = settings.folders()
    variables = dict(variables)
    mounts = _read_only(folders.documents, "/data")
    if folders.indexes in (defaults.index_folder, os.path.join(folders.documents, ".searchmcp")):
        mounts += _mount("type=volume", f"source={_VOLUME}", "target=/index")
        # In the shared volume, each documents folder keeps its indexes apart from the others'.
        variables["SEARCHMCP_INDEX_PATH"] = "/index/" + xxhash.xxh32_hexdigest(os.fsencode(folders.documents))
    else:
        mounts += _writable(folders.indexes, "/index")
    if folders.exports:
        mounts += _writable(folders.exports, "/export")
    if settings.passwords_file:
        mounts += _read_only(settings.passwords_file, _PASSWORDS_FILE)
        variables["SEARCHMCP_PASSWORDS_FILE"] = _PASSWORDS_FILE
    serve = ["serve", "--documents", "/data"]
    for name, location in folders.more:
        mounts += _read_only(location, f"/folders/{name}")
        serve += ["--documents", f"/folders/{name}"]
    environment = [part for name, value in variables.items() for part in ("-e", f"{name}={value}")]
    user = [] if sys.platform == "win32" else ["--user", f"{os.getuid()}:{os.getgid()}"]
    # No --name: some clients start a server twice.
    return [_program(), "run", "-i", "--rm", "--network", "none", *user, *mounts, *environment, IMAGE, *serve]


def _program() -> str:
    return find_program("docker.exe" if sys.platform == "win32" else "docker") or "docker"


def _read_only(source: str, target: str) -> list[str]:
    return _mount("type=bind", f"source={source}", f"target={target}", "readonly")


def _writable(folder: str, target: str) -> list[str]:
    os.makedirs(folder, 0o700, exist_ok=True)
    return _mount("type=bind", f"source={folder}", f"target={target}")


def _mount(*fields: str) -> list[str]:
    """Docker reads the value as CSV, so a comma in a folder's name must be quoted."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(fields)
    return ["--mount", line.getvalue()]
