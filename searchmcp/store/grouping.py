"""The folder, type and year of many documents at once."""

from collections.abc import Collection

from searchmcp.store.snapshot import Snapshot, id_list

_DOCUMENTS = "FROM document_list WHERE id NOT NULL AND id IN carray(?)"


def folders(snapshot: Snapshot, ids: Collection[int]) -> dict[int, str]:
    rows = snapshot.database.rows(f"SELECT id, path {_DOCUMENTS}", id_list(ids))
    return {document: path.rpartition("/")[0] or "." for document, path in rows}


def types(snapshot: Snapshot, ids: Collection[int]) -> dict[int, str]:
    return snapshot.database.mapping("SELECT id, type FROM documents WHERE id IN carray(?)", id_list(ids))


def years(snapshot: Snapshot, ids: Collection[int]) -> dict[int, str]:
    sql = f"SELECT id, strftime('%Y', modified, 'unixepoch', 'localtime') {_DOCUMENTS}"
    return snapshot.database.mapping(sql, id_list(ids))
