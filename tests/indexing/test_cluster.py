"""OCR on a real Dask scheduler and real worker processes, on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec

import pytest
from kit.client import SEARCHMCP, clean_environment

from tests.extract.driving import needs_ocr
from tests.indexing.test_scans import tiff_of
from tests.library import Library, eventually

pytestmark = [needs_ocr, pytest.mark.skipif(not find_spec("distributed"), reason="Dask is not installed")]
WORDS = ("red", "green", "blue", "black")


@pytest.fixture
def cluster(tmp_path, faults):
    """The scheduler's address, its process, and those of two workers. They wait at the gate with each page."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", tmp_path / "scheduler.json"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        faults.set("gate")
        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path) for _ in range(2)]
        saved = tmp_path / "scheduler.json"
        eventually(lambda: saved.exists() and saved.read_text().endswith("}"), 120)
        yield json.loads(saved.read_text())["address"], scheduler, workers


def test_a_lost_worker_or_scheduler_loses_nothing(library, cluster, faults, tmp_path):
    def index():
        command = [*SEARCHMCP, "index", "--documents", library.documents, "--index-path", library.indexes]
        environment = clean_environment(SEARCHMCP_OCR_LANGUAGES="eng")
        return subprocess.Popen([*command, "--cluster", address], env=environment, stderr=subprocess.PIPE, text=True)

    address, scheduler, workers = cluster
    library.write({f"{word}.tif": tiff_of(word) for word in WORDS[:2]} | {"pages.tif": tiff_of(*WORDS[2:])})
    with index() as job:
        busy = int(eventually(lambda: faults("remote"), 120)[0])
        next(worker for worker in workers if worker.pid == busy or sys.platform == "win32").kill()
        faults.clear("gate")
        assert job.wait(120) == 0
    with Library(tmp_path / "local", library.documents, ocr_languages="eng") as local:
        local.index()
        assert library.answers(WORDS) == local.answers(WORDS) and library.found("black") == ["pages.tif"]
    faults.set("gate")
    sent = len(faults("remote"))
    library.write({"late.tif": tiff_of("white")})
    with index() as job:
        eventually(lambda: len(faults("remote")) > sent, 120)
        scheduler.kill()
        assert job.wait(120) == 2 and "was lost" in job.stderr.read()
    assert library.coverage() == {"documentsSearched": 4, "pagesWithoutText": 1}
