"""Real files of every format, read through the driver."""

import csv
import re
import unicodedata
from functools import cache

from searchmcp.extract import ocr
from searchmcp.extract.driver import extract
from searchmcp.extract.source import Source
from searchmcp.model import Status
from tests.data import sample

LEAST_FOUND = 0.97


def rows(*kinds):
    with open(sample("formats/expected.tsv"), encoding="utf-8", newline="") as table:
        listed = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row for row in listed if row["kind"] in kinds]


@cache
def parts_of(name, languages=None):
    path = sample("formats/files") / name
    return list(extract(Source(path.name, str(path), path.stat().st_size, 2), languages))


def words(text):
    """The words between single spaces, and none at the ends: Thai and Chinese have no spaces to match."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def is_found(row, languages):
    for part in parts_of(row["path"], languages if row["where"] == "OCR" else None):
        flow = "\n".join(block.text for block in sorted(part.blocks, key=lambda block: block.aside))
        if any(words(row["phrase"]) in words(text) for text in (flow, part.inner_path, *part.properties.values())):
            return True
    return False


def test_nearly_every_expected_phrase_is_found():
    languages = ocr.usable_languages("eng+deu")
    wanted = [row for row in rows("content", "metadata") if languages or row["where"] != "OCR"]
    misses = [f"{row['path']}: {row['phrase']}" for row in wanted if not is_found(row, languages)]
    print(f"{len(misses)} of {len(wanted)} missed", *misses, sep="\n")
    assert len(misses) <= (1 - LEAST_FOUND) * len(wanted)


def test_every_unreadable_file_gives_its_reason():
    for row in rows("unreadable"):
        refused = [part for part in parts_of(row["path"]) if part.status == Status.UNREADABLE]
        assert any(row["phrase"] in part.reason for part in refused), row["path"]
