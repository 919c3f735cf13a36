"""The one writer: turns what was read into rows, and commits them in batches.

A large file takes several commits. It is `pending` until the last, so that a crash at any point
leaves an index that says what it lacks.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from searchmcp.model import Part, Progress, Segment, Status
from searchmcp.paths import readable_name
from searchmcp.store.batch import Batch
from searchmcp.store.transactions import Transactions
from searchmcp.text.fold import fold

BATCH_BYTES = 16_000_000
_READ = (Status.INDEXED, Status.PARTLY_READ, Status.PAGES_WITHOUT_TEXT)
_FILES = """SELECT f.path, f.id, content_id, EXISTS (SELECT 1 FROM documents WHERE file_id = f.id)
    FROM json_each(?) CROSS JOIN files f ON f.path = value"""
_LAST_IDS = {
    # A content that is half collected has left `contents`, but its id is not free yet.
    "contents": "SELECT max(n) FROM (SELECT max(id) AS n FROM contents UNION SELECT max(content_id) FROM released)",
    **{table: f"SELECT max(id) FROM {table}" for table in ("parts", "documents", "recipes")},
}


class FileFacts(NamedTuple):
    path: str
    size: int
    stamp: int
    modified: float | None = None
    created: float | None = None
    xxhash: str | None = None


class _File(NamedTuple):
    id: int
    content: int | None
    # After a crash, a file can have documents and no content.
    has_documents: bool


class _StoredPart(NamedTuple):
    id: int
    inner_path: str
    name: str
    type: str
    status: str
    reason: str
    tokens: int
    pages_without_text: int


class Writer:
    def __init__(self, transactions: Transactions, tally: Counter[str]) -> None:
        """`tally` is given the documents `added`, `updated` and `removed`, as each is committed."""
        self._transactions = transactions
        self._database = database = transactions.database
        self._batch = Batch()
        self._tally, self._uncommitted = tally, Counter[str]()
        self._ids = {name: count(1 + (database.value(sql) or 0)) for name, sql in _LAST_IDS.items()}
        self._recipes: dict[str, int] = database.mapping("SELECT versions, id FROM recipes")
        # The parts of contents that the file does not hold whole yet.
        self._parts: dict[int, list[_StoredPart]] = {}
        self._finished: set[int] = set()
        self._expected: dict[str, _File] = {}
        self.progress: Progress | None = None

    def commit(self) -> None:
        batch = self._batch
        if not batch.weight:
            return self._transactions.check_current()

        def write() -> None:
            batch.write(self._database)
            if self.progress:
                self._transactions.set_meta("progress", json.dumps(self.progress))

        self._transactions.write(write)
        self._tally.update(self._uncommitted)
        self._batch, self._uncommitted = Batch(), Counter()
        self._parts = {content: parts for content, parts in self._parts.items() if content not in self._finished}
        self._finished.clear()
        return None

    def announce(self, progress: Progress) -> None:
        """Record progress now, where the first commit may be long in coming."""
        self._transactions.write(lambda: self._transactions.set_meta("progress", json.dumps(progress)), visible=False)

    def expect(self, paths: Sequence[str]) -> None:
        """Look up together the files that are about to be linked: one by one takes a tenth of a bulk job."""
        self._expected = self._files(paths)

    def mark_pending(self, paths: Iterable[str]) -> None:
        self._add_each("pending", zip(paths))

    def mark_offline(self, reasons: Mapping[str, str]) -> None:
        self._add_each("offline", reasons.items())

    def mark_online(self, paths: Iterable[str]) -> None:
        self._add_each("online", zip(paths))

    def remember_folders(self, identities: Mapping[str, str], forgotten: Iterable[str]) -> None:
        self._add_each("forget_folder", zip(forgotten))
        self._add_each("folder", identities.items())

    def mark_failed(self, file: FileFacts, reason: str) -> None:
        """A failure that may pass: earlier text stays, and the file is tried again."""
        self._batch.add("flag", file.path, file.size, file.stamp, Status.UNREADABLE, reason)

    def pass_over(self, path: str, stamp: int, status: Status, reason: str) -> None:
        """Record something that is never opened, such as a pipe or a link that leads outside."""
        if found := self._file(path):
            self._uncommitted["removed"] += len(self._unlink(found))
        self._batch.add("flag", path, None, stamp, status, reason)

    def remove(self, paths: Iterable[str]) -> None:
        for found in self._files(list(paths)).values():
            removed = self._unlink(found)
            self._uncommitted["removed"] += len(removed)
            self._batch.add("delete_file", found.id)

    def has_text(self, path: str) -> bool:
        found = self._file(path)
        return found is not None and found.content is not None

    def begin_content(self) -> int:
        content = next(self._ids["contents"])
        self._parts[content] = []
        return content

    def add_part(self, content: int, part: Part, segments: Sequence[Segment]) -> None:
        number, tokens = next(self._ids["parts"]), sum(segment.tokens for segment in segments)
        stored = self._parts[content]
        if not stored:
            # Until a file takes it, it is for the next clean-up to collect.
            self._batch.add("content", content, None, 0, None)
            self._batch.add("release", content)
        status, reason, pages = part.status, part.reason, part.pages_without_text
        stored.append(_StoredPart(number, part.inner_path, part.name, part.type, status, reason, tokens, pages))
        self._batch.add(
            "part",
            *(number, content, part.inner_path, part.name, part.type, part.size, status, reason),
            *(part.created, part.modified, tokens, pages, part.parent_path),
        )
        for segment in segments:
            self._batch.add("segment", number, *segment, weight=len(segment.text) + 2 * len(segment.folded or ""))
            self._commit_if_full()

    def finish_content(self, content: int, key: str | None, size: int, versions: str) -> None:
        self._batch.add("content", content, key, size, self._recipe(versions))
        self._finished.add(content)

    def relabel(self, path: str, versions: str) -> None:
        """Keep a file's text, but record that those versions have had their try at it."""
        self._batch.add("relabel", self._recipe(versions), path)

    def link(self, file: FileFacts, content: int, *, counted: bool = True) -> None:
        """Make `content` the text of `file`."""
        found = self._file(file.path)
        assert found, "a file is marked pending before it is read"
        parts = self._parts.get(content) or self._stored_parts(content)
        if found.content != content:
            if found.content is not None:
                self.mark_pending([file.path])
            before = self._unlink(found)
            self._add_documents(found.id, readable_name(file.path), parts)
            after = {part.inner_path for part in parts if part.status in _READ}
            if counted:
                kept = len(before & after)
                self._uncommitted.update(added=len(after) - kept, updated=kept, removed=len(before) - kept)
        own = parts[-1]
        status = Status.INDEXED if own.status == Status.CONTAINER else own.status
        facts = (file.size, file.modified, file.created, file.stamp, file.xxhash)
        self._batch.add("settle", *facts, status, own.reason, content, found.id)

    def _recipe(self, versions: str) -> int:
        if versions not in self._recipes:
            self._recipes[versions] = next(self._ids["recipes"])
            self._batch.add("recipe", self._recipes[versions], versions)
        return self._recipes[versions]

    def _file(self, path: str) -> _File | None:
        return self._expected.pop(path, None) or self._files([path]).get(path)

    def _files(self, paths: Sequence[str]) -> dict[str, _File]:
        return {path: _File(*rest) for path, *rest in self._database.rows(_FILES, json.dumps(paths))}

    def _stored_parts(self, content: int) -> list[_StoredPart]:
        sql = f"SELECT {', '.join(_StoredPart._fields)} FROM parts WHERE content_id = ? ORDER BY id"
        return list(map(_StoredPart._make, self._database.rows(sql, content)))

    def _unlink(self, file: _File) -> set[str]:
        """Drop a file's documents. Returns the inner paths of those that had text."""
        sql = """SELECT d.id, d.tokens, d.status, inner_path FROM documents d JOIN parts p ON p.id = d.part_id
                 WHERE file_id = ?"""
        documents = list(self._database.rows(sql, file.id)) if file.has_documents else []
        if file.content is not None:
            self._batch.add("release", file.content)
            self._batch.add("unlink", file.id)
        for document, tokens, _, _ in documents:
            self._commit_if_full()
            self._batch.drop_document(document, tokens)
        return {inner_path for _, _, status, inner_path in documents if status in _READ}

    def _add_documents(self, file_id: int, file_name: str, parts: Sequence[_StoredPart]) -> None:
        for part in parts:
            self._commit_if_full()
            name = part.name if part.inner_path else file_name
            # Plain text has one reader for many extensions, and people filter by the extension.
            kind = name.rpartition(".")[2].lower() if part.type in ("txt", "") and "." in name else part.type
            self._batch.add_document(
                *(next(self._ids["documents"]), file_id, part.id, fold(name), kind),
                *(part.status, part.tokens, part.pages_without_text),
                tokens=part.tokens,
            )

    def _add_each(self, statement: str, rows: Iterable[tuple[str, ...]]) -> None:
        for row in rows:
            self._batch.add(statement, *row)
            self._commit_if_full()

    def _commit_if_full(self) -> None:
        if self._batch.weight >= BATCH_BYTES:
            self.commit()
