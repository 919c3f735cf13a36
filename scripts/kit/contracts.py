"""Five small contracts, and the story of asking which of them have a termination penalty."""

import os
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

ACME_CLAUSE = (
    "If the Client ends this Agreement early, a termination penalty of three monthly fees applies, "
    "payable within 30 days."
)
GLOBEX_CLAUSE = "A Tenant who leaves before the end of the term owes a termination penalty of 5,000 euros."
_SAVED = 1_772_614_800
_OFFICE = "http://schemas.openxmlformats.org"


def write_pdf(path, *pages):
    import pymupdf

    with pymupdf.open() as pdf:
        for text in pages:
            pdf.new_page().insert_textbox((72, 72, 520, 770), text, fontsize=11)
        pdf.save(path)


def write_docx(path, *paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>" for text in paragraphs)
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    with zipfile.ZipFile(path, "w") as package:
        package.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/word/document.xml" ContentType="{kind}"/></Types>',
        )
        package.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{_OFFICE}/package/2006/relationships"><Relationship Id="rId1" '
            f'Type="{_OFFICE}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
            "</Relationships>",
        )
        package.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{_OFFICE}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>',
        )


def write_contracts(documents):
    folder = Path(documents) / "contracts"
    folder.mkdir(parents=True)
    write_pdf(
        folder / "acme.pdf",
        "SERVICES AGREEMENT\n\n1.1 Services. Acme hosts the Client's web shop from March 4, 2026.\n\n"
        "1.2 Fees. The Client pays $1,250.00 each month.",
        f"12.2 Notice. The Client may terminate this Agreement on 60 days' notice.\n\n12.3 {ACME_CLAUSE}",
    )
    write_docx(
        folder / "globex-lease.docx",
        "OFFICE LEASE",
        "3.1 The lease renews each year, and the tenant's deposit is kept until it ends.",
        f"8.2 {GLOBEX_CLAUSE}",
    )
    write_pdf(
        folder / "hooli-supply.pdf",
        "SUPPLY AGREEMENT\n\n4.1 Hooli delivers order PO-4471 within 10 days.\n\n"
        "4.2 Neither party is liable for a delay caused by force majeure.",
    )
    (folder / "initech-nda.txt").write_text(
        "NON-DISCLOSURE AGREEMENT\n\n5.1 Termination takes effect on written notice.\n\n"
        "5.2 There is no penalty on termination.\n",
        encoding="utf-16",
    )
    (folder / "umbrella-employment.txt").write_text(
        "EMPLOYMENT AGREEMENT\n\n7.1 Either party may terminate the employment with one month's notice.\n\n"
        "7.2 The employer shall indemnify the employee. Renewal is automatic.\n"
    )
    # A fixed time, so that the manual can show a real reply.
    for file in folder.iterdir():
        os.utime(file, (_SAVED, _SAVED))
    return folder


def tell_story(connect, documents):
    """Index, ask, edit, update and ask a new server. `connect()` starts a server on `documents`."""
    folder = write_contracts(documents)
    with connect() as client:
        added = client.text("add_to_index", documentsPath="contracts", indexName="contracts")
        assert added == "Indexed 'contracts' into index 'contracts': 5 document(s) added, 5 in the index.", added
        _ask(client)
        with open(folder / "umbrella-employment.txt", "a") as contract:
            contract.write("\n7.3 A zebrafinch may be kept in the office.\n")
        updated = client.text("update_index", indexName="contracts")
        assert updated == "Index 'contracts' updated: 0 added, 1 updated, 0 removed; 5 document(s) in the index."
        assert not client.noise
    with connect() as client:
        _ask(client)
        assert client.search("zebrafinch", indexName="contracts")["documentsFound"] == 1
        assert "0 added, 0 updated, 0 removed" in client.text("update_index", indexName="contracts")


def _ask(client):
    def names(query):
        found = client.search(query, indexName="contracts")
        assert found["coverage"] == {"documentsSearched": 5}, found
        return sorted(Path(document["filePath"]).stem for document in found["documents"])

    assert names("termination AND penalty") == ["acme", "globex-lease", "initech-nda"]
    assert names('"termination penalty"') == ["acme", "globex-lease"]
    assert names("terminat? AND notice") == ["acme", "umbrella-employment"]
    quotes = client.text("get_text_fragments", query='"termination penalty"', indexName="contracts")
    assert ACME_CLAUSE in quotes and GLOBEX_CLAUSE in quotes and "[content, p. 2, §12.3, @" in quotes, quotes
