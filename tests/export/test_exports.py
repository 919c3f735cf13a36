"""Exported files, read back by other programs."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import lxml.html
import openpyxl
import pytest
from kit.contracts import ACME_CLAUSE, write_contracts

from searchmcp import ExportRequest
from searchmcp.errors import ArgumentError, QueryError
from searchmcp.service import exporting
from tests.library import Library
from tests.search.mailbox import mailbox

ODD_NAME = "=cmd() & 'a' #1 100%.txt"
ODD_TEXT = '=HYPERLINK("x") <script>alert(1)</script> penalty \x01 <r>on</r> penalty.'
PERSIAN = "ACME باید جریمه penalty را تا پایان ماه بپردازد."
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("exports")) as library:
        write_contracts(library.documents)
        library.index({ODD_NAME: ODD_TEXT, "persian.txt": PERSIAN, "broken.pdf": "%PDF-1.4 and no more"})
        yield library


def export(library, *queries, **arguments):
    return library.service.export_results(ExportRequest(queries, **arguments))


def csv_rows(result):
    with open(result.file, encoding="utf-8-sig", newline="") as file:
        return {row["Document"]: row for row in csv.DictReader(file)}


def test_the_workbook(shelf):
    result = export(shelf, "penalty", "zebra", labels=["Penalty", "=1+1"])
    book = openpyxl.load_workbook(result.file)
    sheet = book["Results"]
    header, *cells = sheet.iter_rows()
    rows = {row[0].value: dict(zip([cell.value for cell in header], row, strict=True)) for row in cells}
    assert result.rows == len(rows) == 8 and sheet.freeze_panes == "B2" and sheet.auto_filter.ref == "A1:K9"
    acme = rows["contracts/acme.pdf"]
    assert [acme[f"Penalty: {part}"].value for part in ("occurrences", "quote", "location")] == [
        1,
        f"12.3 {ACME_CLAUSE}",
        "p. 2, §12.3",
    ]
    assert acme["Penalty: location"].hyperlink.target == (shelf.documents / "contracts/acme.pdf").as_uri() + "#page=2"
    assert rows[ODD_NAME]["File"].hyperlink.target == (shelf.documents / ODD_NAME).as_uri()
    assert rows[ODD_NAME]["Penalty: quote"].value == ODD_TEXT.replace("\x01", " ")
    assert sheet.row_dimensions[acme["Document"].row].height > 30
    assert rows["persian.txt"]["Penalty: quote"].alignment.readingOrder == 2
    assert rows["contracts/hooli-supply.pdf"]["Penalty: occurrences"].value == 0
    broken = rows["broken.pdf"]
    assert (broken["Status"].value, broken["Penalty: occurrences"].value) == ("unreadable", None)
    assert all(cell.data_type != "f" for each in book for row in each.iter_rows() for cell in row)
    summary = [[cell for cell in row if cell is not None] for row in book["Summary"].values]
    assert ["Penalty", "penalty", 5, 6] in summary and ["Could not be read (unreadable)", 1] in summary


def test_no_cell_of_a_csv_file_is_a_formula(shelf):
    rows = csv_rows(export(shelf, "penalty", labels=["+x"], format="csv"))
    assert rows[f"'{ODD_NAME}"]["'+x: quote"].startswith("'=HYPERLINK") and len(rows) == 8
    assert rows["contracts/acme.pdf"]["'+x: link"].endswith("acme.pdf#page=2")


def test_the_report_has_no_markup_from_documents_and_loads_nothing(shelf):
    page = lxml.html.parse(export(shelf, "penalty", labels=["<img src=x>"], format="html").file)
    assert len(page.xpath("//script")) == 1 and not page.xpath("//*[@src] | //link | //r")
    assert all(link.startswith("file:") for link in page.xpath("//@href"))
    assert page.xpath("//mark/text()") == ["penalty"] * 6
    assert [quote.text_content() for quote in page.xpath("//p[@dir='rtl']")] == [PERSIAN]


DRIVER = """<iframe src="report.html" onload="drive(this.contentDocument)"></iframe><pre id="seen"></pre><script>
function drive(page) {
  const seen = {};
  const note = (step) => seen[step] = [...page.querySelectorAll("tbody tr")]
    .filter((row) => row.offsetHeight).map((row) => row.cells[0].innerText);
  const set = (id, value, event) => { const input = page.getElementById(id); input.value = value;
                                      input.dispatchEvent(new Event(event)); };
  const sort = page.querySelectorAll("th button")[1];
  sort.click(); note("most first");
  sort.click(); note("fewest first");
  set("filter", "MONTHLY fees", "input"); note("filtered");
  seen.count = page.getElementById("shown").textContent;
  set("filter", "", "input"); set("show", "without-0", "change"); note("without");
  document.getElementById("seen").textContent = JSON.stringify(seen);
}</script>"""


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_browser_sorts_and_filters_the_report(shelf, tmp_path):
    shutil.copy(export(shelf, "penalty", format="html").file, tmp_path / "report.html")
    (tmp_path / "driver.html").write_text(DRIVER)
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    command = [
        CHROMIUM,
        *flags,
        "--allow-file-access-from-files",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
    ]
    shown = subprocess.run(
        [*command, (tmp_path / "driver.html").as_uri()], capture_output=True, check=True, timeout=120
    )
    seen = json.loads(lxml.html.fromstring(shown.stdout.decode()).get_element_by_id("seen").text)
    without = ["contracts/hooli-supply.pdf", "contracts/umbrella-employment.txt"]
    assert seen["most first"][0] == ODD_NAME and seen["most first"][-3:] == [*without, "broken.pdf"]
    assert seen["fewest first"][:2] == without and seen["fewest first"][-2:] == [ODD_NAME, "broken.pdf"]
    assert seen["filtered"] == ["contracts/acme.pdf"] and seen["count"].startswith("1 of 8")
    assert seen["without"] == without


def test_a_ranked_export_gives_each_documents_best_passage(shelf):
    result = export(
        shelf, "client ends early: what penalty?", labels=["Exit"], ranked=True, format="csv", path="contracts"
    )
    rows = csv_rows(result)
    assert len(rows) == 5 and rows["contracts/acme.pdf"]["Exit: quote"].endswith(ACME_CLAUSE)
    assert rows["contracts/acme.pdf"]["Exit: score"] == "1.0" > rows["contracts/initech-nda.txt"]["Exit: score"]
    assert rows["contracts/hooli-supply.pdf"]["Exit: quote"] == ""


def test_files_stay_in_the_export_folder_and_are_never_overwritten(shelf):
    names = [Path(export(shelf, "fee", file_name="mine.csv").file) for _ in range(2)]
    assert names == [shelf.exports / "mine.csv", shelf.exports / "mine-2.csv"]
    before = sorted(shelf.exports.iterdir())
    for name in ("../out", "a/b", "a\\b", str(shelf.documents / "x"), "..", "C:x", "nul", "x" * 300):
        with pytest.raises(ArgumentError, match="plain name"):
            export(shelf, "fee", file_name=name)
    with pytest.raises(QueryError, match="query 2 of 2"):
        export(shelf, "fee", "modified:soon")
    assert sorted(shelf.exports.iterdir()) == before


def test_when_time_runs_out_counts_stay_and_the_file_says_so(shelf):
    result = shelf.service.export_results(ExportRequest(["penalty"], format="html"), quoting_seconds=0)
    assert result.quotes_left_out == result.queries[0].documents_found == 5
    assert "5 matches have no quote" in Path(result.file).read_text("utf-8")


def test_a_table_that_would_outlast_the_call_is_refused_only_there(shelf, monkeypatch):
    monkeypatch.setattr(exporting, "_ROW_SECONDS", 5)
    with pytest.raises(ArgumentError, match="8 rows for 1 query"):
        shelf.service.export_results(ExportRequest(["penalty"]), quoting_seconds=20)
    assert export(shelf, "penalty", format="csv").rows == 8


def test_links_lead_to_files_in_any_folder(library):
    names = ["top é.txt", "a b/สัญญา #2.txt"]
    library.index(dict.fromkeys(names, "zebra"))
    rows = csv_rows(export(library, "zebra", format="csv"))
    assert [rows[name]["zebra: link"] for name in names] == [(library.documents / name).as_uri() for name in names]


def test_mails_have_their_columns_and_their_mailbox_has_no_row(library):
    library.index({"box.mbox": mailbox()})
    rows = csv_rows(export(library, "zebra", format="csv")).values()
    assert sorted((row["Subject"], row["zebra: occurrences"]) for row in rows) == [
        ("Again", "0"),
        ("Lunch", "0"),
        ("Offer", "0"),
        ("Offer", "1"),
    ]
