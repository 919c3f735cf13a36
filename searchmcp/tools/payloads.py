"""Results as JSON data, for the tools that reply with it and for `--json`."""

import time
from typing import Any

import apsw

from searchmcp import __version__, results
from searchmcp.model import Progress, Status
from searchmcp.tools import wording

Payload = dict[str, Any]


def search(result: results.SearchResult, *, all_fragments: bool = False) -> Payload:
    shown_to = result.offset + len(result.documents)
    return _present(
        query=result.query,
        index=result.index_name,
        interpretedAs=result.interpreted_as,
        documentsFound=result.documents_found,
        documentsReturned=len(result.documents),
        totalOccurrences=result.total_occurrences,
        truncated=shown_to < result.documents_found,
        nextOffset=shown_to if shown_to < result.documents_found else None,
        hint=result.hint or None,
        coverage=result.coverage,
        checkedSecondsAgo=None if result.checked_seconds_ago is None else round(result.checked_seconds_ago),
        documents=[_found(document, all_fragments) for document in result.documents],
    )


def _found(document: results.FoundDocument, all_fragments: bool) -> Payload:
    best = document.fragments[0] if document.fragments and not all_fragments else None
    return _present(
        filePath=document.file_path,
        innerPath=document.inner_path or None,
        relevance=document.relevance,
        occurrences=document.occurrences,
        terms=list(dict.fromkeys(term for field in document.fields for term in field.terms)),
        fields=[field._asdict() for field in document.fields],
        status=None if document.status == Status.INDEXED else document.status,
        location=best and ((best.location if best.field == "content" else best.field) or None),
        snippet=best and best.text,
        fragments=[_fragment(fragment) for fragment in document.fragments] if all_fragments else None,
    )


def _fragment(fragment: results.Fragment) -> Payload:
    return {
        "field": fragment.field,
        "location": fragment.location,
        "offset": fragment.offset,
        "text": fragment.text,
    }


def listing(result: results.Listing) -> Payload:
    shown_to = result.offset + len(result.documents)
    return _present(
        index=result.index_name,
        documentsFound=result.documents_found,
        documentsReturned=len(result.documents),
        truncated=shown_to < result.documents_found,
        nextOffset=shown_to if shown_to < result.documents_found else None,
        coverage=dict(result.coverage) or None,
        documents=list(map(listed, result.documents)),
    )


def listed(document: results.ListedDocument) -> Payload:
    return _present(
        filePath=document.file_path,
        innerPath=document.inner_path or None,
        status=document.status,
        reason=document.reason or None,
        type=document.type or None,
        size=document.size,
        modified=moment(document.modified),
    )


def info(result: results.IndexInfo) -> Payload:
    return _present(
        index=result.index_name,
        exists=result.exists,
        documentCount=result.document_count,
        indexedPaths=result.indexed_paths,
        documentsWithErrors=result.documents_with_errors,
        status=result.status,
        version=result.version,
        availableIndexes=result.available_indexes,
        supportedFormats=result.supported_formats,
        folders=result.folders or None,
        exportFolder=result.export_folder,
        indexFile=result.index_file,
        sizeBytes=result.size_bytes,
        lastChecked=moment(result.last_checked),
        excludedPaths=result.excluded_paths,
        coverage=result.gaps and result.gaps.coverage,
        hint=result.gaps and (" ".join(result.gaps.advice) or None),
    ) | ({"progress": progress(result.progress)} if result.exists else {})


def known_index(index: results.KnownIndex) -> Payload:
    return {
        "index": index.name,
        "indexFile": index.file,
        "folder": index.folder,
        "folderExists": index.folder_exists,
        "sizeBytes": index.size_bytes,
    }


def job(result: results.JobResult) -> Payload:
    return _present(
        index=result.index_name,
        path=result.path,
        finished=result.finished,
        added=result.added,
        updated=result.updated,
        removed=result.removed,
        documentCount=result.document_count,
        progress=progress(result.progress),
        coverage=result.gaps.coverage,
        notRead=list(map(listed, result.gaps.examples)),
        hint=" ".join(result.gaps.advice) or None,
    )


def document_text(result: results.DocumentText) -> Payload:
    return listed(result.document) | _present(
        characters=result.characters,
        lastPage=result.last_page,
        nextOffset=result.next_offset,
        coverage=dict(result.coverage) if wording.gap_counts(result.coverage) else None,
        pieces=[piece._asdict() for piece in result.pieces],
    )


def progress(state: Progress | None) -> Payload | None:
    if state is None:
        return None
    seconds = None if state.seconds_left is None else round(state.seconds_left)
    return _present(done=state.done, total=state.total, secondsLeft=seconds, ocr=state.ocr or None)


def license_status() -> Payload:
    return {
        "mode": "unrestricted",
        "documentsCapped": False,
        "resultsCapped": False,
        "note": "Neither documents nor results are capped. Counts are exact.",
        "searchmcpVersion": __version__,
        "sqliteVersion": apsw.sqlite_lib_version(),
    }


def moment(seconds: float | None) -> str | None:
    try:
        return None if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
    except (OverflowError, OSError, ValueError):
        # A file can claim any time at all.
        return None


def _present(**values: Any) -> Payload:
    return {key: value for key, value in values.items() if value is not None}
