"""What is published agrees with the code. `scripts/check-bundle` and `scripts/check-install` try the real packages."""

import ast
import json
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from kit.client import Client, clean_environment
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import searchmcp

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
REQUIREMENTS = list(map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["cluster"]))


def imported_modules():
    for file in (ROOT / "searchmcp").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module


def test_every_library_that_is_imported_is_declared():
    declared = {canonicalize_name(requirement.name) for requirement in REQUIREMENTS}
    providers = packages_distributions()
    libraries = {module.split(".")[0] for module in imported_modules()} - {"searchmcp"}
    undeclared = [
        name for name in libraries & set(providers) if declared.isdisjoint(map(canonicalize_name, providers[name]))
    ]
    assert "apsw" in libraries & set(providers) and undeclared == []


def test_each_library_has_a_minimum_version_and_a_pin_that_meets_it():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = {canonicalize_name(name): version for name, _, version in (line.partition("==") for line in lines)}
    tested_on = {"sys_platform": "linux", "platform_machine": "x86_64", "python_version": "3.11"}
    for requirement in REQUIREMENTS:
        if not requirement.marker or requirement.marker.evaluate(tested_on):
            assert ">=" in str(requirement.specifier), requirement
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def test_the_registry_entry_has_this_version():
    entry = json.loads((ROOT / "server.json").read_bytes())
    [package] = entry["packages"]
    assert entry["version"] == package["version"] == searchmcp.__version__
    assert f"/v{searchmcp.__version__}/" in package["identifier"]


def test_the_bundle_serves_whatever_folders_were_picked(tmp_path):
    folders = [tmp_path / name for name in ("Papers", "Work/Documents", "Home/Documents", "Scans", "Scans/2026")]
    for number, folder in enumerate(folders):
        folder.mkdir(parents=True)
        (folder / f"{number}.txt").write_text(f"fee number {number}")
    manifest = json.loads((ROOT / "bundle" / "manifest.json").read_bytes())
    defaults = {f"${{user_config.{name}}}": field.get("default") for name, field in manifest["user_config"].items()}
    variables = {name: defaults[value] for name, value in manifest["server"]["mcp_config"]["env"].items()}
    command = [sys.executable, ROOT / "bundle" / manifest["server"]["entry_point"], *folders, folders[1]]
    with Client(command, clean_environment(**variables)) as client:
        client.text("add_to_index")
        paths = [document["filePath"] for document in client.search("fee")["documents"]]
    assert len(paths) == 5 and {"0.txt", "@Scans/3.txt", "@Scans/2026/4.txt"} < set(paths)
