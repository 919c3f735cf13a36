"""Short runs of what `scripts/stress` does at length."""

from kit.contracts import write_contracts
from kit.stress.kills import kills
from kit.stress.mutations import mutations

from tests.data import sample


def test_a_killed_server_leaves_a_sound_index_that_heals(tmp_path):
    assert kills(tmp_path, rounds=5, files=300).startswith("5 kills")


def test_damaged_contracts_never_harm_the_server(tmp_path):
    assert mutations(tmp_path, write_contracts(tmp_path / "whole"), copies=40).startswith("200 damaged files; 0 hung")


def test_damaged_samples_never_harm_the_server(tmp_path):
    assert "damaged files; 0 hung" in mutations(tmp_path, sample("formats/files"), copies=1)
