"""Carries a table over a page break: the names of its columns, and the rest of a row that the break cut."""

from searchmcp.extract.formats.pdf.tables import FENCE, STAND_IN, Table

# A cell's later lines may be this much longer than the longest that its column has on the page before.
_LONGER = 1.6
# So many characters before a table at the top of a page are the end of a cell, or a heading inside the table.
_SHORT_LINES = 40


def join_tables(bodies: list[str], tables: list[list[Table]], openings: list[dict[str, float]]) -> None:
    """Changes `bodies` and `tables`, which have an entry for each page. See `Page.opening` for `openings`."""
    for at in range(1, len(bodies)):
        if not tables[at - 1] or not bodies[at - 1].endswith(FENCE):
            continue
        last = int(STAND_IN.findall(bodies[at - 1])[-1])
        before = tables[at - 1][last]
        cut_row = list(before.rows[-1])
        bodies[at] = _without_ends_of_cells(bodies[at], cut_row, before, openings[at])
        if (first := STAND_IN.search(bodies[at])) and first.start() < _SHORT_LINES:
            table = _continued(before, tables[at][int(first[1])])
            if not first.start() and not table.header_rows and len(table.rows) > 1:
                table = _without_rest_of_row(table, cut_row, before)
            tables[at][int(first[1])] = table
        tables[at - 1][last] = before._replace(rows=[*before.rows[:-1], cut_row])


def _without_ends_of_cells(body: str, row: list[str], table: Table, opening: dict[str, float]) -> str:
    """Moves the short lines at the top of a page to the cells of `row` that they go on with."""
    extended: set[int] = set()
    while True:
        line, _, rest = body.partition("\n")
        left = opening.get(line.strip())
        column = None if left is None else _column_at(left, table)
        if column is None or not _is_words(row[column]) or not (column in extended or _runs_on(line.strip())):
            return body
        if len(line) > _LONGER * max(len(one) for cells in table.rows for one in cells[column].split("\n")):
            return body
        row[column] += "\n" + line.strip()
        extended.add(column)
        body = rest.lstrip("\n")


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
