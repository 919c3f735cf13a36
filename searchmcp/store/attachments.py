"""Which documents are attached to which mails."""

from typing import NamedTuple

from searchmcp.model import FIELDS
from searchmcp.store.cache import fact
from searchmcp.store.snapshot import Snapshot, id_list

# Whether the part `p` is a mail.
IS_MAIL = f"""(p.type IN ('eml', 'emlx', 'msg')
    OR EXISTS (SELECT 1 FROM segments WHERE part_id = p.id AND field = {FIELDS.index("from")}))"""
_MEMBERS = f"""SELECT member.id, holder.id, {IS_MAIL} FROM parts inside
    CROSS JOIN parts p ON p.content_id = inside.content_id AND p.inner_path = inside.parent_path
    CROSS JOIN documents member ON member.part_id = inside.id
    CROSS JOIN documents holder ON holder.part_id = p.id AND holder.file_id = member.file_id
    WHERE inside.parent_path NOT NULL AND p.type NOT IN ('mbox', 'pst') ORDER BY length(inside.inner_path)"""
_ATTACHED_MAILS = (
    f"SELECT d.id FROM carray(?) JOIN documents d ON d.id = value JOIN parts p ON p.id = d.part_id WHERE {IS_MAIL}"
)


class Attachments(NamedTuple):
    # For each document at any depth in an attachment, its nearest mail. An attached mail stands for itself.
    mail_of: dict[int, int]
    mails_with_any: frozenset[int]


@fact
def attachments(snapshot: Snapshot) -> Attachments:
    mail_of: dict[int, int] = {}
    for member, holder, is_mail in snapshot.database.rows(_MEMBERS):
        if is_mail or holder in mail_of:
            mail_of[member] = holder if is_mail else mail_of[holder]
    mails_with_any = frozenset(mail_of.values())
    for mail in snapshot.database.column(_ATTACHED_MAILS, id_list(mail_of)):
        del mail_of[mail]
    return Attachments(mail_of, mails_with_any)
