"""A long scan under a server that is stopped again and again."""

import time
from itertools import count

import pymupdf

from kit.client import Client

_PAGES, _SECONDS = 200, 25


def restarts(work):
    documents, indexes, left = work / "scan", work / "indexes", []
    _write_scan(documents / "scan.pdf")
    for turn in count():
        with Client.serving(documents, indexes) as client:
            # After the first, a server is only searched, as a client that has restarted it would do.
            client.search("page") if turn else client.text("add_to_index", waitSeconds=0)
            deadline, read = time.monotonic() + _SECONDS, 0
            while time.monotonic() < deadline and (info := client.json("get_index_info"))["status"] == "Indexing":
                read = info["progress"]["done"] if info["progress"].get("ocr") else 0
                time.sleep(0.2)
            if info["status"] == "Ready" and "pagesWithoutText" not in info["coverage"]:
                assert client.search('"of the lease"')["totalOccurrences"] == _PAGES
                break
            # What an earlier server had counted as read is not among this one's pages.
            total = info["progress"]["total"] if info["progress"].get("ocr") else None
            assert not (left and total) or total <= left[-1], (total, left)
            left += [total - read] if total else []
            (client.process.kill if turn % 2 else client.process.terminate)()
        assert turn < 100, "it makes no progress"
    return f"{_PAGES} pages, with a stop every {_SECONDS} s: done after {turn} stops, and no page read twice"


def _write_scan(file):
    file.parent.mkdir()
    scan = pymupdf.open()
    for number in range(_PAGES):
        page = pymupdf.open().new_page()
        page.insert_text(
            (72, 100), f"This is page {number} of the lease.\n" + "The tenant pays the rent monthly.\n" * 12
        )
        scan.new_page().insert_image(page.rect, stream=page.get_pixmap(dpi=200, colorspace="gray").tobytes("png"))
    scan.save(file, deflate=True)
