"""Small iWork documents. A message is a dict of fields; a list repeats a field."""

import struct

from cramjam import snappy

from tests.extract.driving import zip_of


class Reference(int):
    """An object's id."""


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(fields, references):
    packed = b""
    for field, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, Reference):
                references.append(int(value))
                value = {1: int(value)}
            if isinstance(value, int):
                packed += varint(field << 3) + varint(value)
                continue
            data = message(value, references) if isinstance(value, dict) else value
            data = data.encode() if isinstance(data, str) else data
            packed += varint(field << 3 | 2) + varint(len(data)) + data
    return packed


def runs(*changes):
    """A storage's table, from (first character, object or None)."""
    return {1: [{1: start} | ({2: target} if target else {}) for start, target in changes]}


class Document:
    def __init__(self):
        self.stream, self.last = b"", 1

    def add(self, kind, fields, identifier=None, files=()):
        self.last += 1
        references = []
        payload = message(fields, references)
        header = {1: kind, 3: len(payload), 5: b"".join(map(varint, references)), 6: list(files)}
        info = message({1: identifier or self.last, 2: header}, [])
        self.stream += varint(len(info)) + info + payload
        return Reference(self.last)

    def text(self, text, tables=()):
        return self.add(2001, {3: text, **dict(tables)})

    def shape(self, text):
        return self.add(2011, {2: self.text(text)})

    def table(self, rows, formats=()):
        """A cell is None, a string, or (coefficient, exponent, the number of its format from 1)."""
        strings, infos = [], []
        for index, row in rows.items():
            records, offsets = b"", b""
            for cell in row:
                offsets += struct.pack("<h", -1 if cell is None else len(records))
                if isinstance(cell, str):
                    strings.append({1: len(strings) + 1, 3: cell})
                    records += struct.pack("<BB6xLL", 5, 3, 0x8, len(strings))
                elif cell:
                    decimal = (cell[0] | (cell[1] + 6176) << 113).to_bytes(16, "little")
                    records += struct.pack("<BB6xL16sLL", 5, 2, 0x2021, decimal, 7, cell[2])
            infos.append({1: index, 6: records, 7: offsets})
        store = {
            3: {1: {1: 0, 2: self.add(6002, {5: infos})}},
            4: self.add(6005, {3: strings}),
            22: self.add(6005, {3: [{1: key, 6: style} for key, style in enumerate(formats, 1)]}),
        }
        return self.add(6000, {2: self.add(6001, {4: store, 7: 9, 8: "Costs", 9: 1})})

    def file(self, kind, root, *others):
        self.add(kind, root, identifier=1)
        block = bytes(snappy.compress_raw(self.stream))
        return zip_of(("Index/Document.iwa", b"\0" + len(block).to_bytes(3, "little") + block), *others)
