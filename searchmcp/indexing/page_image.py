"""Draws a page in a worker, where a document that crashes its library cannot take the server with it."""

import tempfile
import threading
from collections.abc import Callable
from contextlib import closing

from searchmcp.errors import ReadError
from searchmcp.indexing.messages import PictureTask, Refusal
from searchmcp.indexing.process import WorkerDied, WorkerProcess
from searchmcp.paths import readable_name
from searchmcp.settings import Settings
from searchmcp.text.tokens import Span

_SECONDS = 30


def draw(
    settings: Settings, path: str, inner_path: str, page: int, find: Callable[[str], list[Span]]
) -> tuple[bytes, str]:
    """The image and its MIME type. The worker sends the page's text, and `find` says what to highlight."""
    task = PictureTask(settings.folders().on_disk(path), readable_name(path), inner_path, page)
    with (
        tempfile.TemporaryDirectory(prefix="searchmcp-") as scratch,
        closing(WorkerProcess(scratch)) as worker,
    ):
        timer = threading.Timer(_SECONDS, worker.kill)
        timer.daemon = True
        timer.start()
        try:
            worker.send(task)
            while isinstance(answer := worker.receive(), str):
                worker.send(find(answer))
        except WorkerDied:
            raise ReadError("the page could not be drawn: its reader crashed or hung.") from None
        finally:
            timer.cancel()
    if isinstance(answer, Refusal):
        raise ReadError(f"{answer.reason}.")
    return answer[0], answer[1]
