"""Rows gathered outside any transaction, then written in one."""

from typing import Any

from searchmcp.model import FIELD_COLUMNS, Segment
from searchmcp.store import analysis, census
from searchmcp.store.connection import Database, Row
from searchmcp.store.snapshot import id_list
from searchmcp.text import fold
from searchmcp.text.record import Analysis

_FTS_COLUMNS = ", ".join(FIELD_COLUMNS.values())
_FTS_INSERT = f"INSERT INTO documents_fts (rowid, {_FTS_COLUMNS}) SELECT id, {_FTS_COLUMNS} FROM documents_source"
_OF_PARTS = "SELECT id FROM documents WHERE part_id IN carray(?)"

# In the order in which they must run.
_STATEMENTS = {
    "pending": """INSERT INTO files (path, status) VALUES (?, 'pending') ON CONFLICT (path) DO UPDATE
        SET status = 'pending', reason = '', unsettled = 1, stamp = NULL""",
    "release": "INSERT OR IGNORE INTO released VALUES (?)",
    "hold": "UPDATE files SET content_id = ? WHERE id = ?",
    "delete_file": "DELETE FROM files WHERE id = ?",
    "depart": "INSERT OR IGNORE INTO departed VALUES (?)",
    "erase": "INSERT OR IGNORE INTO scope (kind, value) VALUES ('erase', ?)",
    "recipe": "INSERT INTO recipes VALUES (?, ?)",
    "content": "INSERT OR REPLACE INTO contents (id, key, size, recipe_id, checkpoint) VALUES (?, ?, ?, ?, ?)",
    "part": f"""INSERT INTO parts (id, content_id, inner_path, parent_path, name, type, size, status, reason, created,
        modified, has_own_date, tokens, pages_without_text, member, folding) VALUES ({"?, " * 15}{fold.VERSION})""",
    "rename_part": "UPDATE parts SET inner_path = ?, parent_path = ?, name = ? WHERE id = ?",
    "date_part": "UPDATE parts SET modified = ? WHERE id = ? AND NOT has_own_date",
    "move_part": "UPDATE parts SET content_id = ?, member = NULL WHERE id = ?",
    "size_part": "UPDATE parts SET size = ? WHERE id = ?",
    "clear_segments": "DELETE FROM segments WHERE part_id = ?",
    "segment": f"INSERT INTO segments (part_id, {', '.join(Segment._fields)}) VALUES (?{', ?' * len(Segment._fields)})",
    "save_reading": "UPDATE ocr_pages SET reading = ? WHERE part_id = ? AND number = ?",
    "clear_ocr_pages": "DELETE FROM ocr_pages WHERE part_id = ?",
    "ocr_page": "INSERT OR REPLACE INTO ocr_pages VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
    "document": "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    "rename_document": "UPDATE documents SET name = ? WHERE id = ?",
    "part_tokens": "UPDATE parts SET tokens = ?2, analysis = 0 WHERE id = ?1",
    "document_tokens": "UPDATE documents SET tokens = ?2 WHERE part_id = ?1",
    "part_status": "UPDATE parts SET status = ?2, reason = ?3, pages_without_text = ?4 WHERE id = ?1",
    "document_status": "UPDATE documents SET status = ?2, pages_without_text = ?3 WHERE part_id = ?1",
    "file_status": """UPDATE files SET status = ?2, reason = ?3
        WHERE NOT unsettled AND content_id = (SELECT content_id FROM parts WHERE id = ?1 AND inner_path = '')""",
    "settle": """UPDATE files SET size = ?, modified = ?, created = ?, stamp = ?, xxhash = ?, status = ?, reason = ?,
        content_id = ?, unsettled = 0 WHERE id = ?""",
    "flag": """INSERT INTO files (path, size, stamp, status, reason) VALUES (?1, ?2, ?3, ?4, ?5)
        ON CONFLICT (path) DO UPDATE SET size = ?2, stamp = ?3, status = ?4, reason = ?5, unsettled = 1""",
    # A file that was unsettled before it went offline must be looked at again when it is back.
    "offline": """INSERT INTO files (path, status, reason) VALUES (?1, 'offline', ?2) ON CONFLICT (path) DO UPDATE
        SET stamp = iif(unsettled, NULL, stamp), status = 'offline', reason = ?2, unsettled = 1""",
    "online": """UPDATE files SET unsettled = 0, (status, reason) = (
        SELECT iif(status = 'container', 'indexed', status), reason FROM parts
        WHERE parts.content_id = files.content_id AND inner_path = '') WHERE path = ?""",
    "forget_folder": "DELETE FROM folders WHERE path = ?",
    "folder": "INSERT OR REPLACE INTO folders VALUES (?, ?)",
    "removed_file": "INSERT INTO removed_files VALUES (?, ?, ?, ?)",
    "removed_from": "INSERT OR REPLACE INTO removed_from VALUES (?, ?)",
}
_ROW_WEIGHT, _TOKEN_WEIGHT = 100, 3


class Batch:
    def __init__(self) -> None:
        self._rows: dict[str, list[Row]] = {name: [] for name in _STATEMENTS}
        self._dropped: list[int] = []
        self._rewritten: list[int] = []
        self._analyses: list[tuple[int, Analysis]] = []
        # About how many bytes of the file this changes.
        self.weight = 0
        # Tokens that enter or leave the FTS5 table.
        self._churn = 0

    def add(self, statement: str, *values: Any, weight: int = _ROW_WEIGHT) -> None:
        self._rows[statement].append(values)
        self.weight += weight

    def add_document(self, row: Row, tokens: int) -> None:
        self._rows["document"].append(row)
        self._count(tokens)

    def drop_document(self, document: int, tokens: int) -> None:
        self._dropped.append(document)
        self._count(tokens)

    def reindex(self, part: int, tokens: int) -> None:
        """The part's text changes in this batch, and then has that many tokens."""
        self._rewritten.append(part)
        self.add("part_tokens", part, tokens)
        self.add("document_tokens", part, tokens)
        self._count(2 * tokens)

    def add_analyses(self, results: list[tuple[int, Analysis]]) -> None:
        self._analyses += results
        self.weight += _ROW_WEIGHT * len(results)

    def write(self, database: Database) -> None:
        # FTS5 reads the text that it is to forget through the documents, so it goes first.
        if self._dropped:
            database.run("DELETE FROM documents_fts WHERE rowid IN carray(?)", id_list(self._dropped))
            database.run("DELETE FROM documents WHERE id IN carray(?)", id_list(self._dropped))
        rewritten = id_list(database.column(_OF_PARTS, id_list(self._rewritten))) if self._rewritten else None
        if rewritten:
            database.run("DELETE FROM documents_fts WHERE rowid IN carray(?)", rewritten)
            analysis.delete(database, self._rewritten)
        for name, rows in self._rows.items():
            if rows:
                database.connection.executemany(_STATEMENTS[name], rows)
        if rewritten:
            database.run(f"{_FTS_INSERT} WHERE id IN carray(?)", rewritten)
        if documents := self._rows["document"]:
            database.run(f"{_FTS_INSERT} WHERE id >= ?", documents[0][0])
        if self._analyses:
            self._write_analyses(database)
        if self._churn:
            sql = "INSERT INTO meta VALUES ('churn', ?) ON CONFLICT DO UPDATE SET value = value + excluded.value"
            database.run(sql, self._churn)

    def _write_analyses(self, database: Database) -> None:
        parts = [part for part, _ in self._analyses]
        analysis.delete(database, parts)
        analysis.write(database, self._analyses)
        sql = "UPDATE parts SET folding = ?, analysis = ? WHERE id IN carray(?)"
        database.run(sql, *census.text_versions(), id_list(parts))

    def _count(self, tokens: int) -> None:
        self.weight += _ROW_WEIGHT + _TOKEN_WEIGHT * tokens
        self._churn += tokens + 1
