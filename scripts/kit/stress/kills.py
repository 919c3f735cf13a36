"""Servers killed at random moments of their writing, one after another, on the same index."""

import random
import shutil
import time
from collections import Counter

from kit.client import Client
from kit.services import service_on
from kit.stress.folder import FOLDERS, ChangingFolder, answers, fresh_answers
from searchmcp import InfoRequest, UpdateRequest


def kills(work, rounds=200, files=1200):
    rng, seen = random.Random(1), Counter()
    folder, indexes = ChangingFolder(work / "documents", files, rng), work / "indexes"
    with Client.serving(folder.path, indexes) as client:
        started = time.monotonic()
        client.text("add_to_index")
        span = time.monotonic() - started
    for _ in range(rounds):
        folder.change(files // 4)
        with Client.serving(folder.path, indexes, SEARCHMCP_AUTO_REFRESH=0) as client:
            _kill_at_work(client, rng, span)
        seen["inside a transaction"] += (indexes / "default.sqlite-journal").exists()
        was_at_work = _check_copy(folder.path, indexes, work / "copy")
        seen["with work left to do"] += was_at_work
        # Follows the machine's speed, so that about two kills in three come while work is left.
        span *= 1.05 if was_at_work else 0.9
    return f"{rounds} kills, " + ", ".join(f"{count} {when}" for when, count in seen.items())


def _kill_at_work(client, rng, span):
    calls = [
        ("remove_from_index", {"documentPath": rng.choice(FOLDERS)}),
        ("add_to_index", {"documentsPath": rng.choice(FOLDERS)}),
        ("update_index", {}),
    ]
    for tool, arguments in rng.sample(calls, 1) + calls[-1:]:
        client.start("tools/call", {"name": tool, "arguments": arguments})
    time.sleep(rng.uniform(0, span))
    client.process.kill()


def _check_copy(documents, indexes, copy):
    """Heals a copy, so that the next server meets what the last one left. True if it was incomplete."""
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(indexes, copy)
    with service_on(documents, copy) as service:
        assert service.check("default") == []
        info = service.get_index_info(InfoRequest())
        service.update_index(UpdateRequest(3600))
        assert service.check("default") == []
        assert answers(service) == fresh_answers(documents, info.excluded_paths)
    return info.status == "Incomplete"
