"""The versions that made a file's stored text, and whether today's would make it better."""

import json
from collections.abc import Iterable, Mapping
from functools import cache

from searchmcp.extract import ocr, table
from searchmcp.text import fold

_FOLDING, _SCANS, _OCR_IN = "folding", "scans", "ocr:"

Recipes = Mapping[int, Mapping[str, int]]


@cache
def _current() -> dict[str, int]:
    return table.versions() | {_FOLDING: fold.VERSION}


@cache
def describe(readers: frozenset[str], has_scans: bool, ocr_languages: str | None) -> str:
    versions = {name: _current()[name] for name in (*readers, _FOLDING)}
    if has_scans:
        versions |= {_SCANS: 1} | {_OCR_IN + language: 1 for language in _split(ocr_languages)}
    return json.dumps(versions, sort_keys=True)


def outdated(recipes: Recipes) -> list[int]:
    """Only a higher version counts, so that two releases sharing an index do not undo each other's work."""
    return [
        number
        for number, versions in recipes.items()
        if any(_current().get(name, 0) > version for name, version in versions.items())
    ]


def awaiting_ocr(recipes: Recipes, wanted_languages: str) -> tuple[str | None, list[int]]:
    """The languages that OCR can run in now, and the recipes with scans not yet read in all of them."""

    def lacking(languages: str | None) -> list[int]:
        names = [_OCR_IN + language for language in _split(languages)]
        return [number for number, made in recipes.items() if _SCANS in made and not made.keys() >= set(names)]

    # Asking Tesseract what it has starts a process, so first see whether anything waits for it.
    languages = ocr.usable_languages(wanted_languages) if lacking(wanted_languages) else None
    return languages, lacking(languages)


def _split(languages: str | None) -> Iterable[str]:
    return languages.split("+") if languages else ()
