"""Settings, resolved once from flags and the environment."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from searchmcp.errors import SettingsError

_OFF, _ON = ("0", "false", "no", "off"), ("1", "true", "yes", "on")


class Folders(NamedTuple):
    documents: str
    indexes: str


class Settings(NamedTuple):
    """Both folders are absolute with links resolved, or None where nothing names them."""

    documents: str | None
    index_folder: str | None
    workers: int
    auto_refresh: bool = True
    ocr_languages: str = "eng"
    # How long a reader may go without a sign of life.
    stall_seconds: int = 120

    @classmethod
    def resolve(
        cls,
        documents: str | os.PathLike[str] | None = None,
        index_path: str | os.PathLike[str] | None = None,
        workers: int | None = None,
        *,
        default_documents: str | None = None,
        environment: Mapping[str, str] = os.environ,
    ) -> "Settings":
        """What is given wins over the environment."""

        def variable(*names: str) -> str | None:
            return next(filter(None, (environment.get(name, "").strip() for name in names)), None)

        documents = documents or variable("SEARCHMCP_DOCUMENTS_PATH", "GROUPDOCS_MCP_STORAGE_PATH")
        folder = _absolute(documents or default_documents)
        parent = _absolute(variable("GROUPDOCS_MCP_OUTPUT_PATH")) or folder
        index_path = index_path or variable("SEARCHMCP_INDEX_PATH", "GROUPDOCS_MCP_INDEX_PATH")
        refresh = (variable("SEARCHMCP_AUTO_REFRESH") or "1").lower()
        if refresh not in _OFF + _ON:
            raise SettingsError(f"SEARCHMCP_AUTO_REFRESH must be 0 or 1, not '{refresh}'.")
        wanted = variable("SEARCHMCP_WORKERS") if workers is None else str(workers)
        return cls(
            documents=folder,
            index_folder=_absolute(index_path) or (parent and os.path.join(parent, ".searchmcp")),
            workers=_positive("SEARCHMCP_WORKERS (--workers)", wanted) if wanted else _usable_cores(),
            auto_refresh=refresh in _ON,
            ocr_languages="+".join((variable("SEARCHMCP_OCR_LANGUAGES") or "eng").replace(",", " ").split()),
            stall_seconds=_positive("SEARCHMCP_STALL_SECONDS", variable("SEARCHMCP_STALL_SECONDS") or "120"),
        )

    def folders(self) -> Folders:
        if self.documents is None or self.index_folder is None:
            raise SettingsError(
                "no documents folder is set. Set SEARCHMCP_DOCUMENTS_PATH, or pass --documents, in this "
                "server's configuration, and restart it."
            )
        if self.documents == self.index_folder:
            raise SettingsError("the index folder is the documents folder. Set SEARCHMCP_INDEX_PATH to another.")
        return Folders(self.documents, self.index_folder)


def _absolute(path: str | os.PathLike[str] | None) -> str | None:
    return os.path.realpath(os.path.expanduser(path)) if path else None


def _positive(name: str, value: str) -> int:
    if not value.isdecimal() or not 0 < int(value) < 100_000:
        raise SettingsError(f"{name} must be a whole number from 1 up, not '{value}'.")
    return int(value)


def _usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
