"""Giving back the space, and wiping the traces, of text that no file has any more."""

import os
import time
from collections.abc import Iterable
from functools import partial

from searchmcp.model import Segment
from searchmcp.store import analysis
from searchmcp.store.connection import Database
from searchmcp.store.schema import migration_backups
from searchmcp.store.snapshot import id_list
from searchmcp.store.transactions import Transactions

_PARTS_AT_ONCE, _TOKENS_AT_ONCE = 5_000, 1_500_000
# Searches wait for each commit, so these keep it short.
_MERGE_PAGES, _VACUUM_PAGES = 2000, 1000
_SPARE_PAGES = 20
# Merging rewrites the whole FTS5 table, so it waits until this share of it has changed.
_CHURN_SHARE = 0.1
# Short of that, each job leaves a small piece of FTS5 table that every search must look into.
_SMALL_MERGE_PAGES = 100
# Deleted text leaves its pages part empty. The rest is packed again once this share has gone.
_HOLE_SHARE = 0.05
_HOLES = """SELECT (SELECT max(id) FROM segments) - (SELECT min(id) FROM segments) + 1.0, count(*) FROM segments"""

_MERGE = "INSERT INTO documents_fts (documents_fts, rank) VALUES ('merge', ?)"

# A file that is being read again still shows some of its earlier documents.
_ORPHANS = """SELECT content_id FROM released r
    WHERE NOT EXISTS (SELECT 1 FROM files f WHERE f.content_id = r.content_id)
    AND NOT EXISTS (SELECT 1 FROM parts p CROSS JOIN documents d ON d.part_id = p.id
                    WHERE p.content_id = r.content_id)"""


def tidy(transactions: Transactions) -> None:
    """After a job: pack the text and merge the FTS5 table if much has changed, and shrink the file."""
    database = transactions.database
    if database.meta("holes"):
        ids, segments = next(database.rows(_HOLES))
        if segments and ids > (1 + _HOLE_SHARE) * segments:
            _repack(transactions)
        transactions.write(lambda: transactions.set_meta("holes", 0), visible=False)
    churn = database.meta("churn") or 0
    if churn and churn > _CHURN_SHARE * database.value("SELECT total(tokens) FROM documents"):
        _merge(transactions)
    elif churn:
        transactions.write(lambda: database.run(_MERGE, _SMALL_MERGE_PAGES), visible=False)
    _shrink(transactions)


def _shrink(transactions: Transactions) -> None:
    database = transactions.database
    while database.value("PRAGMA freelist_count") > _SPARE_PAGES and database.value("PRAGMA auto_vacuum") == 2:
        transactions.write(lambda: database.run(f"PRAGMA incremental_vacuum({_VACUUM_PAGES})"), visible=False)


def note_checked(transactions: Transactions) -> None:
    transactions.write(lambda: transactions.set_meta("last_checked", time.time()), visible=False)


def wipe(transactions: Transactions) -> None:
    """After a removal: leave no word of it in the FTS5 table, in unused space or in a migration's backup."""
    database = transactions.database
    collect_orphans(transactions)
    if database.meta("churn"):
        _merge(transactions)
    for backup in migration_backups(database.path):
        os.remove(backup)
    transactions.write(lambda: database.run("DELETE FROM scope WHERE kind = 'erase'"))


def _in_chunks(parts: Iterable[tuple[int, int]]) -> list[list[int]]:
    """From parts and their tokens, lists of parts that each make a short transaction."""
    chunks: list[list[int]] = [[]]
    weight = 0
    for part, tokens in parts:
        if weight > _TOKENS_AT_ONCE or len(chunks[-1]) >= _PARTS_AT_ONCE:
            chunks.append([])
            weight = 0
        chunks[-1].append(part)
        weight += tokens
    return chunks


def collect_orphans(transactions: Transactions) -> None:
    """Delete the text that no file has any more."""
    database = transactions.database
    if database.row("SELECT 1 FROM released LIMIT 1") is None:
        return
    orphans = id_list(database.column(_ORPHANS))
    chunks = _in_chunks(database.rows("SELECT id, tokens FROM parts WHERE content_id IN carray(?)", orphans))

    def delete(chunk: list[int]) -> None:
        # The key goes with the first chunk: a content that lacks parts must never be reused.
        database.run("DELETE FROM contents WHERE id IN carray(?)", orphans)
        database.run("DELETE FROM segments WHERE part_id IN carray(?)", id_list(chunk))
        database.run("DELETE FROM ocr_pages WHERE part_id IN carray(?)", id_list(chunk))
        analysis.delete(database, chunk)
        transactions.set_meta("holes", 1)
        database.run("DELETE FROM parts WHERE id IN carray(?)", id_list(chunk))
        if chunk is chunks[-1]:
            database.run("DELETE FROM released WHERE content_id IN carray(?)", orphans)
            database.run("DELETE FROM released WHERE content_id IN (SELECT content_id FROM files)")
            database.run("DELETE FROM recipes WHERE id NOT IN (SELECT recipe_id FROM contents WHERE recipe_id)")

    for chunk in chunks:
        transactions.write(partial(delete, chunk), visible=False)


def _repack(transactions: Transactions) -> None:
    """Move every segment to the table's end, and pack the other rows. VACUUM would shut readers out all along."""
    database = transactions.database
    last, columns = database.value("SELECT max(id) FROM segments"), ", ".join(("part_id", *Segment._fields))
    old = "FROM segments WHERE part_id IN carray(?) AND id <= ?"

    def move(chunk: list[int]) -> None:
        in_order = "ORDER BY part_id, field, first_token, id"
        database.run(f"INSERT INTO segments ({columns}) SELECT {columns} {old} {in_order}", id_list(chunk), last)
        database.run(f"DELETE {old}", id_list(chunk), last)
        for table, key in (("analyses", "part_id"), ("parts", "id"), ("documents", "part_id")):
            _rewrite(database, table, key, chunk)

    for chunk in _in_chunks(database.rows("SELECT id, tokens FROM parts ORDER BY id")):
        transactions.write(partial(move, chunk), visible=False)
    for (block,) in list(database.rows("SELECT DISTINCT block FROM text_values")):
        transactions.write(partial(_rewrite, database, "text_values", "block", [block]), visible=False)


def _rewrite(database: Database, table: str, key: str, wanted: list[int]) -> None:
    """Delete some rows and put them back as they were, which fills their pages."""
    chosen = f"FROM {table} WHERE {key} IN carray(?)"
    if rows := list(database.rows(f"SELECT * {chosen}", id_list(wanted))):
        database.run(f"DELETE {chosen}", id_list(wanted))
        database.connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def _merge(transactions: Transactions) -> None:
    """Merge the FTS5 table into one segment, which drops deleted words, a short transaction at a time."""
    database = transactions.database

    def step(pages: int) -> bool:
        before = database.connection.total_changes()
        database.run(_MERGE, pages)
        if database.connection.total_changes() - before > _MERGE_PAGES // 2:
            return True
        database.run("INSERT INTO documents_fts (documents_fts) VALUES ('optimize')")
        transactions.set_meta("churn", 0)
        return False

    # A negative count starts a merge of all segments, and a positive one goes on with it.
    pages = -_MERGE_PAGES
    while transactions.write(partial(step, pages), visible=False):
        pages = _MERGE_PAGES
