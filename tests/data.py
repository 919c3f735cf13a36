"""Public sample files, which are kept outside the project."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("SEARCHMCP_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")


def sample(relative):
    """The path of a sample file or folder. Skips the test where the samples are absent."""
    path = DATA / relative
    if not path.exists():
        pytest.skip(f"no sample data at {path}: set SEARCHMCP_TEST_DATA")
    return path
