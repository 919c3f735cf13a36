"""The story of a second documents folder, which holds a scan. It follows the story of the five contracts."""

SCANNED_CLAUSE = "The carrier pays a termination penalty of 900 euros."


def write_scan(path, text):
    """A PDF whose one page is a picture of the text."""
    import pymupdf

    with pymupdf.open() as typed, pymupdf.open() as scan:
        page = typed.new_page()
        page.insert_textbox((72, 72, 520, 770), text, fontsize=13)
        scan.new_page().insert_image(page.rect, pixmap=page.get_pixmap(dpi=200, colorspace="gray"))
        scan.save(path, deflate=True)


def tell_story_of_two_folders(connect, second):
    """`connect(*more)` starts a server on the folder of the five contracts, and on those further folders."""
    write_scan(second / "freight.pdf", f"FREIGHT AGREEMENT\n\nEither party may end this agreement.\n\n{SCANNED_CLAUSE}")
    typed = ["contracts/acme.pdf", "contracts/globex-lease.docx"]
    with connect(second) as client:
        client.text("add_to_index")
        found = client.search('"termination penalty"')
        assert _paths(found) == [f"@{second.name}/freight.pdf", *typed], found
        assert found["coverage"]["documentsSearched"] == 6, found
        quotes = client.text("get_text_fragments", query="carrier")
        assert SCANNED_CLAUSE in quotes and "OCR" in quotes, quotes
        assert not client.noise
    # A server that was not given the second folder shows nothing of it, and leaves it in the index that they share.
    with connect() as client:
        client.text("update_index")
        assert _paths(client.search('"termination penalty"')) == typed
        assert "freight" not in client.text("list_documents")
    with connect(second) as client:
        assert "0 added, 0 updated, 0 removed" in client.text("update_index")
        assert client.search("carrier")["documentsFound"] == 1


def _paths(found):
    return sorted(document["filePath"] for document in found["documents"])
