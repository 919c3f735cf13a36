"""The rows on work that should be in proportion to a change, and on feeding a cluster."""

import os
import time
from contextlib import closing
from functools import partial

from kit.bench import corpora, scans
from kit.bench.engines import Searchmcp
from kit.bench.timing import row, spelt
from searchmcp import Settings
from searchmcp.indexing.discover.stamps import stamp
from searchmcp.indexing.passes.read_page import PageReader, PageTask
from searchmcp.indexing.workers.pool import ProcessPool
from searchmcp.indexing.workers.process import WorkerConfig

_MAIL = b"From a@example.com Mon Jan  5 09:00:00 2026\nSubject: One more\n\nA short note.\n\n"


def mailbox(work):
    folder = corpora.mailbox(work, 1000)
    ours = Searchmcp(work, folder)
    whole, megabytes = ours.build()
    row("Index a mailbox of 1 GB", spelt(whole), f"largest process {megabytes:.0f} MB", "500 MB", megabytes <= 500)
    size = ours.file.stat().st_size
    with open(folder / "all.mbox", "ab") as file:
        file.write(_MAIL)
    seconds = ours.update().seconds
    against = f"{seconds / whole:.1%} of reading it; the index grows by {ours.file.stat().st_size - size:,} bytes"
    row("Update it after one more mail", spelt(seconds), against, "5%", seconds <= 0.05 * whole)


def feeding(work):
    """What the sending process does for a cluster, short of the network: one worker finds and draws each page."""
    folder, _ = scans.scanned_contracts(work)
    settings = Settings.resolve(folder, work / "indexes")
    seen = stamp(os.stat(folder / "scan.pdf"))
    tasks = [PageTask("scan.pdf", seen, "", 0, number) for number in range(1, scans.PAGES + 1)]
    with closing(ProcessPool(1, WorkerConfig.of(settings, str(work)))) as pool:
        pictures = pool.map(partial(PageReader, settings.folders(), None), tasks)
        next(pictures)
        started = time.perf_counter()
        sizes = list(map(len, pictures))
        rate = len(sizes) / (time.perf_counter() - started)
    row(
        "Pages drawn for a cluster, by one core", f"{rate:.1f} a second", f"{sum(sizes) / len(sizes) / 1e6:.1f} MB each"
    )
