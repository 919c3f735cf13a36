"""Has a released searchmcp write a small index, and records its answers. Run it with that release's Python:

    OLD/.venv/bin/python -P tests/store/released/write.py format1

It needs Tesseract, and uses only the documented API.
"""

import gzip
import json
import sys
import tempfile
import zipfile
from pathlib import Path

from searchmcp import AddRequest, FragmentsRequest, ListRequest, ReadRequest, RemoveRequest, Service, Settings

QUERIES = [
    *("*", "penalty", "guarantor", '"names the guarantor"', "ค่าปรับ", "landlord NOT guarantor", "quokka OR wombat"),
    *("terminat* NEAR/5 fee", "1000 ~~ 2000", "daterange(2026-03-01 ~~ 2026-03-31)", "filename: lease"),
    *("to: carol", "subject: invoice", "Tenant"),
]
MAIL = """From: Ann <ann@example.org>
To: bo@example.org
Cc: carol@example.org
Subject: Invoice
Date: Wed, 4 Mar 2026 10:00:00 +0000
Content-Type: multipart/mixed; boundary=b

--b

The invoice is attached.
--b
Content-Disposition: attachment; filename=bill.txt

Pay 1,500 by March 20, 2026.
--b--
"""


def answers(service):
    """What must stay the same in every later release."""
    found = {}
    for query in QUERIES:
        result = service.get_text_fragments(FragmentsRequest(query, max_documents=99, case_sensitive=query == "Tenant"))
        documents = [
            [d.file_path, d.inner_path, d.occurrences, [[f.field, f.location, f.offset, f.text] for f in d.fragments]]
            for d in result.documents
        ]
        found[query] = [result.documents_found, dict(result.coverage), documents]
    listed = service.list_documents(ListRequest()).documents
    found["list"] = [[d.file_path, d.inner_path, d.status, d.reason, d.type, d.size] for d in listed]
    found["read"] = [
        [piece.location, piece.offset, piece.text] for piece in service.read_document(ReadRequest("lease.pdf")).pieces
    ]
    return found


def write_documents(folder):
    import pymupdf

    scan, lease = pymupdf.open(), pymupdf.open()
    scan.new_page().insert_text((72, 50), "The scanned page names the guarantor.")
    lease.new_page().insert_text((72, 100), "The typed page names the landlord.")
    lease.new_page().insert_image((40, 40, 560, 400), pixmap=scan[0].get_pixmap(dpi=130, clip=(0, 0, 420, 130)))
    lease.save(folder / "lease.pdf", deflate=True, no_new_id=True)
    with zipfile.ZipFile(folder / "box.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("in/terms.txt"), "On termination a fee of 1,250.00 is due from the Tenant.")
        archive.writestr(zipfile.ZipInfo("in/mail.eml"), MAIL)
    texts = {
        "thai.txt": "ผู้เช่าต้องชำระค่าปรับทันที",
        "note.txt": "The tenant owes a penalty. The landlord agrees.",
        "copy.txt": "The tenant owes a penalty. The landlord agrees.",
        "removed.txt": "A quokka.",
        "excluded.log": "A wombat.",
        "broken.pdf": "%PDF-1.4",
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())


def main(name):
    with tempfile.TemporaryDirectory() as scratch:
        documents, indexes = Path(scratch, "documents"), Path(scratch, "indexes")
        documents.mkdir()
        write_documents(documents)
        with Service(Settings.resolve(documents, indexes)) as service:
            assert service.add_to_index(AddRequest(exclude=("*.log",), wait_seconds=600)).finished
            service.remove_from_index(RemoveRequest("removed.txt"))
            found = answers(service)
        here = Path(__file__).parent
        (here / f"{name}.sqlite.gz").write_bytes(gzip.compress((indexes / "default.sqlite").read_bytes(), mtime=0))
        with zipfile.ZipFile(here / f"{name}-documents.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(documents.iterdir()):
                archive.write(file, file.name)
        lines = ",\n".join(
            f"{json.dumps(k, ensure_ascii=False)}: {json.dumps(v, ensure_ascii=False)}" for k, v in found.items()
        )
        (here / f"{name}.json").write_text(f"{{\n{lines}\n}}\n", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
