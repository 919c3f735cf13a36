"""Telling the members of an archive or mailbox by their bytes, so that those read before are not read again."""

from collections import Counter
from collections.abc import Set
from functools import partial

import xxhash

from searchmcp.extract import limits, table
from searchmcp.extract.source import Source


class KnownMembers:
    """`stored` are the members that the index has. `taken` are those of a part of the file that is skipped."""

    __slots__ = ("_copies", "_taken", "stored")

    def __init__(self, stored: Set[int] = frozenset(), taken: Set[int] = frozenset()) -> None:
        self.stored = stored
        self._taken = taken
        self._copies = Counter[bytes]()

    def identify(self, source: Source) -> int:
        """A number for these bytes read in this way. Each further copy in one file has another."""
        digest = xxhash.xxh3_128(f"{table.extension_of(source.name)} {table.reading_key(source.name)}\0".encode())
        with source.open() as stream:
            for chunk in iter(partial(stream.read, limits.MB), b""):
                digest.update(chunk)
        key = digest.digest()
        while True:
            self._copies[key] += 1
            # SQLite's integers have 63 bits and a sign.
            number = xxhash.xxh3_64_intdigest(key, self._copies[key]) >> 1
            if number not in self._taken:
                return number
