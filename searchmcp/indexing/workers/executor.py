"""What a pass needs from whatever runs its tasks, and what a task may ask of the process that it runs in."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol


class Task(NamedTuple):
    argument: Any
    # How long it will take, as the bytes of plain text that take as long to read.
    cost: int
    # The bytes that it takes up while it waits.
    size: int = 200


class Partial(NamedTuple):
    """A piece of a task's result, sent ahead of the rest."""

    value: Any
    # Whether a later task could go on from here, if this one were dropped.
    is_resumable: bool


class Crash(NamedTuple):
    """In place of a result: the task's process died twice on it, or stopped showing signs of life."""

    stalled: bool


class Delivery(NamedTuple):
    argument: Any
    # What the handler returned, a `Partial` or a `Crash`.
    result: Any


class Channel(Protocol):
    """A task's way back to the job."""

    # Results come faster than the job can store them, so further work on them delays nothing.
    has_time_to_spare: bool

    def send(self, message: Partial) -> None: ...

    def heartbeat(self) -> None:
        """Show that the task is getting on. Cheap enough to call at every step."""


# Called once in each process, to make the function that then takes each task's argument. It is pickled.
HandlerFactory = Callable[[Channel], Callable[[Any], Any]]


class Executor(Protocol):
    def begin(self, factory: HandlerFactory, tasks: Iterator[Task]) -> None:
        """Start on some tasks, when the last ones are done. `tasks` is advanced only in the caller's thread."""

    def take(self, seconds: float) -> list[Delivery] | None:
        """What has come in, once there is a batch of it or the time is up. None when no more will."""

    def start_no_more(self) -> bool:
        """Let only the tasks under way go on, to their end or a resumable point. True if that leaves work undone."""

    def close(self) -> None: ...
