import bz2
import gzip
import io
import lzma
import random
import stat
import struct
import tarfile
import zipfile
import zlib
from datetime import datetime

import inflate64
import py7zr
import pytest

from searchmcp.extract.formats.archives import seven_zip
from searchmcp.extract.source import Source
from searchmcp.model import Status
from tests.extract.reading import only_part, parts_by_path, text_of, texts_by_path

NOISE = random.Random(1).randbytes(30_000).hex(" ", 4).encode()
FILES = {"a/one.txt": b"First", "two.txt": NOISE, "three.txt": b"Third"}
TEXTS = {name: content.decode() for name, content in FILES.items()}
LITTER = {"__MACOSX/a/._one.txt": b"x", "a/.DS_Store": b"x", "._two.txt": b"x"}


class Unseekable(io.BytesIO):
    def seek(self, *_):
        raise OSError


def zipped(files, method=zipfile.ZIP_DEFLATED, stream_type=io.BytesIO):
    stream = stream_type()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def with_first_entry(data, offset, field):
    """Overwrites a field in both headers of a ZIP's first entry, by its offset in the local one."""
    patched = bytearray(data)
    for start in (offset, data.index(b"PK\x01\x02") + offset + 2):
        patched[start : start + len(field)] = field
    return bytes(patched)


def tarred(files, **options):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w", **options) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.type = (len(content), tarfile.REGTYPE) if content else (0, tarfile.SYMTYPE)
            archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


def seven_zipped(files, stream=None, mode="w", **options):
    stream = stream or io.BytesIO()
    with py7zr.SevenZipFile(stream, mode, **options) as archive:
        for name, content in files.items():
            archive.writestr(content, name)
    return stream.getvalue()


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tar", tarred), ("a.7z", seven_zipped)])
def test_members_are_read_and_litter_is_not(name, pack):
    parts = parts_by_path(name, pack(LITTER | FILES))
    assert parts.pop("").status == Status.CONTAINER
    assert {path: text_of(part) for path, part in parts.items()} == TEXTS


def test_a_locked_zip_in_a_tgz_costs_only_its_locked_member():
    locked = with_first_entry(zipped({"secret.txt": b"x", "open.txt": b"Open"}), 6, b"\x01")
    parts = parts_by_path("a.tgz", gzip.compress(tarred({"locked.zip": locked, "ok.txt": b"Fine"})))
    assert (text_of(parts["ok.txt"]), text_of(parts["locked.zip/open.txt"])) == ("Fine", "Open")
    assert parts["locked.zip/secret.txt"].reason == "password-protected"


def test_zip_dates_folders_and_links():
    link = zipfile.ZipInfo("link.txt")
    link.create_system, link.external_attr = 3, stat.S_IFLNK << 16
    dated = zipfile.ZipInfo("a.txt", (2015, 3, 4, 5, 6, 8))
    parts = parts_by_path("a.zip", zipped({"folder/": b"", link: b"a.txt", dated: b"Text"}))
    assert list(parts) == ["a.txt", ""]
    assert parts["a.txt"].modified == datetime(2015, 3, 4, 5, 6, 8).timestamp()


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("合同文件/提前终止合同须支付违约金的通知.txt", "gbk"),
        ("Документы/Договор аренды квартиры.txt", "cp866"),
        ("Verträge/Gebühr.txt", "utf-8"),
    ],
)
def test_zip_names_in_legacy_encodings(name, encoding):
    raw = name.encode(encoding)
    data = zipped({"x" * len(raw): b"Text"}).replace(b"x" * len(raw), raw)
    assert texts_by_path("a.zip", data) == {name: "Text"}


def test_zip_deflate64():
    deflater = inflate64.Deflater()
    data = zipped({"a.txt": deflater.deflate(NOISE) + deflater.flush()}, zipfile.ZIP_STORED)
    for offset, field in (
        (8, b"\x09"),
        (14, struct.pack("<L", zlib.crc32(NOISE))),
        (22, struct.pack("<L", len(NOISE))),
    ):
        data = with_first_entry(data, offset, field)
    assert texts_by_path("a.zip", data) == {"a.txt": NOISE.decode()}


@pytest.mark.parametrize(("offset", "field", "reason"), [(8, b"\x62", "unsupported"), (14, b"bad!", "damaged")])
def test_a_bad_zip_member_costs_only_itself(offset, field, reason):
    parts = parts_by_path("a.zip", with_first_entry(zipped(FILES), offset, field))
    assert parts["a/one.txt"].reason.startswith(reason)
    assert text_of(parts["three.txt"]) == "Third"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.zip", zipped(FILES)),
        ("a.zip", zipped(FILES, stream_type=Unseekable)),
        (
            "a.zip",
            zipped({"a/one.txt": b"First", "in.zip": zipped({"x": b""}), "b": NOISE}, zipfile.ZIP_STORED),
        ),
        ("a.tar", tarred(FILES)),
        ("a.tgz", gzip.compress(tarred(FILES))),
    ],
    ids=["zip", "streamed zip", "zip in a zip", "tar", "tgz"],
)
def test_a_truncated_archive_keeps_what_was_read(name, data):
    parts = parts_by_path(name, data[: len(data) // 2])
    assert text_of(parts["a/one.txt"]) == "First"
    assert parts[""].status == Status.PARTLY_READ


def test_a_tar_cut_between_entries_is_reported():
    assert parts_by_path("a.tar", tarred(FILES)[:1024])[""].status == Status.PARTLY_READ


def test_a_damaged_tar_header_costs_only_its_file():
    parts = parts_by_path("a.tar", tarred(FILES).replace(b"two.txt", b"twX.txt"))
    assert list(parts) == ["a/one.txt", "three.txt", ""]
    assert parts[""].status == Status.PARTLY_READ


def test_tar_extensions_and_links():
    name = "long/" * 40 + "Gebühr.txt"
    parts = parts_by_path("a.tar", tarred({f"./{name}": b"Text", "link": b""}, pax_headers={"comment": "v1"}))
    assert list(parts) == [name, ""]
    assert parts[""].status == Status.CONTAINER


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_is_read_as_the_file_itself(suffix, module):
    part = only_part(f"page.html.{suffix}", module.compress(b"<p>one ") + module.compress(b"two"))
    assert (part.type, text_of(part)) == ("html", "one two")


@pytest.mark.parametrize(
    "method",
    [py7zr.FILTER_LZMA, py7zr.FILTER_BZIP2, py7zr.FILTER_DEFLATE, py7zr.FILTER_COPY, py7zr.FILTER_PPMD],
)
def test_7z_methods(method):
    assert texts_by_path("a.7z", seven_zipped(FILES, filters=[{"id": method}])) == TEXTS


def test_7z_with_several_runs():
    data = seven_zipped({"last.txt": b"Later"}, io.BytesIO(seven_zipped(FILES)), "a")
    assert texts_by_path("a.7z", data) == TEXTS | {"last.txt": "Later"}


def test_7z_members_may_be_skipped_or_left_half_read(monkeypatch):
    monkeypatch.setattr(seven_zip, "_UNPACKED_PIECE", 1000)
    data = seven_zipped(FILES)
    members = seven_zip.read(Source("a.7z", data, len(data)))
    next(members)
    assert next(members).open().read(9) == NOISE[:9]
    assert next(members).open().read() == b"Third"


def test_7z_passwords():
    parts = parts_by_path("a.7z", seven_zipped(FILES, password="pw"))
    assert [parts[name].reason for name in FILES] == ["password-protected"] * 3
    assert only_part("a.7z", seven_zipped(FILES, password="pw", header_encryption=True)).reason == "password-protected"


def test_a_7z_member_with_a_wrong_checksum_costs_only_itself():
    parts = parts_by_path("a.7z", seven_zipped(FILES, filters=[{"id": py7zr.FILTER_COPY}]).replace(b"First", b"Worst"))
    assert parts["a/one.txt"].reason.startswith("damaged")
    assert text_of(parts["three.txt"]) == "Third"
