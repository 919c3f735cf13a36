"""The table as CSV. It has no second section, so that any program can read it as one table."""

import csv
import io
from collections.abc import Iterator
from typing import IO

from searchmcp.export.table import Row, Table, day, printable

# A spreadsheet takes a cell that starts so for a formula.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write(table: Table, stream: IO[bytes]) -> None:
    # Excel reads UTF-8 only after a byte order mark.
    with io.TextIOWrapper(stream, "utf-8-sig", newline="") as text:
        # Where the list separator is a semicolon, one in an unquoted cell would start a new cell.
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_inert, [*table.headers(), *(f"{query.label}: link" for query in table.queries)]))
        writer.writerows(map(_inert, _cells(table, row)) for row in table.rows)


def _cells(table: Table, row: Row) -> Iterator[str | float | None]:
    yield from (row.name, row.status)
    if table.rows.has_mail:
        yield from (row.mail.sender, row.mail.subject, day(row.mail.date)) if row.mail else ("", "", "")
    for finding in row.findings:
        yield finding.occurrences
        if table.is_ranked:
            yield finding.score
        yield from (finding.quote.text if finding.quote else "", finding.location)
    yield from (day(row.modified), row.note)
    yield from (table.link(row, finding) for finding in row.findings)


def _inert(cell: str | float | None) -> str | float | None:
    if not isinstance(cell, str):
        return cell
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell
