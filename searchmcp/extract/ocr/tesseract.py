"""Tesseract, run as a program: what is installed, and what it sees in pictures."""

import os
import sys
import time
from functools import lru_cache
from typing import NamedTuple

from searchmcp.extract import limits
from searchmcp.extract.ocr import scripts
from searchmcp.programs import find_program

# Tesseract's page segmentation modes. Mode 7 also reads one line, but loses dots and marks in looking for it.
_SCRIPT_ONLY, WHOLE_PAGE, RAW_LINE = "0", "3", "13"
_TABLE_COLUMNS = 12
_PAGE_ROW, _WORD_ROW = "1", "5"
# Desktop programs start their servers with a short PATH, and the Windows installer adds nothing to it.
_USUAL_FOLDERS = (
    ("$ProgramFiles/Tesseract-OCR", "$LOCALAPPDATA/Programs/Tesseract-OCR")
    if sys.platform == "win32"
    else ("/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin")
)
# Marks of direction are dropped. The Persian model has two nines that look alike, and mixes them.
_TIDIED = str.maketrans("٩", "۹", "\u200e\u200f")
_PROGRAM = "tesseract.exe" if sys.platform == "win32" else "tesseract"


class OcrError(Exception):
    """Tesseract gave no result."""


class Word(NamedTuple):
    text: str
    left: int
    right: int
    # From 0 to 100.
    confidence: float


class Page(NamedTuple):
    # Only this has the right spacing for Thai and Chinese.
    lines: list[str]
    words: list[Word]

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    def words_at(self, start: int, stop: int) -> list[Word]:
        """The word of each character in that part of its text."""
        first, last = (len("".join(self.text[:end].split())) for end in (start, stop))
        return [word for word in self.words for _ in word.text][first:last]


class Script(NamedTuple):
    name: str = ""
    # How many degrees clockwise the picture must be turned.
    turn: int = 0


def program() -> str | None:
    return find_program(_PROGRAM, map(os.path.expandvars, _USUAL_FOLDERS))


def installed() -> frozenset[str]:
    """Its languages. Asked again each minute, so that a running server notices an installation."""
    path = program()
    return _languages_of(path, int(time.monotonic() // 60)) if path else frozenset()


def install_command(languages: list[str]) -> str:
    if sys.platform == "win32":
        if program():
            return "run its installer again and tick the language"
        return "winget install UB-Mannheim.TesseractOCR"
    if sys.platform == "darwin":
        return "brew install tesseract" + ("" if languages == ["eng"] else " tesseract-lang")
    packages = " ".join(f"tesseract-ocr-{language.lower().replace('_', '-')}" for language in languages)
    return f"on Debian or Ubuntu: sudo apt install tesseract-ocr {packages}"


def recognise(picture: bytes, languages: str, mode: str, **settings: int) -> list[Page]:
    """What is on each page of an image file."""
    # Without this, Thai gets a space after each letter. With it, the last two words of a Persian line are joined.
    keeps_spacing = int(not scripts.UNSPACED.isdisjoint(languages.split("+")))
    settings |= {"tessedit_create_txt": 1, "tessedit_create_tsv": 1, "preserve_interword_spaces": keeps_spacing}
    pages: list[Page] = []
    # Each page's table of words is printed first, then its text.
    for line in _run(picture, languages, mode, settings).splitlines():
        cells = line.split("\t")
        if len(cells) < _TABLE_COLUMNS:
            if pages:
                pages[-1].lines.append(_tidied(line))
        elif cells[0] == _PAGE_ROW:
            pages.append(Page([], []))
        elif cells[0] == _WORD_ROW and (text := _tidied(cells[11])):
            pages[-1].words.append(Word(text, int(cells[6]), int(cells[6]) + int(cells[8]), float(cells[10])))
    return pages


def script_of(picture: bytes) -> Script:
    """Its guess at the script and at which way is up. It makes none where there are few letters."""
    if "osd" not in installed():
        return Script()
    try:
        said = _run(picture, "osd", _SCRIPT_ONLY, {"min_characters_to_try": 10})
    except OcrError:
        return Script()
    facts = dict(line.split(": ", 1) for line in said.splitlines() if ": " in line)
    name = facts.get("Script", "")
    name = {"Hangul": "Korean", "Katakana": "Japanese", "Hiragana": "Japanese"}.get(name, name)
    return Script(name, int(facts.get("Rotate", 0)))


def _tidied(line: str) -> str:
    # It takes the ring of the Thai vowel ำ under a tone mark for a second tone mark.
    return " ".join(line.translate(_TIDIED).replace("\u0e49\u0e49า", "\u0e49\u0e4dา").split())


@lru_cache(maxsize=1)
def _languages_of(path: str, _minute: int) -> frozenset[str]:
    try:
        return frozenset(_call([path, "--list-langs"], b"").splitlines()[1:])
    except OcrError:
        return frozenset()


def _run(picture: bytes, languages: str, mode: str, settings: dict[str, int]) -> str:
    path = program()
    if not path:
        raise OcrError("Tesseract is no longer installed")
    # Pictures reach it at about this resolution. Its own estimate loses the labels of tables.
    command = [path, "stdin", "stdout", "-l", languages, "--psm", mode, "--dpi", "300"]
    for name, value in settings.items():
        command += ["-c", f"{name}={value}"]
    return _call(command, picture)


def _call(command: list[str], given: bytes) -> str:
    import subprocess

    try:
        done = subprocess.run(
            command,
            input=given,
            capture_output=True,
            timeout=limits.OCR_SECONDS_PER_PAGE / 2,
            # Tesseract's own threads make it slower; pages are shared among the cores instead.
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired:
        raise OcrError("it took too long") from None
    except OSError as error:
        raise OcrError(f"Tesseract did not start: {error.strerror}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise OcrError(said[:120] or f"Tesseract ended with status {done.returncode}")
    return done.stdout.decode(errors="replace")
