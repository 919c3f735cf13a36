"""A documents folder with a service on it, and short ways to ask it things."""

import sqlite3
import time
from contextlib import closing

from searchmcp import requests
from searchmcp.service import Service
from searchmcp.settings import Settings


class Library:
    def __init__(self, folder, documents=None, **settings):
        self.documents = documents or folder / "documents"
        self.documents.mkdir(parents=True, exist_ok=True)
        self.indexes = folder / "indexes"
        self.exports = folder / "exports"
        self.index_file = self.indexes / "default.sqlite"
        resolved = Settings.resolve(self.documents, self.indexes, 2, export_path=self.exports, environment={})
        self.service = Service(resolved._replace(**{"auto_refresh": False, "ocr_languages": "off"} | settings))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.service.close()

    def write(self, files):
        for name, content in files.items():
            path = self.documents / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def index(self, files=None, path=None, **arguments):
        self.write(files or {})
        return self.service.add_to_index(requests.AddRequest(path, **{"wait_seconds": 600} | arguments))

    def update(self, **arguments):
        result = self.service.update_index(requests.UpdateRequest(600, **arguments))
        return result.added, result.updated, result.removed

    def remove(self, *paths):
        return self.service.remove_from_index(requests.RemoveRequest(document_paths=paths))

    def forget_reader(self, name):
        """Make the index look as if an earlier version of that reader had filled it."""
        run_sql(self.index_file, "UPDATE recipes SET versions = json_replace(versions, ?, 0)", f"$.{name}")

    def search(self, query, **arguments):
        return self.service.search(requests.SearchRequest(query, **{"max_results": 1000} | arguments))

    def found(self, query, **arguments):
        documents = self.search(query, include_snippets=False, **arguments).documents
        return sorted(d.file_path + (f"/{d.inner_path}" if d.inner_path else "") for d in documents)

    def fragments(self, query, **arguments):
        result = self.service.get_text_fragments(requests.FragmentsRequest(query, **arguments))
        return [fragment for document in result.documents for fragment in document.fragments]

    def quotes(self, query, **arguments):
        return [fragment.text for fragment in self.fragments(query, **arguments)]

    def listed(self, **arguments):
        return self.service.list_documents(requests.ListRequest(max_results=10_000, **arguments)).documents

    def statuses(self):
        return {document.file_path: document.status for document in self.listed()}

    def coverage(self):
        return self.search("anything").coverage

    def answers(self, queries):
        """All that a caller can see of the index, to compare with another's."""
        results = [self.search(query)._replace(checked_seconds_ago=None) for query in queries]
        return self.listed(), results


def run_sql(file, sql, *values):
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(sql, values).fetchall()


def files_holding(folder, word):
    """By a search of their bytes, in any letter case."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if word.lower().encode() in path.read_bytes().lower()]


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
