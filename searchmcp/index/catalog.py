"""Index names and their files, and the boundary of the documents folders."""

import glob
import os
import re
import unicodedata
from contextlib import suppress
from itertools import islice

from searchmcp.errors import (
    MACOS_PRIVACY,
    PathError,
    SettingsError,
    StorageError,
    UnknownIndexError,
    is_privacy_refusal,
)
from searchmcp.paths import MAX_NAME_BYTES, Folders, ancestors, contains, from_system, is_plain_name, literal, usual
from searchmcp.settings import Settings
from searchmcp.store import schema
from searchmcp.store.connection import not_writable

_SUFFIX = ".sqlite"
_MAX_PATH_LENGTH = 4096
_SUGGESTIONS = 30
# Automations written for GroupDocs look for its word "storage" in three errors, so those give both names.
_OUR_NAME = "(the documents folder)"


class Catalog:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @property
    def _index_folder(self) -> str:
        # An index can be searched without its documents.
        return self._settings.index_folder or self._settings.folders().indexes

    def index_file(self, name: str) -> str:
        steps = name.split("/")
        if not all(map(is_plain_name, steps)) or len(name.encode()) > MAX_NAME_BYTES:
            raise PathError("indexName must be a plain name such as 'contracts' or 'legal/2026', not a path.")
        file = os.path.join(self._index_folder, *steps) + _SUFFIX
        # The common case needs no walk up the whole path.
        if (len(steps) > 1 or os.path.islink(file)) and not contains(
            os.path.realpath(self._index_folder), os.path.realpath(file)
        ):
            raise PathError("indexName must be a plain name: this one is a link that leads outside the index folder.")
        return file

    def names(self) -> list[str]:
        return sorted(index_files(self._index_folder, self._settings.documents))

    def unknown(self, name: str) -> UnknownIndexError:
        others = ", ".join(f"'{other}'" for other in self.names()[:100] if other != name)
        known = f"Available indexes: {others}." if others else "There are no indexes yet."
        return UnknownIndexError(f"index '{name}' does not exist. {known} Create it with add_to_index.")

    def prepare_folder(self, index_file: str) -> None:
        """The index holds the documents' text, so a folder that we make is private and kept out of git."""
        top = self._index_folder
        if self._settings.documents and contains(self._settings.documents, top):
            self.folders()
        try:
            os.makedirs(top, 0o700, exist_ok=True)
            if not os.listdir(top):
                with suppress(OSError):
                    os.chmod(top, 0o700)
                with open(os.path.join(top, ".gitignore"), "w", encoding="ascii") as ignore:
                    ignore.write("*\n")
            os.makedirs(os.path.dirname(index_file), 0o700, exist_ok=True)
        except OSError as error:
            if is_privacy_refusal(error):
                raise SettingsError(f"'{top}' cannot be written: {MACOS_PRIVACY}.") from error
            raise not_writable(top) from error

    def delete_files(self, index_file: str) -> None:
        journal = index_file + "-journal"
        try:
            # A journal left behind would be played into the next index of this name.
            for file in (*schema.migration_backups(index_file), index_file, *glob.glob(glob.escape(journal))):
                os.remove(file)
        except OSError as error:
            raise StorageError(f"'{error.filename}' could not be deleted: {error.strerror}.") from error

    def folders(self) -> Folders:
        """The folders, for work that needs the documents to be there."""
        folders = self._settings.folders()
        try:
            os.scandir(literal(folders.documents)).close()
        except OSError as error:
            if is_privacy_refusal(error):
                raise SettingsError(
                    f"the documents folder '{folders.documents}' is closed: {MACOS_PRIVACY}."
                ) from error
            if not os.path.isdir(literal(folders.documents)):
                raise SettingsError(
                    f"the documents folder '{folders.documents}' does not exist. Mount it, or set "
                    "SEARCHMCP_DOCUMENTS_PATH (--documents) to one that does."
                ) from error
        return folders

    def spellings(self, typed: str | None) -> list[str]:
        """The document paths that a typed one may mean, the likeliest first. Nothing on disk is read."""
        # A shell hands over undecoded bytes as they are, while a client sends back our spelling of them.
        typed = "\ufffd".join(map(from_system, (typed or "").split("\ufffd")))
        if "\0" in typed or len(typed) > _MAX_PATH_LENGTH:
            raise PathError(f"a path may have {_MAX_PATH_LENGTH} characters at most, and no NUL.")
        # On Linux and macOS a backslash can be part of a name, and names differ in how accents are spelt.
        paths = self._readings(typed.replace("\\", "/"))
        as_typed = [typed] if "\\" in typed and os.sep == "/" and not typed.startswith("/") else []
        forms = (unicodedata.normalize(form, path) for path in paths for form in ("NFC", "NFD"))
        return list(dict.fromkeys([*paths, *as_typed, *forms]))

    def _readings(self, typed: str) -> list[str]:
        """A command in a subfolder means paths from there, and is also given back the paths that it prints."""
        if typed.startswith("/") or re.match(r"[A-Za-z]:(/|$)", typed) or os.path.splitdrive(typed)[0]:
            return [_normalised(self._inside_documents(typed))]
        if not self._settings.subfolder:
            return [_normalised(typed)]
        from_here = _normalised(f"{self._settings.subfolder}/{typed}")
        return [from_here] if typed.partition("/")[0] in ("", ".", "..") else [from_here, _normalised(typed)]

    def existing_path(self, typed: str | None) -> str:
        """The document path of a file or folder on disk, inside a documents folder."""
        folders = self.folders()
        spellings = self.spellings(typed)
        for path in spellings:
            location = self.location(path)
            if os.path.exists(literal(location)):
                if folders.is_ours(location):
                    raise PathError("that is the index folder or the export folder, which are never indexed.")
                return _as_on_disk(folders, path)
        raise self.missing(spellings[0])

    def location(self, path: str) -> str:
        """Where a document path leads on disk, with links resolved. `paths.literal` makes it fit to open."""
        folders = self._settings.folders()
        location = usual(os.path.realpath(folders.on_disk(path)))
        if not contains(folders.split(path)[0], location):
            raise PathError(f"'{path}' leads outside the documents folder.")
        return location

    def missing(self, path: str) -> PathError:
        """Lists the nearest folder above `path` that exists."""
        folder = ""
        for deeper in reversed(ancestors(path)[1:]):
            if not os.path.isdir(literal(self.location(deeper))):
                break
            folder = deeper
        lines = [] if folder else [f"- @{name}/" for name, _ in self._settings.more_folders]
        with suppress(OSError), os.scandir(literal(self.location(folder))) as entries:
            for entry in islice((entry for entry in entries if not entry.name.startswith(".")), 10_000):
                name = from_system(entry.name) + ("/" if os.path.isdir(entry.path) else "")
                lines.append(f"- {folder and folder + '/'}{name}".replace("\n", "\\n"))
        lines.sort(key=lambda line: (not line.endswith("/"), line))
        more = [f"… and {len(lines) - _SUGGESTIONS} more"] if len(lines) > _SUGGESTIONS else []
        listing = "\n".join(lines[:_SUGGESTIONS] + more) or "(none)"
        return PathError(f"'{path}' was not found in storage {_OUR_NAME}.\nAvailable files and folders:\n{listing}")

    def _inside_documents(self, absolute: str) -> str:
        folders = self._settings.folders()
        tops = {"": folders.documents} | {f"@{name}": location for name, location in folders.more}
        # A UNC path is never resolved, since that would connect to its server.
        is_local = os.path.isabs(absolute) and not absolute.startswith("//")
        for resolve in (os.path.normpath, os.path.realpath) if is_local else (os.path.normpath,):
            for top, folder in tops.items():
                if contains(folder, location := resolve(absolute)):
                    return f"{top}/{location[len(folder) :]}".replace(os.sep, "/")
        raise PathError(
            f"give a path relative to the storage folder {_OUR_NAME}, '{folders.documents}'. This one is elsewhere."
        )


def index_files(index_folder: str, documents: str | None) -> dict[str, str]:
    """Each index's file, by its name."""
    found = {}
    for folder, subfolders, names in os.walk(index_folder):
        subfolders[:] = [name for name in subfolders if os.path.join(folder, name) != documents]
        for file in (os.path.join(folder, name) for name in sorted(names) if name.endswith(_SUFFIX)):
            found[from_system(os.path.relpath(file, index_folder).removesuffix(_SUFFIX)).replace(os.sep, "/")] = file
    return found


def _normalised(path: str) -> str:
    steps: list[str] = []
    for step in path.split("/"):
        if step == ".." and not steps:
            raise PathError(f"'{path}' is outside the storage folder {_OUR_NAME}.")
        if step == "..":
            steps.pop()
        elif step not in ("", "."):
            steps.append(step)
    return "/".join(steps)


def _as_on_disk(folders: Folders, path: str) -> str:
    """Where letter case is ignored, "Contracts" must not be indexed a second time beside "contracts"."""
    within = folders.split(path)[1]
    found = path.removesuffix(within).rstrip("/")
    for step in filter(None, within.split("/")):
        with suppress(OSError):
            names = list(map(from_system, os.listdir(folders.on_disk(found))))
            if step not in names:
                wanted = unicodedata.normalize("NFC", step).casefold()
                step = next((name for name in names if unicodedata.normalize("NFC", name).casefold() == wanted), step)
        found = f"{found}/{step}" if found else step
    return found
