"""The table as one HTML file that loads nothing. All text is escaped, and only our own script may run."""

import base64
import hashlib
import io
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from typing import IO

from searchmcp.export.table import Finding, Row, Table, day, is_right_to_left, marked_pieces, printable


def write(table: Table, stream: IO[bytes]) -> None:
    with io.TextIOWrapper(stream, "utf-8", newline="\n") as text:
        text.writelines(f"{part}\n" for part in _page(table))


def _page(table: Table) -> Iterator[str]:
    style, script = (files("searchmcp.export").joinpath(f"report.{kind}").read_text("utf-8") for kind in ("css", "js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    yield '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{_safe(table.title)}</title>\n<style>{style}</style>\n<h1><bdi>{_safe(table.title)}</bdi></h1>"
    yield from _summary(table)
    yield from _controls(table)
    yield '<table id="results">\n<thead>'
    yield from _header(table)
    yield "</thead>\n<tbody>"
    yield from (_row(table, row) for row in table.rows)
    yield f"</tbody>\n</table>\n<script>{script}</script>\n</html>"


def _summary(table: Table) -> Iterator[str]:
    yield '<section id="summary">\n<div class="chart">'
    for query in table.queries:
        share = query.documents_found / max(1, table.rows.count)
        typed = "" if query.query == query.label else f"<br><code{_direction(query.query)}>{_safe(query.query)}</code>"
        yield f"<div><b><bdi>{_safe(query.label)}</bdi></b>{typed}</div>"
        yield f'<div class="track"><div class="bar" style="width:{share:.1%}"></div></div>'
        yield f"<div><b>{query.documents_found:,}</b> of {table.rows.count:,} documents"
        detail = "have some of the words" if table.is_ranked else f"{query.total_occurrences:,} occurrences"
        yield f"<br><small>{detail}</small></div>"
    gaps = "; ".join(f"{meaning}: {count:,}" for meaning, count in table.gaps)
    yield "</div>\n<dl>"
    yield f'<dt>Not read<dd class="gap">{_safe(gaps)}' if gaps else "<dt>Not read<dd>Nothing"
    yield from (f"<dt>{_safe(name)}<dd>{_safe(value)}" for name, value in table.facts)
    yield "</dl>\n</section>"


def _controls(table: Table) -> Iterator[str]:
    yield '<p id="controls"><input id="filter" type="search" dir="auto" placeholder="Filter" aria-label="Filter">'
    yield '<select id="show" aria-label="Show"><option value="">All documents'
    for number, query in enumerate(table.queries):
        yield f'<option value="with-{number}">With {_safe(query.label)}'
        yield f'<option value="without-{number}">Without {_safe(query.label)}'
    yield '<option value="gap">Not fully read</select> <output id="shown"></output></p>'


def _header(table: Table) -> Iterator[str]:
    def cell(name: str, kind: str = "text") -> str:
        return f'<th class="{kind}" scope="col"><button>{name}</button>'

    yield f"<tr>{cell('Document')}"
    for query in table.queries:
        yield cell("Score" if table.is_ranked else "Count", "number")
        yield cell(f"<bdi>{_safe(query.label)}</bdi>")
    yield cell("Status") + cell("Date")


def _row(table: Table, row: Row) -> str:
    # A document that was not searched is neither with nor without.
    kinds = [
        f"{'with' if finding.is_match else 'without'}-{number}"
        for number, finding in enumerate(row.findings)
        if finding.is_match or finding.occurrences is not None
    ]
    status = f'<td class="gap">{row.status}<br><small>{_safe(row.note)}</small>' if row.note else f"<td>{row.status}"
    if row.note:
        kinds.append("gap")
    name = _link(row.name, table.url(row))
    if row.mail:
        name += f" <small><bdi>{_safe(row.mail.sender)}</bdi> <bdi>{_safe(row.mail.subject)}</bdi></small>"
    findings = "".join(_finding(table, row, finding) for finding in row.findings)
    date = day(row.mail.date if row.mail and row.mail.date else row.modified)
    return f'<tr class="{" ".join(kinds)}"><td class="name">{name}{findings}{status}<td class="date">{date}'


def _finding(table: Table, row: Row, finding: Finding) -> str:
    number = finding.score if table.is_ranked else finding.occurrences
    cells = f'<td class="number">{"" if number is None else number}<td class="quote">'
    if finding.quote:
        pieces = marked_pieces(finding.quote)
        quote = "".join(f"<mark>{escape(text)}</mark>" if is_match else escape(text) for text, is_match in pieces)
        cells += f"<p{_direction(finding.quote.text)}>{quote}</p>"
    if finding.is_match:
        cells += f" <cite>{_link(finding.location or 'Open', table.link(row, finding))}</cite>"
    return cells


def _link(text: str, url: str) -> str:
    return f'<a href="{escape(url)}">{_safe(text)}</a>'


def _direction(text: str) -> str:
    return ' dir="rtl"' if is_right_to_left(text) else ""


def _safe(text: str) -> str:
    return escape(printable(text))
