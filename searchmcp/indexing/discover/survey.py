"""One comparison of the folders with an index. It reads the index first, and holds no lock while it walks."""

import os
import time
from collections.abc import Collection
from typing import NamedTuple

from searchmcp.errors import SettingsError
from searchmcp.indexing import extractor_versions
from searchmcp.indexing.discover.diff import Changes, compare
from searchmcp.indexing.discover.shared_walk import sharing
from searchmcp.indexing.discover.walk import FolderWalk, Plan
from searchmcp.model import Scope, Seen
from searchmcp.paths import ancestors, is_under
from searchmcp.settings import Settings
from searchmcp.store import state
from searchmcp.store.connection import Database
from searchmcp.store.snapshot import hidden_folders
from searchmcp.store.state import Recorded, Removals


class Baseline(NamedTuple):
    """What the index says of some of its paths."""

    revision: str
    scope: Scope
    roots: list[str]
    # Further documents folders that are to be indexed, and that the index does not know of yet.
    new_folders: dict[str, str]
    recorded: Recorded
    removals: Removals | None


class Rereading(NamedTuple):
    """The files whose stored text could be better, though they have not changed."""

    stale_recipes: list[int]
    faulty_recipes: list[int]
    files: list[Seen]


class Survey(NamedTuple):
    revision: str
    changes: Changes
    # What the walk took.
    seconds: float


def baseline(database: Database, settings: Settings, under: Collection[str] = ("",)) -> Baseline:
    hidden = hidden_folders(database, settings.more_folders)
    scope = state.scope(database, hidden)
    new_folders = _new_folders(database, settings, scope)
    scope = scope._replace(paths=(*scope.paths, *(f"@{name}" for name in new_folders)))
    roots = [root for root in scope.paths if any(is_under(root, path) for path in under)]
    removals = state.removals(database) if scope.removed else None
    recorded = state.recorded(database, roots, hidden)
    return Baseline(database.meta("revision"), scope, roots, new_folders, recorded, removals)


def rereading(database: Database, settings: Settings, *, was_asked: bool) -> Rereading:
    recipes = state.recipes(database)
    stale = extractor_versions.outdated(recipes, settings.passwords_file)
    if settings.index_secrets and not database.meta(state.SECRETS_ARE_KEPT):
        stale += state.recipes_of_withheld(database)
    faulty = extractor_versions.with_failures(recipes, was_asked=was_asked)
    hidden = hidden_folders(database, settings.more_folders)
    return Rereading(stale, faulty, state.files_made_by(database, stale + faulty, hidden))


def survey(known: Baseline, settings: Settings, *, retry_failed: bool) -> Survey:
    started = time.monotonic()
    walk = FolderWalk(Plan(settings.folders(), known.scope, known.recorded.folders, settings.passwords_file))
    files = walk.files(known.roots, sharing(walk, known.recorded.counts, settings.workers))
    changes = compare(files, walk.notes, known.roots, known.recorded, retry_failed=retry_failed)
    seconds = time.monotonic() - started
    changes.new_folders = known.new_folders
    if known.removals:
        _follow_removals(changes, known, known.removals, settings)
    return Survey(known.revision, changes, seconds)


def _follow_removals(changes: Changes, known: Baseline, removals: Removals, settings: Settings) -> None:
    from searchmcp.indexing.discover import renamed

    folders, removed = settings.folders(), known.scope.removed
    new_files = [seen for seen in changes.to_read if seen[0] not in known.recorded.stamps]
    moves = renamed.moved_removals(folders, removed, removals, new_files)
    # What the user has added by name is wanted.
    changes.moved_removals = targets = moves.difference(known.scope.paths)
    if targets:
        changes.to_read = [seen for seen in changes.to_read if targets.isdisjoint(ancestors(seen[0]))]
    above = renamed.folders_above(folders, [*removed, *targets])
    changes.above_removals = {path: now for path, now in above.items() if removals.folders.get(path) != now}


def _new_folders(database: Database, settings: Settings, scope: Scope) -> dict[str, str]:
    """An index of everything takes in each folder that it is given later."""
    held = state.more_folders(database)
    check_names(settings, held, may_move=False)
    if "" not in scope.paths:
        return {}
    spoken_for = {*scope.paths, *scope.removed}
    return {name: location for name, location in settings.more_folders if f"@{name}" not in spoken_for}


def check_names(settings: Settings, held: dict[str, str], *, may_move: bool) -> None:
    """Two folders under one name would hide each other's files. `held` are the index's further folders."""
    for name in (*held, *dict(settings.more_folders)):
        if os.path.lexists(os.path.join(settings.folders().documents, f"@{name}")):
            raise SettingsError(
                f"'@{name}' is both a further documents folder and an entry of the first. Rename the entry, or "
                "give the folder as NAME=PATH."
            )
    for name, location in settings.more_folders:
        if held.get(name, location) != location and not (may_move and not os.path.exists(held[name])):
            raise SettingsError(
                f"this index has another folder as '@{name}'. Give this one as NAME=PATH or, if it has only moved, "
                "call add_to_index."
            )
