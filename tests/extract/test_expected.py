"""Real files of every format, read through the driver."""

import csv
import re
import unicodedata
from functools import cache

import pytest

from searchmcp.extract.ocr import tesseract
from searchmcp.model import Status
from tests.data import sample
from tests.extract.driving import parts

# Each is (path, phrase), with its cause in a comment. One that is found fails the test too, so the list stays true.
KNOWN_MISSES: set[tuple[str, str]] = set()


def rows(*kinds):
    with open(sample("formats/expected.tsv"), encoding="utf-8", newline="") as table:
        listed = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row for row in listed if row["kind"] in kinds]


@cache
def parts_of(name, languages=None):
    path = sample("formats/files") / name
    return list(parts(path.name, path.read_bytes(), languages).values())


def words(text):
    """The words between single spaces, and none at the ends: Thai and Chinese have no spaces to match."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def is_found(row, languages):
    for part in parts_of(row["path"], languages):
        flow = "\n".join(block.text for block in sorted(part.blocks, key=lambda block: block.aside))
        if any(words(row["phrase"]) in words(text) for text in (flow, part.inner_path, *part.properties.values())):
            return True
    return False


def misses(wanted, languages=None):
    assert wanted
    return {(row["path"], row["phrase"]) for row in wanted if not is_found(row, languages)}


def test_every_typed_phrase_is_found_but_for_the_known_misses():
    assert misses([row for row in rows("content", "metadata") if row["where"] != "OCR"]) == KNOWN_MISSES


@pytest.mark.skipif(not {"eng", "deu"} <= tesseract.installed(), reason="Tesseract lacks English or German")
def test_every_scanned_phrase_is_found():
    assert not misses([row for row in rows("content") if row["where"] == "OCR"], "eng+deu")


def test_every_unreadable_file_gives_its_reason():
    for row in rows("unreadable"):
        refused = [part for part in parts_of(row["path"]) if part.status == Status.UNREADABLE]
        assert any(row["phrase"] in part.reason for part in refused), row["path"]
