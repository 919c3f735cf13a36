"""What OCR can read on this machine with a given language setting, and what is missing."""

import re

from searchmcp.extract.ocr import tesseract

# Raised when pages that were read before would now be read better.
_VERSION = 1
_LANGUAGE = re.compile(r"[A-Za-z][A-Za-z0-9_]*(/[A-Za-z][A-Za-z0-9_]*)?")


def is_valid(languages: str) -> bool:
    """Whether that is `auto`, `off`, or a list of names such as `eng+tha`, installed or not."""
    names = _names(languages)
    if {"auto", "off"} & {name.lower() for name in names}:
        return len(names) == 1
    return bool(names) and all(map(_LANGUAGE.fullmatch, names))


def capabilities(languages: str) -> str | None:
    """A short, stable text that says what reads with this setting, or None if OCR cannot run."""
    usable = usable_languages(languages)
    return usable and f"{_VERSION}:{usable}"


def worth_repeating(then: str, now: str, had_gap: bool) -> bool:
    """Whether a page read with the capabilities `then` should be read again with those of `now`."""
    (old_version, _, old), (version, _, new) = then.partition(":"), now.partition(":")
    if int(version) != int(old_version):
        return int(version) > int(old_version)
    return had_gap and not set(_names(new)) <= set(_names(old))


def usable_languages(languages: str) -> str | None:
    """Those of the wanted languages that are installed, or None if OCR cannot run."""
    return "+".join(language for language in _wanted(languages) if language in tesseract.installed()) or None


def missing_advice(languages: str) -> str:
    """One sentence on how to install what OCR in these languages lacks, or "" if it lacks nothing."""
    missing = [language for language in _wanted(languages) if language not in tesseract.installed()]
    if not missing:
        return ""
    subject = f"Tesseract's language data for {', '.join(missing)}" if tesseract.installed() else "Tesseract"
    return f"To read scans, install {subject} ({tesseract.install_command(missing)}), then update the index."


def describe() -> list[str]:
    """A line for each engine: whether it is there, and what it reads."""
    languages = ", ".join(sorted(tesseract.installed() - {"osd"}))
    return [f"Tesseract: {languages or 'not installed'}"]


def _wanted(languages: str) -> list[str]:
    return {"off": [], "auto": ["eng"]}.get(languages.strip().lower(), _names(languages))


def _names(languages: str) -> list[str]:
    return list(dict.fromkeys(languages.replace("+", " ").replace(",", " ").split()))
