"""Compares what a scan sees with what the index recorded. It touches neither."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from searchmcp.indexing.scan import Scan, Seen
from searchmcp.model import Status
from searchmcp.paths import ancestors, is_under
from searchmcp.store.state import Recorded

Pace = Callable[[Iterable[Seen]], Iterable[Seen]]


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
    strangers: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.to_read) + len(self.gone) + len(self.offline) + len(self.back_online) + len(self.passed_over)


def compare(scan: Scan, roots: Sequence[str], recorded: Recorded, *, retry_failed: bool, pace: Pace = iter) -> Changes:
    changes = Changes()
    unseen = recorded.stamps.copy()
    special = recorded.offline | recorded.failed if retry_failed else recorded.offline
    for seen in pace(scan.files(roots)):
        if unseen.pop(seen[0], None) != seen[2]:
            changes.to_read.append(seen)
        elif seen[0] in special:
            if seen[0] in recorded.offline:
                changes.back_online.append(seen[0])
            else:
                changes.to_read.append(seen)
    for path, (status, reason) in scan.passed_over.items():
        # A file that is out of sight for now keeps its text, as those in such a folder do.
        if path in scan.unreachable and recorded.stamps.get(path, _stamp(reason)) != _stamp(reason):
            continue
        if unseen.pop(path, None) != _stamp(reason):
            changes.passed_over.append((path, _stamp(reason), status, reason))
    _sort_unseen(changes, scan, recorded, [*unseen, *(scan.placeholders.keys() - recorded.stamps.keys())])
    _compare_folders(changes, scan, roots, recorded)
    return changes


def _stamp(reason: str) -> int:
    return zlib.crc32(reason.encode())


def _sort_unseen(changes: Changes, scan: Scan, recorded: Recorded, unseen: Sequence[str]) -> None:
    out_of_sight = scan.unreachable | scan.placeholders
    for path in unseen:
        reason = next(filter(None, map(out_of_sight.get, ancestors(path))), None) if out_of_sight else None
        if reason is None:
            changes.gone.append(path)
        elif path not in recorded.offline:
            changes.offline[path] = reason


def _compare_folders(changes: Changes, scan: Scan, roots: Sequence[str], recorded: Recorded) -> None:
    changes.folders = {path: now for path, now in scan.folders.items() if recorded.folders.get(path) != now}
    changes.forgotten_folders = [
        path
        for path in recorded.folders.keys() - scan.folders.keys()
        if any(is_under(path, root) for root in roots) and not scan.unreachable.keys() & ancestors(path)
    ]
    for root in changes.folders.keys() & recorded.folders.keys() & set(roots):
        held = sum(is_under(path, root) for path in recorded.stamps)
        if held and held == sum(is_under(path, root) for path in changes.gone):
            changes.strangers.append(root)
