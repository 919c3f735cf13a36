"""The table as an Excel workbook. Text is only ever written as a string, so that none becomes a formula."""

from tempfile import TemporaryDirectory
from typing import IO, Any
from unicodedata import east_asian_width

from xlsxwriter import Workbook  # type: ignore[import-untyped]
from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]
from xlsxwriter.url import Url, UrlTypes  # type: ignore[import-untyped]

from searchmcp.export.table import Finding, Row, Table, is_right_to_left, local_time, marked_pieces, printable

# Excel's limits for one sheet.
MOST_ROWS, _MOST_LINKS, _LONGEST_LINK = 1_048_575, 65_530, 2079
_WIDTHS = {
    "Document": 44,
    "Status": 20,
    "From": 28,
    "Subject": 34,
    "Sent": 14,
    "occurrences": 17,
    "score": 12,
    "quote": 80,
    "location": 24,
    "Modified": 14,
    "Note": 44,
}
_LINK_WIDTH = 10
_LINE_POINTS, _MOST_POINTS = 15, 409
_A4 = 9


class _FileLink(Url):  # type: ignore[misc]
    """The library rewrites a file: URL as a Windows path, which on macOS and Linux leads nowhere."""

    def _parse_url(self) -> None:
        self._link_type = UrlTypes.URL


class _Formats:
    def __init__(self, book: Any) -> None:
        cell = {"valign": "top", "text_wrap": True, "align": "left", "indent": 1}
        self.text = book.add_format(cell)
        self.right_to_left = book.add_format(cell | {"reading_order": 2, "align": "right"})
        self.number = book.add_format({"valign": "top", "align": "center"})
        self.date = book.add_format({"valign": "top", "align": "left", "indent": 1, "num_format": "yyyy-mm-dd"})
        self.link = book.add_format(cell | {"font_color": "#0B57D0", "underline": 1})
        self.warning = book.add_format(cell | {"bg_color": "#FDF0D5"})
        self.header = book.add_format(cell | {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3A5F"})
        self.match = book.add_format({"bold": True, "font_color": "#9A3412"})
        self.count = book.add_format({"valign": "top", "align": "left", "indent": 1, "num_format": "#,##0"})
        self.title = book.add_format({"bold": True, "font_size": 14})

    def for_text(self, text: str) -> Any:
        return self.right_to_left if is_right_to_left(text) else self.text


def write(table: Table, stream: IO[bytes]) -> None:
    # The library keeps the rows in files of its own, and leaves them behind if it fails.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": table.rows.matches > 10**6})
        book.set_properties({"title": printable(table.title)})
        formats = _Formats(book)
        _Results(book.add_worksheet("Results"), formats, table).write()
        _summary(book.add_worksheet("Summary"), formats, table)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


class _Results:
    def __init__(self, sheet: Any, formats: _Formats, table: Table) -> None:
        self._sheet = sheet
        self._formats = formats
        self._table = table
        self._row = self._column = 0
        self._links_left = _MOST_LINKS
        self._widths = [_WIDTHS[header.rpartition(": ")[2]] for header in table.headers()] + [_LINK_WIDTH]
        self._lines = 1
        # Where there is no room for both, the links to pages are worth more than those to files.
        self._links_files = table.rows.count + table.rows.matches <= _MOST_LINKS

    def write(self) -> None:
        sheet, headers = self._sheet, [*self._table.headers(), "File"]
        for column, header in enumerate(headers):
            sheet.set_column(column, column, self._widths[column])
            self._text(header, self._formats.header)
        self._end_row()
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, self._table.rows.count, len(headers) - 1)
        sheet.repeat_rows(0)
        _fit_to_print(sheet)
        for row in self._table.rows:
            self._document(row)
            self._end_row()

    def _document(self, row: Row) -> None:
        # LibreOffice does not wrap a link, so a long name would be cut off if it were one.
        self._text(row.name, self._formats.text)
        self._text(row.status, self._formats.warning if row.note else None)
        if self._table.rows.has_mail:
            self._text(row.mail.sender if row.mail else "")
            self._text(row.mail.subject if row.mail else "")
            self._date(row.mail.date if row.mail else None)
        for finding in row.findings:
            self._number(finding.occurrences)
            if self._table.is_ranked:
                self._number(finding.score)
            if finding.is_match:
                self._quote(finding)
                self._link(finding.location or "Open", self._table.link(row, finding) if self._links_left else "")
            else:
                self._column += 2
        self._date(row.modified)
        self._text(row.note)
        if self._links_files:
            self._link("Open", self._table.url(row))

    def _end_row(self) -> None:
        if self._lines > 1:
            self._sheet.set_row(self._row, _height(self._lines))
        # The library has written the row above by now, and would keep its height in memory to the end.
        self._sheet.row_info.pop(self._row - 1, None)
        self._sheet.row_sizes.pop(self._row - 1, None)
        self._row, self._column, self._lines = self._row + 1, 0, 1

    def _next_cell(self, text: str = "") -> tuple[int, int]:
        width = self._widths[self._column]
        # No character is wider than two digits, so most cells need no measuring.
        if 2 * len(text) >= width - 2:
            self._lines = max(self._lines, _lines(text, width))
        self._column += 1
        return self._row, self._column - 1

    def _text(self, text: str, cell_format: Any = None) -> None:
        cell = self._next_cell(text)
        if text:
            self._sheet.write_string(*cell, printable(text), cell_format or self._formats.for_text(text))

    def _number(self, number: float | None) -> None:
        cell = self._next_cell()
        if number is not None:
            self._sheet.write_number(*cell, number, self._formats.number)

    def _date(self, seconds: float | None) -> None:
        cell, moment = self._next_cell(), local_time(seconds)
        if moment and moment.year >= 1900:
            self._sheet.write_datetime(*cell, moment, self._formats.date)

    def _link(self, text: str, url: str) -> None:
        if not url or len(url) > _LONGEST_LINK:
            self._text(text)
            return
        link = _FileLink(url)
        link.text = printable(text)
        self._sheet.write_url(*self._next_cell(), link, self._formats.link)
        self._links_left -= 1

    def _quote(self, finding: Finding) -> None:
        pieces = list(marked_pieces(finding.quote)) if finding.quote else []
        text = "".join(piece for piece, _ in pieces)
        if len(pieces) < 2:
            self._text(text)
            return
        runs: list[Any] = []
        for piece, is_match in pieces:
            runs += [self._formats.match, piece] if is_match else [piece]
        self._sheet.write_rich_string(*self._next_cell(text), *runs, self._formats.for_text(text))


def _summary(sheet: Any, formats: _Formats, table: Table) -> None:
    facts = list(table.facts)
    if table.rows.matches > _MOST_LINKS:
        facts.append(("Links", f"Only the first {_MOST_LINKS:,} matches have one, which is Excel's limit."))
    lines: list[tuple[Any, tuple[str | int, ...]]] = [(formats.title, (table.title,)), (None, ())]
    counted = "With some words" if table.is_ranked else "Documents"
    lines.append((formats.header, ("Label", "Query", counted, "Occurrences")))
    lines += [(None, (q.label, q.query, q.documents_found, q.total_occurrences)) for q in table.queries]
    lines += [(None, ()), (formats.header, ("Not read", "Count"))]
    lines += [(None, gap) for gap in table.gaps] or [(None, ("Nothing: every document was read in full.",))]
    lines += [(None, ()), (formats.header, ("About this table", "")), *((None, fact) for fact in facts)]
    widths = (48, 70, 18, 15)
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)
    for row, (line_format, cells) in enumerate(lines):
        sheet.set_row(row, _height(max(map(_lines, map(str, cells), widths), default=1)))
        for column, cell in enumerate(cells):
            if isinstance(cell, int):
                sheet.write_number(row, column, cell, formats.count)
            else:
                sheet.write_string(row, column, printable(cell), line_format or formats.for_text(cell))
    _fit_to_print(sheet)


def _lines(text: str, width: int) -> int:
    """About how many lines wrapped text takes. LibreOffice leaves a row one line high unless it is told."""
    if text.isascii():
        return 1 + int(len(text) * (1.3 if text.isupper() else 1.1) / (width - 2))
    size = sum(2 if east_asian_width(character) in "WF" else 1.15 for character in text)
    return 1 + int(size / (width - 2))


def _height(lines: int) -> int:
    return min(_MOST_POINTS, _LINE_POINTS * lines + 4)


def _fit_to_print(sheet: Any) -> None:
    sheet.set_landscape()
    sheet.set_paper(_A4)
    sheet.fit_to_pages(1, 0)
    sheet.set_footer("&CPage &P of &N")
