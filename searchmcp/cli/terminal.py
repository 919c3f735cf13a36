"""Writing to a terminal: colour only where someone is looking, and never a document's control codes."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from searchmcp.model import Progress

# All but tab and line feed, with the overrides that make text read backwards.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {"match": "1;31", "name": "1;35", "place": "32", "note": "2", "warning": "33"}
_COMMAND_WORDS = {
    "create_index with recreate=true": "`searchmcp create --recreate`",
    "add_to_index": "`searchmcp index`",
    "update_index": "`searchmcp update`",
    "remove_from_index": "`searchmcp remove`",
    "list_documents with that status": "`searchmcp list --status STATUS`",
    "list_documents": "`searchmcp list`",
    "find_passages": "`searchmcp passages`",
    "set wordForms": "add --word-forms",
    "Set recreate": "Add --recreate",
    "maxFragmentsPerDocument": "--max-fragments-per-document",
    "caseSensitive": "--case-sensitive",
    "path and fileType": "--path and --file-type",
    "innerPath": "--inner-path",
    "offset=": "--offset ",
}
# Names and text of the user's: a listed file, what lies between a line's single quotes, and other quoted text.
_USERS_TEXT = r"""^- .*|'.*'|"[^"\n]*"|‘.*’|“.*”"""
_ADVICE_WORDS = re.compile(rf"{_USERS_TEXT}|(?<![\w/.-])(?:{'|'.join(_COMMAND_WORDS)})(?![\w/-]*[./]\w)", re.MULTILINE)


def prepare() -> None:
    """A pipe gets UTF-8 on every system, and no character can stop the output."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def has_colour() -> bool:
    is_capable = sys.platform != "win32" or "WT_SESSION" in os.environ or "TERM" in os.environ
    return is_capable and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def harmless(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def harmless_json(text: str) -> str:
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def styled(text: str, style: str) -> str:
    return f"\x1b[{_STYLES[style]}m{harmless(text)}\x1b[0m" if has_colour() else harmless(text)


def as_commands(advice: str) -> str:
    """Advice names tools and arguments; here it should name commands and flags. The user's own words stay."""
    return _ADVICE_WORDS.sub(lambda found: _COMMAND_WORDS.get(found[0], found[0]), advice)


def warn(message: str) -> None:
    print(harmless(message), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.TextColumn("{task.description}"), bars.BarColumn(), bars.MofNCompleteColumn())
    with bars.Progress(*columns, bars.TimeRemainingColumn(), console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Looking", total=None)

        def show(state: Progress) -> None:
            if state.total:
                stage = "Reading scanned pages" if state.ocr else "Indexing"
                bar.update(task, description=stage, completed=state.done, total=state.total)

        yield show
