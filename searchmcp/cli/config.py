"""`searchmcp config`: our entry for a client. Paths are absolute, since clients start servers with a bare PATH."""

import os
import sys

from searchmcp.cli import clients, docker, terminal
from searchmcp.errors import SettingsError
from searchmcp.index.catalog import Catalog
from searchmcp.settings import Settings

# -P keeps the folder that the client starts in off the import path.
SERVE = (sys.executable, "-P", "-m", "searchmcp", "serve")


def configure(client: str, settings: Settings, *, in_docker: bool, install: bool) -> None:
    folders = Catalog(settings).folders()
    for name, location in folders.more:
        if not os.path.isdir(location):
            raise SettingsError(f"the documents folder '{location}' (@{name}) does not exist.")
    entry = _entry(settings, in_docker=in_docker)
    if client in ("vscode", "claude-code"):
        entry = {"type": "stdio"} | entry
    if install:
        _install(client, entry)
    else:
        sys.stdout.write(clients.render(client, entry))
        terminal.warn(f"Merge this into {clients.config_file(client)}, or add --install to have that done.")
    terminal.warn(f"It gives access to {' and '.join(folders.all)}. Quit the client fully, and start it again.")
    if in_docker:
        terminal.warn(f"Build the image first, in a clone of searchmcp: docker build -t {docker.IMAGE} .")


def _install(client: str, entry: clients.Entry) -> None:
    try:
        backup = clients.install(client, entry)
    except SettingsError as error:
        raise SettingsError(
            f"{error} Nothing was changed. Mend that, or leave out --install and merge the entry by hand."
        ) from error
    terminal.warn(f"searchmcp is now in {clients.config_file(client)}.")
    if backup:
        terminal.warn(f"The file as it was is kept as {backup}.")


def _entry(settings: Settings, *, in_docker: bool) -> clients.Entry:
    defaults = Settings.resolve(settings.documents, environment={})
    variables = _changed_variables(settings, defaults)
    if in_docker:
        command, *arguments = docker.command(settings, defaults, variables)
        return {"command": command, "args": arguments}
    command, *arguments = *SERVE, *_folder_flags(settings, defaults)
    # The default index folder follows this variable, and clients pass on few of the user's.
    if data_home := os.environ.get("XDG_DATA_HOME"):
        variables["XDG_DATA_HOME"] = data_home
    return {"command": command, "args": arguments} | ({"env": variables} if variables else {})


def _folder_flags(settings: Settings, defaults: Settings) -> list[str]:
    folders = settings.folders()
    flags = ["--documents", folders.documents]
    for name, location in folders.more:
        flags += ["--documents", location if name == os.path.basename(location) else f"{name}={location}"]
    if folders.indexes != defaults.index_folder:
        flags += ["--index-path", folders.indexes]
    if folders.exports and folders.exports != defaults.export_folder:
        flags += ["--export-path", folders.exports]
    return flags


def _changed_variables(settings: Settings, defaults: Settings) -> dict[str, str]:
    usual = _as_variables(defaults)
    return {name: value for name, value in _as_variables(settings).items() if value != usual[name]}


def _as_variables(settings: Settings) -> dict[str, str]:
    return {
        "SEARCHMCP_OCR_LANGUAGES": settings.ocr_languages,
        "SEARCHMCP_AUTO_REFRESH": str(int(settings.auto_refresh)),
        "SEARCHMCP_WORKERS": str(settings.workers),
        "SEARCHMCP_STALL_SECONDS": str(settings.stall_seconds),
        "SEARCHMCP_PASSWORDS_FILE": settings.passwords_file or "",
        "SEARCHMCP_INDEX_SECRETS": str(int(settings.index_secrets)),
    }
