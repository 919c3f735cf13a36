import pytest

from searchmcp.errors import PasswordError
from searchmcp.extract.formats.office import odf, odf_text
from searchmcp.model import Block
from tests.extract.formats.office.office_files import Reading, zipped

NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {"o": "office", "x": "text", "t": "table", "d": "drawing", "s": "style"}.items()
)
META = "<o:meta><o:title>Lease</o:title><o:generator>Writer</o:generator></o:meta>"
MASTERS = "<o:master-styles><s:master-page><s:footer><x:p>Draft</x:p></s:footer></s:master-page></o:master-styles>"


@pytest.fixture(params=["zipped", "flat"])
def read(request):
    def reading(kind, content, styles=""):
        mimetype = f"application/vnd.oasis.opendocument.{kind}"
        parts = {
            "meta.xml": META,
            "styles.xml": MASTERS,
            "content.xml": f"<o:automatic-styles>{styles}</o:automatic-styles>"
            f"<o:body><o:{kind}>{content}</o:{kind}></o:body>",
        }
        if request.param == "flat":
            flat = f'<o:document {NAMESPACES} o:mimetype="{mimetype}">{"".join(parts.values())}</o:document>'
            return Reading(odf, flat.encode())
        wrapped = {name: f"<o:document {NAMESPACES}>{xml}</o:document>" for name, xml in parts.items()}
        return Reading(odf, zipped({"mimetype": mimetype, **wrapped}))

    return reading


def test_text(read):
    found = read(
        "text",
        "<x:tracked-changes><x:deletion><x:p>500</x:p></x:deletion></x:tracked-changes><x:h>Fees</x:h>"
        "<x:p>Fee<x:note><x:note-citation>1</x:note-citation><x:note-body><x:p>Net</x:p></x:note-body></x:note>"
        "<x:s/>is <d:frame><d:text-box><x:p>Boxed</x:p></d:text-box></d:frame><x:span>9</x:span>00"
        "<o:annotation><o:date>2020</o:date><x:p>Too high</x:p></o:annotation></x:p>",
    )
    assert found.flow == [("Fees", "Fees\n\nFee is 900")]
    assert dict(found.asides) == {
        "footnote": "Net",
        "text box": "Boxed",
        "comment": "Too high",
        "footer": "Draft",
    }
    assert found.properties == [("title", "Lease")]


def test_sheets_with_repeats(read):
    found = read(
        "spreadsheet",
        '<t:table t:name="Costs"><t:shapes><d:frame><x:p>Boxed</x:p></d:frame></t:shapes><t:table-row>'
        '<t:table-cell o:date-value="2020-01-31"><x:p>31/01/20</x:p></t:table-cell>'
        "<t:table-cell><o:annotation><x:p>Check</x:p></o:annotation><x:p>Rent</x:p></t:table-cell></t:table-row>"
        '<t:table-row t:number-rows-repeated="1048570"><t:table-cell t:number-columns-repeated="16384"/>'
        "</t:table-row><t:table-row><t:table-cell><x:p>last</x:p></t:table-cell></t:table-row></t:table>"
        '<t:table t:name="Filled"><t:table-row t:number-rows-repeated="999999999">'
        '<t:table-cell t:number-columns-repeated="999999999"><x:p>x</x:p></t:table-cell>'
        "</t:table-row></t:table>",
    )
    assert found.rows["sheet Costs", 1] == "31/01/20\tRent"
    assert found.rows["sheet Costs, stored value", 1] == "2020-01-31"
    assert found.rows["sheet Costs", 1048572] == "last"
    assert sum(text.count("x") for place, text in found.flow if place == "sheet Filled") == odf_text.MAX_REPEATS**2
    assert found.asides[1:3] == [("sheet Costs, comment", "Check"), ("sheet Costs, text box", "Boxed")]


def test_marks_and_struck_text_do_not_join_their_neighbours(read):
    styles = "".join(
        f'<s:style s:family="text" s:name="{name}"><s:text-properties s:text-{setting}/></s:style>'
        for name, setting in (("up", 'position="33% 58%"'), ("out", 'line-through-style="solid"'))
    )
    content = '<x:p>$450<x:span x:style-name="up">2</x:span> in <x:span x:style-name="out">30</x:span>60</x:p>'
    found = read("text", content, styles)
    assert (found.flow, found.asides[0]) == ([("", "$450 in 60")], ("struck out", "30"))


def test_automatic_numbers(read):
    level = '<x:list-level-style-number x:level="{}" s:num-format="{}" {}/>'.format
    levels = level(1, "1", 's:num-suffix="."') + level(2, "1", 'x:display-levels="2"') + level(3, "ก, ข, ค, ...", "")

    def listed(content, extra="", item=""):
        return f'<x:list x:style-name="L" {extra}><x:list-item {item}>{content}</x:list-item></x:list>'

    content = (
        listed("<x:p>a</x:p>" + listed("<x:p>b</x:p>" + listed("<x:p>c</x:p>")), 'xml:id="first"')
        + listed("<x:p>d</x:p>")
        + listed(listed("<x:p>e</x:p>"), 'x:continue-list="first"')
        + listed("<x:p>f</x:p>", 'x:continue-numbering="true"')
        + listed("<x:p>g</x:p>", item='x:start-value="7"')
    )
    found = read("text", content, f'<x:list-style s:name="L">{levels}</x:list-style>')
    texts = "\n\n".join(text for _, text in found.flow).split("\n\n")
    assert texts == ["1. a", "1.1 b", "ก c", "1. d", "1.2 e", "2. f", "7. g"]


@pytest.mark.parametrize("kind", ["text", "spreadsheet"])
def test_a_table_keeps_its_shape(read, kind):
    cell = "<t:table-cell><x:p>{}</x:p></t:table-cell>".format
    rows = ("".join(map(cell, "ABCD")), cell("Bolt") + '<t:table-cell t:number-columns-repeated="2"/>' + cell(500))
    found = read(kind, "<t:table>" + "".join(f"<t:table-row>{row}</t:table-row>" for row in rows) + "</t:table>")
    assert [(block.text, block.header) for block in found.of(Block) if block.header] == [
        ("Bolt\t\t\t500\n\n", "A\tB\tC\tD")
    ]


def test_slides(read):
    found = read(
        "presentation",
        "<d:page/><d:page><d:frame><x:p>Results</x:p></d:frame><o:notes><x:p>Slowly</x:p></o:notes></d:page>",
    )
    assert found.flow == [("slide 2", "Results")]
    assert found.asides[0] == ("slide 2, notes", "Slowly")


def test_password():
    with pytest.raises(PasswordError):
        Reading(odf, zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>", "content.xml": "x"}))
