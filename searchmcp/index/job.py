"""A job: the background work on one index, and what it has been asked to do. The coordinator owns it."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from searchmcp.indexing.discover.survey import Survey

# A job that is told to wind down has had at least this long to read, so that each short-lived command gets on.
_LEAST_SECONDS = 1.0


class Phase(Enum):
    # Another process holds the writer's lock.
    LOCKED_OUT = auto()
    # Erasing, looking for changes, extracting and analysing.
    READING = auto()
    # OCR, then compaction. New orders go first.
    FINISHING = auto()
    ENDED = auto()


@dataclass(eq=False)
class Order:
    # Bring the indexed paths at or below this one up to date. None for what needs no documents: erasing and analysing.
    under: str | None
    # By the user, and not by a check before a reply.
    was_asked: bool = False
    survey: Survey | None = None
    # Its changes are counted in the index itself, and then they are read.
    is_recorded: bool = False
    is_read: bool = False


@dataclass(eq=False)
class Job:
    phase: Phase = Phase.READING
    # Those that no round has taken yet.
    orders: list[Order] = field(default_factory=list)
    # Calls that wait for its end.
    waiters: int = 0
    tally: Counter[str] = field(default_factory=Counter)
    error: Exception | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    is_winding_down: bool = False
    # Once it has looked at the folders, it goes on to OCR.
    has_surveyed: bool = False
    began_reading: float = float("inf")

    @property
    def is_active(self) -> bool:
        return self.phase is not Phase.ENDED

    def is_out_of_time(self) -> bool:
        return self.is_winding_down and time.monotonic() - self.began_reading > _LEAST_SECONDS

    def has_other_work(self) -> bool:
        return bool(self.orders) or self.is_out_of_time()
