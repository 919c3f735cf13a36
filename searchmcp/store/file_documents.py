"""One file's documents while it is being read: each is replaced as its successor comes."""

from collections.abc import Sequence
from typing import NamedTuple

from searchmcp.model import READ, FileFacts, Status
from searchmcp.paths import readable_name
from searchmcp.store.contents import StoredPart
from searchmcp.store.snapshot import id_list
from searchmcp.store.writer import StoredFile, Writer
from searchmcp.text.fold import fold

_SELECT = """SELECT inner_path, d.id, part_id, d.tokens, d.status FROM documents d JOIN parts p ON p.id = d.part_id
    WHERE file_id = ?"""


class OldDocument(NamedTuple):
    id: int
    part: int
    tokens: int
    status: str


class Settled(NamedTuple):
    """The documents of a content are known to be right, apart from those of some parts."""

    content: int
    apart_from: Sequence[StoredPart]


class FileDocuments:
    def __init__(self, writer: Writer, file: StoredFile, settled: Settled | None = None) -> None:
        self._writer = writer
        self._file = file
        # By inner path, those that nothing has replaced or confirmed yet.
        self.old: dict[str, OldDocument] = {}
        self._paths_of_parts: dict[int, str] = {}
        self._had_text: set[str] = set()
        if file.has_documents:
            self._load(settled)

    def _load(self, settled: Settled | None) -> None:
        database = self._writer.database
        if settled is None:
            rows = database.rows(_SELECT, self._file.id)
        else:
            sql = f"{_SELECT} AND (p.content_id <> ? OR part_id IN carray(?))"
            rows = database.rows(sql, self._file.id, settled.content, id_list([part.id for part in settled.apart_from]))
        self.old = {path: OldDocument(*rest) for path, *rest in rows}
        self._paths_of_parts = {document.part: path for path, document in self.old.items()}
        self._had_text = {path for path, document in self.old.items() if document.status in READ}

    def put(self, part: StoredPart) -> None:
        """Make `part` the document at its inner path."""
        writer, had_text = self._writer, part.inner_path in self._had_text
        self._had_text.discard(part.inner_path)
        if old := self.old.pop(part.inner_path, None):
            if old.part == part.id:
                return
            writer.batch.drop_document(old.id, old.tokens)
            if old.tokens and part.status == Status.WITHHELD:
                writer.ask_for_wipe(self._file.path)
        if part.status in READ:
            writer.counts["updated" if had_text else "added"] += 1
        elif had_text:
            writer.counts["removed"] += 1
        name = part.name if part.inner_path else readable_name(self._file.path)
        # Plain text has one reader for many extensions, and people filter by the extension.
        kind = name.rpartition(".")[2].lower() if part.type in ("txt", "") and "." in name else part.type
        row = (writer.new_id("documents"), self._file.id, part.id, fold(name), kind, part.status, part.tokens)
        writer.batch.add_document((*row, part.pages_without_text), part.tokens)

    def drop_of(self, part: int) -> None:
        """A part is about to have another inner path, so its document goes from the one that it had."""
        path = self._paths_of_parts.get(part)
        if path is not None and (old := self.old.pop(path, None)):
            self._writer.batch.drop_document(old.id, old.tokens)

    def settle(self, facts: FileFacts, content: int, own: StoredPart) -> None:
        """Drop the documents that nothing replaced, and end the file's being `pending`."""
        writer = self._writer
        for old in self.old.values():
            writer.batch.drop_document(old.id, old.tokens)
            writer.commit_if_full()
        if self._had_text:
            writer.counts["removed"] += len(self._had_text)
        status = Status.INDEXED if own.status == Status.CONTAINER else own.status
        known = (facts.size, facts.modified, facts.created, facts.stamp, facts.xxhash)
        writer.batch.add("settle", *known, status, own.reason, content, self._file.id)


def link(writer: Writer, file: StoredFile, facts: FileFacts, content: int, parts: Sequence[StoredPart]) -> None:
    """Give a file the text that was read from the same bytes before."""
    documents = FileDocuments(writer, file)
    if file.content != content:
        writer.let_go_of_content(file)
    for part in parts:
        documents.put(part)
        writer.commit_if_full()
    documents.settle(facts, content, next(part for part in reversed(parts) if not part.inner_path))
