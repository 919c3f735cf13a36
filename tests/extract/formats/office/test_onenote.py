import struct

import pytest

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.office import onenote
from tests.extract.formats.office.office_files import Reading

SIGNATURE = bytes.fromhex("e4525c7b8cd8a74daeb15378d02996d3")


def property_set(key, text):
    """A time and a flag, then the text."""
    return bytes(8) + struct.pack("<H3I2I", 3, 0x14001D7A, 0x08001C34, key, 99, len(text)) + text


def test_each_paragraph_is_read_once_and_the_reader_owns_to_guessing():
    wide = property_set(0x1C001C22, "中文标题\0".encode("utf-16-le"))
    found = Reading(onenote, SIGNATURE + wide + property_set(0x1C003498, b"Caf\xe9 menu") + wide)
    assert found.flow == [("", "中文标题\n\nCafé menu")]
    assert "best effort" in found.problems[0]


def test_other_bytes_are_damage():
    with pytest.raises(DamagedError):
        Reading(onenote, bytes(100))
