"""No answer comes from stale text without saying so."""

import json
import random
import subprocess
import threading
import time

import pytest
from kit.client import SEARCHMCP
from kit.stress import freshness as trial

from searchmcp import InfoRequest
from searchmcp.index import coordinator, freshness
from searchmcp.indexing.discover import survey
from tests.library import Library, eventually


def test_after_any_changes_each_answer_is_a_fresh_ones_or_has_a_gap(tmp_path):
    outcome = trial.run(tmp_path, files=100, rounds=4, rng=random.Random(0))
    assert outcome.wrong == [] and outcome.exact


def test_a_new_process_checks_however_many_files_there_are(library):
    library.index({f"{n % 50}/{n}.txt": "old" for n in range(5001)})
    library.write({"7/7.txt": "new"})
    command = [*SEARCHMCP, "search", "new", "--json", "--documents", library.documents, "--index-path", library.indexes]
    first, second = (json.loads(subprocess.run(command, capture_output=True).stdout) for _ in range(2))
    assert first["documentsFound"] == 1 or first["coverage"].keys() & {"pending", "unchecked"}
    assert second["documentsFound"] == 1


def test_a_check_serves_for_two_seconds_or_twenty_times_what_it_takes():
    def is_due(age, seconds):
        return freshness.Check(started_at=time.time() - age, seconds=seconds, is_done=True).is_due()

    assert [is_due(0, 0.01), is_due(2, 0.01), is_due(15, 1), is_due(21, 1), is_due(-60, 1)] == [0, 1, 0, 1, 1]


def test_folders_that_do_not_answer_in_time_are_unchecked(tmp_path, monkeypatch):
    answering, real = threading.Event(), survey.survey
    with Library(tmp_path, auto_refresh=True) as library:
        library.index({"a.txt": "30 days", "b.txt": "other"})
        library.write({"a.txt": "60 days"})
        monkeypatch.setattr(coordinator, "WAIT_SECONDS", 0.1)
        monkeypatch.setattr(survey, "survey", lambda *given, **named: answering.wait() and real(*given, **named))
        result = library.search("30")
        assert result.coverage == {"documentsSearched": 2, "unchecked": 2} and "in time" in result.hint
        assert library.service.get_index_info(InfoRequest()).gaps.coverage["unchecked"] == 2
        answering.set()
        eventually(lambda: library.found("60"))


def test_info_counts_what_has_changed_and_writes_nothing(tmp_path):
    with Library(tmp_path, auto_refresh=True) as library:
        library.index({"a.txt": "30 days"})
        library.write({"a.txt": "60 days"})
        before = library.index_file.read_bytes()
        eventually(lambda: library.service.get_index_info(InfoRequest()).gaps.coverage.get("pending"))
        assert library.index_file.read_bytes() == before


def test_a_command_answers_and_then_finishes_the_work_under_way(library, faults):
    library.index({"a.txt": "fee"})
    library.write({"gated.txt": "the fee"})
    faults.set("gate")
    command = [*SEARCHMCP, "search", "fee", "--json", "--documents", library.documents, "--index-path", library.indexes]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["documentsFound"] == 1
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1.5)
        faults.clear("gate")
    assert library.found("fee") == ["a.txt", "gated.txt"] and faults("extract").count("gated.txt") == 1
