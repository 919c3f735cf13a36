"""The two ways in which a Mobipocket book's text records are packed."""

import struct

from searchmcp.errors import DamagedError

# A record unpacks to 4,096 bytes. Phrases that refer to phrases could be made to grow without end.
_LONGEST_RECORD = 1 << 16


def unpack_palmdoc(record: bytes) -> bytes:
    """LZ77, in which the range of a byte says what it stands for."""
    output = bytearray()
    remaining = iter(record)
    for byte in remaining:
        if byte >= 0xC0:
            output += bytes((ord(" "), byte & 0x7F))
        elif byte >= 0x80:
            distance, length = divmod((byte & 0x3F) << 8 | next(remaining, 0), 8)
            length += 3
            output += (output[-distance:][:length] * length)[:length]
        elif 1 <= byte <= 8:
            output += bytes(next(remaining, 0) for _ in range(byte))
        else:
            output.append(byte)
    return bytes(output)


class Huffman:
    """Codes that stand for phrases. The HUFF record has the codes, and the CDIC records the phrases."""

    def __init__(self, huff: bytes, cdics: list[bytes]) -> None:
        by_first_byte, by_length = struct.unpack_from(">LL", huff, 8)
        self._by_first_byte = struct.unpack_from(">256L", huff, by_first_byte)
        bounds = (0, 0, *struct.unpack_from(">64L", huff, by_length))
        self._lowest, self._highest = bounds[::2], bounds[1::2]
        # Each with whether it is plain. The others are packed in the same code.
        self._phrases: list[tuple[bytes, bool]] = []
        for cdic in cdics:
            total, bits = struct.unpack_from(">LL", cdic, 8)
            count = min(1 << min(bits, 16), total - len(self._phrases))
            for offset in struct.unpack_from(f">{count}H", cdic, 16):
                (head,) = struct.unpack_from(">H", cdic, 16 + offset)
                self._phrases.append((cdic[18 + offset : 18 + offset + (head & 0x7FFF)], bool(head & 0x8000)))

    def unpack(self, record: bytes) -> bytes:
        output = bytearray()
        padded, position = record + bytes(5), 0
        while True:
            start, skipped = divmod(position, 8)
            length, index = self._code(int.from_bytes(padded[start : start + 5]) >> (8 - skipped) & 0xFFFFFFFF)
            position += length
            if position > 8 * len(record):
                return bytes(output)
            output += self._phrase(index)
            if not length or len(output) > _LONGEST_RECORD:
                raise DamagedError("the book's text cannot be unpacked")

    def _code(self, bits: int) -> tuple[int, int]:
        """The length of the code that starts these 32 bits, and the number of its phrase."""
        entry = self._by_first_byte[bits >> 24]
        length, is_whole, highest = entry & 0x1F, entry & 0x80, entry >> 8
        if not is_whole:
            while bits >> (32 - length) < self._lowest[length]:
                length += 1
            highest = self._highest[length]
        return length, highest - (bits >> (32 - length))

    def _phrase(self, index: int) -> bytes:
        phrase, is_plain = self._phrases[index]
        if not is_plain:
            # Empty meanwhile, so that a phrase that holds itself comes to an end.
            self._phrases[index] = b"", True
            phrase = self.unpack(phrase)
            self._phrases[index] = phrase, True
        return phrase
