import csv
import io
import random

import pytest

from searchmcp.extract.formats.sheets import delimited
from searchmcp.extract.formats.text import text
from tests.extract.formats.office.office_files import Reading


def rows_of(written):
    return {number: line for (_, number), line in Reading(delimited, written.encode()).rows.items()}


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"], ids=repr)
def test_any_separator_reads_alike(separator):
    written = 'Costs\nname~fee~days\n"Acme, ""A""\nInc"~~250\n5" disk~"1,5"~\n'.replace("~", separator)
    assert rows_of(written) == {1: "Costs", 2: "name\tfee\tdays", 3: 'Acme, "A" Inc\t\t250', 4: '5" disk\t1,5'}
    assert Reading(delimited, written.encode()).items[-1].header == "name\tfee\tdays"


def test_what_exports_add_for_excel():
    assert rows_of('sep=;\n="01742";1,5; "a;b"\n') == {1: "01742\t1,5\ta;b"}


def test_a_stray_quotation_mark_costs_no_row():
    assert rows_of('"Acme,1\nBolt,2\nCog,3\n') == {1: '"Acme\t1', 2: "Bolt\t2", 3: "Cog\t3"}


def test_whatever_the_csv_module_writes_is_read_back_across_chunks(monkeypatch):
    monkeypatch.setattr(text, "_CHUNK", 64)
    chance = random.Random(1)
    rows = [[f"r{n}", *chance.choices(["", "a", "b,c", 'd "e"', "f\ng\nh", "12"], k=3)] for n in range(300)]
    csv.writer(written := io.StringIO()).writerows(rows)
    wanted = {n: "\t".join(row).replace("\n", " ").rstrip() for n, row in enumerate(rows, 1)}
    assert rows_of(written.getvalue()) == wanted
