"""Files change, servers restart and are killed, and no answer may be stale without saying so."""

import json
import random
import subprocess
import time
from typing import NamedTuple

from kit.client import SEARCHMCP, Client, clean_environment
from kit.services import indexed
from kit.stress.folder import ChangingFolder
from searchmcp import SearchRequest

# Each change moves one of these counts.
_QUERIES = ("u*", "w1", "w40 NOT w41", "filename: f1*", "appended")
_FRESH_SECONDS = 2
_EVENTS = ("kill", "command", "restart", "none")


class Outcome(NamedTuple):
    exact: int
    with_gap: int
    wrong: list


def freshness(work):
    lines = []
    for files, rounds in ((100, 24), (10_000, 12)):
        outcome = run(work / str(files), files, rounds, random.Random(files))
        assert not outcome.wrong, outcome.wrong
        lines.append(
            f"at {files:,} files, {outcome.exact} answers as a fresh index's and {outcome.with_gap} with a gap"
        )
    return "; ".join(lines)


def run(work, files, rounds, rng):
    folder, indexes = ChangingFolder(work / "documents", files, rng), work / "indexes"
    client, verdicts = Client.serving(folder.path, indexes), []
    try:
        client.text("add_to_index", waitSeconds=3600)
        for turn in range(rounds):
            event = _EVENTS[turn] if turn < len(_EVENTS) else rng.choice(_EVENTS)
            _change(folder, rng, files)
            if event == "kill":
                client.start("tools/call", {"name": "update_index", "arguments": {}})
                time.sleep(rng.uniform(0, 0.6))
                client.process.kill()
            if event in ("kill", "restart"):
                client.close()
                client = Client.serving(folder.path, indexes)
            _change(folder, rng, files)
            changed = time.monotonic()
            for query, expected in _fresh_answers(folder.path).items():
                reply = _command(folder.path, indexes, query) if event == "command" else _served(client, query, changed)
                verdicts.append(_verdict(reply, expected, (turn, event, query)))
    finally:
        client.close()
    wrong = [verdict for verdict in verdicts if verdict not in ("exact", "gap")]
    return Outcome(verdicts.count("exact"), verdicts.count("gap"), wrong)


def _change(folder, rng, files):
    folder.change(rng.choice([1, 3, files // 10]))
    with open(folder.path / "in.mbox", "a") as mailbox, open(folder.path / "app.log", "a") as log:
        mailbox.write(f"From a Wed Mar  4 10:00:00 2026\nSubject: appended\n\nu{rng.getrandbits(40)}\n\n")
        log.write("appended w1 and a line that is there to make the log long\n" * rng.choice([1, 12_000]))


def _fresh_answers(documents):
    with indexed(documents) as service:
        results = {query: service.search(SearchRequest(query, include_snippets=False)) for query in _QUERIES}
    return {
        query: (
            result.documents_found,
            result.total_occurrences,
            [one.file_path for one in result.documents],
            result.coverage,
        )
        for query, result in results.items()
    }


def _command(documents, indexes, query):
    command = [*SEARCHMCP, "search", query, "--json", "--documents", documents, "--index-path", indexes]
    return json.loads(subprocess.run(command, capture_output=True, env=clean_environment()).stdout)


def _served(client, query, changed):
    """The first reply from after the window. That is longer than two seconds only where the reply gives its age."""
    time.sleep(max(0, changed + _FRESH_SECONDS - time.monotonic()))
    while (reply := client.search(query)).get("checkedSecondsAgo", -1) + 1 > time.monotonic() - changed:
        assert time.monotonic() - changed < 120, "the window never passed"
        time.sleep(0.5)
    return reply


def _verdict(reply, expected, context):
    paths = [one["filePath"] for one in reply["documents"]]
    found = (reply["documentsFound"], reply["totalOccurrences"], paths, reply["coverage"])
    # A gap that a fresh index has too, such as a damaged file, excuses nothing.
    if reply["coverage"].keys() & {"pending", "unchecked"}:
        return "gap"
    return "exact" if found == expected else (*context, found, expected)
