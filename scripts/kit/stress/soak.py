"""Several servers search, update and remove on one index while its files change."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil

from kit.client import Client
from kit.services import service_on
from kit.stress.folder import FOLDERS, QUERIES, ChangingFolder, answers, fresh_answers

_STEADY_FILES = 20
# The caches and the threads of a server reach their size within the first third.
_GROWTH_MB, _GROWTH_FILES = 15, 4


def soak(work, seconds=300, files=1000):
    folder, indexes = ChangingFolder(work / "documents", files, random.Random(2)), work / "indexes"
    for number in range(_STEADY_FILES):
        (folder.path / f"steady{number}.txt").write_text(f"anchor {number}")
    with ExitStack() as stack:
        clients = [stack.enter_context(Client.serving(folder.path, indexes)) for _ in range(4)]
        clients[0].text("add_to_index")
        calls, before = _work(clients, folder, seconds / 3), _usage(clients)
        calls += _work(clients, folder, seconds * 2 / 3)
        after = _usage(clients)
        for path in FOLDERS:
            clients[0].text("add_to_index", documentsPath=path)
        _check_answers(clients, folder.path, indexes)
    megabytes, open_files = (max(b[n] - a[n] for a, b in zip(before, after, strict=True)) for n in range(2))
    assert megabytes <= _GROWTH_MB and open_files <= _GROWTH_FILES, (before, after)
    return f"{calls:,} calls in {seconds} s, no error; most growth {megabytes:.1f} MB and {open_files} open file(s)"


def _work(clients, folder, seconds):
    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(len(clients)) as threads:
        callers = [threads.submit(_call_until, client, deadline, seed) for seed, client in enumerate(clients)]
        while time.monotonic() < deadline:
            folder.change(2)
            time.sleep(0.05)
        return sum(caller.result() for caller in callers)


def _call_until(client, deadline, seed):
    rng, calls = random.Random(seed), 0
    while time.monotonic() < deadline:
        assert client.search("anchor")["documentsFound"] == _STEADY_FILES
        tool, arguments = rng.choices(
            [
                ("search", {"query": rng.choice(QUERIES)}),
                ("get_text_fragments", {"query": rng.choice(QUERIES)}),
                ("get_index_info", {}),
                ("update_index", {}),
                ("add_to_index", {"documentsPath": rng.choice(FOLDERS)}),
                ("remove_from_index", {"documentPath": rng.choice(FOLDERS)}),
            ],
            [40, 10, 5, 4, 2, 1],
        )[0]
        client.text(tool, **arguments)
        calls += 2
    return calls


def _usage(clients):
    """Each server's megabytes and open files, once no job runs."""
    for client in clients:
        client.text("update_index")
    processes = [psutil.Process(client.process.pid) for client in clients]
    return [(process.memory_info().rss / 1e6, len(process.open_files())) for process in processes]


def _check_answers(clients, documents, indexes):
    expected = fresh_answers(documents)
    for client in clients:
        client.text("update_index")
        counts = [client.search(query)["documentsFound"] for query in QUERIES]
        assert counts == [result.documents_found for result in expected[1]] and not client.noise
    with service_on(documents, indexes) as service:
        assert service.check("default") == [] and answers(service) == expected
