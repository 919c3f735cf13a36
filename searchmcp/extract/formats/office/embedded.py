"""The documents that an office document carries inside it."""

import io
import posixpath
import struct
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from searchmcp.extract.formats.office.compound_file import compound_file
from searchmcp.extract.formats.office.package import OLE_SIGNATURE, Package, guarded
from searchmcp.extract.items import Item, Member, Problem
from searchmcp.extract.limits import MB

MAX_OBJECT_BYTES = 128 * MB
# By the stream that marks it: the type of an OLE object that is a document as it stands.
_WHOLE_OBJECTS = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
_OBJECT_FAILURES = (OSError, ValueError, struct.error)


def embedded_documents(package: Package, parts: Iterable[str]) -> Iterator[Item]:
    """The documents that these parts embed. A chart's workbook is not among them."""
    kinds = ("package", "oleObject", "aFChunk", "afChunk")
    for name in dict.fromkeys(name for part in parts for name in package.linked(part, *kinds)):
        if name.lower().endswith(".bin"):
            yield from guarded("an embedded object", packaged_object(package, name))
        else:
            yield package.member(name)


def packaged_object(package: Package, part: str) -> Iterator[Item]:
    stem = posixpath.splitext(posixpath.basename(part))[0]
    yield from ole_object(stem, package.read(part, MAX_OBJECT_BYTES))


def ole_object(stem: str, data: bytes) -> Iterator[Item]:
    """The document inside an OLE object. Equations, controls and pictures hold none."""
    if not data.startswith(OLE_SIGNATURE):
        return
    import olefile  # type: ignore[import-untyped]

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as ole:
            if kind := next((kind for stream, kind in _WHOLE_OBJECTS.items() if ole.exists(stream)), None):
                yield member(f"{stem}.{kind}", data)
            else:
                yield from _wrapped_in(ole, "", stem)
    except _OBJECT_FAILURES:
        yield Problem("an embedded object is damaged")


def stored_objects(ole: Any, prefix: str) -> Iterator[Item]:
    """The objects that an OLE file keeps as storages whose paths start with `prefix`."""
    for path in ole.listdir(streams=False, storages=True):
        folder = "/".join(path)
        if not folder.startswith(prefix) or "/" in folder.removeprefix(prefix):
            continue
        try:
            if kind := next((k for stream, k in _WHOLE_OBJECTS.items() if ole.exists(f"{folder}/{stream}")), None):
                yield member(f"{path[-1]}.{kind}", compound_file(_streams_in(ole, path)))
            else:
                yield from _wrapped_in(ole, f"{folder}/", path[-1])
        except _OBJECT_FAILURES:
            yield Problem("an embedded object is damaged")


def _streams_in(ole: Any, folder: list[str]) -> dict[str, bytes]:
    return {path[-1]: ole.openstream(path).read() for path in ole.listdir() if path[:-1] == folder}


def _wrapped_in(ole: Any, folder: str, stem: str) -> Iterator[Item]:
    if ole.exists(native := f"{folder}\x01Ole10Native"):
        yield from packaged_file(ole.openstream(native).read())
    for stream in ("Package", "CONTENTS", "package_stream"):
        if ole.exists(folder + stream):
            yield from wrapped_document(stem, ole.openstream(folder + stream).read())


def wrapped_document(stem: str, data: bytes) -> Iterator[Item]:
    if data.startswith(b"%PDF"):
        yield member(f"{stem}.pdf", data)
    elif data.startswith(b"PK"):
        yield member(f"{stem}.zip", data)


def packaged_file(data: bytes) -> Iterator[Item]:
    """A file dropped into a document: its label, two paths and its bytes, as Windows Packager lays them."""
    if data[4:6] != b"\x02\x00":
        return
    label, path, rest = data[6:].split(b"\0", 2)
    embedded, length = struct.unpack_from("<2xHI", rest)
    if embedded == 3:
        (size,) = struct.unpack_from("<I", rest, 8 + length)
        end = 12 + length + size
        # Newer versions of Windows repeat the names in Unicode after the bytes.
        wide_path = rest[end + 4 : end + 4 + 2 * int.from_bytes(rest[end : end + 4], "little")]
        name = wide_path.decode("utf-16-le", "replace") or (path or label).decode("cp1252", "replace")
        yield member(name.rpartition("\\")[2], rest[12 + length : end])


def member(name: str, data: bytes) -> Member:
    return Member(name, partial(io.BytesIO, data), len(data))
