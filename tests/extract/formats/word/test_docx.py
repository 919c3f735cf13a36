from datetime import UTC, datetime

import pytest

from searchmcp.errors import DamagedError, PasswordError, TooLargeError
from searchmcp.extract.formats.office.compound_file import compound_file
from searchmcp.extract.formats.office.numerals import UNREAD_NUMBERS, numeral
from searchmcp.extract.formats.word import docx
from searchmcp.extract.items import Dates, OcrPage
from searchmcp.extract.source import Source
from searchmcp.model import Block
from tests.data import sample
from tests.extract.formats.office.office_files import CHART, Reading, links, ooxml, packager, picture

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
CLAUSES = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{text if text.startswith('<') else run(text)}</w:p>"


def item(text, depth=0, use=1, extra=""):
    return para(text, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{use}"/></w:numPr>{extra}')


def part(root, content):
    return f"<w:{root} {NAMESPACES}>{content}</w:{root}>"


def numbering(levels=CLAUSES, start=1, uses=""):
    listed = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start if depth == 0 else 1}"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{template}"/>{"".join(extra)}</w:lvl>'
        for depth, (style, template, *extra) in enumerate(levels)
    )
    use = '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    return part("numbering", f'<w:abstractNum w:abstractNumId="0">{listed}</w:abstractNum>{use}{uses}')


def build(body, prolog="", names=None, **related):
    targets = {kind: (names or {}).get(kind, f"{kind}.xml") for kind in related}
    parts = {f"word/{targets[kind]}": content for kind, content in related.items()}
    parts["word/document.xml"] = prolog + part("document", f"<w:body>{body}</w:body>")
    parts["word/_rels/document.xml.rels"] = links(*targets.items())
    return ooxml("word/document.xml", parts)


@pytest.fixture(params=["as usual", "not slimmed", "as a long document"])
def read(request, monkeypatch):
    """The shorter ways must end in the same place."""
    if request.param == "not slimmed":
        monkeypatch.setattr(docx, "slimmed", lambda xml, kept_styles: xml)
    if request.param == "as a long document":
        monkeypatch.setattr(docx, "LONG_STORY_PARAGRAPHS", 0)
    return lambda *body, **related: Reading(docx, build("".join(body), **related))


def test_tracked_changes_are_accepted(read):
    deleted = "<w:del><w:r><w:delText>500</w:delText></w:r></w:del>"
    moved = f"<w:moveFrom>{run('Moved')}</w:moveFrom>"
    row = f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>{para('Gone')}</w:tc></w:tr></w:tbl>"
    found = read(
        para(f"{run('Fee is ')}{deleted}<w:ins>{run('900')}</w:ins>{moved}"),
        row,
        para(f"<w:moveTo>{run('Moved')}</w:moveTo>"),
    )
    assert found.flow == [("", "Fee is 900\n\nMoved")]


def test_clause_is_cited_with_its_continuation(read):
    found = read(
        item("Term"),
        item("Fees"),
        item("Penalty", 1),
        para("It is due at once."),
        item("by cheque", 2),
        para("in every case."),
        para("Schedule", '<w:jc w:val="center"/>'),
        numbering=numbering(),
    )
    assert found.flow == [
        ("§1", "1. Term"),
        ("§2", "2. Fees"),
        ("§2.1", "2.1 Penalty\n\nIt is due at once."),
        ("§2.1(a)", "(a) by cheque"),
        ("§2.1", "in every case."),
        ("", "Schedule"),
    ]


def test_numbers_come_through_heading_styles(read):
    styles = part(
        "styles",
        '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:styleId="Titre2"><w:basedOn w:val="Titre1"/></w:style>',
    )
    levels = [("upperRoman", "Article %1"), ("decimal", "%1.%2", '<w:pStyle w:val="Titre2"/><w:isLgl/>')]
    found = read(
        para("Rent", '<w:pStyle w:val="Titre1"/>'),
        para("Amount", '<w:pStyle w:val="Titre2"/>'),
        para("Annex", '<w:pStyle w:val="Titre1"/><w:numPr><w:numId w:val="0"/></w:numPr>'),
        para("Plans"),
        styles=styles,
        numbering=numbering(levels, start=12),
    )
    assert found.flow == [
        ("Article XII", "Article XII Rent"),
        ("§12.1", "12.1 Amount"),
        ("Annex", "Annex\n\nPlans"),
    ]


def test_a_deleted_clause_is_not_counted_and_a_list_can_start_again(read):
    again = (
        '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
    )
    deleted = item("<w:del><w:r><w:delText>x</w:delText></w:r></w:del>", extra="<w:rPr><w:del/></w:rPr>")
    body = item("a"), deleted, item("b"), item("c", use=2), item("d", use=2)
    assert [text for _, text in read(*body, numbering=numbering(uses=again)).flow] == [
        "1. a",
        "2. b",
        "7. c",
        "8. d",
    ]


@pytest.mark.parametrize(
    ("body", "levels"),
    [
        ([item("milk"), para("Kind regards")], CLAUSES),
        ([item("a", 1), para("3.4 A typed number")], CLAUSES),
        ([item("a")], [("vietnameseCounting", "%1")]),
        ([item("a")], [("bullet", "o")]),
    ],
)
def test_no_number_rather_than_a_wrong_one(read, body, levels):
    assert read(*body, numbering=numbering(levels)).flow[-1][0] == ""


@pytest.mark.parametrize(
    ("value", "style", "printed"),
    [
        (28, "lowerLetter", "bb"),
        (49, "upperRoman", "XLIX"),
        (21, "chineseCounting", "二十一"),
        (42, "cardinalText", "Forty-two"),
        (12, "ordinalText", "Twelfth"),
        (20, "ordinalText", "Twentieth"),
        (112, "ordinal", "112th"),
        (21, "thaiCounting", "ยี่สิบเอ็ด"),
        (10**9, "upperRoman", None),
    ],
)
def test_numerals(value, style, printed):
    assert numeral(value, style) == printed


def test_numbers_in_words_are_read_in_english_and_counted_in_other_languages(read):
    levels = numbering([("cardinalText", "Article %1"), ("none", "WHEREAS")], start=12)
    found = read(item("Rent"), item("it is due", 1), numbering=levels)
    assert (found.flow, found.problems) == ([("Article Twelve", "Article Twelve Rent\n\nWHEREAS it is due")], [])
    found = read(item('<w:r><w:rPr><w:lang w:val="de-DE"/></w:rPr><w:t>Miete</w:t></w:r>'), numbering=levels)
    assert (found.flow, found.problems) == ([("", "Miete")], [UNREAD_NUMBERS.reason])


def test_an_equation_makes_no_number_that_nobody_wrote(read):
    def parts(kind, **texts):
        inner = "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in texts.items())
        return f"<m:{kind}>{inner}</m:{kind}>"

    equation = '<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math">{}</m:oMath>'.format
    written = [parts("f", num=1, den="n+2"), parts("sSup", e=10, sup=3), parts("sSub", e="CO", sub=2)]
    assert read(*(para(equation(each)) for each in written)).flow == [("", "1/(n+2)\n\n10^3\n\nCO₂")]


def test_a_large_picture_is_unpacked_whole_for_ocr():
    scan = picture(1200, 1600) + bytes(100_000)
    data = build(para("x"), names={"image": "a.png", "copy/image": "b.png"}, image=scan, **{"copy/image": scan})
    items = docx.read(Source("a.docx", data, len(data)))
    assert [item.render() for item in items if isinstance(item, OcrPage)] == [scan]


def test_only_the_authors_words_are_in_the_text(read):
    field = '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/>'
    cell = f'<w:tc><w:tcPr><w:gridSpan w:val="3"/></w:tcPr>{para("Merged")}</w:tc>'
    found = read(
        para(
            '<w:r><w:t>non</w:t><w:noBreakHyphen/><w:t>compete</w:t><w:footnoteReference w:id="2"/><w:tab/>'
            f"<w:instrText>PAGEREF x</w:instrText></w:r><w:hyperlink>{run('link')}</w:hyperlink>",
            '<w:tabs><w:tab w:val="left"/></w:tabs>',
        ),
        f"<w:tbl><w:tr>{cell}</w:tr></w:tbl>",
        para(f"{run('Agreed: ')}<w:r><w:fldChar>{field}</w:ddList></w:ffData></w:fldChar></w:r>"),
        para("\uf0a7Dingbat"),
    )
    assert found.flow == [("", "non-compete\tlink\n\nMerged\n\nAgreed: Yes\n\nDingbat")]


def test_text_outside_the_flow_is_set_aside_once(read):
    box = f"<w:pict><w:txbxContent>{para('Boxed')}</w:txbxContent></w:pict>"
    branches = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    twice = f"<mc:AlternateContent>{branches}</mc:AlternateContent>"
    found = read(
        para(f"{run('termination ')}<w:r>{twice}</w:r>{run('penalty')}"),
        header=part("hdr", para("Draft")),
        footnotes=part("footnotes", f'<w:footnote w:id="2">{para("See annex")}</w:footnote>'),
        comments=part("comments", f'<w:comment w:id="0">{para("Too high")}</w:comment>'),
        chart=CHART,
    )
    assert found.flow == [("", "termination penalty")]
    assert found.asides == [
        ("text box", "Boxed"),
        ("header", "Draft"),
        ("footnote", "See annex"),
        ("comment", "Too high"),
        ("chart", "Peach sales\n\nMarch\tApril"),
    ]


def test_properties(read):
    found = read(para("x"))
    assert found.properties == [("title", "Lease"), ("author", "Ann Lee"), ("properties", "rent")]
    assert found.of(Dates) == [Dates(datetime(2019, 3, 4, 5, 6, 7, tzinfo=UTC))]


def test_a_damaged_footer_costs_only_itself(read):
    found = read(para("Body"), footer="<w:ftr")
    assert found.flow == [("", "Body")]
    assert found.problems[0].startswith("a footer could not be read")


@pytest.mark.parametrize(("size", "scans"), [((1200, 1600), 1), ((300, 40), 1), ((32, 32), 0)])
def test_a_picture_that_could_hold_text_goes_to_ocr_once(read, size, scans):
    shown = {"names": {"image": "a.png", "copy/image": "b.png"}, "image": picture(*size), "copy/image": picture(*size)}
    assert [scan.place for scan in read(para("word " * 99), **shown).of(OcrPage)] == ["picture"] * scans


def test_a_picture_that_cannot_be_read_is_counted(read):
    assert read(para("x"), image=bytes(5000)).problems == ["a picture is in a format that cannot be read"]


def test_marks_and_struck_text_do_not_join_their_neighbours(read):
    def set_in(properties, text):
        return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"

    raised = '<w:vertAlign w:val="superscript"/>'
    styles = part("styles", f'<w:style w:styleId="Mark"><w:rPr>{raised}</w:rPr></w:style>')
    found = read(
        para(run("$450") + set_in(raised, "1") + set_in(raised, "2") + run(" by the 1") + set_in(raised, "st")),
        para(run("indemnity") + set_in('<w:rStyle w:val="Mark"/>', "3") + run(" clause")),
        para(run("fee") + set_in('<w:position w:val="8"/>', "4")),
        para(run("in ") + set_in("<w:strike/>", "30") + set_in('<w:strike w:val="0"/>', "60")),
        para(run("5") + '<w:r><w:footnoteReference w:id="2"/></w:r>' + run("7")),
        para("W", '<w:framePr w:dropCap="drop"/>'),
        para("hereas"),
        styles=styles,
    )
    assert found.flow == [("", "$450 by the 1st\n\nindemnity clause\n\nfee\n\nin 60\n\n5 7\n\nWhereas")]
    assert found.asides == [("struck out", "30")]


def table(*rows):
    def cell(content):
        return (
            content
            if content.startswith("<w:tc>")
            else f"<w:tc>{content if '<w:p>' in content else para(content)}</w:tc>"
        )

    return "<w:tbl>" + "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows) + "</w:tbl>"


def test_a_table_keeps_its_shape_also_inside_a_layout(read):
    wide = f'<w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>{para("Total")}</w:tc>'
    ledger = table(["Name", "Debit", "Credit"], [para("Bolt") + para("Ltd"), "", "500"], [wide, "900"])
    rows = read(table(["Logo", ledger])).of(Block)[-1]
    assert (rows.text, rows.header) == ("Bolt Ltd\t\t500\nTotal\t\t900\n\n", "Name\tDebit\tCredit")


def test_clauses_laid_out_in_a_table_are_cited(read):
    found = read(table([item("Fees"), "Gebühren"], [item("Penalty", 1), "Strafe"]), numbering=numbering())
    assert found.flow[-1] == ("§1.1", "1.1 Penalty\n\nStrafe")


def test_an_embedded_file_is_a_member(read):
    stored = compound_file({"\x01Ole10Native": packager(b"terms.txt", b"zebrafinch")})
    assert read(names={"oleObject": "a.bin"}, oleObject=stored).members == {"terms.txt": b"zebrafinch"}


def test_a_very_large_document_goes_to_the_other_reader(monkeypatch):
    monkeypatch.setattr(docx, "MAX_TREE_BYTES", 10)
    found = Reading(docx, build(item("Penalty"), numbering=numbering()))
    assert found.flow == [("", "Penalty")]
    assert found.problems == [UNREAD_NUMBERS.reason]


def test_external_entities_are_not_loaded(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("zebrafinch")
    prolog = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    found = Reading(docx, build(para("Body") + para("&x;"), prolog))
    assert found.flow == [("", "Body")]


def test_refusals():
    with pytest.raises(PasswordError):
        Reading(docx, compound_file({"EncryptedPackage": b"x"}))
    with pytest.raises(DamagedError):
        Reading(docx, build(para("x"))[:200])
    with pytest.raises(TooLargeError):
        Reading(docx, build(" " * 40_000_000))


def test_numbers_match_those_that_the_author_typed_beside_them():
    found = Reading(docx, sample("formats/files/docx/testWORD_override_list_numbering.docx").read_bytes())
    numbered = [text.split("\n")[0].split(" ") for place, text in found.flow if place]
    assert len(numbered) > 25
    assert [words for words in numbered if words[0] != words[1]] == []
