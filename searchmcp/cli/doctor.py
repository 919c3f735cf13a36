"""`searchmcp doctor`: what is set up, what is wrong, and how to mend it."""

import itertools
import json
import os
import platform
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Literal, NamedTuple

from searchmcp import __version__, requests
from searchmcp.cli import clients, terminal, trial
from searchmcp.cli.parser import CLIENTS
from searchmcp.errors import MACOS_PRIVACY, SearchMcpError, is_privacy_refusal
from searchmcp.extract import ocr, table
from searchmcp.index.catalog import Catalog
from searchmcp.paths import Folders, contains, literal
from searchmcp.service import Service
from searchmcp.settings import Settings

_REINSTALL = "Install searchmcp again."


class Finding(NamedTuple):
    # With a warning, searching works and something else does not.
    status: Literal["ok", "warning", "failed"]
    subject: str
    detail: str
    mend: str = ""


def run_doctor(settings: Settings, *, as_json: bool) -> bool:
    """Prints the findings, and returns whether searching will work."""
    findings = []
    for finding in _examine(settings):
        findings.append(finding)
        if not as_json:
            _show(finding)
    works = all(finding.status != "failed" for finding in findings)
    if as_json:
        report = {"ok": works, "findings": [finding._asdict() for finding in findings]}
        print(terminal.harmless_json(json.dumps(report, ensure_ascii=False)))
    else:
        print("\nSearching will work." if works else "\nSearching will not work until what failed is mended.")
    return works


def _show(finding: Finding) -> None:
    status = f"{finding.status:8}"
    marked = status if finding.status == "ok" else terminal.styled(status, "warning")
    print(marked + terminal.harmless(f"{finding.subject}: {finding.detail}"), flush=True)
    if finding.mend:
        print(" " * len(status) + terminal.harmless(finding.mend), flush=True)


def _examine(settings: Settings) -> Iterator[Finding]:
    system = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    yield Finding("ok", "Version", f"searchmcp {__version__}, {system}")
    folders = settings.folders()
    for location in folders.all:
        yield _documents_folder("Documents folder", location)
    yield from _indexes(settings, folders)
    yield from _export_folder(folders)
    yield from _passwords_file(settings.passwords_file)
    yield from _formats()
    yield from _ocr(settings.ocr_languages)
    yield from _clients()
    yield from _server(settings.ocr_languages)


def _documents_folder(subject: str, location: str) -> Finding:
    try:
        with os.scandir(literal(location)) as entries:
            is_empty = next(entries, None) is None
    except OSError as error:
        return Finding("failed", subject, f"{location} cannot be opened: {error.strerror}", _access_mend(error))
    if is_empty:
        return Finding("warning", subject, f"{location} is empty", "If it is a drive or a share, connect it.")
    return Finding("ok", subject, f"{location} is readable")


def _access_mend(error: OSError) -> str:
    if not isinstance(error, PermissionError):
        return "Connect its drive, or give a folder that exists with --documents."
    if is_privacy_refusal(error):
        return f"{MACOS_PRIVACY}."
    return "Give your user the right to read it."


def _indexes(settings: Settings, folders: Folders) -> Iterator[Finding]:
    names = Catalog(settings).names()
    if refusal := _refusal_to_write(folders.indexes, folders):
        # Indexes that are there can be searched, though they cannot follow the documents.
        mend = "Give a folder that is with --index-path or SEARCHMCP_INDEX_PATH."
        detail = f"{folders.indexes} is not writable: {refusal}"
        yield Finding("warning" if names else "failed", "Index folder", detail, mend)
    else:
        yield Finding("ok", "Index folder", f"{folders.indexes} is writable")
    if not names:
        yield Finding("ok", "Indexes", "none yet. The agent makes one when you ask, and so does `searchmcp index`.")
    with Service(settings._replace(auto_refresh=False)) as service:
        for name in names:
            yield _index(service, name)


def _index(service: Service, name: str) -> Finding:
    try:
        info = service.get_index_info(requests.InfoRequest(index_name=name))
    except SearchMcpError as error:
        return Finding("failed", f"Index '{name}'", "cannot be searched", terminal.as_commands(str(error)))
    return Finding("ok", f"Index '{name}'", f"{info.document_count:,} document(s)")


def _export_folder(folders: Folders) -> Iterator[Finding]:
    if not folders.exports:
        return
    if refusal := _refusal_to_write(folders.exports, folders):
        mend = "To export results, give a folder that is with --export-path or SEARCHMCP_EXPORT_PATH."
        yield Finding("warning", "Export folder", f"{folders.exports} is not writable: {refusal}", mend)
    else:
        yield Finding("ok", "Export folder", f"{folders.exports} is writable")


def _refusal_to_write(folder: str, folders: Folders) -> str | None:
    """Why no file can be made in the folder, or in the nearest one above it where it does not exist yet."""
    nearest = folder
    while not os.path.lexists(nearest) and nearest != os.path.dirname(nearest):
        nearest = os.path.dirname(nearest)
    if nearest != folder and any(contains(documents, nearest) for documents in folders.all):
        # Nothing is written among the documents, even as a test.
        return None if os.path.isdir(nearest) and os.access(nearest, os.W_OK) else f"it cannot be made in {nearest}"
    # On Windows only a real attempt tells, since os.access ignores access lists.
    probe = os.path.join(nearest, f".searchmcp-doctor-{os.getpid()}")
    try:
        open(probe, "xb").close()
        os.remove(probe)
    except OSError as error:
        return error.strerror
    return None


def _passwords_file(file: str | None) -> Iterator[Finding]:
    if not file:
        return
    try:
        open(file, "rb").close()
    except OSError as error:
        mend = "Set SEARCHMCP_PASSWORDS_FILE to a file with one password a line, or leave it unset."
        yield Finding("failed", "Passwords file", f"{file} cannot be read: {error.strerror}", mend)
    else:
        yield Finding("ok", "Passwords file", f"{file} is readable")


def _formats() -> Iterator[Finding]:
    lacking: dict[str, list[str]] = {}
    for reader in table.READERS:
        for library in itertools.filterfalse(find_spec, reader.libraries.split()):
            lacking.setdefault(library, []).extend(group.split("/")[0] for group in reader.types.split())
    for library, types in lacking.items():
        mend = "Install searchmcp again with Python 3.12. Some libraries have no build for newer Pythons or for ARM."
        yield Finding("warning", "Formats", f"the library {library} is missing, for {', '.join(types)}", mend)
    if not lacking:
        yield Finding("ok", "Formats", f"{len(table.extensions())} extensions, none lacking a library")


def _ocr(languages: str) -> Iterator[Finding]:
    if languages.lower() == "off":
        yield Finding("warning", "OCR", "off, so scans are not read", "To read them, unset SEARCHMCP_OCR_LANGUAGES.")
        return
    for engine in ocr.describe():
        yield Finding("ok", "OCR", engine)
    if advice := ocr.missing_advice(languages):
        yield Finding("warning", "OCR", f"some scans cannot be read with the languages '{languages}'", advice)


def _clients() -> Iterator[Finding]:
    findings = [finding for client in CLIENTS for finding in _client(client)]
    if clients.has_bundle():
        findings.append(Finding("ok", "Client claude-desktop", "has the desktop bundle"))
    mend = f"Run `searchmcp config CLIENT --documents FOLDER --install`, where CLIENT is one of {', '.join(CLIENTS)}."
    yield from findings or [Finding("warning", "Clients", "none has searchmcp in its user's configuration", mend)]


def _client(client: str) -> Iterator[Finding]:
    subject, file = f"Client {client}", clients.config_file(client)
    try:
        entry = clients.installed_entry(client)
    except SearchMcpError as error:
        yield Finding("warning", subject, str(error), "If the client does not show searchmcp, mend that file.")
        return
    if entry is None:
        return
    program = str(entry.get("command", ""))
    mend = f"Run `searchmcp config {client} --documents FOLDER --install` again."
    if os.path.isabs(program) and not os.path.isfile(program):
        yield Finding("failed", subject, f"{file} starts {program}, which does not exist", mend)
    else:
        yield Finding("ok", subject, f"configured in {file}")
    try:
        locations = _folders_given(entry)
    except SearchMcpError as error:
        yield Finding("failed", subject, str(error), mend)
        return
    for location in locations:
        yield _documents_folder(f"Folder of {client}", location)


def _folders_given(entry: clients.Entry) -> tuple[str, ...]:
    """The documents folders of an entry that starts searchmcp on this machine. A container's cannot be checked."""
    arguments, variables = entry.get("args"), entry.get("env", {})
    if not isinstance(arguments, list) or not isinstance(variables, dict) or "serve" not in arguments:
        return ()
    # The client fills in ${...} with values that only it knows.
    if "run" in arguments or "${" in str([arguments, variables]):
        return ()
    words = [part for word in map(str, arguments) for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    first, *more = [value for flag, value in itertools.pairwise(words) if flag == "--documents"] or [""]
    environment = {name: str(value) for name, value in variables.items()}
    return Settings.resolve(first, more_folders=more, environment=environment).folders().all


def _server(ocr_languages: str) -> Iterator[Finding]:
    # The trial's scan is in English.
    reads_english = {"auto", "eng"} & set(ocr_languages.split("+")) and ocr.capabilities(ocr_languages)
    try:
        found = trial.files_found(ocr_languages if reads_english else "off")
    except trial.TrialError as error:
        yield Finding("failed", "Server", f"a trial failed: {error}", f"See its log above. {_REINSTALL}")
        return
    if trial.TYPED not in found:
        yield Finding("failed", "Server", "it started, but did not find a phrase in a trial PDF", _REINSTALL)
        return
    yield Finding("ok", "Server", "it started, indexed a trial PDF and found a phrase in it")
    if trial.SCANNED in found:
        yield Finding("ok", "Server", "it read a trial scan")
    elif reads_english:
        yield Finding("warning", "Server", "it did not read a trial scan", f"See its log above. {_REINSTALL}")
