"""Writing and deleting what the analyse pass found. Both run inside the caller's transaction."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count, repeat
from operator import add, floordiv

from searchmcp.store.connection import Database, Row
from searchmcp.store.snapshot import id_list
from searchmcp.text.record import Analysis

# Rows in a block of `text_values`. A range costs a seek for each block, and dropping a part a scan of its own.
BLOCK_ROWS = 32_768

_INSERT_VALUE = """INSERT OR IGNORE INTO text_values
    (block, part_id, kind, value, position, tokens, unit, mark, readings, repeats)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""


def write(database: Database, results: Sequence[tuple[int, Analysis]]) -> None:
    """Store analyses by part id. The parts must have none."""
    slot = _next_slot(database)
    summaries: list[Row] = []
    values: list[Iterator[Row]] = []
    for part, analysis in results:
        rows = analysis.value_count
        blocks = slot // BLOCK_ROWS, (slot + max(rows - 1, 0)) // BLOCK_ROWS
        summaries.append((part, *blocks, analysis.capitals, analysis.spellings))
        owners = zip(map(floordiv, count(slot), repeat(BLOCK_ROWS)), repeat(part))
        values.append(map(add, owners, analysis.each_value()))
        slot += rows
    insert = database.connection.executemany
    insert("INSERT INTO analyses VALUES (?, ?, ?, ?, ?)", summaries)
    insert("INSERT INTO row_starts VALUES (?, ?)", [(part, a.row_starts) for part, a in results if a.row_starts])
    insert(_INSERT_VALUE, chain.from_iterable(values))


def delete(database: Database, part_ids: Collection[int]) -> None:
    ids = id_list(part_ids)
    spans = database.rows("SELECT first_block, last_block FROM analyses WHERE part_id IN carray(?)", ids)
    blocks = {block for first, last in spans for block in range(first, last + 1)}
    if blocks:
        database.run("DELETE FROM text_values WHERE block IN carray(?) AND part_id IN carray(?)", id_list(blocks), ids)
        database.run("DELETE FROM analyses WHERE part_id IN carray(?)", ids)
        database.run("DELETE FROM row_starts WHERE part_id IN carray(?)", ids)


def _next_slot(database: Database) -> int:
    """Where the next value goes, counting BLOCK_ROWS for each block before the last."""
    # The blocks between a part's first and last must stay its own, even if the last was left empty.
    block = database.value(
        """SELECT max((SELECT coalesce(max(block), 0) FROM text_values), coalesce(max(last_block), 0))
        FROM analyses WHERE last_block > first_block + 1"""
    )
    return int(block * BLOCK_ROWS + database.value("SELECT count(*) FROM text_values WHERE block = ?", block))
