"""The LZ77 packing in which Outlook stores an RTF body ([MS-OXRTFCP])."""

from searchmcp.errors import DamagedError

_HEADER_SIZE = 16
_WINDOW = 4096
_PRESET = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor "
    rb"MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    b"\r\n"
    rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)


def decompress_rtf(packed: bytes) -> bytes:
    kind, data = packed[8:12], packed[_HEADER_SIZE:]
    if kind == b"MELA":
        return data
    if kind != b"LZFu":
        raise DamagedError("not compressed RTF")
    output = _expand(data)
    if len(output) < int.from_bytes(packed[4:8], "little"):
        raise DamagedError("the compressed RTF is cut short")
    return output.rstrip(b"\0")


def _expand(data: bytes) -> bytes:
    # An empty window comes first, so that every reference lands inside the buffer.
    output = bytearray(_WINDOW) + _PRESET
    start = len(output)
    remaining = iter(data)
    for flags in remaining:
        for bit, byte in zip(range(8), remaining, strict=False):
            if not flags >> bit & 1:
                output.append(byte)
                continue
            offset, length = divmod(byte << 8 | next(remaining, 0), 16)
            if not (distance := (len(output) - offset) % _WINDOW):
                return bytes(output[start:])
            _repeat(output, distance, length + 2)
    return bytes(output[start:])


def _repeat(output: bytearray, distance: int, length: int) -> None:
    start = len(output) - distance
    run = output[start : start + length]
    output += run if distance >= length else (run * length)[:length]
