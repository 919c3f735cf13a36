"""Makes an OLE file of some streams, so that a document kept inside another can be read like any other.

olefile cannot create files. This writes the simplest valid one of [MS-CFB]: large sectors, no folders,
and every stream padded to the size from which it needs no table of small sectors.
"""

import struct

_SECTOR = 4096
_ENTRY = 128
_TABLE_SECTOR, _END, _NONE = 0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF
_TABLES_IN_HEADER = 109
_STREAM, _ROOT = 2, 5


def compound_file(streams: dict[str, bytes]) -> bytes:
    """Raises ValueError past some 400 MB."""
    table: list[int] = []
    sectors = bytearray()

    def store(data: bytes) -> int:
        first, count = len(table), -(-len(data) // _SECTOR)
        table.extend([*range(first + 1, first + count), _END])
        sectors.extend(data.ljust(count * _SECTOR, b"\0"))
        return first

    # Siblings form a search tree in this order. A chain to the right is one.
    names = sorted(streams, key=lambda name: (len(name), name.upper()))
    entries = [_entry("Root Entry", _ROOT, _NONE, 1 if names else _NONE, _END, 0)]
    for index, name in enumerate(names, 1):
        data = streams[name].ljust(_SECTOR, b"\0")
        following = index + 1 if index < len(names) else _NONE
        entries.append(_entry(name, _STREAM, following, _NONE, store(data), len(data)))
    entries += [_entry("", 0, _NONE, _NONE, 0, 0)] * (-len(entries) % (_SECTOR // _ENTRY))
    directory = store(b"".join(entries))
    table_sectors = range(len(table), len(table) + len(table) // (_SECTOR // 4 - 1) + 1)
    table += [_TABLE_SECTOR] * len(table_sectors)
    header = _header(directory, len(entries) * _ENTRY // _SECTOR, table_sectors)
    return header + sectors + _numbers(table, len(table_sectors) * _SECTOR // 4)


def _header(directory: int, directory_sectors: int, table_sectors: range) -> bytes:
    if len(table_sectors) > _TABLES_IN_HEADER:
        raise ValueError("too large")
    version = struct.pack("<8s16x5H6x", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 0x3E, 4, 0xFFFE, 12, 6)
    layout = [directory_sectors, len(table_sectors), directory, 0, _SECTOR, _END, 0, _END, 0]
    return (version + _numbers([*layout, *table_sectors], len(layout) + _TABLES_IN_HEADER)).ljust(_SECTOR, b"\0")


def _entry(name: str, kind: int, following: int, child: int, first: int, size: int) -> bytes:
    written = name.encode("utf-16-le")
    length = len(written) + 2 if name else 0
    return struct.pack("<64sHBB3I36xIQ", written, length, kind, 1, _NONE, following, child, first, size)


def _numbers(values: list[int], count: int) -> bytes:
    return struct.pack(f"<{count}I", *values, *[_NONE] * (count - len(values)))
