"""What OCR can read on this machine with a given language setting, and what is missing."""

import re

from searchmcp.extract.ocr import models, scripts, tesseract

# Raised when pages that were read before would now be read better.
_VERSION = 2
_BUILT_IN = "builtin"
_LANGUAGE = re.compile(r"[A-Za-z][A-Za-z0-9_]*(/[A-Za-z][A-Za-z0-9_]*)?")


def is_valid(languages: str) -> bool:
    """Whether that is `auto`, `off`, or a list of names such as `eng+tha`, installed or not."""
    names = _names(languages)
    if {"auto", "off"} & {name.lower() for name in names}:
        return len(names) == 1
    return bool(names) and all(map(_LANGUAGE.fullmatch, names))


def is_auto(languages: str) -> bool:
    return languages.strip().lower() == "auto"


def capabilities(languages: str) -> str | None:
    """A short, stable text that says what reads with this setting, or None if OCR cannot run."""
    if _is_off(languages):
        return None
    readers = ([_BUILT_IN] if models.are_installed() else []) + tesseract_languages(languages)
    return f"{_VERSION}:{'+'.join(readers)}" if readers else None


def worth_repeating(then: str, now: str, had_gap: bool) -> bool:
    """Whether a page read with the capabilities `then` should be read again with those of `now`."""
    (old_version, _, old), (version, _, new) = then.partition(":"), now.partition(":")
    if int(version) < int(old_version):
        return False
    gained, lost = set(_names(new)) - set(_names(old)), set(_names(old)) - set(_names(new))
    if _BUILT_IN in new:
        lost &= scripts.ALL
    # Without a script that it was read in, a better version would only lose the page's text.
    is_better = int(version) > int(old_version) and not lost
    return is_better or (had_gap and bool(gained - {_BUILT_IN} if lost else gained))


def tesseract_languages(languages: str) -> list[str]:
    """The installed languages that the setting allows."""
    installed = tesseract.installed()
    if not is_auto(languages):
        return [language for language in _names(languages) if language in installed]
    if models.are_installed():
        return sorted(installed & {"eng", *scripts.ALL})
    return sorted(installed - {"osd", "equ", "snum"})


def missing_advice(languages: str) -> str:
    """One sentence on how to install what OCR with this setting lacks, or "" if it lacks nothing."""
    if _is_off(languages):
        return ""
    wanted = ["eng"] if is_auto(languages) else _names(languages)
    has_anyway = {name for names in scripts.BUILT_IN.values() for name in names} if models.are_installed() else set()
    missing = [language for language in wanted if language not in tesseract.installed() | has_anyway]
    if not missing or (is_auto(languages) and capabilities(languages)):
        return ""
    subject = f"Tesseract's language data for {', '.join(missing)}" if tesseract.program() else "Tesseract"
    return f"To read scans, install {subject} ({tesseract.install_command(missing)}), then update the index."


def describe() -> list[str]:
    """A line for each engine: whether it is there, and what it reads."""
    built_in = "reads Latin alphabets, Chinese and Japanese" if models.are_installed() else "not installed"
    languages = ", ".join(sorted(tesseract.installed() - {"osd"}))
    other = f"has {languages}" if languages else "not installed; Thai, Arabic, Cyrillic and other scripts need it"
    return [f"Built-in OCR (RapidOCR's models): {built_in}", f"Tesseract: {other}"]


def _is_off(languages: str) -> bool:
    return languages.strip().lower() == "off"


def _names(languages: str) -> list[str]:
    return list(dict.fromkeys(languages.replace("+", " ").replace(",", " ").split()))
