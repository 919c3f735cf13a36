"""Reads real files with other programs, and lists the words that they see and a search does not find."""

import csv
import io
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pymupdf

from kit.audit.producers import convert
from kit.samples import DATA
from kit.services import indexed
from searchmcp import requests

# Each folder, and every how many of its files are read.
_FOLDERS = {"formats/files": 1, "office/files": 1, "reports": 1, "contracts/pdf": 10}
_TEXT = "txt:Text (encoded):UTF8"
# Every sheet, as it is shown, in UTF-8.
_CSV = "csv:Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,true,false,false,-1"
# LibreOffice exports no text from slides, so that of their PDF stands in.
_EXPORTS = {
    **dict.fromkeys(("docx", "doc", "odt", "rtf"), _TEXT),
    **dict.fromkeys(("xlsx", "xls", "ods"), _CSV),
    **dict.fromkeys(("pptx", "ppt", "odp"), "pdf"),
}
_LARGEST_FILE = 2 << 20
_WORD = re.compile(r"(?<![\w-])[^\W\d_]{4,}(?![\w-])")
_SURE = 92
_WORDS_ASKED, _WORDS_SHOWN = 400, 8


def compare(formats, root, pages, ocr):
    """Prints a line for each file in which words were missed, and the totals of each format."""
    kinds = set(formats) or {"pdf", *_EXPORTS}
    totals = Counter()
    with TemporaryDirectory() as folder:
        files = _gathered(kinds, Path(folder))
        readings = _readings(files, root, pages)
        with indexed(folder, ocr) as service:
            for file, text in readings.items():
                totals += _check(service, file, text)
    for kind in sorted(kinds):
        print(f"{kind:6}", *(f"{totals[kind, name]:8,} {name}" for name in ("files", "words", "counted", "missed")))


def _gathered(kinds, folder):
    for name, step in _FOLDERS.items():
        for file in sorted(file for file in (DATA / name).rglob("*") if _kind(file) in kinds)[::step]:
            if file.is_file() and file.stat().st_size <= _LARGEST_FILE:
                # LibreOffice names what it saves after the file's stem, so that must differ between formats.
                stem = re.sub(r"\W+", "_", f"{name.partition('/')[0]} {file.name}")
                shutil.copy(file, folder / f"{stem}.{_kind(file)}")
    return sorted(folder.iterdir())


def _kind(file):
    return file.suffix[1:].lower()


def _readings(files, root, pages):
    """The second reading of each file. It is empty where the other program could not open the file."""
    folder = root / f"second-reading-{pages}"
    folder.mkdir(parents=True, exist_ok=True)
    kept = {file: folder / f"{file.name}.txt" for file in files}
    with TemporaryDirectory() as exports:
        unread = [file for file in files if not kept[file].exists()]
        for target in set(_EXPORTS.values()):
            convert([file for file in unread if _EXPORTS.get(_kind(file)) == target], target, exports, root)
        for file in unread:
            text = _by_ocr(file, pages) if _kind(file) == "pdf" else _exported(file, Path(exports))
            kept[file].write_text(text, "utf-8")
    return {file: kept[file].read_text("utf-8") for file in files}


def _exported(file, folder):
    texts = []
    for export in sorted(folder.glob(f"{file.stem}[.-]*")):
        if export.suffix == ".pdf":
            with pymupdf.open(export) as document:
                texts += [page.get_text(flags=0) for page in document]
        else:
            texts.append(export.read_text("utf-8", errors="replace"))
    return "\n".join(texts)


def _by_ocr(file, pages):
    """The words that Tesseract is sure of, but for those that start a line after a broken word."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    words = []
    with pymupdf.open(file) as document:
        for number in () if document.needs_pass else range(min(pages, document.page_count)):
            picture = document[number].get_pixmap(dpi=200, colorspace=pymupdf.csGRAY).tobytes("png")
            environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
            table = subprocess.run(["tesseract", "-", "-", "tsv"], input=picture, capture_output=True, env=environment)
            rows = csv.DictReader(io.StringIO(table.stdout.decode()), delimiter="\t", quoting=csv.QUOTE_NONE)
            before = ""
            for row in (row for row in rows if row["text"]):
                if float(row["conf"]) >= _SURE and not before.endswith("-"):
                    words.append(row["text"])
                before = row["text"]
    return " ".join(words)


def _check(service, file, text):
    words = list(dict.fromkeys(_WORD.findall(text.lower())))
    words = words[:: len(words) // _WORDS_ASKED + 1]
    searches = {word: requests.SearchRequest(f'"{word}"', path=file.name, max_results=0) for word in words}
    lost = [word for word, request in searches.items() if not service.search(request).documents_found]
    statuses = {one.status for one in service.list_documents(requests.ListRequest(file.name)).documents}
    outcome = "missed" if statuses <= {"indexed"} else "counted"
    if lost:
        print(f"{file.name}: {len(lost)} of {len(words)} {outcome}:", *lost[:_WORDS_SHOWN], flush=True)
    kind = _kind(file)
    return Counter({(kind, "files"): 1 if words else 0, (kind, "words"): len(words), (kind, outcome): len(lost)})
