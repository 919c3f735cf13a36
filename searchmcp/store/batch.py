"""Rows gathered outside any transaction, then written in one."""

from typing import Any

from searchmcp.model import FIELD_COLUMNS, Segment
from searchmcp.store.connection import Database, Row
from searchmcp.store.snapshot import id_list

_FTS_COLUMNS = ", ".join(FIELD_COLUMNS.values())

# In the order in which they must run.
_STATEMENTS = {
    "pending": """INSERT INTO files (path, status) VALUES (?, 'pending') ON CONFLICT (path) DO UPDATE
        SET status = 'pending', reason = '', unsettled = 1, stamp = NULL""",
    "release": "INSERT OR IGNORE INTO released VALUES (?)",
    "unlink": "UPDATE files SET content_id = NULL, xxhash = NULL WHERE id = ?",
    "delete_file": "DELETE FROM files WHERE id = ?",
    "recipe": "INSERT INTO recipes VALUES (?, ?)",
    "content": "INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?, NULL)",
    "relabel": "UPDATE contents SET recipe_id = ? WHERE id = (SELECT content_id FROM files WHERE path = ?)",
    "part": "INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 1, 0)",
    "segment": f"INSERT INTO segments (part_id, {', '.join(Segment._fields)}) VALUES (?{', ?' * len(Segment._fields)})",
    "document": "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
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
}


class Batch:
    def __init__(self) -> None:
        self._rows: dict[str, list[Row]] = {name: [] for name in _STATEMENTS}
        self._dropped: list[int] = []
        # About how many bytes of the file this changes.
        self.weight = 0
        # Tokens that enter or leave the FTS5 table.
        self.churn = 0

    def add(self, statement: str, *values: Any, weight: int = 100) -> None:
        self._rows[statement].append(values)
        self.weight += weight

    def add_document(self, *values: Any, tokens: int) -> None:
        self.add("document", *values, weight=100 + 3 * tokens)
        self.churn += tokens + 1

    def drop_document(self, document: int, tokens: int) -> None:
        self._dropped.append(document)
        self.weight += 100 + 3 * tokens
        self.churn += tokens + 1

    def write(self, database: Database) -> None:
        if self._dropped:
            # FTS5 reads the text that it is to forget through the documents, so it goes first.
            database.run("DELETE FROM documents_fts WHERE rowid IN carray(?)", id_list(self._dropped))
            database.run("DELETE FROM documents WHERE id IN carray(?)", id_list(self._dropped))
        for name, rows in self._rows.items():
            if rows:
                database.connection.executemany(_STATEMENTS[name], rows)
        if documents := self._rows["document"]:
            database.run(
                f"""INSERT INTO documents_fts (rowid, {_FTS_COLUMNS})
                    SELECT id, {_FTS_COLUMNS} FROM documents_source WHERE id >= ?""",
                documents[0][0],
            )
        if self.churn:
            database.run(
                "INSERT INTO meta VALUES ('churn', ?) ON CONFLICT DO UPDATE SET value = value + excluded.value",
                self.churn,
            )
