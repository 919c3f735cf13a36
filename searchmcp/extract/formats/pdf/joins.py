"""Carries a table over a page break: the names of its columns, and the rest of a row that the break cut."""

from searchmcp.extract.formats.pdf.page import Page
from searchmcp.extract.formats.pdf.strips import VALUE
from searchmcp.extract.formats.pdf.tables import FENCE, STAND_IN, Table, stand_in

# A cell's later lines may be this much longer than the longest that its column has on the page before.
_LONGER = 1.6
# So many characters before a table at the top of a page are the end of a cell, or a heading inside the table.
_SHORT_LINES = 40


def join_tables(bodies: list[str], tables: list[list[Table]], pages: list[Page]) -> None:
    """Changes `bodies` and `tables`, which have an entry for each page."""
    for at in range(1, len(bodies)):
        _take_lone_header(bodies, tables, at, pages[at - 1].lone_rows)
        if tables[at - 1] and bodies[at - 1].endswith(FENCE):
            last = int(STAND_IN.findall(bodies[at - 1])[-1])
            before = tables[at - 1][last]
            cut_row = list(before.rows[-1])
            bodies[at] = _carried_on(before, cut_row, bodies[at], tables[at], pages[at])
            tables[at - 1][last] = before._replace(rows=[*before.rows[:-1], cut_row])


def _carried_on(before: Table, cut_row: list[str], body: str, tables: list[Table], page: Page) -> str:
    """The page's body, less what is moved to `cut_row`. Its first table is put under the columns of `before`."""
    lone_rows = {text: row for text, row in page.lone_rows.items() if _is_row_of(before, row)}
    body = _without_ends_of_cells(body, cut_row, before, page.opening, tuple(lone_rows))
    if text := next(filter(body.startswith, lone_rows), None):
        body = stand_in(len(tables), lone_rows[text]) + body.removeprefix(text)
        tables.append(lone_rows[text])
    if (first := STAND_IN.search(body)) and first.start() < _SHORT_LINES:
        table = _continued(before, tables[int(first[1])])
        may_be_cut = len(before.rows) > before.header_rows and not first.start()
        if may_be_cut and not table.header_rows and len(table.rows) > 1:
            table = _without_rest_of_row(table, cut_row, before)
        tables[int(first[1])] = table
    return body


def _take_lone_header(bodies: list[str], tables: list[list[Table]], at: int, lone_rows: dict[str, Table]) -> None:
    """Makes a table of the row that ends the page before, if it names the columns of the one that starts this page."""
    first = STAND_IN.match(bodies[at])
    for text, header in lone_rows.items():
        if first and header.names and bodies[at - 1].endswith(text):
            table = tables[at][int(first[1])]
            if _continued(header, table) is not table:
                bodies[at - 1] = bodies[at - 1].removesuffix(text) + stand_in(len(tables[at - 1]), header)
                tables[at - 1].append(header)
                return


def _is_row_of(table: Table, row: Table) -> bool:
    """Whether it fits the table's columns, and has a value in one that holds values."""
    placed = _continued(table, row)
    columns = [at for at, cell in enumerate(placed.rows[0]) if VALUE.fullmatch(cell)]
    return placed is not row and any(VALUE.fullmatch(cells[at]) for cells in table.rows for at in columns)


def _without_ends_of_cells(
    body: str, row: list[str], table: Table, opening: dict[str, float], next_rows: tuple[str, ...]
) -> str:
    """Moves the short lines at the top of a page to the cells of `row` that they go on with."""
    extended: set[int] = set()
    while not body.startswith(next_rows):
        line, _, rest = body.partition("\n")
        left = opening.get(line.strip())
        column = None if left is None else _column_at(left, table)
        if left is None or column is None or not _is_words(row[column]):
            return body
        # Neither prose nor a heading starts just where a later column does.
        starts_later_column = (
            column > 0 and abs(left - table.columns[column][0]) < 1 and "".join(line.split()).isalpha()
        )
        if not (column in extended or starts_later_column or _runs_on(line.strip())):
            return body
        if len(line) > _LONGER * max(len(one) for cells in table.rows for one in cells[column].split("\n")):
            return body
        row[column] += "\n" + line.strip()
        extended.add(column)
        body = rest.lstrip("\n")
    return body


def _column_at(left: float, table: Table) -> int | None:
    near = (at for at, (start, end) in enumerate(table.columns) if start - (end - start) / 4 < left < end)
    return next(near, None)


def _without_rest_of_row(table: Table, row: list[str], before: Table) -> Table:
    """Moves the table's first row to the cells of `row`, if it only goes on with some of them."""
    ends = [
        (_columns_under(place, before), end) for place, end in zip(table.columns, table.rows[0], strict=True) if end
    ]
    fit = all(len(under) == 1 and _is_words(row[under[0]]) and _is_words(end) for under, end in ends)
    if not fit or not any(_runs_on(end) for _, end in ends) or len(ends) >= sum(map(bool, row)):
        return table
    for (column,), end in ends:
        row[column] += "\n" + end
    return table._replace(rows=table.rows[1:])


def _columns_under(place: tuple[float, float], table: Table) -> list[int]:
    return [at for at, (start, end) in enumerate(table.columns) if place[0] < end and start < place[1]]


def _is_words(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _runs_on(text: str) -> bool:
    return not text[:1].isupper() and not text[:1].isdigit() and _is_words(text)


def _continued(before: Table, table: Table) -> Table:
    """A table at the top of a page, put under the columns of the one that ended the page before, if they fit."""
    places = []
    for place in table.columns:
        under = _columns_under(place, before)
        if len(under) != 1 or under[0] in places:
            return table
        places.append(under[0])
    # Words over numbers are a header beyond doubt, of this table again or of a new one.
    has_numbers = any(any(map(str.isdigit, cell)) for row in table.rows[table.header_rows :] for cell in row)
    if table.names and (table.names == before.names or (has_numbers and all(table.names[1:]))):
        return table
    rows = [[row[places.index(at)] if at in places else "" for at in range(len(before.columns))] for row in table.rows]
    return Table(rows, before.names, 0, before.columns)
