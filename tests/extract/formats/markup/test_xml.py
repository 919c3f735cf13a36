from base64 import b64encode

import pytest

from searchmcp.extract.formats.markup import xml
from searchmcp.model import Block, Status
from tests.extract.formats.office.office_files import picture
from tests.extract.reading import only_part, text_of

WORD = 'xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml"'


def read(markup, name="a.xml"):
    return only_part(name, markup.encode())


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<r><a>one</a><b>two</b>\n <c>three\n four</c></r>", "one\n\ntwo\n\nthree four"),
        ("<p><b>T</b>he in<i>dem</i>nity<note>of</note>Ann<br/>Lee</p>", "The indemnity of Ann Lee"),
        ("<r>R&D &amp; caf&eacute;&#33; <![CDATA[a&b]]>\x0bend<!-- note --></r>", "R&D & café! a&b end"),
        ('<!DOCTYPE r [<!ENTITY co "Acme">]><r>&co; Ltd</r>', "Acme Ltd"),
        ('\n<?xml version="1.0"?><e>one</e><?xml version="1.0"?><e>two</e>', "one\n\ntwo"),
        ("<item>&lt;p style='font:Arial'&gt;Geb&amp;uuml;hr&lt;/p&gt;</item>", "Gebühr"),
        (f"<r><file>{('QUJD' * 19 + chr(10)) * 9}QQ==</file><x:y>kept</x:y></r>", "kept"),
        (
            '<svg><style>a{}</style><text x="1"><tspan y="1">a</tspan><tspan y="2">b</tspan></text></svg>',
            "a\n\nb",
        ),
        (
            f'<w:wordDocument {WORD}><w:p><w:r w:id="7"><w:t>indem</w:t></w:r><w:r><w:t>nity</w:t><w:tab/>'
            "<w:delText>500</w:delText><w:t>900</w:t></w:r></w:p><w:p><w:t>next</w:t></w:p></w:wordDocument>",
            "indemnity 900\n\nnext",
        ),
        ("only words", "only words"),
    ],
)
def test_text(markup, text):
    part = read(markup)
    assert (text_of(part), part.status) == (text, Status.INDEXED)


@pytest.mark.parametrize(
    ("printed", "text", "status"), [('<t val="2.1"/>', "2.1 Fees", Status.INDEXED), ("", "Fees", Status.PARTLY_READ)]
)
def test_words_list_numbers_are_read_or_counted(printed, text, status):
    part = read(f"<w:wordDocument {WORD}><Words>1</Words><p><listPr>{printed}</listPr><t>Fees</t></p></w:wordDocument>")
    assert (text_of(part), part.status) == (text, status)


def test_attribute_values_are_kept_out_of_the_flow():
    assert read('<r xml:lang="en">pay <sms from="Ann" body="Call me"/>now</r>').blocks == [
        Block("pay now\n\n"),
        Block("Ann\tCall me\n\n", aside=True),
    ]


def test_dublin_core_gives_properties():
    part = read('<r xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:creator>Ann</dc:creator></r>')
    assert part.properties == {"author": "Ann"}


def test_other_files_are_never_loaded(tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    (tmp_path / "other.dtd").write_text('<!ENTITY d "outside">')
    folder = tmp_path.as_uri()
    doctype = f'<!DOCTYPE r SYSTEM "{folder}/other.dtd" [<!ENTITY e SYSTEM "{folder}/other.txt">]>'
    part = read(f"{doctype}<r>a &e; &d; b</r>")
    assert text_of(part) == "a &e; &d; b"


def test_entities_that_multiply_are_refused():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    part = read(f'<!DOCTYPE r [<!ENTITY e0 "lol">{entities}]><r><a>kept</a>&e9;</r>')
    assert text_of(part).startswith("kept")
    assert part.status == Status.PARTLY_READ


def test_malformed_xml_keeps_its_text_and_says_so():
    part = read("<r><a>one</a><b>two")
    assert (text_of(part), part.status) == ("one\n\ntwo", Status.PARTLY_READ)


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("koi8-r", "koi8-r"), ("utf-8", "utf-16"), ("utf-16", "utf-8"), ("cp1251", "utf-8-sig")],
)
def test_encodings(declared, encoding):
    data = f'<?xml version="1.0" encoding="{declared}"?>\r\n<r>договор</r>'.encode(encoding)
    assert text_of(only_part("a.xml", data)) == "договор"


def test_a_large_file_is_read_in_pieces(monkeypatch):
    monkeypatch.setattr(xml, "_DECODED_WHOLE", 0)
    monkeypatch.setattr(xml, "_PIECE", 7)
    assert text_of(read("<r>" + "<p>Gebühr fällig</p>" * 50 + "</r>")) == "\n\n".join(["Gebühr fällig"] * 50)


def test_fiction_book():
    part = read(
        "<FictionBook><description><title-info><author><last-name>Lee</last-name></author>"
        "<book-title>Tales</book-title></title-info></description><body><section id='s1'>"
        "<title><p>One</p><p>Dawn</p></title><p>It began.</p></section></body>"
        "<binary>QUJD</binary></FictionBook>",
        "a.fb2",
    )
    assert part.properties == {"author": "Lee", "title": "Tales"}
    assert part.blocks[1:] == [Block("One\n\nDawn\n\nIt began.\n\n", "One Dawn")]


def test_words_single_file_form_keeps_marks_apart_and_tables_in_shape():
    def row(*texts):
        return "<tr>" + "".join(f"<tc><p><r><t>{text}</t></r></p></tc>" for text in texts) + "</tr>"

    part = read(
        '<wordDocument xmlns="http://schemas.microsoft.com/office/word/2003/wordml"><p><r><t>$450</t></r>'
        '<r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r><r><t> due</t></r></p>'
        f"<tbl>{row('Name', 'Debit', 'Credit')}{row('Bolt', '', '500')}</tbl>"
        f"<binData>{b64encode(picture(600, 80)).decode()}</binData></wordDocument>"
    )
    assert [block.text for block in part.blocks] == ["$450 due\n\n", "Name\tDebit\tCredit\n", "Bolt\t\t500\n\n"]
    assert part.pages_without_text == 1


def test_spreadsheet_rows_are_cited():
    namespace = "urn:schemas-microsoft-com:office:spreadsheet"
    part = read(
        f'<Workbook xmlns="{namespace}" xmlns:ss="{namespace}"><Worksheet ss:Name="Costs"><Table>'
        '<Row><Cell><Data ss:Type="String">Re<B>nt</B></Data></Cell>'
        '<Cell ss:Index="3"><Data>900</Data></Cell></Row><Row/>'
        '<Row ss:Index="9"><Cell><Data>2015-03-04T00:00:00.000</Data></Cell></Row>'
        "</Table></Worksheet></Workbook>"
    )
    assert part.blocks == [Block("Rent\t\t900" + "\n" * 8 + "2015-03-04\n\n", "sheet Costs", line=1, unit="row")]
