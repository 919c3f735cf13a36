"""Reads the blocks, lines and characters of MuPDF's layout straight from its memory.

Through PyMuPDF each field costs a call and each link an object, so that a look at every line of a page
takes a third as long as laying it out. Here a whole structure is one call. The formats below are those of
MuPDF's public header `structured-text.h`. A test compares what they read with what PyMuPDF reports.
An address is good only for as long as the layout that it came from is kept.
"""

import sys
from ctypes import c_char
from struct import Struct, calcsize
from typing import Any

# type, bbox, the first line (a text block's part of a union), next.
_BLOCK = Struct("i4x4fP24xPP")
# dir, bbox, the first and the last character, prev, next.
_LINE = Struct("4x2f4fPPPP")
# c, flags, argb, origin, the upper left and the lower right corner of its quad, size, font, next.
_CHARACTER = Struct("i2xHI2f2f16x2ffPP")
# Only c and next.
_LINK = Struct(f"i{_CHARACTER.size - 4 - calcsize('P')}xP")
# All memory as one buffer, in which an offset is an address. A buffer for each structure would double the cost.
_MEMORY = memoryview((c_char * sys.maxsize).from_address(0))

# Plain tuples, which are the quickest to make, with the fields that the comments above give.
BlockFields = tuple[int, float, float, float, float, int, int, int]
LineFields = tuple[float, float, float, float, float, float, int, int, int, int]
CharacterFields = tuple[int, int, int, float, float, float, float, float, float, float, int, int]


def blocks(layout: Any) -> list[BlockFields]:
    first = layout.m_internal.first_block
    return _chain(_BLOCK, int(first.this) if first else 0)


def lines_from(address: int) -> list[LineFields]:
    return _chain(_LINE, address)


def character(address: int) -> CharacterFields:
    return _CHARACTER.unpack_from(_MEMORY, address)


def characters_from(address: int) -> list[CharacterFields]:
    return _chain(_CHARACTER, address)


def characters_among(codes: frozenset[int], lines: list[LineFields]) -> list[CharacterFields]:
    """The characters of these lines that have one of the codes. The others cost little."""
    found = []
    link, whole = _LINK.unpack_from, _CHARACTER.unpack_from
    for line in lines:
        address = line[6]
        while address:
            code, following = link(_MEMORY, address)
            if code in codes:
                found.append(whole(_MEMORY, address))
            address = following
    return found


def _chain(structure: Struct, address: int) -> list[Any]:
    """The structure at the address, and each that follows it by its last field."""
    found = []
    unpack = structure.unpack_from
    while address:
        found.append(fields := unpack(_MEMORY, address))
        address = fields[-1]
    return found
