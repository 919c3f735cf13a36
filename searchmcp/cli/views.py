"""Results laid out for a person."""

from collections.abc import Iterator

from searchmcp import results
from searchmcp.cli.terminal import as_commands, harmless, styled
from searchmcp.tools import payloads, wording


def found(result: results.SearchResult, *, with_offsets: bool) -> Iterator[str]:
    for document in result.documents:
        name = styled(wording.title(document.file_path, document.inner_path), "name")
        yield f"{name}  {styled(f'{document.occurrences} occurrence(s)', 'note')}"
        for fragment in document.fragments:
            place = fragment.location if fragment.field == "content" else fragment.field
            citation = wording.citation(fragment) if with_offsets else wording.one_line(place)
            yield f"  {styled(f'[{citation}] ', 'place') if citation else ''}{_highlighted(fragment)}"
        if document.fragments:
            yield ""
    searched = result.coverage["documentsSearched"]
    yield harmless(
        f"{result.documents_found} of {searched} document(s) match {wording.one_line(result.interpreted_as)}"
    )
    left_out = [line for line in wording.left_out(result) if with_offsets or line.startswith("Not shown")]
    yield from (styled(as_commands(line), "note") for line in (*left_out, *wording.notes(result)))


def _highlighted(fragment: results.Fragment) -> str:
    pieces, position = [], 0
    for start, end in fragment.marks:
        start = max(start, position)
        if end > start:
            pieces += [harmless(fragment.text[position:start]), styled(fragment.text[start:end], "match")]
            position = end
    return "".join(pieces) + harmless(fragment.text[position:])


def listing(result: results.Listing) -> Iterator[str]:
    for document in result.documents:
        day = (payloads.moment(document.modified) or "")[:10]
        reason = styled(f"  {wording.one_line(document.reason)}", "warning") if document.reason else ""
        name = harmless(wording.title(document.file_path, document.inner_path))
        yield f"{document.status:<16} {_size(document.size):>8}  {day:<10}  {name}{reason}"
    shown_to = result.offset + len(result.documents)
    more = f" Go on with --offset {shown_to}." * (shown_to < result.documents_found)
    yield styled(f"{len(result.documents)} of {result.documents_found} document(s).{more}", "note")
    if counts := wording.gap_counts(result.coverage):
        yield styled(f"Not fully read: {counts}.", "note")


def info(result: results.IndexInfo) -> Iterator[str]:
    if not result.exists:
        yield f"Index '{result.index_name}' does not exist. Create it with `searchmcp index`."
    rows = {
        "Index": result.exists and f"{result.index_name} ({result.status}, format {result.version})",
        "File": result.exists and f"{result.index_file} ({_size(result.size_bytes)})",
        "Folders": ", ".join(result.folders),
        "Exports": result.export_folder,
        "Documents": result.exists and str(result.document_count),
        "Indexed": ", ".join(result.indexed_paths),
        "Excluded": ", ".join(result.excluded_paths),
        "Last checked": payloads.moment(result.last_checked),
        "Progress": result.progress and wording.progress(result.progress),
        "All indexes": ", ".join(result.available_indexes),
        "Formats": " ".join(result.supported_formats or ()),
    }
    yield from (f"{label:<13}{harmless(wording.one_line(str(value)))}" for label, value in rows.items() if value)
    if result.gaps:
        yield from (styled(as_commands(line), "warning") for line in wording.gaps(result.gaps))
    if result.machine_indexes:
        yield "\nIndexes on this machine:"
    for index in result.machine_indexes:
        folder = index.folder if index.folder_exists else f"{index.folder} (the folder is gone)"
        yield harmless(wording.one_line(f"  {index.name}  {_size(index.size_bytes)}  of {folder}  in {index.file}"))


def _size(size: int | None) -> str:
    for unit, length in (("GB", 10**9), ("MB", 10**6), ("KB", 10**3)):
        if size and size >= length:
            return f"{size / length:.1f} {unit}"
    return "" if size is None else f"{size} B"
