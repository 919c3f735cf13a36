"""Damaged copies of real files, indexed and read through a server."""

import io
import random
import zipfile
from contextlib import suppress

from kit.client import Client, ToolError
from kit.samples import DATA

_LARGEST = 2_000_000


def mutations(work, originals=DATA / "formats" / "files", copies=12):
    rng, documents = random.Random(6), work / "documents"
    documents.mkdir()
    files = [file for file in sorted(originals.rglob("*")) if file.is_file() and file.stat().st_size <= _LARGEST]
    for number, file in enumerate(files * copies):
        (documents / f"{number}-{file.name.lstrip('.')}").write_bytes(_damaged(file.read_bytes(), rng))
    with Client.serving(documents, work / "indexes", SEARCHMCP_OCR_LANGUAGES="off") as client:
        assert client.text("add_to_index", waitSeconds=850).startswith("Indexed")
        listed = list(_all_documents(client))
        for document in rng.sample(listed, min(len(listed), 100)):
            _read(client, document)
        assert client.search("e*")["documentsFound"] and not client.noise
    assert files and not [document for document in listed if document["status"] == "pending"]
    stopped = [d["filePath"] for d in listed if d.get("reason", "").startswith("its reader")]
    return f"{len(files) * copies:,} damaged files; {len(stopped)} hung or crashed their reader {stopped[:10] or ''}"


def _damaged(data, rng):
    """Half of the ZIP-based files are damaged inside a member, where no checksum gives it away."""
    with suppress(zipfile.BadZipFile, RuntimeError, NotImplementedError, ValueError, IndexError):
        if rng.random() < 0.5:
            return _with_damaged_member(data, rng)
    changed, at = bytearray(data), rng.randrange(len(data) + 1)
    match rng.randrange(4):
        case 0:
            del changed[at:]
        case 1:
            del changed[at : at + rng.randrange(1, 200)]
        case 2:
            changed[at : at + 8] = rng.choice([b"\xff", b"\0", b"\x7f"]) * 8
        case _:
            for _ in range(min(20, len(changed))):
                changed[rng.randrange(len(changed))] = rng.randrange(256)
    return bytes(changed)


def _with_damaged_member(data, rng):
    rewritten = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(rewritten, "w") as target:
        chosen = rng.choice(source.namelist())
        for name in dict.fromkeys(source.namelist()):
            target.writestr(name, _damaged(source.read(name), rng) if name == chosen else source.read(name))
    return rewritten.getvalue()


def _all_documents(client):
    offset = 0
    while offset is not None:
        page = client.json("list_documents", maxResults=500, offset=offset)
        yield from page["documents"]
        offset = page.get("nextOffset")


def _read(client, document):
    for as_image in (False, True):
        try:
            where = {"documentPath": document["filePath"], "innerPath": document.get("innerPath")}
            client.text("read_document", **where, asImage=as_image)
        except ToolError as error:
            assert "internal error" not in str(error), document
