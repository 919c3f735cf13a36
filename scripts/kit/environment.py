"""Sets up `.venv` in the checkout, using only the standard library, and moves a script into it."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_VENV = ROOT / ".venv"
PYTHON = _VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def enter():
    """Return if this is the checkout's environment. Else make it ready, and run the script in it."""
    # An installed package has bytecode. Without it, every worker compiles the source again, and timings mislead.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # Under Wine the libraries are installed already, and `.venv` is that of the machine outside.
    if Path(sys.prefix).resolve() == _VENV.resolve() or "kit.wine" in sys.modules:
        return
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("searchmcp needs Python 3.11 or later.")
    _install()
    sys.exit(subprocess.call([PYTHON, *sys.argv]))


def _install():
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")))
    wanted.update(os.fsencode(ROOT))
    receipt = _VENV / "installed"
    if PYTHON.exists() and receipt.exists() and receipt.read_text() == wanted.hexdigest():
        return
    print("Setting up .venv (once) ...", file=sys.stderr)
    venv.create(_VENV, with_pip=True, symlinks=sys.platform != "win32")
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[dev]"]
    # The pins are those tested on Linux with Python 3.11. Elsewhere some have no wheel, and the ranges hold.
    if sys.platform == "linux" and sys.version_info < (3, 12):
        install += ["--constraint", "constraints.txt"]
    if subprocess.call(install, cwd=ROOT):
        sys.exit("The installation failed: see pip's message above.")
    receipt.write_text(wanted.hexdigest())
