"""Takes a message out of the S/MIME signature that it is packed in. The signature is not checked."""

# The object identifiers of CMS signed data and of plain data, as BER writes them.
_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")
_DATA = bytes.fromhex("06092a864886f70d010701")
_EXPLICIT, _OCTETS, _OCTETS_IN_PIECES = b"\xa0", b"\x04", b"\x24"


def signed_content(packed: bytes) -> bytes | None:
    """The MIME entity inside, or None if the packing is encryption rather than a signature."""
    if _SIGNED_DATA not in packed[:32] or _DATA not in packed:
        return None
    position = packed.index(_DATA) + len(_DATA)
    for wrapper in (_EXPLICIT, _OCTETS_IN_PIECES):
        if packed.startswith(wrapper, position):
            position, _ = _value_span(packed, position)
    pieces = []
    while packed.startswith(_OCTETS, position):
        start, position = _value_span(packed, position)
        pieces.append(packed[start:position])
    return b"".join(pieces)


def _value_span(packed: bytes, position: int) -> tuple[int, int]:
    length, start = int.from_bytes(packed[position + 1 : position + 2]), position + 2
    if length & 0x80:
        length_size = length & 0x7F
        length, start = int.from_bytes(packed[start : start + length_size]), start + length_size
    return start, start + length
