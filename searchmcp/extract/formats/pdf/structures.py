"""Reads the blocks, lines and characters of MuPDF's layout straight from its memory.

Through PyMuPDF each field costs a call and each link an object, so that a look at every line of a page
takes a third as long as laying it out. Here a whole structure is one call. The formats below are those of
MuPDF's public header `structured-text.h`. A test compares what they read with what PyMuPDF reports.
An address is good only for as long as the layout that it came from is kept.
"""

from ctypes import c_char
from struct import Struct
from typing import Any

# type, bbox, the first line (a text block's part of a union), next.
_BLOCK = Struct("i4x4fP24xPP")
# dir, bbox, the first and the last character, prev, next.
_LINE = Struct("4x2f4fPPPP")
# c, flags, argb, origin, the upper left and the lower right corner of its quad, size, font, next.
_CHARACTER = Struct("i2xHI2f2f16x2ffPP")
_block_at, _line_at, _character_at = ((c_char * one.size).from_address for one in (_BLOCK, _LINE, _CHARACTER))

# Plain tuples, which are the quickest to make, with the fields that the comments above give.
BlockFields = tuple[int, float, float, float, float, int, int, int]
LineFields = tuple[float, float, float, float, float, float, int, int, int, int]
CharacterFields = tuple[int, int, int, float, float, float, float, float, float, float, int, int]


def blocks(layout: Any) -> list[BlockFields]:
    first = layout.m_internal.first_block
    address = int(first.this) if first else 0
    found: list[Any] = []
    while address:
        found.append(fields := _BLOCK.unpack_from(_block_at(address)))
        address = fields[-1]
    return found


def lines_from(address: int) -> list[LineFields]:
    found: list[Any] = []
    while address:
        found.append(fields := _LINE.unpack_from(_line_at(address)))
        address = fields[-1]
    return found


def character(address: int) -> CharacterFields:
    return _CHARACTER.unpack_from(_character_at(address))


def characters_from(address: int) -> list[CharacterFields]:
    found: list[Any] = []
    while address:
        found.append(fields := _CHARACTER.unpack_from(_character_at(address)))
        address = fields[-1]
    return found
