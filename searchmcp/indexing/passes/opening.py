"""Opening and hashing a document's file, in a worker."""

import errno
import os
import stat
import time
from collections.abc import Callable
from typing import IO

import xxhash

from searchmcp.indexing.discover.stamps import stamp
from searchmcp.paths import Folders, contains

_CHUNK_BYTES = 1 << 20
# Opening a pipe that took a file's place would else wait for ever.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_FINE_TICK, _COARSE_TICK = 0.02, 2.0


def opened(folders: Folders, path: str, location: str, seen_stamp: int) -> tuple[IO[bytes], os.stat_result]:
    """Refuses whatever has taken the file's place since it was seen, unless that is a document too."""
    stream = open(os.open(location, _OPEN_FLAGS), "rb", buffering=0)  # noqa: SIM115
    status = os.fstat(stream.fileno())
    if stamp(status) != seen_stamp and not (
        stat.S_ISREG(status.st_mode) and contains(folders.split(path)[0], os.path.realpath(location))
    ):
        stream.close()
        raise FileNotFoundError(errno.ENOENT, "replaced by something that is not a document")
    _let_clock_tick(status)
    return stream, status


def hashes(stream: IO[bytes], ends: list[int], heartbeat: Callable[[], None]) -> list[str]:
    """In one pass, the hash of the bytes before each of `ends`, which ascend."""
    digest, position, found = xxhash.xxh3_128(), 0, []
    for end in ends:
        while chunk := stream.read(min(_CHUNK_BYTES, end - position)):
            digest.update(chunk)
            position += len(chunk)
            heartbeat()
        found.append(digest.hexdigest())
    return found


def _let_clock_tick(status: os.stat_result) -> None:
    """An edit in the same tick of the file system's clock as the last would leave the stamp as it is.

    So a file is read only once that tick is over. Whole seconds mark FAT and some network drives.
    """
    tick = _FINE_TICK if status.st_ctime_ns % 1_000_000_000 else _COARSE_TICK
    age = time.time() - status.st_ctime
    if 0 <= age < tick:
        time.sleep(tick - age)
