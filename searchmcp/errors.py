"""One exception tree. Each message gives the cause and the way out, in words for the user."""

import errno
import sys

MACOS_PRIVACY = (
    "macOS refused access. Allow it for the program that runs searchmcp, such as Claude or Terminal, in System "
    "Settings > Privacy & Security > Files and Folders, and restart that program"
)


def is_privacy_refusal(error: BaseException | None) -> bool:
    """macOS guards Documents, Desktop and Downloads with EPERM, where a file's own mode gives EACCES."""
    return sys.platform == "darwin" and isinstance(error, OSError) and error.errno == errno.EPERM


def cause_of(error: OSError) -> str:
    return MACOS_PRIVACY if is_privacy_refusal(error) else (error.strerror or "I/O error").lower()


class SearchMcpError(Exception):
    """Anything that a caller can be told about without a traceback."""


class SettingsError(SearchMcpError):
    """A setting is missing or unusable."""


class ArgumentError(SearchMcpError):
    """An argument is unknown, missing or out of range."""


class PathError(ArgumentError):
    """A path is missing or leads outside its folder."""


class QueryError(ArgumentError):
    """A query cannot be run as written, or passed a limit."""


class StorageError(SearchMcpError):
    """The index file cannot be read or written."""


class UnknownIndexError(StorageError):
    """There is no index of that name."""


class NotWritableError(StorageError):
    """The index or its folder refuses writes."""


class BusyError(StorageError):
    """Another process kept the index locked for longer than we wait."""


class DamagedIndexError(StorageError):
    """The file is corrupt."""


class ForeignFileError(StorageError):
    """The file is some other program's database."""


class NewerFormatError(StorageError):
    """The index was written by a later release."""


class ClusterError(SearchMcpError):
    """The cluster that was named for OCR cannot be used."""


class ReadError(SearchMcpError):
    """A document cannot be read."""


class PasswordError(ReadError):
    def __init__(self) -> None:
        super().__init__("password-protected")


class DamagedError(ReadError):
    def __init__(self, detail: str) -> None:
        super().__init__(f"damaged ({detail})")


class TooLargeError(ReadError):
    def __init__(self, limit: str) -> None:
        super().__init__(f"too large ({limit})")


class UnsupportedError(ReadError):
    def __init__(self, detail: str) -> None:
        super().__init__(f"unsupported type ({detail})")


class SecretError(ReadError):
    """The document holds keys or passwords, so its text is withheld."""


class OwnFaultError(ReadError):
    """Our code or a library failed, and the document may be sound."""

    def __init__(self, detail: str) -> None:
        super().__init__(f"searchmcp failed ({detail}); the file may be sound, and is tried again at each update")
