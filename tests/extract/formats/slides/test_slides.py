import struct
import zlib

import pytest

from searchmcp.errors import PasswordError
from searchmcp.extract.formats.office.compound_file import compound_file
from searchmcp.extract.formats.office.outline import paragraph_blocks
from searchmcp.extract.formats.slides import ppt_shapes, slides
from searchmcp.extract.formats.slides.ppt_records import record_at
from searchmcp.extract.items import OcrPage
from searchmcp.model import Block
from tests.data import sample
from tests.extract.formats.office.office_files import CHART, DRAWING, RELATIONSHIPS, Reading, links, ooxml, picture


def shape(text, placeholder=""):
    mark = f'<nvPr><ph type="{placeholder}"/></nvPr>' if placeholder else ""
    return f"<sp>{mark}<txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></txBody></sp>"


def slide(*shapes):
    return f'<sld xmlns:a="{DRAWING}">{"".join(shapes)}</sld>'


def build(first, second, **related_to_second):
    """The slides' parts are named against their order, as after a reordering."""
    listed = '<sldIdLst><sldId id="9" r:id="r2"/><sldId id="8" r:id="r1"/></sldIdLst>'
    names = {kind: "page.png" if kind == "image" else f"{kind}.xml" for kind in related_to_second}
    parts = {
        "ppt/presentation.xml": f'<presentation xmlns:r="{RELATIONSHIPS}">{listed}</presentation>',
        "ppt/_rels/presentation.xml.rels": links(("slide", "slide1.xml"), ("slide", "/ppt/slide2.xml")),
        "ppt/slide2.xml": first,
        "ppt/slide1.xml": second,
        "ppt/_rels/slide1.xml.rels": links(*names.items()),
        **{f"ppt/{names[kind]}": content for kind, content in related_to_second.items()},
    }
    return ooxml("ppt/presentation.xml", parts)


def test_everything_on_a_slide_is_cited_by_it():
    data = build(
        slide(shape("Welcome")),
        slide(shape("Results"), shape("Confidential", "ftr")),
        notesSlide=slide(shape("Speak slowly")),
        comments="<cmLst><cm><text>Check this</text></cm></cmLst>",
        chart=CHART,
        diagramData=slide(shape("Director")),
        slideLayout=slide(shape("Click to edit", "title"), shape("Acme Ltd")),
    )
    found = Reading(slides, data)
    assert found.flow == [("slide 1", "Welcome"), ("slide 2", "Results")]
    assert found.asides == [
        ("slide 2", "Confidential"),
        ("slide 2, chart", "Peach sales\n\nMarch\tApril"),
        ("slide 2, diagram", "Director"),
        ("slide 2, notes", "Speak slowly"),
        ("slide 2, comment", "Check this"),
        ("slide master", "Acme Ltd"),
    ]
    assert [block.page for block in found.of(Block)] == [1, 2, 2, 2, 2, 2, 2, None]


def test_marks_numbers_and_tables():
    def run(text, properties=""):
        return f"<a:r><a:rPr {properties}/><a:t>{text}</a:t></a:r>"

    def row(*texts):
        return "<a:tr>" + "".join(f"<a:tc><a:p>{run(text)}</a:p></a:tc>" for text in texts) + "</a:tr>"

    numbered = '<a:p><a:pPr><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr>{}</a:p>'.format
    fee = numbered(run("$450") + run("2", 'baseline="30000"'))
    term = numbered(run("30", 'strike="sngStrike"') + run("60", 'baseline="0"'))
    table = f"<a:tbl>{row('Name', 'Debit', 'Credit')}{row('Bolt', '', '500')}</a:tbl>"
    found = Reading(slides, build(slide(f"<txBody>{fee}{term}</txBody>", table), slide()))
    assert [text for _, text in found.flow] == ["b) $450\n\nc) 60", "Name\tDebit\tCredit", "Bolt\t\t500"]
    assert found.asides == [("slide 1, struck out", "30")]


def test_a_placeholder_takes_its_numbers_from_the_layout():
    body = '<sp><nvSpPr><nvPr><ph idx="1"/></nvPr></nvSpPr><txBody>{}</txBody></sp>'.format
    point = "<a:p><a:pPr>{}</a:pPr><a:r><a:t>{}</a:t></a:r></a:p>".format
    numbered = '<a:lstStyle><a:lvl1pPr><a:buAutoNum type="romanUcPeriod"/></a:lvl1pPr></a:lstStyle>'
    points = body(point("", "Plan") + point("", "Build") + point("<a:buNone/>", "Questions"))
    found = Reading(slides, build(slide(), slide(shape("Agenda", "title"), points), slideLayout=slide(body(numbered))))
    assert found.flow == [("slide 2", "Agenda\n\nI. Plan\n\nII. Build\n\nQuestions")]


def test_a_chart_is_read_as_it_is_shown():
    def values(code, *numbers):
        return f"<numCache><formatCode>{code}</formatCode>{''.join(f'<pt><v>{n}</v></pt>' for n in numbers)}</numCache>"

    series = f"<ser><cat>{values('mmm yyyy', 45421, 45452)}</cat><val>{values('$#,##0', 1000, 3000)}</val></ser>"
    scale = '<scaling><max val="0.3"/><min val="0.1"/></scaling><numFmt formatCode="0%"/><majorUnit val="0.1"/>'
    chart = f'<c><pieChart>{series}<dLbls><showPercent val="1"/></dLbls></pieChart><valAx>{scale}</valAx></c>'
    [(_, text)] = Reading(slides, build(slide(), slide(), chart=chart)).asides
    assert text.split("\n\n") == [
        "May 2024\tJun 2024",
        "2024-05-09\t2024-06-09",
        "$1,000\t$3,000",
        "25%\t75%",
        "10%\t20%\t30%",
    ]


def test_a_damaged_slide_costs_only_itself():
    found = Reading(slides, build("<sld", slide(shape("Kept"))))
    assert found.flow == [("slide 2", "Kept")]
    assert found.problems[0].startswith("slide 1 could not be read")


def test_a_deck_of_scans_goes_to_ocr():
    found = Reading(slides, build(slide(), slide(), image=picture(1600, 1200)))
    assert [(scan.place, scan.page) for scan in found.of(OcrPage)] == [("slide 2, picture", 2)]


def record(kind, body=b"", instance=0):
    """A list makes a container."""
    version, body = (15, b"".join(body)) if isinstance(body, list) else (0, body)
    return struct.pack("<HHI", instance << 4 | version, kind, len(body)) + body


def build_ppt(edit_size=28, embedded=b"", outline=None, tags=()):
    def entry(reference, page_id):
        return record(1011, struct.pack("<I8xI4x", reference, page_id))

    comment = record(12000, [record(4026, "Check this".encode("utf-16-le"), 1)])
    objects = [
        record(
            1000,
            [
                record(1001, bytes(40)),
                record(4080, [entry(2, 256), *(outline or [record(4008, b"Title\rPoint")])]),
                *tags,
                record(4080, [entry(3, 300)], 2),
            ],
        ),
        record(1006, [record(1007, struct.pack("<16xI4x", 300)), record(4008, b"Box"), record(5003, comment)]),
        record(1008, [record(4000, "Говорите".encode("utf-16-le"))]),
    ]
    stream, offsets = record(1006, [record(4008, b"Deleted slide")]), []
    for stored in objects:
        offsets.append(len(stream))
        stream += stored
    if embedded:
        stream += record(4113, struct.pack("<I", len(embedded)) + zlib.compress(embedded), 1)
    directory = record(6002, struct.pack("<4I", 3 << 20 | 1, *offsets))
    edit = record(4085, struct.pack("<12xII", len(stream), 1).ljust(edit_size, b"\0"))
    user = struct.pack("<16xI", len(stream + directory))
    return compound_file({"PowerPoint Document": stream + directory + edit, "Current User": user})


def test_ppt():
    found = Reading(slides, build_ppt(embedded=compound_file({"CONTENTS": b"%PDF-1.4"})))
    assert found.flow == [("slide 1", "Title\n\nPoint\n\nBox")]
    assert found.asides == [("slide 1, notes", "Говорите"), ("slide 1, comment", "Check this")]
    assert found.members["object1.pdf"].startswith(b"%PDF-1.4")


def test_ppt_numbers_in_the_outline_and_in_a_shape():
    # Three paragraphs with bullets. The first has the first entry of the numbering, and the others its second.
    styles = struct.pack("<IHIH", 17, 0, 1, 1) + struct.pack("<II", 6, 0) + struct.pack("<IIH", 11, 0x400, 0x400)
    text = [record(3999, bytes(4)), record(4008, b"Steps\rPlan\rBuild"), record(4001, styles)]
    numbering = record(4012, bytes(12) + struct.pack("<I3H8x", 0x3000000, 1, 9, 2))
    tags = [record(5003, record(4014, [record(4015, struct.pack("<II", 256, 1), instance=1), numbering]))]
    data = build_ppt(outline=[record(3999, bytes(4)), record(4008, b"Title"), *text], tags=tags)
    assert Reading(slides, data).flow == [("slide 1", "Title\n\nSteps\n\nb) Plan\n\nc) Build\n\nBox")]
    box = record(0xF004, [record(0xF011, [record(5003, numbering)]), record(0xF00D, text)])
    assert [each.text for each in ppt_shapes.content([record_at(memoryview(box), 0)])] == [
        "Steps",
        "b) Plan",
        "c) Build",
    ]


@pytest.mark.parametrize("data", [compound_file({"EncryptedPackage": b"x"}), build_ppt(32)], ids=["new", "old"])
def test_password(data):
    with pytest.raises(PasswordError):
        Reading(slides, data)


def test_ppt_masters_give_their_footers_and_not_their_prompts():
    found = Reading(slides, sample("formats/files/ppt/testPPT_various.ppt").read_bytes())
    assert dict(found.asides)["slide master"] == "This is the header text.\n\nThis is the footer text."


def test_ppt_marks_and_tables():
    def cell(text, left, top):
        return record(0xF004, [record(0xF00F, struct.pack("<4i", left, top, left + 9, top + 9)), record(4008, text)])

    # One paragraph of six characters, with a plain run and then a raised one.
    styles = struct.pack("<IHI", 6, 0, 0) + struct.pack("<II", 4, 0) + struct.pack("<IIh", 2, 0x80000, 30)
    is_table = record(0xF004, [record(0xF122, struct.pack("<HI", 0x39F, 1), instance=1)])
    cells = [cell(b"500", 20, 10), cell(b"Bolt", 0, 10), *(cell(b"ABC"[n : n + 1], 10 * n, 0) for n in range(3))]
    shapes = record(0xF002, [record(4008, b"$4502"), record(4001, styles), record(0xF003, [is_table, *cells])])
    blocks = paragraph_blocks(ppt_shapes.content([record_at(memoryview(shapes), 0)]))
    assert [block.text for block in blocks] == ["$450\n\n", "A\tB\tC\n", "Bolt\t\t500\n\n"]


PLAIN, RAISED, STRUCK = struct.pack("<I", 0), struct.pack("<Ih", 0x80000, 30), struct.pack("<IH", 0x100, 0x100)


def styled_ppt_text(text, *runs):
    """Each run is a count of UTF-16 units and a style."""
    units = text.encode("utf-16-le")
    styles = struct.pack("<IHI", len(units) // 2 + 1, 0, 0)
    styles += b"".join(struct.pack("<I", count) + style for count, style in runs)
    shapes = record(0xF002, [record(4000, units), record(4001, styles)])
    blocks = paragraph_blocks(ppt_shapes.content([record_at(memoryview(shapes), 0)]))
    return [(block.place, block.text.strip()) for block in blocks]


@pytest.mark.parametrize("last", [2, 3, 4])
def test_ppt_marks_and_struck_text_stay_apart(last):
    found = styled_ppt_text("😀 $4502 in 3060", (7, PLAIN), (1, RAISED), (4, PLAIN), (2, STRUCK), (last, PLAIN))
    assert found == [("", "😀 $450 in 60"), ("struck out", "30")]


@pytest.mark.parametrize(
    "runs",
    [
        [],
        [(4, PLAIN), (1, RAISED)],
        [(4, PLAIN), (900, RAISED)],
        [(4, PLAIN), (4, RAISED[:-1])],
        [(1, PLAIN), (7, PLAIN)],
    ],
    ids=["no runs", "too few", "too long", "cut short", "half a character"],
)
def test_damaged_ppt_styles_cost_no_text(runs):
    assert styled_ppt_text("😀 $450", *runs) == [("", "😀 $450")]
