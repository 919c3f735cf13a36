"""The middle layer of a PST: the properties or the table that a node holds ([MS-PST] 2.3)."""

import struct
from collections.abc import Iterator
from functools import cached_property

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.outlook.mapi import INTEGER
from searchmcp.extract.formats.outlook.pst_nodes import Node, NodeDatabase

_SIGNATURE = b"\xec"
_PROPERTY = struct.Struct("<HH4s")
_TABLE_HEADER = struct.Struct("<xB4xHH4xL4x")
_COLUMN = struct.Struct("<LHBB")


class Heap:
    """A node's data, divided into numbered allocations."""

    def __init__(self, database: NodeDatabase, node: Node) -> None:
        self._database, self._node = database, node
        self._blocks = list(database.blocks(node.data))
        if self._blocks[0][2:3] != _SIGNATURE:
            raise DamagedError("a node holds no heap")
        self._root = self._allocation(int.from_bytes(self._blocks[0][4:8], "little"))

    @cached_property
    def subnodes(self) -> dict[int, Node]:
        return {node.id: node for node in self._database.subnodes(self._node.subnodes)}

    def properties(self) -> dict[int, bytes]:
        """The cell for each tag, to be given to `value`."""
        levels, top = struct.unpack_from("<3xBL", self._root)
        records = self._allocation(top)
        for _ in range(levels):
            records = b"".join(self._allocation(child) for (child,) in struct.iter_unpack("<2xL", records))
        return {key << 16 | kind: cell for key, kind, cell in _PROPERTY.iter_unpack(records)}

    def rows(self) -> Iterator[dict[int, bytes]]:
        """The same, for each row of a table."""
        column_count, bitmap_start, row_size, reference = _TABLE_HEADER.unpack_from(self._root)
        columns = list(_COLUMN.iter_unpack(self._root[_TABLE_HEADER.size :][: column_count * _COLUMN.size]))
        for block in self._referenced(reference):
            for start in range(0, len(block) - row_size + 1, row_size):
                row = block[start : start + row_size]
                yield {
                    tag: row[offset : offset + size]
                    for tag, offset, size, bit in columns
                    if row[bitmap_start + bit // 8] & 0x80 >> bit % 8
                }

    def value(self, tag: int, cell: bytes) -> bytes:
        """An integer is held in its cell. The cell of a text, binary or object says where it is."""
        if tag & 0xFFFF == INTEGER:
            return cell
        return b"".join(self._referenced(int.from_bytes(cell, "little")))

    def _referenced(self, reference: int) -> Iterator[bytes]:
        if reference & 0x1F:
            return self._database.blocks(self.subnodes[reference].data)
        return iter([self._allocation(reference)])

    def _allocation(self, reference: int) -> bytes:
        if not reference:
            return b""
        block_number, within = divmod(reference, 1 << self._database.layout.heap_block_shift)
        block = self._blocks[block_number]
        page_map = int.from_bytes(block[:2], "little")
        start, end = struct.unpack_from("<HH", block, page_map + 2 + 2 * (within >> 5))
        return block[start:end]
