"""A documents folder that keeps changing, and what a fresh index of it answers."""

import os
import shutil
import zipfile
from pathlib import Path

from kit.services import indexed
from searchmcp import ListRequest, RemoveRequest, SearchRequest

QUERIES = ("w1", "w20 AND w300", '"w0 w1"', "w77*", "NOT w9", "w5 NEAR/3 w8", "filename: f1*")
_WORDS = [f"w{rank}" for rank in range(5000)]
_FREQUENCIES = [1 / (1 + rank) for rank in range(len(_WORDS))]
FOLDERS = [f"d{number}" for number in range(10)]


class ChangingFolder:
    def __init__(self, path, files, rng):
        self.path, self._files, self._rng = Path(path), files, rng
        self._texts = [" ".join(rng.choices(_WORDS, _FREQUENCIES, k=500)) for _ in range(200)]
        for folder in FOLDERS:
            (self.path / folder).mkdir(parents=True)
            # No folder is ever empty, so each can always be removed and added.
            (self.path / folder / "fixed.txt").write_text(f"{folder} w1")
        for number in range(files):
            self._write(self._file(number))

    def change(self, count):
        """Edit, add, delete, rename or copy that many files."""
        for _ in range(count):
            file, other = (self._file(self._rng.randrange(self._files)) for _ in range(2))
            action = self._rng.choice(["write", "write", "write", "delete", "rename", "copy"])
            if action == "write" or not file.exists() or file == other:
                self._write(file)
            elif action == "delete":
                file.unlink()
            else:
                (os.replace if action == "rename" else shutil.copyfile)(file, other)

    def _file(self, number):
        return self.path / FOLDERS[number % len(FOLDERS)] / f"f{number}.{'txt' if number % 37 else 'zip'}"

    def _write(self, file):
        if file.suffix == ".txt":
            file.write_text(self._text())
            return
        with zipfile.ZipFile(file, "w") as archive:
            for number in range(3):
                archive.writestr(f"{number}.txt", self._text())

    def _text(self):
        return f"{self._rng.choice(self._texts)} u{self._rng.getrandbits(40)}"


def answers(service):
    found = (service.search(SearchRequest(query, max_results=25)) for query in QUERIES)
    listing = service.list_documents(ListRequest(max_results=1_000_000))
    return listing, [result._replace(checked_seconds_ago=None) for result in found]


def fresh_answers(documents, removed=()):
    with indexed(documents) as service:
        for path in removed:
            service.remove_from_index(RemoveRequest(path))
        return answers(service)
