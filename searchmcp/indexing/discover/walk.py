"""Walks the indexed folders, by `stat` alone. It never opens a file or leaves the folder that it is in."""

import errno
import os
import re
import stat
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from searchmcp.errors import cause_of
from searchmcp.indexing.discover import stamps
from searchmcp.indexing.discover.rules import Exclusion, ScopeRules
from searchmcp.model import Scope, Seen, Status
from searchmcp.paths import Folders, contains, from_system, is_under, literal

_PASSED_OVER = frozenset({"node_modules", "__pycache__"})
_HIDDEN = (".", "~$")
_PLACEHOLDER = "it is only in the cloud: download it, or have its folder kept on this device"
_MISSING = "the folder is missing"
_PASSWORDS = "it is the file of passwords"
_ENOUGH_TO_SHARE = 48
# A document that Apple's programs saved as a folder. One file has its text, and the rest are its
# pictures, and previews and settings that would pass for documents.
_BUNDLES = (".pages", ".numbers", ".key")
_BUNDLE_TEXTS = frozenset({"Index.zip", "index.xml.gz", "index.apxl.gz"})
_BUNDLE_CLUTTER = re.compile(r"Metadata|QuickLook|thumbs|Contents|preview(?:-\w+)?\.jpg|.*\.plist")


class Folder(NamedTuple):
    path: str
    location: str
    # That of the folder above, or None for an indexed path.
    outer_device: int | None


class Plan(NamedTuple):
    """What a walk goes by."""

    folders: Folders
    scope: Scope
    # The identities of indexed folders and mount points, as last seen.
    known_folders: Mapping[str, str]
    passwords_file: str | None


class Notes(NamedTuple):
    """All that a walk met but ordinary files, by path."""

    passed_over: dict[str, tuple[Status, str]]
    # Files and folders that cannot be seen now, with the reason. What was indexed there stays.
    unreachable: dict[str, str]
    placeholders: dict[str, str]
    # The identities of indexed folders and mount points.
    folders: dict[str, str]
    # Those that are yet to be followed, with their system paths.
    links: dict[str, str]

    def update(self, other: "Notes") -> None:
        for own, more in zip(self, other, strict=True):
            own.update(more)  # type: ignore[attr-defined]


# Walks below some folders in place of `FolderWalk.below`.
Sharing = Callable[[Sequence[Folder]], Iterator[list[Seen]]]


class FolderWalk:
    """Gives the ordinary files, some at a time. Everything else is in `notes` afterwards."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.notes = Notes({}, {}, {}, {}, {})
        self._folders = folders = plan.folders
        self._rules = ScopeRules(plan.scope)
        self._passwords_file = plan.passwords_file and literal(plan.passwords_file)
        # Another documents folder inside this one has a walk, and paths, of its own.
        self._apart = {literal(folder) for folder in (folders.indexes, folders.exports, *folders.all) if folder}
        # The documents folder that the walk is in, and may not leave.
        self._documents = folders.documents
        # An indexed path inside another gets a walk of its own.
        self._not_entered = {*plan.scope.removed, *plan.scope.paths}
        self._excluded: Exclusion | None = None

    def files(self, roots: Sequence[str], sharing: Mapping[str, Sharing]) -> Iterator[list[Seen]]:
        for root in roots:
            self.enter(root)
            yield from self._root(root, sharing.get(root))
        for path in self.plan.known_folders.keys() - self.notes.folders.keys():
            # A mount point that went away with its drive.
            if any(is_under(path, root) for root in roots) and not os.path.lexists(self._folders.on_disk(path)):
                self.notes.unreachable.setdefault(path, _MISSING)

    def enter(self, root: str) -> None:
        """What is walked next lies under that indexed path."""
        self._excluded, self._documents = self._rules.exclusion(root), self._folders.split(root)[0]

    def below(self, folders: Iterable[Folder], share: Sharing | None = None) -> Iterator[list[Seen]]:
        """Level by level, so that there are soon enough folders to share."""
        waiting = deque(folders)
        while waiting and not (share and len(waiting) >= _ENOUGH_TO_SHARE):
            yield self._files_in(waiting.popleft(), waiting)
        if share and waiting:
            yield from share(list(waiting))

    def _root(self, root: str, share: Sharing | None) -> Iterator[list[Seen]]:
        location = self._folders.on_disk(root)
        is_top = not self._folders.split(root)[1]
        if not is_top and root not in self.plan.known_folders and not os.path.isdir(location):
            # A single file is gone only if its folder is there to say so.
            parent = root.rpartition("/")[0]
            with ExitStack() as held:
                if self._entries(Folder(parent, os.path.dirname(location), None), held, report_as=root) is None:
                    return
        if not os.path.exists(location) and not os.path.islink(location):
            if is_top or root in self.plan.known_folders:
                self._note_missing(root, location)
            return
        followed = {os.path.realpath(location)}
        yield from self._follow(root, location, None, share)
        while links := sorted(self.notes.links.items()):
            self.notes.links.clear()
            for path, link in links:
                yield from self._follow(path, link, followed)

    def _note_missing(self, root: str, location: str) -> None:
        try:
            os.stat(location)
        except (FileNotFoundError, NotADirectoryError):
            self.notes.unreachable[root] = _MISSING
        except OSError as error:
            self._cannot_see(root, error)

    def _follow(
        self, path: str, link: str, followed: set[str] | None, share: Sharing | None = None
    ) -> Iterator[list[Seen]]:
        """Go where a link, or an indexed path, leads. Each folder is entered through one link at most."""
        target = os.path.realpath(link)
        if not contains(self._documents, target):
            self.notes.passed_over[path] = Status.UNREADABLE, "a link that leads outside the documents folder"
            return
        if self._folders.is_ours(target):
            return
        try:
            status = os.stat(target)
        except OSError as error:
            self._cannot_follow(path, error)
            return
        if not stat.S_ISDIR(status.st_mode):
            yield self._file(path, target, status)
        elif followed is None:
            yield from self.below([Folder(path, target, None)], share)
        elif contains(target, os.path.realpath(os.path.dirname(link))):
            self.notes.passed_over[path] = Status.UNSUPPORTED, "a link that loops back to a folder above it"
        elif not any(contains(other, target) and not _is_hidden_in(other, target) for other in followed):
            followed.add(target)
            yield from self.below([Folder(path, target, None)])

    def _cannot_follow(self, path: str, error: OSError) -> None:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            cause = "loops" if error.errno == errno.ELOOP else "leads nowhere"
            self.notes.passed_over[path] = Status.UNREADABLE, f"a link that {cause}"
        else:
            self._cannot_see(path, error)

    def _files_in(self, folder: Folder, subfolders: deque[Folder]) -> list[Seen]:
        """Adds to `subfolders`. This loop is most of an update's time."""
        found: list[Seen] = []
        prefix, not_entered, excluded = folder.path and folder.path + "/", self._not_entered, self._excluded
        is_plain = not stamps.HAS_FLAGS and folder.location != os.path.dirname(self._passwords_file or "")
        with ExitStack() as held:
            device, entries = self._entries(folder, held, report_as=folder.path) or (0, [])
            for entry in entries:
                path = prefix + from_system(entry.name)
                if path in not_entered or (excluded and excluded(path + "/" if _is_folder(entry) else path)):
                    continue
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                except OSError as error:
                    self._cannot_see(path, error)
                    continue
                if is_plain and stat.S_ISREG(status.st_mode):
                    found.append((path, status.st_size, stamps.stamp(status)))
                elif not stamps.is_hidden(status):
                    location = os.path.join(folder.location, entry.name)
                    if stat.S_ISLNK(status.st_mode) or stamps.is_junction(status):
                        self.notes.links[path] = location
                    elif not stat.S_ISDIR(status.st_mode):
                        found += self._file(path, location, status)
                    elif location not in self._apart:
                        subfolders.append(Folder(path, location, device))
        return found

    def _file(self, path: str, location: str, status: os.stat_result) -> list[Seen]:
        if location == self._passwords_file:
            self.notes.passed_over[path] = Status.WITHHELD, _PASSWORDS
        elif not stat.S_ISREG(status.st_mode):
            self.notes.passed_over[path] = Status.UNSUPPORTED, "a pipe, socket or device, not a file"
        elif stamps.is_placeholder(status):
            self.notes.placeholders[path] = _PLACEHOLDER
        else:
            return [(path, status.st_size, stamps.stamp(status))]
        return []

    def _entries(self, folder: Folder, held: ExitStack, report_as: str) -> tuple[int, list[os.DirEntry[str]]] | None:
        """A folder's device and visible entries, or None if it cannot be trusted to show its files."""
        try:
            status = os.stat(folder.location)
            with os.scandir(_opened(folder.location, held)) as listing:
                entries = list(listing)
        except FileNotFoundError as error:
            if folder.outer_device is None:
                self.notes.unreachable[report_as] = _MISSING
            elif _is_listed(folder.location):
                self._cannot_see(report_as, error)
            return None
        except OSError as error:
            self._cannot_see(report_as, error)
            return None
        visible = [e for e in entries if not e.name.startswith(_HIDDEN) and e.name not in _PASSED_OVER]
        if folder.path.lower().endswith(_BUNDLES) and any(entry.name in _BUNDLE_TEXTS for entry in visible):
            visible = [entry for entry in visible if not _BUNDLE_CLUTTER.fullmatch(entry.name)]
        identity = stamps.identity(status)
        if not visible and self.plan.known_folders.get(folder.path, identity) != identity:
            self.notes.unreachable[report_as] = (
                "the folder is empty and is not the one last seen: is its drive mounted?"
            )
            return None
        if status.st_dev != folder.outer_device:
            self.notes.folders[folder.path] = identity
        if len(visible) < len(entries):
            self._note_icloud_stubs(folder.path, entries)
        return status.st_dev, visible

    def _note_icloud_stubs(self, folder: str, entries: Sequence[os.DirEntry[str]]) -> None:
        """Before macOS 14, iCloud put a hidden ".name.icloud" in the place of a file that it evicted."""
        for name in (entry.name for entry in entries if entry.name.endswith(".icloud") and entry.name[0] == "."):
            path = (folder and folder + "/") + from_system(name[1 : -len(".icloud")])
            if path not in self.plan.scope.removed and not (self._excluded and self._excluded(path)):
                self.notes.placeholders[path] = _PLACEHOLDER

    def _cannot_see(self, path: str, error: OSError) -> None:
        reason = f"cannot be listed: {cause_of(error)}"
        self.notes.unreachable[path] = reason
        self.notes.passed_over[path] = Status.UNREADABLE, reason


def _opened(folder: str, held: ExitStack) -> Any:
    """What to list. Given a descriptor, the system need not walk the whole path again for each `stat`."""
    if sys.platform == "win32":
        return folder
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    held.callback(os.close, descriptor)
    return descriptor


def _is_listed(location: str) -> bool:
    """Tells a folder that cannot be opened from one that was deleted a moment ago."""
    parent, name = os.path.split(location)
    try:
        return name in os.listdir(parent)
    except OSError:
        return False


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        # A link that loops.
        return False


def _is_hidden_in(folder: str, location: str) -> bool:
    return any(name.startswith(_HIDDEN) or name in _PASSED_OVER for name in location[len(folder) :].split(os.sep))
