"""The versions that made a file's stored text, and whether today's would make it better."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

import xxhash

from searchmcp.extract import table
from searchmcp.extract.draft import OWN_FAULT, PASSWORDS, UNEXPECTED

# For a content that has OCR pages: the version of how they are numbered and recorded.
OCR_PAGES = "scans"
NO_READER = "{}"
_FAILURES = (OWN_FAULT, UNEXPECTED)

Recipes = Mapping[int, Mapping[str, int]]


@cache
def _readers() -> dict[str, int]:
    return table.versions() | {OCR_PAGES: 2}


@cache
def describe(readers: frozenset[str], passwords_file: str | None) -> str:
    """As stored in `recipes`, for the names in `Part.readers`."""
    versions = {name: _installation() if name in _FAILURES else _readers().get(name, 0) for name in readers}
    if PASSWORDS in readers:
        versions[PASSWORDS] = _changed_at(passwords_file)
    return json.dumps(versions, sort_keys=True)


def names_in(versions: str) -> set[str]:
    return set(json.loads(versions))


def outdated(recipes: Recipes, passwords_file: str | None) -> list[int]:
    """Only a higher version counts, so that two releases sharing an index do not undo each other's work."""
    current = _readers() | {PASSWORDS: _changed_at(passwords_file)}
    return [
        number
        for number, versions in recipes.items()
        if any(current.get(name, 0) > version for name, version in versions.items())
        or (UNEXPECTED in versions and versions[UNEXPECTED] != _installation())
    ]


def with_own_faults(recipes: Recipes, *, only_after_upgrade: bool) -> list[int]:
    return [
        number
        for number, versions in recipes.items()
        if OWN_FAULT in versions and not (only_after_upgrade and versions[OWN_FAULT] == _installation())
    ]


@cache
def _installation() -> int:
    """Changes when searchmcp or a reader's library is installed anew. Their metadata takes far longer to read."""
    names = sorted({"searchmcp", *(name for reader in table.READERS for name in reader.libraries.split())})
    times = [_changed_at(spec.origin) for spec in map(find_spec, names) if spec]
    return xxhash.xxh32_intdigest(str(times).encode())


def _changed_at(file: str | None) -> int:
    with suppress(OSError):
        if file:
            status = os.stat(file)
            return max(status.st_mtime_ns, status.st_ctime_ns) // 1_000_000
    return 0
