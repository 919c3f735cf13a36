"""The lowest layer of a PST: two B-trees, which lead to nodes and to their blocks ([MS-PST] 2.2)."""

import io
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, Any, NamedTuple

from searchmcp.errors import DamagedError, PasswordError, UnsupportedError
from searchmcp.extract.formats.outlook.pst_cipher import CIPHERS


class Layout(NamedTuple):
    """Where one version of the format keeps things. Strings are `struct` formats."""

    # An id or a file position.
    word: str
    # From the start of the file: the roots of the node and block trees, and the cipher.
    header: str
    # A whole page: its entries, their number and size, its level, and its kind.
    page: str
    block_alignment: int
    # What follows a block's data and padding. It gives the checksum.
    block_trailer: str
    heap_block_shift: int = 16
    is_compressed: bool = False


_ANSI = Layout("L", "<188xL4xL261xB", "<496sBxBBB11x", 64, "<8xL")
_UNICODE = Layout("Q", "<224xQ8xQ265xB", "<488sBxBB4xB15x", 64, "<4xL8x")
# The OST files of Outlook 2013 and later.
_LARGE_PAGES = Layout("Q", _UNICODE.header, "<4056sH2xBB10xB23x", 512, "<4xL16x", 19, is_compressed=True)
LAYOUT_BY_VERSION = {14: _ANSI, 15: _ANSI, 21: _UNICODE, 23: _UNICODE, 36: _LARGE_PAGES, 37: _LARGE_PAGES}

_BLOCK_PAGE, _NODE_PAGE = 0x80, 0x81
_INTERNAL_BLOCK = 0x2
_NODE_ID_BITS = 0xFFFFFFFF
_CACHED_PAGES = 2048
_DEEPEST_TREE = 16


class Node(NamedTuple):
    id: int
    # Block ids, or 0.
    data: int
    subnodes: int
    parent: int = 0


class _Page(NamedTuple):
    level: int
    keys: list[int]
    entries: list[tuple[int, ...]]


class NodeDatabase:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._size = stream, stream.seek(0, io.SEEK_END)
        signature, version = struct.unpack("<4s6xH", self._read(0, 12))
        if signature != b"!BDN":
            raise DamagedError("not an Outlook mailbox")
        if version not in LAYOUT_BY_VERSION:
            raise UnsupportedError(f"Outlook mailbox version {version}")
        self.layout = LAYOUT_BY_VERSION[version]
        self._node_root, self._block_root, cipher = self._unpack_at(0, self.layout.header)
        if cipher not in CIPHERS:
            raise PasswordError
        self._decipher = CIPHERS[cipher]
        self._page = lru_cache(_CACHED_PAGES)(self._read_page)
        # How many pages `nodes` had to pass over.
        self.lost_pages = 0

    def nodes(self) -> Iterator[Node]:
        """Every top-level node that can be reached, in order of id."""
        pending, seen = [self._node_root], set()
        while pending:
            position = pending.pop()
            try:
                page = self._read_page(position, _NODE_PAGE)
            except (DamagedError, struct.error):
                self.lost_pages += 1
                continue
            if not page.level:
                yield from (_node(*entry) for entry in page.entries)
            elif position not in seen:
                seen.add(position)
                pending += [child for _, _, child in reversed(page.entries)]

    def node(self, node_id: int) -> Node:
        return _node(*self._look_up(self._node_root, _NODE_PAGE, node_id))

    def blocks(self, block_id: int, levels_left: int = 2) -> Iterator[bytes]:
        """The data of a node, in the pieces in which it is stored."""
        if not block_id:
            return
        block = self._block(block_id)
        if not block_id & _INTERNAL_BLOCK:
            yield self._decipher(block, block_id)
        elif levels_left:
            (count,) = struct.unpack_from("<2xH", block)
            for child in struct.unpack_from(f"<8x{count}{self.layout.word}", block):
                yield from self.blocks(child, levels_left - 1)
        else:
            raise DamagedError("blocks refer to each other")

    def subnodes(self, block_id: int, levels_left: int = 1) -> Iterator[Node]:
        if not block_id:
            return
        block, word = self._block(block_id), self.layout.word
        level, count = struct.unpack_from("<xBH", block)
        if level > levels_left:
            raise DamagedError("blocks refer to each other")
        entry = struct.Struct(f"<{2 if level else 3}{word}")
        # The header is padded to the width of a word.
        entries = entry.iter_unpack(block[struct.calcsize(f"<{word}") :][: count * entry.size])
        for fields in entries:
            yield from self.subnodes(fields[1], level - 1) if level else [_node(*fields)]

    def _block(self, block_id: int) -> bytes:
        _, position, size, full_size = self._look_up(self._block_root, _BLOCK_PAGE, block_id & ~1)
        trailer_size = struct.calcsize(self.layout.block_trailer)
        padding = -(size + trailer_size) % self.layout.block_alignment
        data, checksum = self._unpack_at(position, f"<{size}s{padding}x{self.layout.block_trailer[1:]}")
        if zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF != checksum:
            raise DamagedError("a block's checksum does not match")
        return zlib.decompress(data) if self.layout.is_compressed and size != full_size else bytes(data)

    def _look_up(self, position: int, kind: int, key: int) -> tuple[int, ...]:
        for _ in range(_DEEPEST_TREE):
            page = self._page(position, kind)
            index = bisect_right(page.keys, key) - 1
            if index >= 0 and page.level:
                position = page.entries[index][2]
            elif index >= 0 and page.keys[index] == key:
                return page.entries[index]
            else:
                break
        raise DamagedError("an entry is missing from the mailbox's index")

    def _read_page(self, position: int, kind: int) -> _Page:
        data, count, entry_size, level, found_kind = self._unpack_at(position, self.layout.page)
        if found_kind != kind:
            raise DamagedError("a page of the mailbox's index is overwritten")
        word = self.layout.word
        entry = struct.Struct(f"<3{word}" if level else f"<3{word}L" if kind == _NODE_PAGE else f"<2{word}HH")
        entries = [entry.unpack_from(data, index * entry_size) for index in range(count)]
        key_bits = _NODE_ID_BITS if kind == _NODE_PAGE else ~1
        return _Page(level, [fields[0] & key_bits for fields in entries], entries)

    def _unpack_at(self, position: int, fields: str) -> tuple[Any, ...]:
        record = struct.Struct(fields)
        return record.unpack(self._read(position, record.size))

    def _read(self, position: int, size: int) -> bytes:
        if position + size > self._size:
            raise DamagedError("the mailbox is cut short")
        self._stream.seek(position)
        return self._stream.read(size)


def _node(node_id: int, data: int, subnodes: int, parent: int = 0) -> Node:
    # Where the id has 64 bits, the upper half may hold anything.
    return Node(node_id & _NODE_ID_BITS, data, subnodes, parent)
