"""A note, in the user's data folder, of each index folder and whose documents it holds.

An index outlives its documents folder, and without this no one would know that it is there.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from searchmcp.paths import Folders
from searchmcp.settings import data_folder, unique_name


def note(folders: Folders) -> None:
    """At best effort: in a container there may be no data folder to write to."""
    with suppress(OSError):
        os.makedirs(data_folder(), 0o700, exist_ok=True)
        os.makedirs(_folder(), 0o700, exist_ok=True)
        with open(os.path.join(_folder(), unique_name(folders.indexes) + ".json"), "w", encoding="ascii") as file:
            json.dump({"indexes": folders.indexes, "documents": folders.documents}, file)


def noted() -> Iterator[Folders]:
    with suppress(OSError):
        for name in sorted(os.listdir(_folder())):
            with suppress(OSError, ValueError, KeyError, TypeError):
                with open(os.path.join(_folder(), name), encoding="ascii") as file:
                    saved = json.load(file)
                yield Folders(saved["documents"], saved["indexes"])


def _folder() -> str:
    return os.path.join(data_folder(), "known")
