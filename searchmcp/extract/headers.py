"""Which row of a table names its columns.

A wrong name makes a quote say what the page does not, while a row without names is only harder to
read. So where the rows leave it in doubt, there is no header.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

Row = Sequence[str]

ROWS_EXAMINED = 16
_MAX_NAME_CHARACTERS = 120
# Without numbers below them, only names as short as this are taken for names.
_MAX_PLAIN_NAME_CHARACTERS = 50

# An amount, a date, a time, a code such as INV-0042, or an address. "Q1" and "Week 12" are names.
_VALUE = re.compile(
    r"[\W_]*(?:[A-Z]{2,3}\W?(?=\d{3}|\d+[.,]\d))?\d[\d\W_]*(?:[^\W\d]{1,3}\W*)?"
    r"|\d{1,2}\W+[^\W\d]+\W+\d{2,4}|[^\W\d]+\W+\d{1,2},? \d{4}|\d{4}-\d\d-\d\dT\S+"
    r"|\S+@\S+\.\w+|\w+://\S+|TRUE|FALSE"
)
_YEAR = re.compile(r"\d{4}(?:[-/–]\d{2,4})?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Header(NamedTuple):
    names: Row
    # How many rows it takes up, with the titles above it.
    rows: int


def find_header(rows: Sequence[Row], above: Header | None = None, *, marked: bool = False) -> Header | None:
    """The header of these consecutive rows. It is `above` itself where they go on with the table above them."""
    rows = [[cell.strip() for cell in row] for row in rows]
    widest = max(map(_filled, rows))
    # Titles and notes fill fewer cells than the rows of the table do.
    start = next(index for index, row in enumerate(rows) if 2 * _filled(row) > widest)
    names, body = rows[start], rows[start + 1 :]
    goes_on = above is not None and _continues(rows, above)
    # Only a full row of names over values starts another table in the columns of the one above.
    may_start = not goes_on or (bool(body) and _filled(names) >= widest - 1)
    if widest > 1 and may_start and _could_be_names(names, body, marked):
        if _is_second_tier(names, body):
            return Header(_joined_tiers(names, body[0]), start + 2)
        if marked or _stands_over_values(names, body) or (_is_plain(names, body) and not goes_on):
            return Header(names, start + 1)
    return above if goes_on else None


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _could_be_names(row: Row, body: Sequence[Row], marked: bool) -> bool:
    cells = [cell for cell in row if cell]
    if max(map(len, cells)) > _MAX_NAME_CHARACTERS:
        return False
    if marked:
        return True
    # "Tenant: | Ann Lee" is a line of a form.
    is_form = cells[0].endswith((":", "：")) and not cells[-1].endswith((":", "："))
    values = [cell for cell in cells if _VALUE.fullmatch(cell)]
    return not is_form and (not values or _are_periods(values, body))


def _are_periods(values: Row, body: Sequence[Row]) -> bool:
    """Whether they are a series of years or dates, over rows that hold something else."""
    if len(values) < 2 or not body:
        return False
    if all(map(_YEAR.fullmatch, values)):
        steps = {int(later[:4]) - int(earlier[:4]) for earlier, later in pairwise(values)}
        return all(0 < abs(step) <= 10 for step in steps) and sum(map(bool, map(_YEAR.fullmatch, body[0]))) < len(
            values
        )
    return all(map(_ISO_DATE.fullmatch, values)) and not any(_ISO_DATE.fullmatch(c) for row in body for c in row)


def _column(rows: Sequence[Row], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row) and row[index]]


def _stands_over_values(names: Row, body: Sequence[Row]) -> bool:
    """Whether some name has nearly nothing but values below it."""
    for index, name in enumerate(names):
        cells = _column(body, index) if name else []
        if cells and 4 * sum(1 for cell in cells if _VALUE.fullmatch(cell)) >= 3 * len(cells):
            return True
    return False


def _is_plain(names: Row, body: Sequence[Row]) -> bool:
    """Whether a row of words, over more words, looks like names. Two such columns are often labels and answers."""
    cells = [name for name in names if name]
    return (
        len(set(cells)) == len(cells) > 2
        # Words scattered over a row are the labels of a form.
        and all(names[-len(cells) :])
        and max(map(len, cells)) <= _MAX_PLAIN_NAME_CHARACTERS
        and not any(name in _column(body, index) for index, name in enumerate(names))
    )


def _is_second_tier(upper: Row, body: Sequence[Row]) -> bool:
    """Whether the next row divides the upper one's merged cells, as "Debit" and "Credit" do under a year."""
    if len(body) < 2 or _filled(body[0]) < 2 or any(map(_VALUE.fullmatch, body[0])):
        return False
    divides = any(below and not name for name, below in list(zip_longest(upper, body[0]))[1:])
    return divides and _stands_over_values(body[0], body[1:])


def _joined_tiers(upper: Row, lower: Row) -> list[str]:
    names, group = [], ""
    for name, below in zip_longest(upper, lower, fillvalue=""):
        group = name or (group if below else "")
        names.append(f"{group} {below}".strip())
    return names


def _continues(rows: Sequence[Row], header: Header) -> bool:
    """Whether rows after a gap fill the header's columns and no others, as the groups of one table do."""
    used = {index for row in rows for index, cell in enumerate(row) if cell}
    named = {index for index, name in enumerate(header.names) if name}
    # A lone caption between two groups says nothing either way.
    return len(used) == 1 or (max(used) <= max(named) and 2 * len(used & named) > len(named))
