"""What holds of all the documents: how many there are, and which have no text or no values yet."""

import json
from typing import Any, NamedTuple

from searchmcp import model
from searchmcp.store.cache import fact
from searchmcp.store.snapshot import Snapshot
from searchmcp.text import fold, record

READ = str(tuple(status.value for status in model.READ))
# The ids of such parts. It takes the values of `text_versions`. Given one condition, SQLite goes through every part.
UNANALYSED = """SELECT id FROM parts WHERE folding < ?1
    UNION ALL SELECT id FROM parts WHERE folding = ?1 AND analysis < ?2"""


class Totals(NamedTuple):
    rows: int
    searched: int
    average_tokens: float


@fact
def totals(snapshot: Snapshot) -> Totals:
    rows, tokens = next(snapshot.database.rows("SELECT count(*), total(tokens) FROM documents"))
    searched = rows - len(unsearched(snapshot))
    return Totals(rows, searched, max(1.0, tokens / max(1, searched)))


@fact
def unsearched(snapshot: Snapshot) -> frozenset[int]:
    """Documents that can be found by name alone."""
    return ids_of(
        snapshot, f"SELECT json_group_array(id) FROM documents WHERE status <> 'indexed' AND status NOT IN {READ}"
    )


@fact
def searched(snapshot: Snapshot) -> frozenset[int]:
    return ids_of(snapshot, "SELECT json_group_array(id) FROM documents") - unsearched(snapshot)


@fact
def unanalysed(snapshot: Snapshot) -> frozenset[int]:
    """Documents whose values and capitals are not worked out yet."""
    sql = f"SELECT json_group_array(id) FROM documents WHERE part_id IN ({UNANALYSED}) AND tokens"
    return ids_of(snapshot, sql, *text_versions())


def text_versions() -> tuple[int, int]:
    """Those of the folding and the analysis. What later releases made is left as it is."""
    return fold.VERSION, record.VERSION


def dated(snapshot: Snapshot, field: str, start: float, end: float) -> frozenset[int]:
    column = "created" if field == "created" else "modified"
    sql = f"SELECT json_group_array(id) FROM document_list WHERE id NOT NULL AND {column} BETWEEN ? AND ?"
    return ids_of(snapshot, sql, start, end)


def ids_of(snapshot: Snapshot, sql: str, *values: Any) -> frozenset[int]:
    """`sql` gives them as one JSON array."""
    return frozenset(json.loads(snapshot.database.value(sql, *values)))
