"""The export folder: a file is made only directly in it, and never over another."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import IO

from searchmcp.errors import ArgumentError, StorageError
from searchmcp.paths import is_plain_name, literal

FORMATS = ("xlsx", "csv", "html")


def stem_and_format(file_name: str | None, asked_format: str) -> tuple[str, str]:
    """A name such as "review.html" chooses its format, unless another than the default was asked for."""
    if not file_name:
        return time.strftime("results-%Y-%m-%d-%H%M%S"), asked_format
    if not is_plain_name(file_name):
        raise ArgumentError("fileName must be a plain name such as 'governing-law', not a path.")
    stem, _, extension = file_name.rpartition(".")
    if extension.lower() not in FORMATS or not stem:
        return file_name, asked_format
    return stem, extension.lower() if asked_format == FORMATS[0] else asked_format


@contextmanager
def new_file(folder: str, stem: str, extension: str) -> Iterator[tuple[str, IO[bytes]]]:
    """Its path and its stream. If writing fails, nothing of it is left."""
    try:
        os.makedirs(literal(folder), exist_ok=True)
        path, stream = _create(folder, stem, extension)
    except OSError as error:
        cause = f"the export folder '{folder}' cannot be written: {error.strerror}."
        raise StorageError(f"{cause} Set SEARCHMCP_EXPORT_PATH to one that can.") from error
    try:
        with stream:
            yield path, stream
    except BaseException:
        with suppress(OSError):
            os.remove(literal(path))
        raise


def _create(folder: str, stem: str, extension: str) -> tuple[str, IO[bytes]]:
    numbers = count(2)
    path = os.path.join(folder, f"{stem}.{extension}")
    while True:
        # Windows reports a folder of that name as a refusal, so the name is looked at first.
        with suppress(FileExistsError):
            if not os.path.lexists(literal(path)):
                return path, open(literal(path), "xb")
        path = os.path.join(folder, f"{stem}-{next(numbers)}.{extension}")
