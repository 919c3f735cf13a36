"""BitTorrent files: the name, the comment and the names of the files on offer."""

import re
from collections.abc import Iterator
from typing import Any

from searchmcp.errors import DamagedError
from searchmcp.extract.decode import decode
from searchmcp.extract.formats.archives.archives import utc_time
from searchmcp.extract.items import Dates, Item, Property
from searchmcp.extract.source import Source

_TOKEN = re.compile(rb"i(?P<integer>-?\d+)e|(?P<length>\d+):|[lde]")


def read(source: Source) -> Iterator[Item]:
    torrent = _parse(source.read())
    if not isinstance(torrent, dict) or not isinstance(info := torrent.get(b"info"), dict):
        raise DamagedError("not a torrent")
    charset = torrent.get(b"encoding", b"").decode("latin-1")
    yield Property("title", decode(_preferred(info, b"name") or b"", charset))
    paths = [b"/".join(_preferred(file, b"path") or ()) for file in info.get(b"files", ())]
    paths = paths or list(_tree_paths(info.get(b"file tree", {})))
    details = [_preferred(torrent, key) for key in (b"comment", b"created by", b"publisher")]
    yield Property("properties", decode(b"\n".join(filter(None, details + paths)), charset))
    if isinstance(created := torrent.get(b"creation date"), int):
        yield Dates(utc_time(created))


def _preferred(dictionary: dict[bytes, Any], key: bytes) -> Any:
    return dictionary.get(key + b".utf-8") or dictionary.get(key)


def _tree_paths(tree: dict[bytes, Any], folder: bytes = b"") -> Iterator[bytes]:
    """The files of a version 2 torrent, in which an empty name marks a file."""
    for name, below in tree.items():
        yield from _tree_paths(below, folder + name + b"/") if name else [folder[:-1]]


def _parse(data: bytes) -> Any:
    """The first bencoded value."""
    values: list[Any] = []
    outer: list[tuple[bytes, list[Any]]] = []
    position = 0
    while outer or not values:
        token = _TOKEN.match(data, position)
        if not token or (token[0] == b"e" and not outer):
            raise DamagedError("the torrent is cut short or malformed")
        position = token.end()
        if token["length"]:
            position += int(token["length"])
            values.append(data[token.end() : position])
        elif token["integer"]:
            values.append(int(token["integer"]))
        elif token[0] == b"e":
            inner, (kind, values) = values, outer.pop()
            values.append(inner if kind == b"l" else dict(zip(inner[::2], inner[1::2], strict=False)))
        else:
            outer.append((token[0], values))
            values = []
    return values[0]
