"""The one writer: turns changes into rows, and commits them in batches.

A large file takes several commits. It is `pending` until the last, so that a crash at any point
leaves an index that says what it lacks.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from searchmcp.model import READ, FileFacts, Progress, Segment, Status
from searchmcp.paths import ancestors
from searchmcp.store import state
from searchmcp.store.batch import Batch
from searchmcp.store.transactions import Transactions

BATCH_BYTES = 16_000_000
_FILES = """SELECT f.path, f.id, content_id, xxhash, EXISTS (SELECT 1 FROM documents WHERE file_id = f.id)
    FROM json_each(?) CROSS JOIN files f ON f.path = value"""
_LAST_IDS = {
    # A content that is half collected has left `contents`, but its id is not free yet.
    "contents": "SELECT max(n) FROM (SELECT max(id) AS n FROM contents UNION SELECT max(content_id) FROM released)",
    **{table: f"SELECT max(id) FROM {table}" for table in ("parts", "documents", "recipes")},
}


class StoredFile(NamedTuple):
    path: str
    id: int
    content: int | None
    xxhash: str | None
    # While it is being read, a file can have documents and no content.
    has_documents: bool


class Writer:
    def __init__(self, transactions: Transactions, tally: Counter[str]) -> None:
        """`tally` is given the documents `added`, `updated` and `removed`, as each is committed."""
        self._transactions = transactions
        self.database = transactions.database
        self.batch = Batch()
        self._tally = tally
        self.counts = Counter[str]()
        self._ids = {name: count(1 + (self.database.value(sql) or 0)) for name, sql in _LAST_IDS.items()}
        self._recipes: dict[str, int] = self.database.mapping("SELECT versions, id FROM recipes")
        self.progress: Progress | None = None

    def commit(self) -> None:
        if not self.batch.weight:
            self._transactions.check_current()
            return

        def write() -> None:
            self.batch.write(self.database)
            self._save_progress()

        self._transactions.write(write)
        self._tally.update(self.counts)
        self.batch, self.counts = Batch(), Counter()

    def commit_if_full(self) -> None:
        if self.batch.weight >= BATCH_BYTES:
            self.commit()

    def announce(self, progress: Progress) -> None:
        """Record progress now, where the first commit may be long in coming."""
        self.progress = progress
        self._transactions.write(self._save_progress, visible=False)

    def new_id(self, table: str) -> int:
        return next(self._ids[table])

    def recipe(self, versions: str) -> int:
        if versions not in self._recipes:
            self._recipes[versions] = self.new_id("recipes")
            self.batch.add("recipe", self._recipes[versions], versions)
        return self._recipes[versions]

    def files(self, paths: Iterable[str]) -> dict[str, StoredFile]:
        """As last committed. Looking them up one by one would take a tenth of a bulk job."""
        return {row[0]: StoredFile._make(row) for row in self.database.rows(_FILES, json.dumps(list(paths)))}

    def mark_pending(self, paths: Iterable[str]) -> None:
        self.add_each("pending", zip(paths))

    def mark_offline(self, reasons: Mapping[str, str]) -> None:
        self.add_each("offline", reasons.items())

    def mark_online(self, paths: Iterable[str]) -> None:
        self.add_each("online", zip(paths))

    def remember_folders(self, identities: Mapping[str, str], forgotten: Iterable[str]) -> None:
        self.add_each("forget_folder", zip(forgotten))
        self.add_each("folder", identities.items())

    def mark_failed(self, file: FileFacts, reason: str) -> None:
        """A failure that may pass: earlier text stays, and the file is tried again."""
        self.batch.add("flag", file.path, file.size, file.stamp, Status.UNREADABLE, reason)

    def pass_over(self, path: str, stamp: int, status: Status, reason: str) -> None:
        """Record something that is never opened, such as a pipe or a link that leads outside."""
        for file in self.files([path]).values():
            self.drop_text(file, wipe=status == Status.WITHHELD)
        self.batch.add("flag", path, None, stamp, status, reason)

    def remove(self, paths: Iterable[str]) -> None:
        files = self.files(paths)
        for file in files.values():
            self.drop_text(file)
            self.batch.add("delete_file", file.id)
        departed = {step for path in files for step in ancestors(path)}
        self.add_each("depart", zip(map(state.path_hash, departed)))

    def drop_text(self, file: StoredFile, *, wipe: bool = False) -> None:
        sql = "SELECT id, tokens, status FROM documents WHERE file_id = ?"
        documents = list(self.database.rows(sql, file.id)) if file.has_documents else []
        if len(documents) > 1:
            # They may take several commits.
            self.mark_pending([file.path])
        if wipe and documents:
            self.ask_for_wipe(file.path)
        self.let_go_of_content(file)
        for document, tokens, status in documents:
            self.commit_if_full()
            self.batch.drop_document(document, tokens)
            self.counts["removed"] += status in READ

    def let_go_of_content(self, file: StoredFile) -> None:
        if file.content is not None:
            self.batch.add("release", file.content)
            self.batch.add("hold", None, file.id)

    def ask_for_wipe(self, path: str) -> None:
        self.batch.add("erase", path)

    def add_segments(self, part: int, segments: Iterable[Segment]) -> None:
        for segment in segments:
            self.batch.add("segment", part, *segment, weight=len(segment.text) + 2 * len(segment.folded or ""))

    def replace_text(self, part: int, segments: Sequence[Segment]) -> None:
        """Of a committed part, for every document that has it. At most once for a part in one commit."""
        self.batch.add("clear_segments", part)
        self.add_segments(part, segments)
        self.batch.reindex(part, sum(segment.tokens for segment in segments))

    def set_status(self, part: int, status: str, reason: str, pages_without_text: int) -> None:
        self.batch.add("part_status", part, status, reason, pages_without_text)
        self.batch.add("document_status", part, status, pages_without_text)
        self.batch.add("file_status", part, status, reason)

    def add_each(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        for row in rows:
            self.batch.add(statement, *row)
            self.commit_if_full()

    def _save_progress(self) -> None:
        if self.progress:
            self._transactions.set_meta("progress", json.dumps(self.progress))
