"""What matching needs to know of a document beyond its words: capitals, table rows, and whether it was read."""

import json
import sys
from array import array
from collections.abc import Collection, Mapping, Sequence

from searchmcp.store.cache import fact, is_known
from searchmcp.store.census import totals
from searchmcp.store.snapshot import Snapshot, id_list

_FEW_DOCUMENTS = 500
_MAX_KEPT_TOKENS = 200_000_000
_STAMP_TOKENS = 8
_OF_DOCUMENT = "part_id = (SELECT part_id FROM documents WHERE id = ?)"


def capitals(snapshot: Snapshot, documents: Collection[int]) -> Mapping[int, bytes]:
    """Those of at least these documents. One lookup reads a page, so for more than a few, all are read and kept."""
    rows, _, average_tokens = totals(snapshot)
    are_many = len(documents) > _FEW_DOCUMENTS and rows * average_tokens < _MAX_KEPT_TOKENS
    if are_many or is_known(_all_capitals, snapshot):
        return _all_capitals(snapshot)
    sql = "SELECT d.id, capitals FROM carray(?) JOIN documents d ON d.id = value JOIN analyses USING (part_id)"
    return snapshot.database.mapping(sql, id_list(documents))


@fact
def _all_capitals(snapshot: Snapshot) -> dict[int, bytes]:
    return snapshot.database.mapping("SELECT d.id, capitals FROM documents d JOIN analyses USING (part_id)")


def spellings(snapshot: Snapshot, document: int) -> dict[str, str]:
    """By position, written in decimal, the tokens whose capitals are recorded letter by letter."""
    return dict(
        json.loads(snapshot.database.value(f"SELECT spellings FROM analyses WHERE {_OF_DOCUMENT}", document) or "{}")
    )


@fact
def with_tables(snapshot: Snapshot) -> frozenset[int]:
    sql = """SELECT id FROM documents
        WHERE part_id IN (SELECT part_id FROM segments INDEXED BY segments_of_rows WHERE is_rows)"""
    return frozenset(snapshot.database.column(sql))


@fact
def unread_scans(snapshot: Snapshot) -> frozenset[int]:
    """Documents with pages that were not read, and no more text than a scanner's stamp on each."""
    sql = """SELECT id FROM documents d WHERE status <> 'indexed' AND pages_without_text * ? >
        (SELECT total(tokens) FROM segments WHERE part_id = d.part_id AND field = 0)"""
    return frozenset(snapshot.database.column(sql, _STAMP_TOKENS))


@fact
def row_starts(snapshot: Snapshot, document: int) -> Sequence[int]:
    starts = array("I", snapshot.database.value(f"SELECT tokens FROM row_starts WHERE {_OF_DOCUMENT}", document) or b"")
    if sys.byteorder == "big":
        starts.byteswap()
    return starts
