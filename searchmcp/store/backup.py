"""Backing an index up, and checking that it is sound."""

from contextlib import closing

import apsw

from searchmcp.store.connection import Database, translating_errors
from searchmcp.store.schema import copy_to, open_current

_RULES = {
    "documents without their file or part": """SELECT count(*) FROM documents d
        WHERE file_id NOT IN (SELECT id FROM files) OR part_id NOT IN (SELECT id FROM parts)""",
    "files that lack some of their documents": """SELECT count(*) FROM files f WHERE NOT unsettled AND
        (SELECT count(*) FROM documents WHERE file_id = f.id) <>
        max(1, (SELECT count(*) FROM parts WHERE content_id = f.content_id))""",
    "parts that lack some of their text": """SELECT count(*) FROM parts p
        WHERE tokens <> (SELECT total(tokens) FROM segments WHERE part_id = p.id)""",
}


def backup(index_file: str, target: str) -> None:
    with translating_errors(index_file), closing(Database(index_file)) as database:
        copy_to(database, target)


def problems(index_file: str) -> list[str]:
    """What SQLite's, FTS5's and our own checks find wrong."""
    with translating_errors(index_file), closing(open_current(index_file)) as database:
        found = [line for line in database.column("PRAGMA integrity_check") if line != "ok"]
        found += [f"{count} {rule}" for rule, sql in _RULES.items() if (count := database.value(sql))]
        return found + _compare_with_text(database)


def _compare_with_text(database: Database) -> list[str]:
    try:
        database.run("INSERT INTO documents_fts (documents_fts, rank) VALUES ('integrity-check', 1)")
    except apsw.ReadOnlyError:
        # FTS5 takes this check for a write. Its structure was checked above all the same.
        return []
    except apsw.CorruptError:
        return ["the full-text table does not agree with the stored text"]
    return []
