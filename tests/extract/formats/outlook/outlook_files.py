"""Writes small MSG and PST files, since no library does.

An item is a dict from property tag to bytes, with lists of items under "recipients" and "attachments".
An attachment has an item under "message", or streams under "object".
"""

import struct
import zlib
from itertools import accumulate, count

from searchmcp.extract.formats.outlook.pst_cipher import CIPHERS, FORWARD

END, NONE = 0xFFFFFFFE, 0xFFFFFFFF
ATTACHED_OBJECT = 0x3701000D


def properties(item):
    return {tag: value for tag, value in item.items() if isinstance(tag, int)}


def msg_file(item):
    return compound_file(_msg_storage(item, 32))


def _msg_storage(item, header_size):
    fixed = {tag: value for tag, value in properties(item).items() if tag & 0xFFFF in (0x03, 0x40)}
    storage = {f"__substg1.0_{tag:08X}": value for tag, value in properties(item).items() if tag not in fixed}
    table = b"".join(struct.pack("<L4x8s", tag, value) for tag, value in fixed.items())
    storage["__properties_version1.0"] = bytes(header_size) + table
    for key, prefix in (("recipients", "__recip"), ("attachments", "__attach")):
        for index, child in enumerate(item.get(key, ())):
            storage[f"{prefix}_version1.0_#{index:08X}"] = _msg_storage(child, 8)
    if "message" in item or "object" in item:
        storage[f"__substg1.0_{ATTACHED_OBJECT:08X}"] = item.get("object") or _msg_storage(item["message"], 24)
    return storage


def compound_file(tree):
    """Nested dicts as storages, and bytes (under 4,096 each) as streams."""
    small, small_table = bytearray(), []
    entries = [["Root Entry", 5, NONE, NONE, END, 0]]

    def add(storage, parent):
        previous, link = parent, 3
        for name, value in sorted(storage.items(), key=lambda pair: (len(pair[0]), pair[0].upper())):
            previous[link] = len(entries)
            previous, link = [name, 1, NONE, NONE, END, 0], 2
            entries.append(previous)
            if isinstance(value, dict):
                add(value, previous)
            else:
                previous[1], previous[4:] = 2, (_chain(value, small, small_table, 64), len(value))

    add(tree, entries[0])
    sectors, table = bytearray(4096), [0xFFFFFFFD]
    entries[0][4:] = _chain(small, sectors, table, 4096), len(small)
    small_table_start = _chain(_table_sector(small_table), sectors, table, 4096)
    directory = b"".join(
        struct.pack("<64sHBBLLL36xLQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, NONE, *rest)
        for name, kind, *rest in entries
    )
    directory_start = _chain(directory, sectors, table, 4096)
    sectors[:4096] = _table_sector(table)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x", 0x3E, 4, 0xFFFE, 12, 6)
    header += struct.pack("<10L", 1, 1, directory_start, 0, 4096, small_table_start, 1, END, 0, 0)
    return header.ljust(512, b"\xff").ljust(4096, b"\0") + bytes(sectors)


def _chain(data, sectors, table, size):
    if not data:
        return END
    first, length = len(table), -(-len(data) // size)
    table += [*range(first + 1, first + length), END]
    sectors += data.ljust(length * size, b"\0")
    return first


def _table_sector(table):
    return struct.pack(f"<{len(table)}L", *table).ljust(4096, b"\xff")


class PstWriter:
    """Version 14 is ANSI, 23 Unicode, and 36 has large pages and compressed blocks."""

    ROOT = 0x122

    def __init__(self, version=23, cipher=1):
        self.version, self.cipher = version, cipher
        self.word = "L" if version == 14 else "Q"
        self.data = bytearray(4096)
        self.blocks, self.nodes = [], []
        self.numbers = count(0x401)
        self.add(self.ROOT, {0x3001001F: b""}, self.ROOT)

    def folder(self, name, parent=ROOT):
        return self.add(next(self.numbers) << 5 | 2, {0x3001001F: name.encode("utf-16-le")}, parent)

    def message(self, item, folder):
        return self.add(next(self.numbers) << 5 | 4, item, folder)

    def add(self, node_id, item, parent):
        self.nodes.append((node_id, struct.pack(f"<3{self.word}L", node_id, *self._item(item), parent)))
        return node_id

    def finish(self):
        node_size, block_size = (16, 12) if self.version == 14 else (32, 24)
        node_root = self._tree(sorted(self.nodes), 0x81, node_size)
        block_root = self._tree(self.blocks, 0x80, block_size)
        struct.pack_into("<4s4x2sHH", self.data, 0, b"!BDN", b"SM", self.version, 19)
        roots_at, cipher_at = (184, 461) if self.version == 14 else (216, 513)
        struct.pack_into(f"<4{self.word}", self.data, roots_at, node_root, node_root, block_root, block_root)
        self.data[cipher_at - 1 : cipher_at + 1] = 0x80, self.cipher
        return bytes(self.data)

    def _item(self, item):
        values, subnodes = properties(item), {}
        for attachment in item.get("attachments", ()):
            subnodes[next(self.numbers) << 5 | 5] = self._item(attachment)
        if "recipients" in item:
            subnodes[0x692] = self._table(item["recipients"]), 0
        if "message" in item or "object" in item:
            node_id = next(self.numbers) << 5 | 4
            values[ATTACHED_OBJECT] = struct.pack("<LL", node_id, 0)
            inner = item.get("message")
            subnodes[node_id] = self._item(inner) if inner else (self._data(compound_file(item["object"])), 0)
        allocations, records = [struct.pack("<4BL", 0xB5, 2, 6, 0, 2 << 5), b""], b""
        for tag, value in sorted(values.items()):
            records += struct.pack("<HH4s", tag >> 16, tag & 0xFFFF, self._cell(tag, value, allocations, subnodes))
        allocations[1] = records
        entries = b"".join(struct.pack(f"<3{self.word}", key, *ids) for key, ids in sorted(subnodes.items()))
        header = struct.pack("<BBH", 2, 0, len(subnodes)).ljust(struct.calcsize(f"<{self.word}"), b"\0")
        return self._heap(0xBC, allocations), self._block(header + entries, True) if subnodes else 0

    def _cell(self, tag, value, allocations, subnodes):
        if tag & 0xFFFF == 0x03 or not value:
            return value
        if len(value) < 1000:
            allocations.append(value)
            return struct.pack("<L", len(allocations) << 5)
        node_id = next(self.numbers) << 5 | 0x1F
        subnodes[node_id] = self._data(value), 0
        return struct.pack("<L", node_id)

    def _table(self, rows):
        tags, allocations = sorted(rows[0]), [b"", b""]
        width = 4 * len(tags)
        allocations[0] = struct.pack("<BB4H3L", 0x7C, len(tags), width, width, width, width + 1, 0, 2 << 5, 0)
        allocations[0] += b"".join(struct.pack("<LHBB", tag, 4 * at, 4, at) for at, tag in enumerate(tags))
        for row in rows:
            allocations[1] += b"".join([self._cell(tag, row[tag], allocations, {}) for tag in tags]) + b"\xff"
        return self._heap(0x7C, allocations)

    def _heap(self, kind, allocations):
        offsets = list(accumulate(map(len, allocations), initial=12))
        page_map = struct.pack(f"<HH{len(offsets)}H", len(allocations), 0, *offsets)
        return self._block(struct.pack("<HBBL4x", offsets[-1], 0xEC, kind, 1 << 5) + b"".join(allocations) + page_map)

    def _data(self, value):
        ids = [self._block(value[start : start + 8000]) for start in range(0, len(value), 8000)]
        return self._block(struct.pack(f"<BBHL{len(ids)}{self.word}", 1, 1, len(ids), len(value), *ids), True)

    def _block(self, plain, is_internal=False):
        block_id = 4 * len(self.blocks) + 4 + 2 * is_internal
        stored = plain
        if self.cipher and not is_internal:
            # The cyclic cipher is its own inverse.
            stored = plain.translate(FORWARD) if self.cipher == 1 else CIPHERS[2](plain, block_id)
        if self.version == 36:
            stored = min(stored, zlib.compress(stored), key=len)
        size, crc = len(stored), _crc(stored)
        trailer, alignment = {
            14: (struct.pack("<HHLL", size, 0, block_id, crc), 64),
            23: (struct.pack("<HHLQ", size, 0, crc, block_id), 64),
            36: (struct.pack("<HHLQHH4x", size, 0, crc, block_id, 2, len(plain)), 512),
        }[self.version]
        self.blocks.append((block_id, struct.pack(f"<2{self.word}HH", block_id, len(self.data), size, len(plain))))
        self.data += stored + bytes(-(size + len(trailer)) % alignment) + trailer
        return block_id

    def _tree(self, entries, kind, entry_size, level=0):
        above = []
        for start in range(0, len(entries), 8):
            keys, records = zip(*entries[start : start + 8], strict=True)
            position = self._page(records, kind, entry_size, level)
            above.append((keys[0], struct.pack(f"<3{self.word}", keys[0], position, position)))
        return position if len(above) == 1 else self._tree(above, kind, len(above[0][1]), level + 1)

    def _page(self, records, kind, entry_size, level):
        layout, room = {14: ("<496s4B", 496), 23: ("<488s4B4x", 488), 36: ("<4056sHHBB10x", 4056)}[self.version]
        entries = b"".join(record.ljust(entry_size, b"\0") for record in records)
        page = struct.pack(layout, entries, len(records), room // entry_size, entry_size, level)
        self.data += bytes(-len(self.data) % 4096)
        position = len(self.data)
        if self.version == 14:
            self.data += page + struct.pack("<BBHLL", kind, kind, 0, position, _crc(page))
        else:
            self.data += page + struct.pack("<BBHLQ8x", kind, kind, 0, _crc(page), position)
        return position


def _crc(data):
    return zlib.crc32(data, NONE) ^ NONE
