"""docs/formats.md says what the reader table and the limits say."""

import re
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from searchmcp.extract import limits, table

PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")


def section(heading):
    return PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def test_each_reader_has_a_row_with_its_extensions():
    rows = re.findall(r"^\|[^|]+\| `([^`]+)` \|", section("What is read"), re.MULTILINE)
    assert sorted(" ".join(rows).split()) == table.extensions()
    readers = [{table.READER_OF[table.named_type(f"a.{one}")] for one in row.split()} for row in rows]
    assert readers == [{reader} for reader in table.READERS]


def test_the_unopened_types_are_listed():
    binaries, stubs = re.findall(r"^`(.+)`$", section("What is not read"), re.MULTILINE)
    assert ({*binaries.split(), *stubs.split()}, set(stubs.split())) == (table.UNOPENED, table.WEB_STUBS)


@pytest.mark.parametrize(
    "stated",
    [
        f"| {limits.TEXT_CHARACTERS:,} characters |",
        f"media) | {limits.in_words(limits.DOCUMENT_BYTES)} |",
        f"unpacked | {limits.in_words(limits.MEMBER_BYTES)} |",
        f"| {limits.NESTING} levels |",
        f"| {limits.MEMBERS:,} |",
        f"| {limits.EXPANSION_RATIO} times its size, or {limits.in_words(limits.EXPANSION_FLOOR)} ",
        f"only {limits.in_words(limits.EXPANSION_AFTER_REFUSAL)} ",
        f"| {limits.SECONDS // 60} minutes, plus {limits.SECONDS_PER_MB} s for each MB",
        f"{limits.OCR_SECONDS_PER_PAGE} s for each page",
        f"| {limits.PICTURE_PIXELS // 1_000_000} million pixels |",
    ],
)
def test_the_limits_are_stated(stated):
    assert stated in section("Limits")


@pytest.mark.parametrize("reader", table.READERS, ids=lambda reader: reader.name)
def test_each_row_has_its_module(reader):
    if not all(map(find_spec, reader.libraries.split())):
        pytest.skip("one of its libraries has no wheel for this system")
    assert callable(import_module(f"searchmcp.extract.formats.{reader.module}").read)
