"""Tesseract, run as a program: what is installed, and the text of one picture."""

import os
import sys
from functools import cache
from typing import NamedTuple

# Under this mean confidence the words are mostly wrong: another language, handwriting, or a turned page.
_SURE_CONFIDENCE = 65
# Photos and specks yield a few stray letters. Fewer than this, read unsurely, are no text at all.
_STRAY_CHARACTERS = 20
_TSV_COLUMNS = 12
# Desktop programs start their servers with a short PATH, and the Windows installer adds nothing to it.
_USUAL_FOLDERS = (
    ("$ProgramFiles/Tesseract-OCR", "$LOCALAPPDATA/Programs/Tesseract-OCR")
    if sys.platform == "win32"
    else ("/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin")
)


class Recognised(NamedTuple):
    text: str
    # The mean over its characters, from 0 to 100.
    confidence: float

    @property
    def sure(self) -> bool:
        return self.confidence >= _SURE_CONFIDENCE


class OcrError(Exception):
    """Tesseract gave no result for a page."""


def recognise(picture: bytes, languages: str, seconds: float) -> Recognised:
    """The text of a picture. It is empty, and sure, where the picture has none."""
    reading = _run(picture, languages, seconds / 2, "3")
    if not reading.sure and "osd" in installed():
        # Finding which way up a page is takes time, so only pages that read badly get it.
        reading = max(reading, _run(picture, languages, seconds / 2, "1"), key=lambda tried: tried.confidence)
    if not reading.sure and sum(map(str.isalnum, reading.text)) < _STRAY_CHARACTERS:
        return Recognised("", 100)
    return reading


def install_command(languages: list[str]) -> str:
    if sys.platform == "win32":
        if _program():
            return "run its installer again and tick the language"
        return "winget install UB-Mannheim.TesseractOCR"
    if sys.platform == "darwin":
        return "brew install tesseract" + ("" if languages == ["eng"] else " tesseract-lang")
    packages = " ".join(f"tesseract-ocr-{language.lower().replace('_', '-')}" for language in languages)
    return f"on Debian or Ubuntu: sudo apt install tesseract-ocr {packages}"


def _program() -> str | None:
    import shutil

    usual = os.pathsep.join(map(os.path.expandvars, _USUAL_FOLDERS))
    return shutil.which("tesseract") or shutil.which("tesseract", path=usual)


def installed() -> frozenset[str]:
    """Asked again each minute, so that a running server notices an installation."""
    import time

    program = _program()
    return _languages_of(program, int(time.monotonic() // 60)) if program else frozenset()


@cache
def _languages_of(program: str, _minute: int) -> frozenset[str]:
    try:
        return frozenset(_call([program, "--list-langs"], b"", 30).splitlines()[1:])
    except OcrError:
        return frozenset()


def _run(picture: bytes, languages: str, seconds: float, layout: str) -> Recognised:
    # The plain text has the right spacing for Thai and Chinese; only the table has confidences.
    command = [_program() or "tesseract", "stdin", "stdout", "-l", languages, "--psm", layout]
    for option in ("tessedit_create_txt", "tessedit_create_tsv", "preserve_interword_spaces"):
        command += ["-c", f"{option}=1"]
    rows = [line.split("\t") for line in _call(command, picture, seconds).splitlines()]
    text = "\n".join(" ".join(row[0].split()) for row in rows if len(row) == 1).strip()
    words = [(len(row[-1].strip()), float(row[-2])) for row in rows if len(row) == _TSV_COLUMNS and row[0] == "5"]
    characters = sum(length for length, _ in words)
    return Recognised(text, sum(length * score for length, score in words) / characters if characters else 100)


def _call(command: list[str], given: bytes, seconds: float) -> str:
    import subprocess

    try:
        done = subprocess.run(
            command,
            input=given,
            capture_output=True,
            timeout=seconds,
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
