"""The mail that a document is, or is attached to."""

from collections.abc import Collection

from searchmcp.model import FIELDS
from searchmcp.results import Mail
from searchmcp.store.attachments import IS_MAIL
from searchmcp.store.snapshot import Snapshot, id_list


def _field(name: str) -> str:
    return f"""(SELECT group_concat(text, '') FROM segments INDEXED BY segments_by_token
        WHERE part_id = p.id AND field = {FIELDS.index(name)})"""


# Each document with the nearest mail at or above it, as `p`.
_WITH_MAIL = f"""FROM (
        WITH RECURSIVE above (document, part, content, parent, is_mail) AS (
            SELECT d.id, p.id, p.content_id, p.parent_path, {IS_MAIL}
            FROM documents d CROSS JOIN parts p ON p.id = d.part_id WHERE d.id IN carray(?)
            UNION ALL
            SELECT document, p.id, p.content_id, p.parent_path, {IS_MAIL}
            FROM above CROSS JOIN parts p ON p.content_id = content AND p.inner_path = parent WHERE NOT is_mail
        ) SELECT document, part FROM above WHERE is_mail
    ) CROSS JOIN parts p ON p.id = part"""


def describe(snapshot: Snapshot, ids: Collection[int]) -> dict[int, Mail]:
    """Only documents that are a mail, or lie in one, have an entry."""
    sql = f"SELECT document, {_field('from')}, {_field('subject')}, p.created {_WITH_MAIL}"
    rows = snapshot.database.rows(sql, id_list(ids))
    return {document: Mail(_first(sender), _first(subject), sent) for document, sender, subject, sent in rows}


def senders(snapshot: Snapshot, ids: Collection[int]) -> dict[int, str]:
    rows = snapshot.database.rows(f"SELECT document, {_field('from')} {_WITH_MAIL}", id_list(ids))
    return {document: _first(sender) for document, sender in rows}


def years(snapshot: Snapshot, ids: Collection[int]) -> dict[int, str]:
    sql = f"SELECT document, strftime('%Y', p.created, 'unixepoch', 'localtime') {_WITH_MAIL} WHERE p.created NOT NULL"
    return snapshot.database.mapping(sql, id_list(ids))


def recipients(snapshot: Snapshot, part: int) -> tuple[str, str] | None:
    """A mail's To and Cc. None if the part is not itself a mail."""
    row = snapshot.database.row(f"SELECT {_field('to')}, {_field('cc')} FROM parts p WHERE id = ? AND {IS_MAIL}", part)
    return (_joined(row[0]), _joined(row[1])) if row else None


def attachments(snapshot: Snapshot, part: int) -> list[str]:
    """The inner paths of the parts that lie directly in this one."""
    # A member's path starts with its parent's, so the index on paths spares a walk through a whole mailbox.
    sql = """SELECT p.inner_path FROM parts mail CROSS JOIN parts p ON p.content_id = mail.content_id
        AND p.inner_path > mail.inner_path AND p.inner_path < mail.inner_path || char(1114111)
        AND p.parent_path = mail.inner_path WHERE mail.id = ? ORDER BY p.id"""
    return snapshot.database.column(sql, part)


def _first(values: str | None) -> str:
    """A field has one value a line. A mail's own sender comes before any that sent it on their behalf."""
    return (values or "").strip().partition("\n")[0]


def _joined(values: str | None) -> str:
    return ", ".join(filter(None, (values or "").split("\n")))
