import os
from pathlib import Path

import pytest
from hypothesis import settings
from kit.client import Client

from tests.library import Library

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
pytest.register_assert_rewrite("kit.contracts")


@pytest.fixture(autouse=True, scope="session")
def no_settings_from_outside(tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("SEARCHMCP_", "GROUPDOCS_")):
            del os.environ[name]
    # Indexes and exports that are given no place must not land in the developer's own folders.
    own = tmp_path_factory.mktemp("user")
    os.environ.update(dict.fromkeys(("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(own / "data")))
    os.environ["SEARCHMCP_EXPORT_PATH"] = str(own / "exports")


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path) as opened:
        yield opened


@pytest.fixture
def serve(library):
    """Starts real servers on the library's folders, and checks that each kept its stdout clean."""
    clients = []

    def start(**variables):
        clients.append(Client.serving(library.documents, library.indexes, **variables))
        return clients[-1]

    yield start
    for client in clients:
        client.close()
        assert client.noise == []


class Faults:
    """The test's side of `faults/sitecustomize.py`."""

    def __init__(self, log):
        self._log = log
        log.touch()

    def __call__(self, event):
        lines = self._log.read_text("utf-8").splitlines()
        return [line.split(" ", 1)[1] for line in lines if line.startswith(event)]

    def set(self, flag):
        Path(f"{self._log}.{flag}").touch()

    def clear(self, flag):
        Path(f"{self._log}.{flag}").unlink()


@pytest.fixture
def faults(tmp_path, monkeypatch):
    """Makes the reader misbehave, in worker processes, on files with telling names. Call it for their log."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "faults"))
    monkeypatch.setenv("FAULT_LOG", str(tmp_path / "reads.log"))
    return Faults(tmp_path / "reads.log")
