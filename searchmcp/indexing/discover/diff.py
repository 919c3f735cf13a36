"""Compares what a walk sees with what the index recorded. It touches neither."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from searchmcp.indexing.discover.walk import Notes
from searchmcp.model import Seen, Status
from searchmcp.paths import ancestors, is_under
from searchmcp.store.state import Recorded


@dataclass
class Changes:
    to_read: list[Seen] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    offline: dict[str, str] = field(default_factory=dict)
    back_online: list[str] = field(default_factory=list)
    # Path, stamp, status and reason.
    passed_over: list[tuple[str, int, Status, str]] = field(default_factory=list)
    folders: dict[str, str] = field(default_factory=dict)
    forgotten_folders: list[str] = field(default_factory=list)
    # Indexed paths where another folder stands now, with none of the files that were there.
    replaced_roots: list[str] = field(default_factory=list)
    # Further documents folders that the index is to take in, by name.
    new_folders: dict[str, str] = field(default_factory=dict)
    # New names of what was removed, and the identities of the folders above removals.
    moved_removals: set[str] = field(default_factory=set)
    above_removals: dict[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.to_read) or self._has_more_than_reading()

    def has_news(self, recorded: Recorded) -> bool:
        """Whether there is anything beside the files that the index already has as pending."""
        return self._has_more_than_reading() or not all(recorded.is_pending(seen[0]) for seen in self.to_read)

    def paths(self) -> set[str]:
        """Of the files whose stored text is to be replaced or dropped, or cannot be made again now."""
        return {*self.gone, *self.offline, *(seen[0] for seen in self.to_read), *(row[0] for row in self.passed_over)}

    def _has_more_than_reading(self) -> bool:
        lists = (self.gone, self.offline, self.back_online, self.passed_over, self.new_folders, self.moved_removals)
        return any(lists)


def compare(
    files: Iterable[list[Seen]], notes: Notes, roots: Sequence[str], recorded: Recorded, *, retry_failed: bool
) -> Changes:
    """`notes` are those of the walk that gives `files`."""
    changes = Changes()
    unseen = recorded.stamps.copy()
    special = recorded.offline | recorded.failed if retry_failed else recorded.offline
    for seen in chain.from_iterable(files):
        if unseen.pop(seen[0], None) != seen[2]:
            changes.to_read.append(seen)
        elif seen[0] in special:
            if seen[0] in recorded.offline:
                changes.back_online.append(seen[0])
            else:
                changes.to_read.append(seen)
    for path, (status, reason) in notes.passed_over.items():
        # A file that is out of sight for now keeps its text, as those in such a folder do.
        if path in notes.unreachable and recorded.stamps.get(path, _stamp(reason)) != _stamp(reason):
            continue
        if unseen.pop(path, None) != _stamp(reason):
            changes.passed_over.append((path, _stamp(reason), status, reason))
    # A folder that was never seen has no files to count, and counts as one itself.
    never_seen = [root for root in roots if root and root in notes.unreachable and not recorded.counts[root]]
    unknown = [p for p in (*notes.placeholders, *never_seen) if p not in recorded.stamps and p not in notes.passed_over]
    _sort_unseen(changes, notes, recorded, [*unseen, *unknown])
    _compare_folders(changes, notes, roots, recorded)
    return changes


def _stamp(reason: str) -> int:
    return zlib.crc32(reason.encode())


def _sort_unseen(changes: Changes, notes: Notes, recorded: Recorded, unseen: Sequence[str]) -> None:
    out_of_sight = notes.unreachable | notes.placeholders
    for path in unseen:
        reason = next(filter(None, map(out_of_sight.get, ancestors(path))), None) if out_of_sight else None
        if reason is None:
            changes.gone.append(path)
        elif path not in recorded.offline:
            changes.offline[path] = reason


def _compare_folders(changes: Changes, notes: Notes, roots: Sequence[str], recorded: Recorded) -> None:
    changes.folders = {path: now for path, now in notes.folders.items() if recorded.folders.get(path) != now}
    changes.forgotten_folders = [
        path
        for path in recorded.folders.keys() - notes.folders.keys()
        if any(is_under(path, root) for root in roots) and not notes.unreachable.keys() & ancestors(path)
    ]
    for root in changes.folders.keys() & recorded.folders.keys() & set(roots):
        held = sum(is_under(path, root) for path in recorded.stamps)
        if held and held == sum(is_under(path, root) for path in changes.gone):
            changes.replaced_roots.append(root)
