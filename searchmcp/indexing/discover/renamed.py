"""Keeps a removal in force when what it took out, or a folder above that, gets another name."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from searchmcp.indexing.discover import stamps
from searchmcp.indexing.passes import opening
from searchmcp.model import Seen
from searchmcp.paths import Folders, ancestors
from searchmcp.store.state import Removals


def folders_above(folders: Folders, removed: Sequence[str]) -> dict[str, str]:
    """The identity of each folder that leads to a removed path."""
    above = {step for path in removed for step in ancestors(path)[1:-1]}
    return {path: identity for path in above if (identity := identity_of(folders, path))}


def moved_removals(folders: Folders, removed: Sequence[str], known: Removals, new_files: Sequence[Seen]) -> set[str]:
    """Where the removed paths that are gone from the disk now are."""
    missing = {path for path in removed if not os.path.lexists(folders.on_disk(path))}
    if not missing or not new_files:
        return set()
    return {*_by_folder(folders, missing, known, new_files), *_by_bytes(folders, missing, known, new_files)}


def _by_folder(folders: Folders, missing: set[str], known: Removals, new_files: Sequence[Seen]) -> Iterator[str]:
    """A folder keeps its identity when it is renamed, whatever has been edited in it."""
    below: dict[str, list[str]] = {}
    for path in missing:
        for step in ancestors(path)[1:-1]:
            if step in known.folders:
                below.setdefault(known.folders[step], []).append(path[len(step) :])
    for folder in {step for seen in new_files for step in ancestors(seen[0])[1:-1]} if below else ():
        for rest in below.get(identity_of(folders, folder) or "", ()):
            # A new folder can be given a deleted one's identity, so the same names must be in it too.
            if os.path.lexists(folders.on_disk(folder + rest)):
                yield folder + rest


def _by_bytes(folders: Folders, missing: set[str], known: Removals, new_files: Sequence[Seen]) -> Iterator[str]:
    """A move to another drive keeps no identity, and is told by the files' hashes."""
    for path, size, stamp in new_files:
        candidates = known.files.get(size, {}) if size else {}
        if not any(removal in missing for removal, _ in candidates.values()):
            continue
        with suppress(OSError):
            stream, _ = opening.opened(folders, path, folders.on_disk(path), stamp)
            with stream:
                [digest] = opening.hashes(stream, [size], lambda: None)
            if digest in candidates and candidates[digest][0] in missing:
                identity = candidates[digest][1]
                # The removed folder itself, if it is among those above the file. Else the file alone.
                yield next((s for s in ancestors(path)[1:-1] if identity_of(folders, s) == identity), path)


def identity_of(folders: Folders, path: str) -> str | None:
    try:
        return stamps.identity(os.stat(folders.on_disk(path)))
    except OSError:
        return None
