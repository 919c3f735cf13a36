"""The versions that made a file's stored text, and whether today's would make it better."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from searchmcp.extract import table
from searchmcp.extract.draft import OWN_FAULT, PASSWORDS, RETRIED

# For a content that has OCR pages: the version of how they are numbered and recorded.
OCR_PAGES = "scans"
NO_READER = "{}"

Recipes = Mapping[int, Mapping[str, int]]


@cache
def _readers() -> dict[str, int]:
    return table.versions() | {OCR_PAGES: 2}


@cache
def describe(readers: frozenset[str], passwords_file: str | None) -> str:
    """As stored in `recipes`, for the names in `Part.readers`."""
    versions = {name: _installed_at() if name in RETRIED else _readers().get(name, 0) for name in readers}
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
    ]


def with_failures(recipes: Recipes, *, was_asked: bool) -> list[int]:
    """Those whose failures are worth another try: all after an upgrade, and our own whenever an update is asked for."""
    return [
        number
        for number, versions in recipes.items()
        if (was_asked and OWN_FAULT in versions)
        or any(versions[name] < _installed_at() for name in RETRIED.intersection(versions))
    ]


@cache
def _installed_at() -> int:
    """When searchmcp or a reader's library was last installed. Their versions take far longer to read."""
    names = {"searchmcp", *(name for reader in table.READERS for name in reader.libraries.split())}
    return max(_changed_at(spec.origin) for spec in map(find_spec, names) if spec)


def _changed_at(file: str | None) -> int:
    with suppress(OSError):
        if file:
            status = os.stat(file)
            return max(status.st_mtime_ns, status.st_ctime_ns) // 1_000_000
    return 0
