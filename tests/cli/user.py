"""A user with an empty home folder, so that no test reads or writes the developer's own clients' files."""

import subprocess

from kit.client import SEARCHMCP, clean_environment


class User:
    def __init__(self, home, monkeypatch):
        self.home = home
        self.documents = home / "My Döcuments, 文件"
        self.documents.mkdir(parents=True)
        for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            monkeypatch.delenv(name, raising=False)
        folders = {"HOME": "", "USERPROFILE": "", "APPDATA": "Roaming", "SEARCHMCP_EXPORT_PATH": "exports"}
        for name, folder in (folders | {"LOCALAPPDATA": "Local", "WIN_PD_OVERRIDE_LOCAL_APPDATA": "Local"}).items():
            monkeypatch.setenv(name, str(home / folder))

    def run(self, *arguments, cwd=None, **variables):
        environment = clean_environment(**variables)
        command = [*SEARCHMCP, *map(str, arguments)]
        return subprocess.run(
            command, cwd=cwd or self.documents, env=environment, capture_output=True, encoding="utf-8"
        )
