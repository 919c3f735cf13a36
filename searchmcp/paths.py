"""Document paths: relative to the documents folder, with forward slashes, and valid as UTF-8.

A name's bytes that are not UTF-8 are spelt U+FFFD and two hex digits. That is safe in SQLite and
JSON, and leads back to the file.
"""

import os
import re
from collections.abc import Callable, Sequence

from searchmcp.errors import ArgumentError

_MAX_STARS, _MAX_PATTERN_LENGTH = 6, 1000

_UNDECODED = re.compile("[\ud800-\udfff]|\ufffd(?=[89A-F][0-9A-F])")
_SPELT = re.compile("(?:\ufffd[89A-F][0-9A-F])+")


def from_system(name: str) -> str:
    if name.isascii():
        return name
    return _UNDECODED.sub(lambda found: "".join(f"\ufffd{byte:X}" for byte in os.fsencode(found[0])), name)


def on_disk(documents: str, path: str) -> str:
    """The system's path for a document path."""
    if "\ufffd" in path:
        path = _SPELT.sub(lambda found: os.fsdecode(_bytes_of(found[0])), path)
    return os.path.join(documents, path) if path else documents


def readable_name(path: str) -> str:
    """The last part of a path, with undecoded bytes read in the code page that most often made them."""
    name = path.rpartition("/")[2]
    return _SPELT.sub(lambda found: _bytes_of(found[0]).decode("cp1252", "replace"), name)


def _bytes_of(spelt: str) -> bytes:
    return bytes.fromhex(spelt.replace("\ufffd", ""))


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
    folder, location = os.path.normcase(folder), os.path.normcase(location)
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
