"""What a job and its workers send each other, as pickles over the workers' pipes."""

from collections.abc import Set
from typing import NamedTuple

from searchmcp.model import Part, Segment
from searchmcp.store.writer import FileFacts


class Briefing(NamedTuple):
    documents: str
    # The keys of contents that the index has, and that need no extracting.
    known: Set[str]
    ocr_languages: str | None


class Task(NamedTuple):
    path: str
    size: int
    stamp: int
    cores: int = 1


class Outcome(NamedTuple):
    file: FileFacts
    # None where the content is not to be reused.
    key: str | None = None
    # Empty where the content was known and nothing was extracted.
    versions: str = ""
    # Set for a failure that may pass.
    failure: str = ""
    # The file changed or went away while it was read.
    moved_on: bool = False
    crashed: bool = False


class Report(NamedTuple):
    """News of the file being read: more documents, its outcome, or with neither a sign of life."""

    parts: list[tuple[Part, list[Segment]]]
    outcome: Outcome | None = None


class PictureTask(NamedTuple):
    """Sent in place of a briefing: draw one page."""

    location: str
    name: str
    inner_path: str
    page: int


class Refusal(NamedTuple):
    reason: str
