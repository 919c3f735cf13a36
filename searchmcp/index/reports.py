"""What an index says of itself: its state, its progress, and what it has not read."""

from collections.abc import Mapping

from searchmcp.index.answer import OFFLINE_ADVICE, Answer
from searchmcp.model import Filter, Progress, Status
from searchmcp.results import Gaps, IndexInfo, ListedDocument
from searchmcp.settings import Settings
from searchmcp.store import inventory, selection, state
from searchmcp.store.snapshot import Snapshot

_EXAMPLES_OF_EACH, _ERROR_PATHS = 3, 50
_GAPS = (
    Status.UNREADABLE,
    Status.PARTLY_READ,
    Status.PAGES_WITHOUT_TEXT,
    Status.UNSUPPORTED,
    Status.WITHHELD,
    Status.OFFLINE,
)


def described(bare: IndexInfo, answer: Answer, settings: Settings, *, is_being_written: bool) -> IndexInfo:
    """`bare`, with all that only the index's contents can tell."""
    snapshot = answer.snapshot
    scope = state.scope(snapshot.database, snapshot.hidden)
    coverage, _ = answer.coverage_and_advice(selection.select(snapshot, Filter()).coverage)
    _, errors = inventory.listing(snapshot, Filter(), (Status.UNREADABLE, Status.PARTLY_READ), _ERROR_PATHS)
    is_whole = Status.PENDING not in coverage and not scope.erase
    found = gaps(snapshot, coverage, settings)
    if answer.problem:
        found.advice.append(answer.problem)
    return bare._replace(
        exists=True,
        document_count=coverage["documentsSearched"],
        indexed_paths=tuple(path or "." for path in scope.paths),
        excluded_paths=(*(path or "." for path in scope.removed), *scope.patterns),
        documents_with_errors=tuple(dict.fromkeys(document.path for document in errors)),
        status="Indexing" if is_being_written else "Ready" if is_whole else "Incomplete",
        version=str(snapshot.database.format_version()),
        last_checked=answer.last_checked,
        progress=progress(snapshot) if is_being_written else None,
        gaps=found,
    )


def gaps(snapshot: Snapshot, coverage: Mapping[str, int], settings: Settings) -> Gaps:
    examples = [
        listed_document(row)
        for status in _GAPS
        if status in coverage
        for row in inventory.listing(snapshot, Filter(), (status,), _EXAMPLES_OF_EACH)[1]
    ]
    advice = [OFFLINE_ADVICE] if Status.OFFLINE in coverage else []
    if Status.PAGES_WITHOUT_TEXT in coverage and (missing := _ocr_advice(snapshot, settings)):
        advice.append(missing)
    return Gaps(dict(coverage), examples, advice)


def _ocr_advice(snapshot: Snapshot, settings: Settings) -> str:
    from searchmcp.extract import ocr
    from searchmcp.indexing.passes.ocr_waiting import languages_of

    languages = languages_of(snapshot.database, settings)
    if languages.lower() == "off":
        return "OCR is off: see SEARCHMCP_OCR_LANGUAGES and ocrLanguages."
    return ocr.missing_advice(languages)


def progress(snapshot: Snapshot) -> Progress:
    """The recorded progress is the last job's until this one has finished looking for files."""
    recorded = state.progress(snapshot.database)
    return recorded if recorded and recorded.done < recorded.total else Progress(0, 0)


def listed_document(row: inventory.Listed) -> ListedDocument:
    return ListedDocument(row.path, row.inner_path, row.status, row.reason, row.type, row.size, row.modified)
