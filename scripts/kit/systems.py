"""The systems and Pythons on which searchmcp installs without a compiler, and how uv resolves for one of them."""

import os
import subprocess
import sys

from uv import find_uv_bin

from kit.environment import ROOT

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
# uv's name for each, and the marker that is true there.
SYSTEMS = {
    "x86_64-manylinux_2_34": "sys_platform == 'linux' and platform_machine == 'x86_64'",
    "aarch64-manylinux_2_34": "sys_platform == 'linux' and platform_machine == 'aarch64'",
    "x86_64-apple-darwin": "sys_platform == 'darwin' and platform_machine == 'x86_64'",
    "aarch64-apple-darwin": "sys_platform == 'darwin' and platform_machine == 'arm64'",
    "x86_64-pc-windows-msvc": "sys_platform == 'win32' and platform_machine == 'AMD64'",
    "aarch64-pc-windows-msvc": "sys_platform == 'win32' and platform_machine == 'ARM64'",
}
OLDEST_MACOS = "13.0"


def uv(*arguments, **variables):
    """What uv prints. Its progress is shown only if it fails."""
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS} | {k: str(v) for k, v in variables.items()}
    done = subprocess.run([find_uv_bin(), *arguments], env=environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"uv {' '.join(map(str, arguments))}\n{done.stderr}")
    return done.stdout


def resolve(system, python, *flags):
    """A `name==version` for each library that searchmcp needs there."""
    target = (f"--python={sys.executable}", f"--python-platform={system}", f"--python-version={python}")
    return uv("pip", "compile", "--no-header", "--no-annotate", *target, *flags, ROOT / "pyproject.toml").split()
