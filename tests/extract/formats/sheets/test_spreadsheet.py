import struct

import pytest

from searchmcp.errors import PasswordError, TooLargeError
from searchmcp.extract.formats.office import embedded
from searchmcp.extract.formats.office.compound_file import compound_file
from searchmcp.extract.formats.office.ole import open_ole
from searchmcp.extract.formats.sheets import spreadsheet, xlsx_scan
from searchmcp.extract.source import Source
from searchmcp.model import Block
from tests.data import sample
from tests.extract.formats.office.office_files import DRAWING, RELATIONSHIPS, Reading, links, ooxml

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
COSTS = "sheet Costs"
STYLES = f"""<styleSheet {MAIN}><numFmts><numFmt numFmtId="164" formatCode="d/m/yy h:mm"/>
<numFmt numFmtId="165" formatCode="0 &quot;days&quot;"/></numFmts>
<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs>
</styleSheet>"""


def text(cell, value):
    return f'<c r="{cell}" t="inlineStr"><is><t>{value}</t></is></c>'


def row(number, *cells):
    return f'<row r="{number}">{"".join(cells)}</row>'


def build(*sheets, after="", strings=None, **related):
    names = ["Costs", "Notes"][: len(sheets)]
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(names, 1))
    parts = {
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONSHIPS}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": links(
            *(("worksheet", f"worksheets/{name}.xml") for name in names),
            ("styles", "styles.xml"),
            ("sharedStrings", "sharedStrings.xml"),
        ),
        "xl/styles.xml": STYLES,
        "xl/sharedStrings.xml": strings or f"<sst {MAIN}><si><r><t>Re</t></r><r><t>nt</t></r></si></sst>",
        "xl/worksheets/_rels/Costs.xml.rels": links(*((kind, f"../{kind}.xml") for kind in related)),
        **{f"xl/{kind}.xml": content for kind, content in related.items()},
    }
    for name, rows in zip(names, sheets, strict=True):
        parts[f"xl/worksheets/{name}.xml"] = (
            f'<worksheet {MAIN}><dimension ref="A1"/><sheetData>{rows}</sheetData>{after}</worksheet>'
        )
    return ooxml("xl/workbook.xml", parts)


@pytest.fixture(params=["plain", "parsed"])
def read(request):
    """A comment among the rows leaves them to the XML parser, which must read the same."""
    comment = "<!-- -->" if request.param == "parsed" else ""
    return lambda *sheets, **extras: Reading(spreadsheet, build(*(comment + rows for rows in sheets), **extras))


def test_values_read_as_people_write_them(read):
    cells = (
        '<c r="A1" t="s"><v>0</v></c><c r="B1"><v>1200</v></c><c r="C1"><v>0.30000000000000004</v></c>'
        '<c r="D1" s="1"><v>43831</v></c><c r="E1" s="2"><v>43831.5</v></c><c r="F1" s="3"><v>30</v></c>'
        '<c r="G1" t="b"><v>1</v></c><c r="H1"><f>B1*2</f><v>2400</v></c>'
    )
    assert read(row(1, cells)).rows == {
        (COSTS, 1): "Rent\t1200\t0.3\t2020-01-01\t1/1/20 12:00\t30 days\tTRUE\t2400",
        (f"{COSTS}, stored value", 1): "\t\t\t\t2020-01-01 12:00:00\t30",
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_shared_strings_keep_their_places_whatever_their_form(encoding, monkeypatch):
    monkeypatch.setattr(xlsx_scan, "_PIECE", 200)
    forms = ["<t>Gebühr &amp; fee_x000D_</t>"] * 20 + ["<t/>", "<r><t>Re</t></r><r><t>nt</t></r>", "<t>last</t>"]
    strings = f'<?xml version="1.0" encoding="{encoding}"?><sst {MAIN}><si>{"</si><si>".join(forms)}</si></sst>'
    cells = (
        f'<c r="{column}1" t="s"><v>{index}</v></c>' for column, index in zip("ABCD", (0, 20, 21, 22), strict=True)
    )
    found = Reading(spreadsheet, build(row(1, *cells), strings=strings.encode(encoding)))
    assert found.rows == {(COSTS, 1): "Gebühr & fee\t\tRent\tlast"}


def test_shown_and_stored_values_stand_under_their_header(read):
    names = row(3, text("A3", "Name"), text("B3", "Notice &amp; term"), text("C3", "Credit"))
    found = read(row(1, text("A1", "Ledger")) + names + row(4, text("A4", "Bolt"), '<c r="C4" s="3"><v>5</v></c>'))
    header = "Name\tNotice & term\tCredit"
    assert [(block.text.rstrip(), block.line, block.header) for block in found.of(Block)[1:]] == [
        ("Bolt\t\t5 days", 4, header),
        ("\t\t5", 4, header),
    ]


@pytest.mark.parametrize(
    ("cell", "problems"),
    [("><f>1+1</f>", 1), ("><f>1+1</f><v/>", 1), ("><f>1+1</f><v></v>", 1), (' t="str"><f>""</f><v></v>', 0)],
)
def test_a_formula_without_its_result_is_counted(read, cell, problems):
    found = read(row(1, text("A1", "Total"), f'<c r="B1"{cell}</c>'))
    assert ["1 formula(s) whose result" in problem for problem in found.problems] == [True] * problems


def test_runs_in_a_cell_do_not_join(read):
    runs = (
        '<r><rPr><strike/></rPr><t>30</t></r><r><t>60</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r>'
    )
    found = read(row(1, f'<c r="A1" t="inlineStr"><is>{runs}</is></c>'))
    assert (found.flow, found.asides) == ([(COSTS, "60")], [(f"{COSTS}, struck out", "30")])


def test_cells_without_addresses_or_with_attributes_in_another_order(read):
    found = read('<row><c/><c><v>1</v></c></row><row><c t="n" s="3" r="B2"><v>2</v></c><c><v>3</v></c></row>')
    assert (found.rows[COSTS, 1], found.rows[COSTS, 2]) == ("\t1", "\t2 days\t3")


def test_rows_keep_their_numbers_on_every_sheet(read):
    first = row(3, text("C3", "two\nlines")) + row(5, text("D5", "near")) + row(900, text("C900", "far"))
    assert read(first, row(2, text("A2", "other"))).rows == {
        (COSTS, 3): "\t\ttwo lines",
        (COSTS, 5): "\t\t\tnear",
        (COSTS, 900): "\t\tfar",
        ("sheet Notes", 2): "other",
    }


def test_a_long_sheet_is_parted_without_losing_count(read, monkeypatch):
    monkeypatch.setattr(xlsx_scan, "_PIECE", 1000)
    found = read("".join(row(n, text(f"A{n}", f"{n:0100}")) for n in range(1, 2000)))
    assert len(found.flow) > 1
    assert found.rows == {(COSTS, n): f"{n:0100}" for n in range(1, 2000)}


def test_cells_in_opposite_corners():
    data = build(row(1, text("A1", "first")) + row(1048575, text("XFD1048575", "last")))
    assert Reading(spreadsheet, data).rows == {(COSTS, 1): "first", (COSTS, 1048575): "\t" * 16383 + "last"}


def test_text_outside_the_cells(read):
    found = read(
        "",
        after='<headerFooter><oddFooter>&amp;L&amp;"Arial,Bold"&amp;12R&amp;&amp;D&amp;Ronly</oddFooter></headerFooter>',
        comments='<comments><comment ref="B7"><t>Too high</t></comment>'
        '<comment ref="A9"><t>Notice</t></comment></comments>',
        threadedComment='<all><threadedComment ref="A9"><text>Agreed</text></threadedComment></all>',
        drawing=f'<wsDr xmlns:a="{DRAWING}"><a:p><a:r><a:t>Boxed</a:t></a:r></a:p></wsDr>',
    )
    assert found.rows == {(f"{COSTS}, comment", 7): "Too high", (f"{COSTS}, comment", 9): "Agreed"}
    assert (f"{COSTS}, header or footer", "R&D only") in found.asides
    assert (f"{COSTS}, text box", "Boxed") in found.asides


def test_a_damaged_sheet_costs_only_itself(read):
    found = read('<row r="1"><c><v>1</v></row>', row(1, text("A1", "kept")))
    assert found.rows == {("sheet Notes", 1): "kept"}
    assert found.problems[0].startswith("sheet Costs could not be read")


def test_strings_that_expand_absurdly_are_refused():
    with pytest.raises(TooLargeError):
        Reading(spreadsheet, build("", sharedStrings=" " * 40_000_000))


def record(kind, body=b""):
    return struct.pack("<HH", kind, len(body)) + body


def label(row, column, value):
    return record(0x204, struct.pack("<4HB", row, column, 0, len(value), 0) + value)


def text_object(number, value):
    head = record(0x5D, struct.pack("<4H", 0x15, 18, 6, number)) + record(0x1B6, struct.pack("<10xH6x", len(value)))
    return head + record(0x3C, b"\0" + value[:3]) + record(0x3C, b"\0" + value[3:]) + record(0x3C, bytes(16))


def build_xls(cells, settings=b""):
    return compound_file({"Workbook": xls_stream(cells, settings)})


def xls_stream(cells, settings=b""):
    start = record(0x809, struct.pack("<HH12x", 0x600, 5)) + settings
    entry = record(0x85, struct.pack("<I2xBB", len(start) + 21, 5, 0) + b"Costs")
    sheet = record(0x809, struct.pack("<HH12x", 0x600, 16)) + cells + record(0x0A)
    return start + entry + record(0x0A) + sheet


def test_xls():
    note = text_object(2, b"Too high") + record(0x1C, struct.pack("<4H4x", 6, 0, 0, 2))
    header = record(0x14, b"\7\0\0&CDraft")
    found = Reading(spreadsheet, build_xls(header + label(2, 1, b"Rent") + text_object(1, b"Boxed") + note))
    assert found.rows == {(COSTS, 3): "\tRent", (f"{COSTS}, comment", 7): "Too high"}
    assert found.asides[:2] == [(f"{COSTS}, header or footer", "Draft"), (f"{COSTS}, text box", "Boxed")]


def test_a_workbook_kept_inside_another_file_is_a_member():
    data = bytearray(compound_file({"MBD1": b"", "Workbook": xls_stream(label(0, 0, b"Rent"))}))
    # Turn the first entry into a folder that holds the second.
    struct.pack_into("<BBiii", data, data.index("MBD1".encode("utf-16-le")) + 66, 1, 1, -1, -1, 2)
    with open_ole(Source("outer", bytes(data), len(data))) as ole:
        (member,) = embedded.stored_objects(ole, "MBD")
    assert member.name == "MBD1.xls"
    assert Reading(spreadsheet, member.open().read()).rows == {(COSTS, 1): "Rent"}


def test_xls_with_cells_in_opposite_corners():
    found = Reading(spreadsheet, build_xls(label(0, 0, b"first") + label(65535, 255, b"last")))
    assert found.rows == {(COSTS, 1): "first", (COSTS, 65536): "\t" * 255 + "last"}
    assert not found.problems


@pytest.mark.parametrize(
    "data",
    [compound_file({"EncryptedPackage": b"x"}), build_xls(b"", record(0x2F, bytes(6)))],
    ids=["new", "old"],
)
def test_password(data):
    with pytest.raises(PasswordError):
        Reading(spreadsheet, data)


def test_xlsb():
    found = Reading(spreadsheet, sample("formats/files/xlsb/testEXCEL_various.xlsb").read_bytes())
    assert found.rows["sheet mySheet1", 10] == "date\t2017-03-09"
    assert found.rows["sheet mySheet1, comment", 8].endswith("test comment2")
    assert dict(found.asides)["sheet mySheet1, header or footer"].startswith("OddLeftHeader OddCenterHeader")
