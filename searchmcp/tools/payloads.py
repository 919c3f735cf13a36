"""Results as JSON data, for the tools that reply with it and for `--json`."""

from typing import Any

import apsw

from searchmcp import __version__, results
from searchmcp.model import Progress, Status
from searchmcp.tools import wording
from searchmcp.tools.wording import moment

Payload = dict[str, Any]


def search(result: results.SearchResult, *, all_fragments: bool = False, compact: bool = False) -> Payload:
    shown_to = result.offset + len(result.documents)
    return present(
        query=result.query,
        index=result.index_name,
        interpretedAs=result.interpreted_as,
        documentsFound=result.documents_found,
        documentsReturned=len(result.documents),
        totalOccurrences=result.total_occurrences,
        truncated=shown_to < result.documents_found,
        nextOffset=shown_to if shown_to < result.documents_found else None,
        **closing(result),
        documents=[_found(document, all_fragments, compact) for document in result.documents],
    )


def closing(result: results.Answered) -> Payload:
    """What every answer says of itself."""
    age = None if result.checked_seconds_ago is None else round(result.checked_seconds_ago)
    return present(hint=result.hint or None, coverage=result.coverage, checkedSecondsAgo=age)


def mail(found: results.Mail | None) -> Payload:
    if found is None:
        return {}
    values = {"from": wording.brief(found.sender), "subject": wording.brief(found.subject), "date": moment(found.date)}
    return {key: value for key, value in values.items() if value}


def _found(document: results.FoundDocument, all_fragments: bool, compact: bool) -> Payload:
    best = document.fragments[0] if document.fragments and not all_fragments else None
    return present(
        filePath=document.file_path,
        innerPath=document.inner_path or None,
        **mail(document.mail),
        relevance=document.relevance,
        occurrences=document.occurrences,
        terms=None if compact else list(dict.fromkeys(term for field in document.fields for term in field.terms)),
        fields=None if compact else [field._asdict() for field in document.fields],
        modified=moment(document.modified),
        sameAs=document.same_as and wording.full_name(*document.same_as),
        status=None if document.status == Status.INDEXED else document.status,
        location=best and (best.cited_at or None),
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
    return present(
        index=result.index_name,
        documentsFound=result.documents_found,
        documentsReturned=len(result.documents),
        truncated=shown_to < result.documents_found,
        nextOffset=shown_to if shown_to < result.documents_found else None,
        coverage=dict(result.coverage) or None,
        documents=list(map(listed, result.documents)),
    )


def listed(document: results.ListedDocument) -> Payload:
    return present(
        filePath=document.file_path,
        innerPath=document.inner_path or None,
        **mail(document.mail),
        status=document.status,
        reason=document.reason or None,
        type=document.type or None,
        size=document.size,
        modified=moment(document.modified),
    )


def info(result: results.IndexInfo) -> Payload:
    return present(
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
    return present(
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
    return listed(result.document) | present(
        characters=result.characters,
        lastPage=result.last_page,
        nextOffset=result.next_offset,
        coverage=dict(result.coverage) if wording.gap_counts(result.coverage) else None,
        **(result.envelope._asdict() if result.envelope else {}),
        pieces=list(map(_piece, result.pieces)),
    )


def _piece(piece: results.Piece) -> Payload:
    return present(location=piece.location, offset=piece.offset, text=piece.text, header=piece.header or None)


def progress(state: Progress | None) -> Payload | None:
    if state is None:
        return None
    seconds = None if state.seconds_left is None else round(state.seconds_left)
    return present(done=state.done, total=state.total, secondsLeft=seconds, ocr=state.ocr or None)


def license_status() -> Payload:
    return {
        "mode": "unrestricted",
        "documentsCapped": False,
        "resultsCapped": False,
        "note": "Neither documents nor results are capped. Counts are exact.",
        "searchmcpVersion": __version__,
        "sqliteVersion": apsw.sqlite_lib_version(),
    }


def present(**values: Any) -> Payload:
    return {key: value for key, value in values.items() if value is not None}
