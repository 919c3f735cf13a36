from base64 import b64encode

import pytest

from searchmcp.extract.formats.markup import html
from searchmcp.extract.formats.markup.html import html_blocks
from searchmcp.extract.formats.office.numerals import UNREAD_NUMBERS
from searchmcp.extract.items import OcrPage, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block
from tests.extract.formats.office.office_files import picture


def text_of(markup):
    return "".join(block.text for block in html_blocks(markup))


def items_of(data):
    return list(html.read(Source("page.html", data, len(data))))


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>in<b>dem</b><span>nity</span></p><div>next</div>last", "indemnity\n\nnext\n\nlast"),
        ("<table><tr><td>a</td> <td>b<tr><th>c<td>d</table>", "a\tb\nc\td"),
        ("<table><caption>x<tr><td rowspan=2>a<td>b<td>c<tr><td><td><p>d<p>e</table>", "x\n\na\tb\tc\n\t\td e"),
        ("<table><tr><td><p>one<p>column<tr><td>of prose</table>", "one\n\ncolumn\n\nof prose"),
        ("<table><tr><td>a<td colspan=3>b<tr><td>c<td>$<td>(5<td>)<tr><td><td><td>7</table>", "a\tb\nc\t$(5)\n\t7"),
        ("$450<sup><a>[2]</a></sup> for H<sub>2</sub>O by the 1<sup>st</sup>", "$450 for H₂O by the 1st"),
        ("<style>.n{vertical-align:super}</style>$450<span class=n>2</span>", "$450"),
        ('<font style="TEXT-DECORATION: LINE-THROUGH">30</font>60 <del><p>x</del>', "60\n\n30\n\nx"),
        ("<ol type=a start=2><li><p>fee<li value=5>rent</ol>", "b. fee\n\ne. rent"),
        ("<style>.x{list-style:upper-roman inside} ol{list-style-type:none}</style><ol class=x><li>a</ol>", "I. a"),
        ("<style>ol{list-style:none}li.n{list-style:decimal}</style><ol><li>a<li class=n>b</ol>", "a\n\n2. b"),
        ("<style>nav li{display:inline}</style><nav><ol><li>Home</ol></nav>", "Home"),
        ("<ul style='list-style-type:lower-alpha'><li value=28>a</ul><ul><li>b</ul>", "ab. a\n\nb"),
        ("<ol class=steps reversed><li>a<li>b</ol>", "2. a\n\n1. b"),
        ("<style>p::before{content:'Note: '} i:after{content:'unused'}</style><p>a", "a\n\nNote:"),
        ("one<br>two<br><br><br>three", "one\ntwo\n\nthree"),
        ("<p> wrapped\r\n   line&nbsp;&amp; more </p>", "wrapped line & more"),
        ("<pre>a\nb <i>c\nd</i></pre>", "a\nb c\nd"),
        ("<style>p{font:Arial}</style><p>a<script>run()</script><!-- note -->b", "ab"),
        ("<select><option>red<option>green</select>", "red\tgreen"),
        ("Name<input value=Ann><input type=hidden value=secret>", "Name\tAnn"),
        ('<head><title/><script src="a.js"/></head><p><![CDATA[a < b]]></p>', "a < b"),
        ("<script>//<![CDATA[\nrun()//]]></script>seen", "seen"),
        ("<frameset><frame src=a><noframes><p>No frames</p></noframes></frameset>", "No frames"),
        ("<svg><text>a</text><text>b</text><style>.c{}</style></svg>", "a\tb"),
        ("a\0pb", "apb"),
        ("</body></html><p>after the end", "after the end"),
    ],
)
def test_text_reads_as_a_browser_shows_it(markup, text):
    assert text_of(markup) == text + "\n\n"


@pytest.mark.parametrize(
    ("markup", "is_counted"),
    [
        ("<style>h2:before{content:counter(part) '. '}</style><h2>Fees</h2>", True),
        ("<style>h3:before{content:counter(part) '. '}</style><h2>Fees</h2>", False),
        ("<link rel=stylesheet href=a.css><ol class=clauses><li>Fees</ol>", True),
        ("<ol style='list-style:georgian'><li>Fees</ol>", True),
    ],
)
def test_numbers_that_cannot_be_worked_out_are_counted(markup, is_counted):
    block, *problems = html_blocks(markup)
    assert (block.text, problems) == ("Fees\n\n", [UNREAD_NUMBERS] if is_counted else [])


def test_an_empty_page_has_no_blocks():
    assert text_of("") == text_of("<p> </p><h1></h1>") == ""


def test_headings_are_places():
    assert list(html_blocks("intro<h1>Lease <i>terms</i></h1><p>a<p>b<h2></h2>c<h2>Fees</h2>d")) == [
        Block("intro\n\n"),
        Block("Lease terms\n\na\n\nb\n\nc\n\n", "Lease terms"),
        Block("Fees\n\nd\n\n", "Fees"),
    ]


def test_readings_and_picture_descriptions_do_not_part_a_phrase():
    markup = "<ruby>契<rp>(</rp><rt>けい</rt></ruby>約 <img alt='Floor plan'>"
    assert list(html_blocks(markup)) == [Block("契約\n\n"), Block("けい\n\nFloor plan\n\n", aside=True)]


def test_a_picture_written_into_the_page_goes_to_ocr_once():
    shown = f'<img src="data:image/png;base64,{b64encode(picture(600, 80)).decode()}">'
    assert [type(item) for item in html_blocks(shown * 2 + '<img src="other.png">')] == [OcrPage]


def test_spans_cannot_make_a_huge_grid_of_a_small_page():
    assert len(text_of("<table><tr><td colspan=999 rowspan=9999>a<td>b" + "<tr><td>c" * 2000)) < 10_000


def test_a_drawings_title_is_not_the_pages():
    assert items_of(b"<svg><title>Icon</title></svg>") == [Block("Icon\n\n")]


def test_title_and_meta_are_properties():
    page = b"""<title>The  lease</title><meta name=DC.Creator content=Ann>
        <meta name=keywords content="rent, flat"><meta name=viewport content="width=1">"""
    assert items_of(page) == [
        Property("title", "The lease"),
        Property("author", "Ann"),
        Property("properties", "rent, flat"),
    ]


@pytest.mark.parametrize(
    ("declared", "encoding", "word"),
    [
        ("koi8-r", "koi8-r", "договор"),
        ("iso-8859-1", "cp1252", "œuvre"),
        ("windows-1252", "utf-8", "Gebühr"),
        ("windows-1252", "utf-8-sig", "Gebühr"),
        ("utf-8", "utf-16", "Gebühr"),
        ("utf-16", "utf-8", "Gebühr"),
    ],
)
def test_charsets(declared, encoding, word):
    page = f'<meta http-equiv="Content-Type" content="text/html; charset={declared}"><p>{word}'
    assert items_of(page.encode(encoding)) == [Block(f"{word}\n\n")]
