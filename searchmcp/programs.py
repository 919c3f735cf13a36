"""Finding another program to run."""

import os
from collections.abc import Iterable


def find_program(file_name: str, more_folders: Iterable[str] = ()) -> str | None:
    """On PATH, then in `more_folders`, and never in the current folder, which may hold anyone's files.

    `shutil.which` looks there on Windows.
    """
    paths = (os.path.join(folder.strip('"'), file_name) for folder in (*os.get_exec_path(), *more_folders))
    return next((path for path in paths if os.path.isabs(path) and _is_program(path)), None)


def _is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
