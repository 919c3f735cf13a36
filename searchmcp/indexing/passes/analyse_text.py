"""The analyse pass in a worker: refold, check for secrets, and find values, all from stored text."""

from typing import NamedTuple

from searchmcp.extract import secrets
from searchmcp.extract.failures import log_fault
from searchmcp.indexing.segments import refolded
from searchmcp.indexing.workers.executor import Channel
from searchmcp.model import CONTENT, Segment
from searchmcp.store import stored_parts
from searchmcp.store.connection import Row
from searchmcp.store.stored_parts import Unanalysed
from searchmcp.text import fold
from searchmcp.text.analysis import analyse
from searchmcp.text.record import Analysis


class Findings(NamedTuple):
    """For some parts, by id."""

    analyses: list[tuple[int, Analysis]]
    # The text of those that an earlier version folded.
    refolded: dict[int, list[Segment]]
    # Why some must be withheld.
    secrets: dict[int, str]


class PartsTask(NamedTuple):
    # Plain tuples in the shape of `Unanalysed`, which cross to a worker more quickly.
    parts: list[Row]
    segment_rows: list[Row]


class Analyser:
    def __init__(self, keeps_secrets: bool, channel: Channel) -> None:
        self._keeps_secrets = keeps_secrets
        self._channel = channel

    def __call__(self, task: PartsTask) -> Findings:
        findings, texts = Findings([], {}, {}), stored_parts.by_part(task.segment_rows)
        for part in map(Unanalysed._make, task.parts):
            examine(part, texts.get(part.id, []), findings, keeps_secrets=self._keeps_secrets)
            self._channel.heartbeat()
        return findings


def examine(part: Unanalysed, segments: list[Segment], findings: Findings, *, keeps_secrets: bool) -> None:
    """Add one part's findings. Secrets come to light here in OCR text, and in what was stored unchecked."""
    if part.folding < fold.VERSION:
        segments = findings.refolded[part.id] = refolded(segments)
    if segments and not keeps_secrets:
        texts = [segment.text for segment in segments if segment.field == CONTENT]
        if reason := (part.inner_path and secrets.by_name(part.inner_path)) or secrets.by_content(
            part.inner_path, texts
        ):
            findings.secrets[part.id] = reason
            findings.refolded.pop(part.id, None)
            segments = []
    if analysis := analysed(segments):
        findings.analyses.append((part.id, analysis))


def analysed(segments: list[Segment]) -> Analysis | None:
    """None if our code fails on this text. The part then stays pending, and costs no other its values."""
    try:
        return analyse(segments)
    except Exception as error:
        log_fault(error)
        return None
