"""Settings, resolved once from flags and the environment."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from searchmcp.errors import SettingsError
from searchmcp.paths import Folders, contains, from_system

StrPath = str | os.PathLike[str]

_OFF, _ON = ("0", "false", "no", "off"), ("1", "true", "yes", "on")
# Where indexes lie inside a documents folder, if the user keeps them there.
_BESIDE_DOCUMENTS = ".searchmcp"
_NAMED_FOLDER = re.compile(r"@?([^/\\=]+)=(.+)", re.DOTALL)


class Settings(NamedTuple):
    """Folders are absolute with links resolved, or None where nothing names them."""

    documents: str | None
    index_folder: str | None
    workers: int
    auto_refresh: bool = True
    ocr_languages: str = "auto"
    # How long a reader may go without a sign of life.
    stall_seconds: int = 120
    # The name and the place of each further documents folder.
    more_folders: tuple[tuple[str, str], ...] = ()
    export_folder: str | None = None
    passwords_file: str | None = None
    index_secrets: bool = False
    # The address of a Dask scheduler for OCR. Only a flag sets it, since pages then leave the machine.
    cluster: str | None = None
    # For a command that runs below the documents folder, the document path of where it runs.
    subfolder: str = ""

    @classmethod
    def resolve(
        cls,
        documents: StrPath | None = None,
        index_path: StrPath | None = None,
        workers: int | None = None,
        *,
        more_folders: Iterable[StrPath] = (),
        export_path: StrPath | None = None,
        cluster: str | None = None,
        default_documents: str | None = None,
        environment: Mapping[str, str] = os.environ,
    ) -> "Settings":
        """What is given wins over the environment.

        `default_documents` serves where nothing names the documents folder. If it lies below a folder
        that has an index, that folder serves instead.
        """
        variables = _Variables(environment)
        folder = _absolute(documents or variables.text("SEARCHMCP_DOCUMENTS_PATH", "GROUPDOCS_MCP_STORAGE_PATH"))
        indexes = _absolute(index_path) or _named_index_folder(variables)
        subfolder = ""
        if folder is None and (here := _absolute(default_documents)):
            folder = here if indexes else _nearest_indexed(here)
            subfolder = from_system(here[len(folder) :]).replace(os.sep, "/").strip("/")
        if folder and not indexes and variables.text("GROUPDOCS_MCP_STORAGE_PATH"):
            # Whoever uses GroupDocs' settings expects its places, and so does the image.
            indexes = os.path.join(folder, _BESIDE_DOCUMENTS)
        more = list(more_folders) or (variables.text("SEARCHMCP_MORE_FOLDERS") or "").split(os.pathsep)
        wanted_workers = variables.text("SEARCHMCP_WORKERS") if workers is None else str(workers)
        return cls(
            documents=folder,
            index_folder=indexes or (folder and default_index_folder(folder)),
            workers=_positive("SEARCHMCP_WORKERS (--workers)", wanted_workers) if wanted_workers else _usable_cores(),
            auto_refresh=variables.switch("SEARCHMCP_AUTO_REFRESH", default=True),
            ocr_languages=language_list(variables.text("SEARCHMCP_OCR_LANGUAGES") or "auto"),
            stall_seconds=_positive("SEARCHMCP_STALL_SECONDS", variables.text("SEARCHMCP_STALL_SECONDS") or "120"),
            more_folders=_further_folders(folder, (str(item) for item in more if item)),
            export_folder=_absolute(export_path or variables.text("SEARCHMCP_EXPORT_PATH") or default_export_folder()),
            passwords_file=_absolute(variables.text("SEARCHMCP_PASSWORDS_FILE")),
            index_secrets=variables.switch("SEARCHMCP_INDEX_SECRETS", default=False),
            cluster=cluster,
            subfolder=subfolder,
        )

    def folders(self) -> Folders:
        if self.documents is None or self.index_folder is None:
            raise SettingsError(
                "no documents folder is set. Set SEARCHMCP_DOCUMENTS_PATH, or pass --documents, in this "
                "server's configuration, and restart it."
            )
        folders = Folders(self.documents, self.index_folder, self.more_folders, self.export_folder)
        if self.index_folder in folders.all:
            raise SettingsError("the index folder is the documents folder. Set SEARCHMCP_INDEX_PATH to another.")
        if self.export_folder in folders.all:
            raise SettingsError("the export folder is the documents folder. Set SEARCHMCP_EXPORT_PATH to another.")
        return folders


class _Variables:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment

    def text(self, *names: str) -> str | None:
        """The first of those that is set."""
        return next(filter(None, (self._environment.get(name, "").strip() for name in names)), None)

    def switch(self, name: str, *, default: bool) -> bool:
        value = self.text(name)
        if value is not None and value.lower() not in _OFF + _ON:
            raise SettingsError(f"{name} must be 0 or 1, not '{value}'.")
        return default if value is None else value.lower() in _ON


def language_list(typed: str) -> str:
    """OCR languages as "eng+tha", however they were parted."""
    return "+".join(typed.replace(",", " ").replace("+", " ").split())


def data_folder() -> str:
    """This user's own, on this machine: unlike a documents folder, it is neither synced nor shared."""
    from platformdirs import user_data_dir

    return os.path.realpath(user_data_dir("searchmcp", appauthor=False))


def default_index_folder(documents: str) -> str:
    beside = os.path.join(documents, _BESIDE_DOCUMENTS)
    return beside if os.path.isdir(beside) else os.path.join(data_folder(), "indexes", unique_name(documents))


def default_export_folder() -> str:
    from platformdirs import user_downloads_dir

    return os.path.join(user_downloads_dir(), "searchmcp")


def unique_name(folder: str) -> str:
    """A file name that a person can tell the folder by, and that no other folder has."""
    import xxhash

    readable = re.sub(r"\W+", "-", os.path.basename(folder)).strip("-")[:40]
    return f"{readable}-{xxhash.xxh3_64_hexdigest(os.fsencode(os.path.normcase(folder)))}"


def _named_index_folder(variables: _Variables) -> str | None:
    if named := variables.text("SEARCHMCP_INDEX_PATH", "GROUPDOCS_MCP_INDEX_PATH"):
        return _absolute(named)
    parent = _absolute(variables.text("GROUPDOCS_MCP_OUTPUT_PATH"))
    return parent and os.path.join(parent, _BESIDE_DOCUMENTS)


def _nearest_indexed(here: str) -> str:
    folder = here
    while not _has_index(default_index_folder(folder)):
        if os.path.dirname(folder) == folder:
            return here
        folder = os.path.dirname(folder)
    return folder


def _has_index(index_folder: str) -> bool:
    return any(name.endswith(".sqlite") for _, _, names in os.walk(index_folder) for name in names)


def _further_folders(first: str | None, typed: Iterable[str]) -> tuple[tuple[str, str], ...]:
    found: dict[str, str] = {}
    for item in typed:
        named = None if os.path.isdir(item) else _NAMED_FOLDER.fullmatch(item)
        location = os.path.realpath(os.path.expanduser(named[2] if named else item))
        # The top of a drive has no last part.
        name = from_system(named[1] if named else os.path.basename(location) or re.sub(r"\W", "", location) or "root")
        # One that lies inside another is searched already.
        if any(contains(other, location) for other in filter(None, (first, *found.values()))):
            continue
        if name in found:
            raise SettingsError(f"two documents folders are both named '{name}'. Give one of them as NAME=PATH.")
        found[name] = location
    return tuple(found.items())


def _absolute(path: StrPath | None) -> str | None:
    return os.path.realpath(os.path.expanduser(path)) if path else None


def _positive(name: str, value: str) -> int:
    if not value.isdecimal() or not 0 < int(value) < 100_000:
        raise SettingsError(f"{name} must be a whole number from 1 up, not '{value}'.")
    return int(value)


def _usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
