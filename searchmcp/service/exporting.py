"""The use case that writes a table of results to the export folder."""

import time
from collections.abc import Iterator
from importlib import import_module
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from searchmcp import requests, results
from searchmcp.errors import ArgumentError, QueryError, SettingsError
from searchmcp.service.finding import Finding
from searchmcp.store import census

if TYPE_CHECKING:
    from searchmcp.export.gathering import Column, Deadline
    from searchmcp.export.table import Spool, Table
    from searchmcp.search.matcher import Matcher

_WRITERS = {"xlsx": "workbook", "csv": "delimited", "html": "report"}
# What counting may take beyond the time for quotes.
_COUNTING_SECONDS = 25
# What a workbook, the slowest format, takes to write for each row and for each query in a row.
_ROW_SECONDS, _COLUMN_SECONDS = 22e-6, 5e-6
# Quoting and writing together, so that the call ends well within the minute that clients wait.
_TOTAL_SECONDS, _MOST_WRITING_SECONDS = 38, 30
_LABEL_CHARACTERS = 60
_RANKED = (
    "Each document's likeliest passage is shown, even where it has none on the subject. "
    "The score compares passages, and is no proof of a match."
)


class Exporting(Finding):
    def export_results(
        self, request: requests.ExportRequest, *, quoting_seconds: float | None = None
    ) -> results.ExportResult:
        """After `quoting_seconds`, further matches get their count and no quote, and the result says how many."""
        from searchmcp.export import folder, gathering, table

        stem, kind = folder.stem_and_format(request.file_name, request.format)
        exports = self._settings.folders().exports
        if exports is None:
            raise SettingsError("no export folder is set. Set SEARCHMCP_EXPORT_PATH.")
        deadline = gathering.Deadline(quoting_seconds)
        with TemporaryFile() as scratch:
            title = stem if request.file_name else "Search results"
            made, hint = self._table(request, title, deadline, table.Spool(scratch))
            writer = import_module(f"searchmcp.export.{_WRITERS[kind]}")
            if made.rows.count > getattr(writer, "MOST_ROWS", made.rows.count):
                raise ArgumentError(f"{made.rows.count:,} rows are more than Excel holds. Give a path, or format csv.")
            with folder.new_file(exports, stem, kind) as (file, stream):
                writer.write(made, stream)
        return results.ExportResult(
            index_name=request.index_name,
            file=file,
            rows=made.rows.count,
            queries=made.queries,
            is_ranked=request.ranked,
            quotes_left_out=deadline.quotes_left_out,
            hint=hint,
            coverage=dict(made.coverage),
        )

    def _table(
        self, request: requests.ExportRequest, title: str, deadline: "Deadline", spool: "Spool"
    ) -> tuple["Table", str]:
        from searchmcp.export import gathering, table

        seconds = None if deadline.seconds is None else deadline.seconds + _COUNTING_SECONDS
        with self._matching(request, seconds) as (answer, matcher):
            if deadline.seconds is not None:
                deadline.seconds = min(deadline.seconds, _TOTAL_SECONDS - _writing_seconds(matcher, request))
            columns = list(_columns(matcher, request))
            gathering.gather(answer.snapshot, self._filter(answer.snapshot, request), columns, deadline, spool)
            queries = [column.summary() for column in columns]
            coverage, advice = answer.coverage_and_advice(matcher.coverage)
        facts = list(_facts(request, coverage, deadline.quotes_left_out))
        hint = " ".join(filter(None, (matcher.advice() if not spool.count else "", advice)))
        return table.Table(title, queries, spool, request.ranked, coverage, facts, self._settings.folders()), hint


def _writing_seconds(matcher: "Matcher", request: requests.ExportRequest) -> float:
    """An estimate. A table that would take too long is refused before any work is done on it."""
    rows = census.totals(matcher.snapshot).rows if matcher.within is None else len(matcher.within)
    seconds = rows * (_ROW_SECONDS + len(request.queries) * _COLUMN_SECONDS)
    if seconds > _MOST_WRITING_SECONDS:
        raise ArgumentError(
            f"{rows:,} rows for {len(request.queries)} query(s) cannot be written before this call times out. "
            "Give a path or fewer queries, or run `searchmcp export` in a terminal, which has no time limit."
        )
    return seconds


def _columns(matcher: "Matcher", request: requests.ExportRequest) -> Iterator["Column"]:
    from searchmcp.export.gathering import QueryColumn, RankedColumn
    from searchmcp.query.parser import parse

    for number, query in enumerate(request.queries):
        label = request.labels[number] if request.labels else ""
        if not label.strip():
            label = query if len(query) <= _LABEL_CHARACTERS else f"{query[: _LABEL_CHARACTERS - 1]}…"
        try:
            yield (
                RankedColumn(matcher, label, query)
                if request.ranked
                else QueryColumn(matcher, label, query, parse(query))
            )
        except QueryError as error:
            raise QueryError(f"query {number + 1} of {len(request.queries)}: {error}") from None


def _facts(request: requests.ExportRequest, coverage: results.Coverage, left_out: int) -> Iterator[tuple[str, str]]:
    yield "Made", time.strftime("%Y-%m-%d %H:%M (UTC%z)")
    yield "Searched", f"{coverage['documentsSearched']:,} documents of index '{request.index_name}'"
    if request.all_paths:
        yield "Only in", ", ".join(request.all_paths)
    if request.file_type:
        yield "Only of type", request.file_type
    options = {"other forms of words": request.word_forms, "typos": request.fuzzy}
    if request.ranked:
        yield "Method", _RANKED
    elif any(options.values()):
        yield "Also matched", ", ".join(name for name, is_on in options.items() if is_on)
    if request.case_sensitive and not request.ranked:
        yield "Capitals", "as typed"
    if left_out:
        yield "Quotes left out", f"{left_out:,} matches have no quote, since time ran out."
