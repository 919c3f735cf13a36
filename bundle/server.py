"""Starts searchmcp for the desktop bundle. The arguments are the folders that the user picked."""

import os
import sys
from collections import Counter

from searchmcp.cli.main import main
from searchmcp.settings import unique_name


def folder_flags(picked):
    """A folder picker cannot give names, so further folders that share their last part get names here."""
    folders = list(dict.fromkeys(map(os.path.realpath, picked)))
    uses = Counter(map(os.path.basename, folders[1:]))
    further = [path if uses[os.path.basename(path)] == 1 else f"{unique_name(path)}={path}" for path in folders[1:]]
    return [f"--documents={folder}" for folder in folders[:1] + further]


if __name__ == "__main__":
    sys.argv[1:] = ["serve", *folder_flags(sys.argv[1:])]
    main()
