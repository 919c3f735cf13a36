"""Document paths: relative to the documents folder, with forward slashes, and valid as UTF-8.

Those in a further documents folder start with `@` and its name. A name's bytes that are not UTF-8 are
spelt U+FFFD and two hex digits. That is safe in SQLite and JSON, and leads back to the file.
"""

import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from searchmcp.errors import ArgumentError

_MAX_STARS, _MAX_PATTERN_LENGTH = 6, 1000

MAX_NAME_BYTES = 200
_PLAIN = re.compile(r'(?!\.|(?i:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[^\\/:*?"<>|\x00-\x1f\x7f\ud800-\udfff]+(?<![. ])')
_LITERAL, _LITERAL_SHARE = "\\\\?\\", "\\\\?\\UNC\\"
_UNDECODED = re.compile("[\ud800-\udfff]|\ufffd(?=[89A-F][0-9A-F])")
_SPELT = re.compile("(?:\ufffd[89A-F][0-9A-F])+")


class Folders(NamedTuple):
    """The folders that a service was given, as resolved system paths."""

    documents: str
    indexes: str
    # The name and the place of each further documents folder.
    more: tuple[tuple[str, str], ...] = ()
    exports: str | None = None

    @property
    def all(self) -> tuple[str, ...]:
        """Every documents folder."""
        return (self.documents, *(location for _, location in self.more))

    def split(self, path: str) -> tuple[str, str]:
        """The documents folder that a document path lies in, and the path within it."""
        if path.startswith("@"):
            top, _, rest = path.partition("/")
            for name, location in self.more:
                if name == top[1:]:
                    return location, rest
        return self.documents, path

    def on_disk(self, path: str) -> str:
        """The system's path for a document path, fit to be opened."""
        folder, rest = self.split(path)
        if "\ufffd" in rest:
            rest = _SPELT.sub(lambda found: os.fsdecode(_bytes_of(found[0])), rest)
        return literal(os.path.join(folder, rest) if rest else folder)

    def is_ours(self, location: str) -> bool:
        """Whether a resolved system path lies among indexes or exports, which are never indexed."""
        return any(
            contains(own, location) and not any(contains(own, documents) for documents in self.all)
            for own in (self.indexes, self.exports)
            if own
        )


def literal(location: str) -> str:
    """An absolute path in the form that Windows takes at any length, and with a name's final dot or space."""
    if sys.platform != "win32" or location.startswith(_LITERAL):
        return location
    location = location.replace("/", "\\")
    return _LITERAL_SHARE + location[2:] if location.startswith("\\\\") else _LITERAL + location


def usual(location: str) -> str:
    """A path without what `literal` put before it."""
    if location.startswith(_LITERAL_SHARE):
        return "\\\\" + location.removeprefix(_LITERAL_SHARE)
    return location.removeprefix(_LITERAL)


def from_system(name: str) -> str:
    if name.isascii():
        return name
    return _UNDECODED.sub(lambda found: "".join(f"\ufffd{byte:X}" for byte in os.fsencode(found[0])), name)


def readable_name(path: str) -> str:
    """The last part of a path, with undecoded bytes read in the code page that most often made them."""
    name = path.rpartition("/")[2]
    return _SPELT.sub(lambda found: _bytes_of(found[0]).decode("cp1252", "replace"), name)


def _bytes_of(spelt: str) -> bytes:
    return bytes.fromhex(spelt.replace("\ufffd", ""))


def is_plain_name(name: str) -> bool:
    """Whether every system takes it as a file's name, and not as a hidden one's."""
    return bool(_PLAIN.fullmatch(name)) and len(name.encode()) <= MAX_NAME_BYTES


def is_under(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. "" is the documents folder."""
    return not folder or path == folder or path.startswith(folder + "/")


def ancestors(path: str) -> list[str]:
    """`path` and each folder above it, ending with ""."""
    found = [path]
    while path:
        path = path.rpartition("/")[0]
        found.append(path)
    return found


def contains(folder: str, location: str) -> bool:
    """Whether one resolved system path is, or holds, another."""
    folder, location = os.path.normcase(usual(folder)), os.path.normcase(usual(location))
    return location == folder or location.startswith(folder.rstrip(os.sep) + os.sep)


def pattern_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Tests a path, with a trailing slash if it is a folder, against gitignore-style patterns."""
    from pathspec import GitIgnoreSpec

    for pattern in patterns:
        # Each star is a level of backtracking.
        if len(re.findall(r"\*+", pattern)) > _MAX_STARS or len(pattern) > _MAX_PATTERN_LENGTH:
            raise ArgumentError(f"a pattern may have {_MAX_STARS} stars and {_MAX_PATTERN_LENGTH} characters at most.")
    try:
        return GitIgnoreSpec.from_lines(re.sub(r"\*{3,}", "**", pattern) for pattern in patterns).match_file
    except (ValueError, re.error) as error:
        raise ArgumentError(f"a pattern is not valid: {error}.") from None
