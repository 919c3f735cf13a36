"""Outlook's PST and OST mailboxes, one item at a time.

The format is read here directly because libpff's Python binding cannot open attached messages.
Items are found in the index of nodes rather than in each folder's table, so a damaged folder
loses only its name.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import IO

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.outlook.mapi import (
    ATTACHED,
    DAMAGE,
    DISPLAY_NAME,
    OBJECT,
    OutlookItem,
    Record,
    as_mime,
)
from searchmcp.extract.formats.outlook.pst_heap import Heap
from searchmcp.extract.formats.outlook.pst_nodes import Node, NodeDatabase
from searchmcp.extract.items import Item, Member
from searchmcp.extract.source import Source

# The low five bits of a node's id give its kind, and the rest its number.
_KINDS = 32
_MESSAGE, _ATTACHMENT = 0x04, 0x05
_ROOT_FOLDER, _RECIPIENT_TABLE = 0x122, 0x692
_DEEPEST_FOLDER = 64


class _Row(Record):
    def __init__(self, heap: Heap, cells: dict[int, bytes]) -> None:
        self._heap, self._cells = heap, cells

    @property
    def tags(self) -> dict[int, bytes]:
        return self._cells

    def value(self, tag: int) -> bytes:
        return self._heap.value(tag, self._cells[tag])


class _Item(OutlookItem):
    """Read on first use, so that a damaged attachment fails when it is asked for and not before."""

    def __init__(self, database: NodeDatabase, node: Node) -> None:
        self._database, self._node = database, node

    @cached_property
    def _heap(self) -> Heap:
        return Heap(self._database, self._node)

    @cached_property
    def tags(self) -> dict[int, bytes]:
        return self._heap.properties()

    def value(self, tag: int) -> bytes:
        return self._heap.value(tag, self.tags[tag])

    def recipients(self) -> Iterator[Record]:
        if table := self._heap.subnodes.get(_RECIPIENT_TABLE):
            heap = Heap(self._database, table)
            yield from (_Row(heap, cells) for cells in heap.rows())

    def attachments(self) -> Iterator["_Item"]:
        nodes = self._heap.subnodes.values()
        return (_Item(self._database, node) for node in nodes if node.id % _KINDS == _ATTACHMENT)

    def attached_message(self) -> "_Item":
        return _Item(self._database, self._attached_node())

    def attached_object(self) -> bytes:
        return b"".join(self._database.blocks(self._attached_node().data))

    def _attached_node(self) -> Node:
        return self._heap.subnodes[int.from_bytes(self.get(ATTACHED, OBJECT)[:4], "little")]


def read(source: Source) -> Iterator[Item]:
    with source.open() as stream:
        database = NodeDatabase(stream)
        folder_path: Callable[[int], str] = cache(partial(_folder_path, database))
        for node in database.nodes():
            if node.id % _KINDS == _MESSAGE:
                name = f"{folder_path(node.parent)}message {node.id // _KINDS}.eml"
                yield Member(name, partial(_open, database, node))
        if database.lost_pages:
            raise DamagedError("part of the mailbox's index cannot be read, so items are missing")


def _folder_path(database: NodeDatabase, folder_id: int) -> str:
    path = ""
    with suppress(*DAMAGE):
        for _ in range(_DEEPEST_FOLDER):
            if folder_id == _ROOT_FOLDER:
                break
            folder = database.node(folder_id)
            name = _Item(database, folder).text(DISPLAY_NAME).replace("/", "-")
            path, folder_id = f"{name}/{path}" if name else path, folder.parent
    return path


def _open(database: NodeDatabase, node: Node) -> IO[bytes]:
    try:
        return io.BytesIO(as_mime(_Item(database, node)))
    except DAMAGE as error:
        raise DamagedError("the item cannot be read from the mailbox") from error
