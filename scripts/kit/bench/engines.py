"""searchmcp and its peers, each with its index of one folder."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from kit.bench.timing import process
from kit.client import Client, clean_environment
from kit.environment import ROOT

_LAST_RELEASE = "eba84a1"
_PEER_QUERIES = Path(__file__).with_name("peer_queries.py")


class Engine:
    def __init__(self, work, documents):
        self.documents = documents
        self.folder = work / "indexes" / f"{type(self).__name__}-{documents.name}"

    def build(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        return self.update()

    def built(self):
        if not self.folder.exists():
            self.build()
        return self

    def _query_seconds(self, python, name, queries, **variables):
        command, environment = [python, "-P", "-W", "ignore", _PEER_QUERIES, name], clean_environment(**variables)
        return json.loads(subprocess.check_output(command, input=json.dumps(queries), text=True, env=environment))


class Searchmcp(Engine):
    python = Path(sys.executable)

    @property
    def file(self):
        return self.folder / "default.sqlite"

    @property
    def _variables(self):
        folders = {"SEARCHMCP_DOCUMENTS_PATH": self.documents, "SEARCHMCP_INDEX_PATH": self.folder}
        return folders | {"SEARCHMCP_EXPORT_PATH": self.folder / "exports", "SEARCHMCP_OCR_LANGUAGES": "off"}

    def command(self, *arguments):
        return process(self.python.with_name("searchmcp"), *arguments, **self._variables)

    def update(self):
        return self.command("update" if self.file.exists() else "index")

    def serve(self):
        return Client([self.python.with_name("searchmcp"), "serve"], clean_environment(**self._variables))

    def query_seconds(self, queries):
        return self._query_seconds(self.python, "searchmcp", queries, **self._variables)


class Released(Searchmcp):
    """The last release, with the libraries that it was tested with."""

    def __init__(self, work, documents):
        super().__init__(work, documents)
        source, self.python = work / "released-source", work / "released" / "bin" / "python"
        if not self.python.exists():
            subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, source], check=True)
            subprocess.run(["git", "checkout", "--quiet", _LAST_RELEASE], cwd=source, check=True)
            venv.create(work / "released", with_pip=True)
            subprocess.run(
                [self.python, "-m", "pip", "install", "-q", "-c", "constraints.txt", "."], cwd=source, check=True
            )


class Recoll(Engine):
    def update(self):
        settings = self.folder / "recoll.conf"
        if not settings.exists():
            # We build no spelling dictionary, so neither should it.
            settings.write_text(f'topdirs = "{self.documents}"\nnoaspell = 1\nloglevel = 1\n')
        # Its helpers must run in Debian's Python, which has their libraries.
        cost = process("recollindex", "-c", self.folder, PATH="/usr/bin:/bin")
        lacking = (self.folder / "missing").read_text().strip()
        if lacking:
            sys.exit(f"Recoll would skip some files. Install: {lacking}")
        return cost

    def query_seconds(self, queries):
        return self._query_seconds("/usr/bin/python3", "recoll", queries, RECOLL_CONFDIR=self.folder)


class PdfSearchMcp(Engine):
    def __init__(self, work, documents):
        super().__init__(work, documents)
        self._python = work / "pdf-search-mcp" / "bin" / "python"
        if not self._python.exists():
            venv.create(work / "pdf-search-mcp", with_pip=True)
            subprocess.run([self._python, "-m", "pip", "install", "--quiet", "pdf-search-mcp==0.5.1"], check=True)

    def update(self):
        command = (self._python, "-m", "pdf_search_mcp.pdf_search", "index", self.documents)
        return process(*command, PDF_SEARCH_DB=self.folder / "index.db")

    def query_seconds(self, queries):
        return self._query_seconds(self._python, "pdf-search-mcp", queries, PDF_SEARCH_DB=self.folder / "index.db")
