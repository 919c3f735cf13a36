"""The rows on OCR: clean scans beside OCRmyPDF, and photos with and without text.

They need Debian's ocrmypdf, and its mate-backgrounds for real photos.
"""

import random
import re
import resource
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pymupdf
from PIL import Image, ImageOps

from kit import receipts
from kit.bench import corpora
from kit.bench.timing import in_turn, process, row, spelt
from kit.services import service_on
from searchmcp import requests

PHOTOS = Path("/usr/share/backgrounds/mate/nature")
_PHOTO_SIZE = (4000, 3000)
PAGES = 24


def clean_scans(work):
    folder, typed = scanned_contracts(work)
    text = work / "ocrmypdf.txt"
    peer = ("ocrmypdf", "--quiet", "--sidecar", text, "--output-type", "none", folder / "scan.pdf", "-")
    cost = in_turn(3, ours=lambda: _index(work, folder), peer=lambda: process(*peer))
    ours, theirs = cost["ours"].seconds, cost["peer"].seconds
    label = f"OCR of {PAGES} clean scanned pages"
    row(label, spelt(ours), f"OCRmyPDF {spelt(theirs)}: {theirs / ours:.2f}× as fast", "2×", theirs >= 2 * ours)
    found, peer_found = _share(typed, _text(work, folder, "scan.pdf")), _share(typed, text.read_text("utf-8"))
    row("Their words found", f"{found:.2%}", f"OCRmyPDF {peer_found:.2%}", "as many", found >= peer_found)
    megabytes = cost["ours"].megabytes
    row("The largest process meanwhile", f"{megabytes:.0f} MB", "", "1,500 MB", megabytes <= 1500)


def photos(work):
    folder = _plain_photos(work)
    before = _cpu_seconds()
    _index(work, folder)
    each = (_cpu_seconds() - before) / len(list(folder.iterdir()))
    row("A 12-megapixel photo with no text", f"{each:.2f} CPU s", "", "0.25 CPU s", each <= 0.25)
    folder, texts = _photographed_papers(work)
    _index(work, folder)
    # Half of the words is a low bar: it asks whether the paper was read at all.
    missed = sum(_share(text, _text(work, folder, name)) < 0.5 for name, text in texts.items())
    row("Receipts and pages in such photos, passed over", f"{missed} of {len(texts)}", "", "none", not missed)


def photo(rng, paper=None):
    """A real photo at a phone's size, with grain. The paper lies askew in it, at 35% to 90% of its height."""
    with Image.open(rng.choice(sorted(PHOTOS.glob("*.jpg")))) as original:
        scene = ImageOps.fit(
            original.convert("RGB"), _PHOTO_SIZE, Image.Resampling.BICUBIC, centering=(rng.random(), 0.5)
        )
    if paper:
        side = round(rng.uniform(0.35, 0.9) * scene.height)
        sheet = ImageOps.contain(paper.convert("RGBA"), (side, side), Image.Resampling.LANCZOS)
        sheet = sheet.rotate(rng.uniform(-8, 8) + rng.choice((0, 0, 90)), Image.Resampling.BICUBIC, expand=True)
        corner = rng.randrange(scene.width - sheet.width), rng.randrange(max(1, scene.height - sheet.height))
        scene.paste(sheet, corner, sheet)
    grain = np.random.default_rng(rng.randrange(1 << 32)).integers(-4, 5, (scene.height, scene.width, 1), np.int16)
    light = np.linspace(0.95, 0.7, scene.width, dtype=np.float32)[:, None]
    return Image.fromarray((np.asarray(scene) * light + grain).clip(0, 255).astype(np.uint8))


def _plain_photos(work):
    folder, rng = work / "photos", random.Random(1)
    folder.mkdir(exist_ok=True)
    for number in range(60):
        photo(rng).save(folder / f"{number}.jpg", quality=92)
    return folder


def _photographed_papers(work):
    folder, rng, texts = work / "papers", random.Random(2), {}
    folder.mkdir(exist_ok=True)
    papers = [(Image.open(receipts.FOLDER / label["file"]), label["text"]) for label in receipts.labels()]
    papers += [(page.get_pixmap(dpi=300).pil_image(), page.get_text()) for page in _contract_pages(rng, 7)]
    for number, (paper, text) in enumerate(papers):
        photo(rng, paper).save(folder / f"{number}.jpg", quality=92)
        texts[f"{number}.jpg"] = text
    return folder, texts


def scanned_contracts(work):
    folder, scan, typed = work / "scans", pymupdf.open(), []
    folder.mkdir(exist_ok=True)
    for page in _contract_pages(random.Random(3), PAGES):
        picture = page.get_pixmap(dpi=300, colorspace="gray").tobytes("jpeg", jpg_quality=85)
        scan.new_page(width=page.rect.width, height=page.rect.height).insert_image(page.rect, stream=picture)
        typed.append(page.get_text())
    scan.save(folder / "scan.pdf")
    return folder, "\n".join(typed)


def _contract_pages(rng, count):
    """One page each of that many contracts, leaving out those that are nearly blank."""
    files = sorted(corpora.CONTRACTS.iterdir())
    pages = (rng.choice(list(pymupdf.open(file))) for file in rng.sample(files, 2 * count))
    return [page for page in pages if len(page.get_text()) > 500][:count]


def _index(work, folder):
    indexes = work / "indexes" / f"ocr-{folder.name}"
    (indexes / "default.sqlite").unlink(missing_ok=True)
    command = (Path(sys.executable).with_name("searchmcp"), "index", "--documents", folder, "--index-path", indexes)
    return process(*command, SEARCHMCP_OCR_LANGUAGES="auto")


def _text(work, folder, name):
    with service_on(folder, work / "indexes" / f"ocr-{folder.name}") as service:
        pieces = service.read_document(requests.ReadRequest(name, max_characters=1_000_000)).pieces
    return "\n".join(piece.text for piece in pieces)


def _share(typed, read):
    wanted, found = (Counter(re.findall(r"\w+", text.lower())) for text in (typed, read))
    return (wanted & found).total() / wanted.total()


def _cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
