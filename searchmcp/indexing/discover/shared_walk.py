"""Shares the walk of a large tree with worker processes. Threads gain nothing: most of a `stat` is Python's work."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial

from searchmcp.indexing.discover.walk import Folder, FolderWalk, Notes, Plan, Sharing
from searchmcp.indexing.workers.executor import Channel, Crash
from searchmcp.model import Seen

# It takes about as long to start a process as to walk half as many.
FILES_PER_PROCESS = 40_000
_STALL_SECONDS = 20
_LOTS_PER_WORKER = 3

_Lot = tuple[Folder, ...]


def sharing(walk: FolderWalk, counts: Mapping[str, int], most_processes: int) -> dict[str, Sharing]:
    """For the indexed paths that are worth it, by the `counts` of the files that they had."""
    processes = {root: min(most_processes, count // FILES_PER_PROCESS) for root, count in counts.items()}
    return {root: partial(_walk_shared, walk, root, count) for root, count in processes.items() if count > 1}


def _walk_shared(walk: FolderWalk, root: str, processes: int, folders: Sequence[Folder]) -> Iterator[list[Seen]]:
    """The files below `folders`. This process takes its share too."""
    from searchmcp.indexing.workers.pool import ProcessPool
    from searchmcp.indexing.workers.process import WorkerConfig

    theirs = [folder for number, folder in enumerate(folders) if number % processes]
    count = min(len(theirs), _LOTS_PER_WORKER * (processes - 1))
    lots = [tuple(theirs[start::count]) for start in range(count)]
    with closing(ProcessPool(processes - 1, WorkerConfig(_STALL_SECONDS, {}))) as pool:
        results = pool.map(partial(_walker, walk.plan, root), lots)
        yield from walk.below(folders[::processes])
        for lot, result in zip(lots, results, strict=True):
            if isinstance(result, Crash):
                yield from walk.below(lot)
            else:
                walk.notes.update(result[1])
                yield result[0]


def _walker(plan: Plan, root: str, channel: Channel) -> Callable[[_Lot], tuple[list[Seen], Notes]]:
    def walk_lot(lot: _Lot) -> tuple[list[Seen], Notes]:
        walk, files = FolderWalk(plan), []
        walk.enter(root)
        for found in walk.below(lot):
            files += found
            channel.heartbeat()
        return files, walk.notes

    return walk_lot
