"""Where the public sample files are. They are kept outside the project."""

import os
from pathlib import Path

DATA = Path(os.environ.get("SEARCHMCP_TEST_DATA") or Path(__file__).resolve().parents[3] / "shared" / "data")
