"""One exception tree. Each message gives the cause and the way out, in words for the user."""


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


class ReadError(SearchMcpError):
    """A document cannot be read, and trying again will not help until it changes."""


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
