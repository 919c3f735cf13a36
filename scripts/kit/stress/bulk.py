"""How a server answers, and how soon it ends, in the middle of a large job."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

import psutil

from kit.client import Client
from kit.stress.folder import ChangingFolder

_FILES = 100_000


def _documents(work):
    if not (work / "documents").exists():
        ChangingFolder(work / "documents", _FILES, random.Random(3))
    return work / "documents"


def searches(work):
    """Of every three searches, one is for a word that all the files have."""
    rng, seconds = random.Random(4), []
    with Client.serving(_documents(work), work / "searched") as client:
        client.text("add_to_index", waitSeconds=0)
        while client.json("get_index_info")["status"] == "Indexing":
            for query in ("w1", f"w{rng.randrange(5000)}", f"w{rng.randrange(5000)} w{rng.randrange(500)}"):
                started = time.perf_counter()
                client.search(query)
                seconds.append(time.perf_counter() - started)
                time.sleep(0.02)
    assert quantiles(seconds, n=20)[-1] <= 0.25, _spread(seconds)
    return f"{_spread(seconds)}; for the word in all files, {_spread(seconds[::3])}"


def removal(work):
    """In the index that `searches` left, while one file and then a tenth of them are removed."""
    seconds = []
    with Client.serving(_documents(work), work / "searched", SEARCHMCP_AUTO_REFRESH=0) as client:
        for path in ("d1/fixed.txt", "d2"):
            with ThreadPoolExecutor(1) as thread:
                removing = thread.submit(client.text, "remove_from_index", documentPath=path)
                while not removing.done():
                    started = time.perf_counter()
                    client.search("w4000 w17")
                    seconds.append(time.perf_counter() - started)
                    time.sleep(0.02)
                removing.result()
    assert max(seconds) <= 0.25, sorted(seconds)[-5:]
    return f"during removals, {_spread(seconds)}, and the slowest {max(seconds) * 1000:.0f} ms"


def _spread(seconds):
    slow = quantiles(seconds, n=20, method="inclusive")[-1]
    return f"{len(seconds)} searches, median {median(seconds) * 1000:.0f} ms, 95% within {slow * 1000:.0f} ms"


def endings(work):
    rng, seconds = random.Random(5), []
    for number in range(12):
        with Client.serving(_documents(work), work / f"ended{number}") as client:
            client.text("add_to_index", waitSeconds=rng.uniform(0, 8))
            processes = [server := psutil.Process(client.process.pid), *server.children(recursive=True)]
            started = time.perf_counter()
            (client.process.terminate if number % 2 else client.process.stdin.close)()
            client.process.wait(20)
            while any(map(_is_alive, processes)) and time.perf_counter() - started < 20:
                time.sleep(0.005)
            seconds.append(time.perf_counter() - started)
    assert max(seconds) <= 2, seconds
    return f"{len(seconds)} servers and their workers gone in {median(seconds):.2f} s, at most {max(seconds):.2f} s"


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
