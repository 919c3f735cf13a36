"""What passes over a worker's pipes: pickles, each after its length. Lots go in, and lists of results come out."""

import pickle
from typing import IO, Any, NamedTuple

from searchmcp.indexing.workers.executor import HandlerFactory

_LENGTH_BYTES = 8


class Lot(NamedTuple):
    """Tasks for a worker, which answers each in turn."""

    # None to keep the handler that it has.
    factory: HandlerFactory | None
    arguments: list[Any]
    has_time_to_spare: bool
    # Results may be sent several at a time. If the worker dies, it is then not known on which task.
    may_hold_results: bool


class Notice(NamedTuple):
    """A sign of life from a worker, and perhaps a record for the log."""

    level: int = 0
    text: str = ""


def write(pipe: IO[bytes], message: object) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    pipe.write(len(data).to_bytes(_LENGTH_BYTES))
    pipe.write(data)
    pipe.flush()


def read(pipe: IO[bytes]) -> tuple[Any, int]:
    """The next message and its size. Raises `EOFError` if the other end has gone."""
    size = int.from_bytes(pipe.read(_LENGTH_BYTES))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return pickle.loads(data), size
