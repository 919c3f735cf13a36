import pytest
from kit.samples import DATA


def sample(relative):
    """The path of a public sample file or folder. Skips the test where the samples are absent."""
    path = DATA / relative
    if not path.exists():
        pytest.skip(f"no sample data at {path}: set SEARCHMCP_TEST_DATA")
    return path
